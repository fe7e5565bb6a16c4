package plan

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"skillz/internal/fault"
	"skillz/internal/plan/outline"
)

// Templates lists the kinds of plan that Init can start.
func Templates() []string { return []string{"default", "analytics"} }

// Languages lists those in which Init can write.
func Languages() []string { return []string{"en", "zh"} }

const englishPlan = `# %s

## Goal
<!-- One sentence: what is true when this is done. -->
%s
## Next Step
<!-- One action. Set it with: skillz plan next TEXT -->

## Phases
<!-- Set a status with: skillz plan phase N pending|in_progress|complete -->
%s
## Decisions Made
| Decision | Reason |
|---|---|

## Errors Encountered
<!-- Add one with: skillz plan error TEXT --tried TEXT -->
| Error | Attempt | Tried |
|---|---|---|
`

const chinesePlan = `# %s

## 目标
<!-- 一句话：做完之后，什么会成为事实。 -->
%s
## 下一步
<!-- 只写一个动作。用 skillz plan next TEXT 更新。 -->

## 各阶段
<!-- 用 skillz plan phase N pending|in_progress|complete 更新状态。 -->
%s
## 已做决策
| 决策 | 理由 |
|---|---|

## 遇到的错误
<!-- 用 skillz plan error TEXT --tried TEXT 记录。 -->
| 错误 | 尝试次数 | 尝试的做法 |
|---|---|---|
`

// wording is a language's share of the templates.
type wording struct {
	untitled, plan, phase, findings, progress string
	phases                                    map[string][]string
}

func wordingFor(language string) (wording, bool) {
	switch language {
	case "en":
		return wording{
			untitled: "Task plan", plan: englishPlan, phase: "\n### Phase %d: %s\n- **Status:** %s\n",
			findings: "# Findings: %s\n\n", progress: "# Progress: %s\n",
			phases: map[string][]string{
				"default":   {"Understand the task", "Choose an approach", "Build it", "Verify it", "Hand it over"},
				"analytics": {"State the question", "Gather and check the data", "Explore", "Test the explanation", "Report"},
			},
		}, true
	case "zh":
		return wording{
			untitled: "任务计划", plan: chinesePlan, phase: "\n### 阶段 %d：%s\n- **状态：** %s\n",
			findings: "# 发现：%s\n\n", progress: "# 进度：%s\n",
			phases: map[string][]string{
				"default":   {"弄清任务", "选定方案", "动手实现", "验证结果", "整理交付"},
				"analytics": {"明确问题", "收集并核对数据", "探索数据", "检验解释", "撰写报告"},
			},
		}, true
	}
	return wording{}, false
}

// render returns the content of the three files. Without a language, that of the user's own words decides.
func (o InitOptions) render() (map[string]string, error) {
	language := strings.ToLower(o.Language)
	if language == "" && o.uses(unicode.Han) && !o.uses(unicode.Hiragana, unicode.Katakana) {
		language = "zh"
	}
	words, ok := wordingFor(cmp.Or(language, "en"))
	if !ok {
		return nil, fault.Usagef("unknown language %q; choose from %s", o.Language, strings.Join(Languages(), ", "))
	}
	titles, ok := words.phases[cmp.Or(strings.ToLower(o.Template), "default")]
	if !ok {
		return nil, fault.Usagef("unknown template %q; choose from %s", o.Template, strings.Join(Templates(), ", "))
	}
	if len(o.Phases) > 0 {
		titles = o.Phases
	}
	var phases strings.Builder
	status := outline.InProgress
	for i, title := range titles {
		if err := checkText("a phase's title", title); err != nil {
			return nil, err
		}
		fmt.Fprintf(&phases, words.phase, i+1, outline.Escape(outline.WithoutNumber(title)), status)
		status = outline.Pending
	}
	title, goal := cmp.Or(outline.Escape(o.Name), words.untitled), outline.Escape(o.Goal)
	if goal != "" {
		goal += "\n"
	}
	plan := fmt.Sprintf(words.plan, title, goal, phases.String())
	return map[string]string{
		PlanFile:     plan,
		FindingsFile: fmt.Sprintf(words.findings, title),
		ProgressFile: fmt.Sprintf(words.progress, title),
	}, checkText("the plan", plan)
}

func (o InitOptions) uses(scripts ...*unicode.RangeTable) bool {
	return strings.ContainsFunc(o.Name+o.Goal, func(r rune) bool { return unicode.In(r, scripts...) })
}
