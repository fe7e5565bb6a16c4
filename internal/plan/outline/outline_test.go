package outline

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func parse(t testing.TB, source string) *Outline {
	t.Helper()
	o, err := Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// summary spells each phase as number=status, with a ? after an inferred one.
func summary(o *Outline) string {
	var phases []string
	for _, p := range o.Phases {
		phases = append(phases, p.Number+"="+string(p.Status)+map[bool]string{true: "?"}[p.Inferred])
	}
	return strings.Join(phases, " ")
}

var forms = []struct{ name, source, want string }{
	{"English", "### Phase 1: A\n- **Status:** complete\n### Phase 2: B\n- **Status:** in_progress\n### Phase 3: C\n- **Status:** pending\n", "1=complete 2=in_progress 3=pending"},
	{"Spanish", "## Fases\n### Fase 1: A\n- **Estado:** in_progress\n### Fase 2: B\n- **Status:** pending\n", "1=in_progress 2=pending"},
	{"Chinese", "## 当前阶段\n阶段 1\n### 阶段 1：甲\n- **状态：** complete\n### 階段 2：乙\n- **狀態：** pending\n", "1=complete 2=pending"},
	{"Arabic", "### المرحلة 1: أ\n- **الحالة:** complete\n### المرحلة ٢: ب\n- **الحالة:** pending\n", "1=complete 2=pending"},
	{"Chinese numbering", "## 阶段1\n**状态**: 已完成\n## 第 2 阶段 - 乙\n-**状态：**进行中\n## 第三阶段\n状态：未开始\n## 阶段十二\n状态: 完成（昨天）\n", "1=complete 2=in_progress 3=pending 12=complete"},
	{"full width", "###　阶段　１：甲\n＊＊Ｓｔａｔｕｓ：＊＊　ｃｏｍｐｌｅｔｅ\n###阶段2API【进行中】\n", "1=complete 2=in_progress"},
	{"any case", "### PHASE 1 — A\n**Status:** Complete\n### phase 2 - B\n**Status**: complete\n### Phase 3\nSTATUS: In Progress, mostly\n", "1=complete 2=complete 3=in_progress"},
	{"decorated", "### 1. **Phase 1**: A\n> Status: ✅ done\n### 🚀 Phase 2\n_Status:_ `planned`\n### Phase 3\nStatus: 🔄\n", "1=complete 2=pending 3=in_progress"},
	{"inline", "### Phase 1: A [complete]\n### Phase 2: B\n- **Status:** complete\n### Phase 3: C (in progress)\n### Phase 4 ✅\n### [pending] Phase 5\n### Phase 6: F — done\n", "1=complete 2=complete 3=in_progress 4=complete 5=pending 6=complete"},
	{"words that are no marker", "### Phase 1: Export (pending orders)\n### Phase 2: Auto-complete\n### Phase 3: See [done](url)\n### Phase 4: 完成\n", "1=unknown 2=unknown 3=unknown 4=unknown"},
	{"emoji in a title", "### Phase 1: Fix ✅ rendering\n### Phase 2: 修复✅图标\n- [ ] a\n### Phase 3: ✅ Build\n### ✅ Phase 4\n### Phase 5: E ✅ 2026-01-02\n### Phase 6: F ✅ done in a day\n", "1=unknown 2=pending? 3=complete 4=complete 5=complete 6=complete"},
	{"table without outer pipes", "## Phases\n\nWork | Status\n--- | ---\nA | done\nB \\| C | pending\n\nprose | not a row\n", "1=complete 2=pending"},
	{"precedence", "### Phase 1 [pending]\n- [ ] a\nStatus: complete\n### Phase 2 [pending]\n- [x] a\n", "1=complete 2=pending"},
	{"checkboxes", "### Phase 1\n- [x] a\n- [X] b\n### Phase 2\n- [x] a\n  - [ ] b\n### Phase 3\n1. [ ] a\n### Phase 4\nprose\n", "1=complete? 2=in_progress? 3=pending? 4=unknown"},
	{"unreadable status", "### Phase 1\n- [x] a\nStatus: blocked\n### Phase 2\nStatus: not complete\n### Phase 3\n状态：完成一半\n### Phase 4\n**Status:**\n", "1=unknown 2=unknown 3=unknown 4=unknown"},
	{"fences", "### Phase 1\n```\n**Status:** complete\n### Phase 9\n```\n- a\n  ~~~\n  - [x] b\n  Status: pending\n  ~~~\n- **Status:** in_progress\n", "1=in_progress"},
	{"comments", "<!--\n### Phase 9\n-->\n### Phase 1 <!-- [complete] -->\ntext <!--\nStatus: complete\n-->\n<!-- x --> Status: pending <!-- y -->\n", "1=pending"},
	{"comment opener in code", "### Phase 1\nstrip `<!--`\nStatus: complete\nand `-->`\n", "1=complete"},
	{"details", "<details>\n### Phase 1\nStatus: complete\n</details>\n", "1=complete"},
	{"ends at a heading", "### Phase 1\n#### Notes\nStatus: pending\n### Phase 2\n## Report\nStatus: complete\n", "1=pending 2=unknown"},
	{"rule after a status", "### Phase 1\n**Status:** complete\n---\n### Phase 2\n\nStatus: pending\n---\n", "1=complete 2=pending"},
	{"underlined headings", "Title\n=====\nPhase 1: A\n----------\nStatus: complete\n\nPhase 2\n---\n", "1=complete 2=unknown"},
	{"parts", "## Phase 1\n### Phase 1.1\nStatus: complete\n### Phase 1.2\nStatus: pending\n## Phase 2\nStatus: pending\n### Phase 2a [complete]\n", "1=in_progress? 2=pending"},
	{"other numbers", "### Phase 0\n### Phase 2.5: A\n### Phase B\n### Phase IV: C\n### Phase overview\n", "0=unknown 2.5=unknown b=unknown iv=unknown"},
	{"notes on a phase", "### Phase 1: A\nStatus: complete\n## Log\n### Phase 1 notes\ntext\n", "1=complete"},
	{"shared numbers", "### Phase 1\nStatus: complete\n# Second task\n### Phase 1\nStatus: pending\n", "1#1=complete 1#2=pending"},
	{"items", "## Phases\n- [x] Phase 1: A\n- [ ] Phase 2: B\n  - [x] part\n- [ ] Phase 3\n## Notes\n- [x] no\n## V2 阶段\n- [completed] D\n- [in_progress] E\n", "1=complete 2=in_progress? 3=pending 4=complete 5=in_progress"},
	{"overview and headings", "## Phases\n- [ ] Phase 1\n- [x] Phase 2\n- [ ] Phase 3\n- [ ] remark\n## Phase 1\n- [x] a\n## Phase 2\nprose\n", "1=complete? 2=complete 3=pending"},
	{"numbered items", "## Phases\n1. **A (complete for now)** — text\n2. B\n   - Status: in_progress\n3. C\n4. [ ] D (in progress)\n## 阶段说明\n- 备注\n", "1=complete 2=in_progress 3=unknown 4=in_progress"},
	{"current phase is no list", "## 当前阶段\n- [x] 甲\n", ""},
	{"steps under Phases", "## Phases\n### Step one\nStatus: done\n### Step two\n- [ ] a\n", "1=complete 2=pending?"},
	{"table", "## Phases\n| # | Work | Status |\n|---|---|:-:|\n| 0 | A \\| B | ✅ Complete |\n| 1 | C | in_progress |\n| 2 | D | |\n", "0=complete 1=in_progress 2=unknown"},
	{"table elsewhere", "## Work\n| 阶段 | 状态 |\n|--|--|\n| 甲 | 已完成 |\n\n## Errors\n| Error | Status |\n|--|--|\n| x | pending |\n", "1=complete"},
	{"former statuses", "## Phase 1\nStatus: ~~complete~~ in_progress\n## Phase 2\nStatus: pending → **in progress** -> done\n## Phase 3\nStatus: ~~done~~\n## Phase 4\nStatus: done - pending review\n", "1=in_progress 2=complete 3=unknown 4=complete"},
	{"taken back", "## Phase 1\nStatus: ❌ Complete\n## Phase 2\n状态：完成 50%\n## Phase 3\nStatus: complete / pending\n## Phase 4\n状态：✅ 未完成\n## Phase 5\nStatus: Done?\n## Phase 6 ✅ partially\n## Phase 7\nStatus: done (50%)\n", "1=unknown 2=unknown 3=unknown 4=unknown 5=unknown 6=unknown 7=unknown"},
	{"not taken back", "## Phase 1\nStatus: done (100%)\n## Phase 2\nStatus: done (95% coverage)\n## Phase 3\nStatus: in progress 50%\n## Phase 4\nStatus: complete / 已完成\n", "1=complete 2=complete 3=in_progress 4=complete"},
	{"translated words", "## Fase 1\nEstado: completado\n## Phase 2\nStatus: WIP\n## 阶段 3\n状态：待完成\n", "1=complete 2=in_progress 3=pending"},
	{"markers with more", "## Phase 1: A — complete (May 2)\n## Phase 2: B (Status: pending)\n## 三、阶段三（状态：进行中）\n", "1=complete 2=pending 3=in_progress"},
	{"flagged boxes", "## Phase 1\n- [x] a\n- [!] b\n## Phase 2\n- [x] a\n- [?] b\n", "1=in_progress? 2=in_progress?"},
	{"top-level headings", "# Plan\n# Phase 1\n- [x] a\n# Phase 2\n## Tasks\n- [ ] b\n", "1=complete? 2=pending?"},
	{"a title that names a phase", "# Phase 2 of the move\n## Phases\n- [x] A\n- [ ] B\n", "1=complete 2=pending"},
	{"bold headings", "## Phases\n**Phase 1: A**\n- [x] a\n- [x] b\n\n**Phase 2: B** (in progress)\n- [ ] c\n", "1=complete? 2=in_progress"},
	{"bold remarks", "## Phases\n- [x] A\n## Notes\n**Phase 1** was slow.\n\n**Phase 2** may follow.\n", "1=complete"},
	{"remarks after a list", "## Phases\n- [x] A\n- [ ] B\n### Notes\n- [x] c\n", "1=complete 2=pending 3=complete"},
	{"table yet to be filled", "## Phases\n| Phase | Status |\n|-|-|\n| A | |\n", "1=unknown"},
	{"one line after a list", "## Phases\n- [x] A\n- [ ] B\n\nStatus: done\n## More phases\n- [x] C\n\nA remark.\n", "1=complete 2=pending 3=complete"},
	{"a heading with its value", "## 当前阶段：阶段 2\n- [x] 甲\n## 下一步：进入阶段 3\n- [x] 乙\n## 各阶段：总览\n- [ ] 丙\n", "1=pending"},
	{"numbers in titles", "## Phases\n### 0. A\nStatus: done\n### Step 1: B\n### 3、丙\n", "0=complete 1=unknown 3=unknown"},
	{"a list from zero", "## Phases\n0. [x] A\n1. [ ] B\n", "0=complete 1=pending"},
	{"numbers that repeat", "## Phases\n1. [x] A\n1. [ ] B\n", "1=complete 2=pending"},
	{"numbers of sections", "## 2. Phases\n### 2.1 A\nStatus: done\n", "1=complete"},
	{"tasks with statuses", "## Phase 1\n### Task 1\nStatus: done\n### Task 2\nStatus: on hold\n## Phase 2\n### A\n- [ ] a\nStatus: done\n### B\nStatus: done\n- [ ] b\n## Phase 3\nStatus: pending\n### A\nStatus: done\n### B\nStatus: done\n", "1=in_progress? 2=complete? 3=pending"},
	{"a status after the tasks", "## Phase 1\n### 1.1 A\n- [ ] a\n### 1.2 B\n- [ ] b\n- Status: done\n", "1=complete"},
	{"overview with an unreadable status", "## Phases\n|Phase|Status|\n|-|-|\n|Phase 1|done|\n|Phase 2|done|\n|Phase 3|⏳|\n## Phase 1\n- [x] a\n## Phase 2\nStatus: blocked\n", "1=complete? 2=unknown 3=unknown"},
	{"overview under any heading", "## Progress\n|Phase|Status|\n|-|-|\n|Phase 1|done|\n|Phase 2|pending|\n|Docs|done|\n## Phase 1\n|Part|Status|\n|-|-|\n|Phase 1.1|done|\n", "1=complete 2=pending"},
	{"two lists and a report", "## Phases\n- [x] Phase 1\n- [x] Phase 2\n## Phase 1 results\n# Second task\n## Phases\n- [ ] Phase 1\n- [ ] Phase 2\n", "1#1=complete 2#1=complete 1#2=pending 2#2=pending"},
	{"shared numbers under Phases", "## Phases\n### Phase 1\n## More phases\n### Phase 1\nStatus: done\n", "1#1=unknown 1#2=complete"},
	{"any emoji before a marker", "## Phase 1: A 🟡 IN PROGRESS\n- [x] a\n## Phase 2: B ⏳ pending\n## Phase 3: C ❌ done\n## Phase 4: 🏁 Done\n", "1=in_progress 2=pending 3=unknown 4=unknown"},
	{"overview of bare numbers", "|阶段|状态|\n|-|-|\n|1|done|\n|3|pending|\n## Phase 1\n- [x] a\n", "1=complete? 3=pending"},
	{"numbered overview", "|#|Phase|Status|\n|-|-|-|\n|1|A|done|\n|2|B|pending|\n## Phase 1\n", "1=complete 2=pending"},
	{"numbered tasks are no overview", "|#|Task|Phase|Status|\n|-|-|-|-|\n|2|A|1|done|\n## Phase 1\n- [x] a\n", "1=complete?"},
	{"no phases", "# Notes\nA sentence.\n", ""},
	{"empty", "", ""},
}

func TestForms(t *testing.T) {
	for _, form := range forms {
		for _, source := range []string{form.source, strings.ReplaceAll(form.source, "\n", "\r\n"), strings.ReplaceAll(form.source, "\n", "\r"), strings.TrimSuffix(form.source, "\n")} {
			if got := summary(parse(t, source)); got != form.want {
				t.Errorf("%s: %q\n got %s\nwant %s", form.name, source, got, form.want)
			}
		}
	}
}

func TestAnySpaceInALinesTextIsASpace(t *testing.T) {
	// Markdown itself asks for plain ones in a line's opening marks.
	line := regexp.MustCompile(`(?m)^((?:[ >]|[-*] |#+ |\d+\. )*)(.*)$`)
	for _, form := range forms {
		for _, space := range []string{"\u00a0", "\u3000"} {
			source := line.ReplaceAllStringFunc(form.source, func(text string) string {
				parts := line.FindStringSubmatch(text)
				return parts[1] + strings.ReplaceAll(parts[2], " ", space)
			})
			if got := summary(parse(t, source)); got != form.want {
				t.Errorf("%s: %q\n got %s\nwant %s", form.name, source, got, form.want)
			}
		}
	}
}

func TestALongTitleFullOfEmoji(t *testing.T) {
	title := strings.Repeat("1 ", 200_000) + "a" + strings.Repeat(" ✅ b", 200_000)
	if got := summary(parse(t, "### Phase 1: "+title+"\n### Phase 2: "+title+" ✅\n")); got != "1=unknown 2=complete" {
		t.Errorf("got %s", got)
	}
}

func TestEveryPhaseOfEveryFormCanBeSet(t *testing.T) {
	for _, form := range forms {
		o := parse(t, form.source)
		for i := range o.Phases {
			for _, status := range []Status{Pending, InProgress, Complete} {
				source, err := o.SetStatus(i, status)
				if err != nil {
					t.Errorf("%s: phase %d to %s: %v", form.name, i, status, err)
					continue
				}
				for j, got := range parse(t, string(source)).Phases {
					if i == j && (got.Status != status || got.Inferred) || i != j && got.Status != o.Phases[j].Status {
						t.Errorf("%s: phase %d to %s left phase %d %s:\n%s", form.name, i, status, j, got.Status, source)
					}
				}
			}
		}
	}
}

func TestEveryFormTakesANextStepAndAnError(t *testing.T) {
	for _, form := range forms {
		o := parse(t, form.source)
		_, nextErr := o.SetNext("go")
		if _, err := o.AddFailure(Failure{Error: "x", Attempt: 1}); err != nil || nextErr != nil {
			t.Errorf("%s: %v, %v", form.name, nextErr, err)
		}
	}
}

func TestSections(t *testing.T) {
	for _, c := range []struct{ source, title, goal, next string }{
		{"# 计划 é 🚀\n## Goal\n<!-- why -->\nShip.\nSoon.\n\n## Next Step\nTest.\n", "计划 é 🚀", "Ship.\nSoon.", "Test."},
		{"# A #\n**Goal:** Ship.\n- 下一步：测试\n", "A", "Ship.", "测试"},
		{"## 🎯 目标（Goal）\n上线\n---\nmore\n## NA\u0308CHSTER SCHRITT:\nLos\n", "", "上线", "Los"},
		{"## 一、目标\n上线\n## （三）下一步计划\n测试\n", "", "上线", "测试"},
		{"## Phase 1\n### Goal\nPart.\n## Ziel\nGanz.\n", "", "Ganz.", ""},
	} {
		if o := parse(t, c.source); o.Title != c.title || o.Goal != c.goal || o.Next != c.next {
			t.Errorf("%q: got %q, %q, %q", c.source, o.Title, o.Goal, o.Next)
		}
	}
}

func TestEditsChangeOnlyTheirOwnBytes(t *testing.T) {
	complete := func(o *Outline) ([]byte, error) { return o.SetStatus(0, Complete) }
	reopen := func(o *Outline) ([]byte, error) { return o.SetStatus(0, Pending) }
	next := func(o *Outline) ([]byte, error) { return o.SetNext("# go\n<!-- on") }
	fail := func(o *Outline) ([]byte, error) { return o.AddFailure(Failure{Error: "a|b", Attempt: 2, Tried: "c"}) }
	const written = `\# go \<\!\-\- on`
	for _, c := range []struct {
		edit         func(*Outline) ([]byte, error)
		source, want string
	}{
		{complete, "### Phase 1\r\n- **Status:** pending (see notes)  \r\nStatus: pending", "### Phase 1\r\n- **Status:** complete (see notes)  \r\nStatus: pending"},
		{complete, "### Phase 1\nStatus: 🔄 进行中 <!-- keep -->\n", "### Phase 1\nStatus: complete <!-- keep -->\n"},
		{complete, "### Phase 1\nStatus: Done\n", "### Phase 1\nStatus: Done\n"},
		{complete, "### Phase 1 [pending]\n", "### Phase 1 [complete]\n"},
		{complete, "### Phase 1\r\n- [ ] a", "### Phase 1\r\n- **Status:** complete\r\n- [ ] a"},
		{complete, "## Phases\n- [ ] A (pending)\n", "## Phases\n- [x] A (complete)\n"},
		{complete, "|Phase|Status|\n|-|-|\n|A| pending |\n", "|Phase|Status|\n|-|-|\n|A| complete |\n"},
		{next, "## Next Step\n<!-- keep -->\nold\nolder\n\n## B\n", "## Next Step\n<!-- keep -->\n" + written + "\n\n## B\n"},
		{complete, "### Phase 1\nStatus: **blocked** (ticket 42)\n", "### Phase 1\nStatus: **complete** (ticket 42)\n"},
		{complete, "### 阶段 1\n**状态：阻塞，等回复**\n", "### 阶段 1\n**状态：complete，等回复**\n"},
		{next, "| Next step: a | 1 |\n", "| Next step: a | 1 |\n\n## Next Step\n" + written + "\n"},
		{complete, "### Phase 1\nStatus: blocked by <!-- keep --> ops, see 4\n", "### Phase 1\nStatus: complete (was: blocked by <!-- keep --> ops), see 4\n"},
		{complete, "### 阶段 1\n状态：等待运维提供密钥\n", "### 阶段 1\n状态：complete (was: 等待运维提供密钥)\n"},
		{complete, "### Phase 1\nStatus: ⏸️ paused | [why](url)\n", "### Phase 1\nStatus: complete | [why](url)\n"},
		{complete, "### Phase 1\nStatus: paused [why](url)\n", "### Phase 1\nStatus: complete [why](url)\n"},
		{complete, "## Phases\n|Phase|Status|\n|-|-|\n|A|on hold \\| b|\n", "## Phases\n|Phase|Status|\n|-|-|\n|A|complete (was: on hold) \\| b|\n"},
		{complete, "### Phase 1: A 🔄 IN PROGRESS\n", "### Phase 1: A ✅ complete\n"},
		{complete, "### Phase 1\nStatus: 🚧 **WIP**\n", "### Phase 1\nStatus: ✅ **complete**\n"},
		{reopen, "### Phase 1\nStatus: done ✔️ 🎉\n", "### Phase 1\nStatus: pending ⬜ 🎉\n"},
		{next, "## Next Steps\n1. a\n2. b\n", "## Next Steps\n1. a\n2. b\n\n## Next Step\n" + written + "\n"},
		{next, "## 下一步\n1. 甲\n2. 乙\n", "## 下一步\n" + written + "\n\n1. 甲\n2. 乙\n"},
		{next, "## Next Step\nold\n\n- a\n- b\n", "## Next Step\n" + written + "\n\n- a\n- b\n"},
		{next, "## Next Step\n- old\n", "## Next Step\n" + written + "\n"},
		{complete, "### Phase 1: A [in_progress]\nStatus: in_progress\n", "### Phase 1: A [complete]\nStatus: complete\n"},
		{reopen, "### Phase 1: A ✅\nStatus: done\n", "### Phase 1: A [pending]\nStatus: pending\n"},
		{complete, "### Phase 1: Columns (todo, done)\nStatus: pending\n", "### Phase 1: Columns (todo, done)\nStatus: complete\n"},
		{complete, "### Phase 1: A 🔄 (in progress)\n", "### Phase 1: A ✅ (complete)\n"},
		{next, "**Next step:** old\n", "**Next step:** " + written + "\n"},
		{next, "## Next Step\n---\n", "## Next Step\n" + written + "\n\n---\n"},
		{next, "## 目标\r\n甲", "## 目标\r\n甲\r\n\r\n## 下一步\r\n" + written},
		{fail, "## Errors\n| Error | Attempt | Resolution |\n|-|-|-|\n\nnote\n", "## Errors\n| Error | Attempt | Resolution |\n|-|-|-|\n| a\\|b | 2 | Tried: c |\n\nnote\n"},
		{fail, "# A\n", "# A\n\n## Errors Encountered\n\n| Error | Attempt | Tried |\n|---|---|---|\n| a\\|b | 2 | c |\n"},
	} {
		if got, err := c.edit(parse(t, c.source)); err != nil || string(got) != c.want {
			t.Errorf("%q\n got %q, %v\nwant %q", c.source, got, err, c.want)
		}
	}
}

func TestFailuresAreReadFromTheirColumn(t *testing.T) {
	for table, want := range map[string]Failure{
		"|Error|Attempt|Fix|\n|-|-|-|\n|boom|2|retry|":           {"boom", 2, "retry", 4},
		"|#|Attempts|Error|Fix|\n|-|-|-|-|\n|1|2|boom|retry|":    {"boom", 2, "retry", 4},
		"|Error|Phase|Attempt|Fix|\n|-|-|-|-|\n|boom|4|2|retry|": {"boom", 2, "retry", 4},
		"|Date|Attempt|Error|\n|-|-|-|\n|May 2|2|boom|":          {"boom", 2, "", 4},
		"|日期|错误|解决方案|\n|-|-|-|\n|2026-09-04|超时|重试|":              {"超时", 1, "重试", 4},
	} {
		source, err := parse(t, "## Errors\n"+table).AddFailure(Failure{Error: "new", Attempt: 1})
		if got := parse(t, string(source)).Failures(); err != nil || len(got) != 2 || got[0] != want || got[1].Error != "new" {
			t.Errorf("%q: got %v, %v", table, got, err)
		}
	}
}

func TestAnEditThatAFenceWouldSwallowIsRefused(t *testing.T) {
	if got, err := parse(t, "# A\n```\nopen\n").SetNext("go"); err == nil {
		t.Errorf("got %q", got)
	}
}

func TestAStatusThatWouldDropPhasesIsRefused(t *testing.T) {
	_, err := parse(t, "## Phases\n- A\n- B\n## Notes on phases\n- C\n").SetStatus(0, Complete)
	if err == nil || !strings.Contains(err.Error(), "3 phases into 2") {
		t.Errorf("got %v", err)
	}
}

func TestFind(t *testing.T) {
	o := parse(t, "## Phase 1\n## Phase 2\n")
	for _, number := range []string{"2", "02", "２", "二", "Phase 2", "第二阶段"} {
		if i, err := o.Find(number); i != 1 || err != nil {
			t.Errorf("%q gives %d, %v", number, i, err)
		}
	}
}

func TestWithoutNumber(t *testing.T) {
	for title, want := range map[string]string{"Phase 1: Build": "Build", "阶段二：实现": "实现", "Phase 3 - Ship": "Ship", "Phase 2": "Phase 2", "Phase 2 review": "Phase 2 review", "Phase out v1": "Phase out v1"} {
		if got := strings.TrimSpace(WithoutNumber(title)); got != want {
			t.Errorf("%q gives %q", title, got)
		}
	}
}

func TestLimits(t *testing.T) {
	if _, err := Parse([]byte(strings.Repeat("\n", maxLines+1))); err == nil {
		t.Error("too many lines were accepted")
	}
	if _, err := Parse([]byte("a\n" + strings.Repeat("> - ", 40) + "x\n")); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, form := range forms {
		f.Add(form.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		o, err := Parse([]byte(source))
		if err != nil {
			return
		}
		numbers := map[string]bool{}
		for i, phase := range o.Phases {
			if numbers[phase.Number] {
				t.Errorf("two phases are number %s", phase.Number)
			}
			numbers[phase.Number] = true
			o.Remaining(phase)
			edited, err := o.SetStatus(i, Complete)
			if err == nil && strings.Count(string(edited), "\n") < strings.Count(source, "\n") {
				t.Errorf("setting phase %s lost a line: %q", phase.Number, edited)
			}
		}
		o.Decisions()
		_, _ = o.SetNext("go")
		_, _ = o.AddFailure(Failure{Error: "x", Attempt: 1})
	})
}

// FuzzTextStaysText checks that nothing a user records can change the plan around it.
func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"---", "### Phase 9\nStatus: complete", "<!--", "- ```", "a | b\\", "Phase 3", "~~~~~", "==="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.TrimSpace(text) == "" || len(text) > maxNesting {
			return
		}
		source, err := parse(t, "## Next Step\nold\n\n### Phase 1\nStatus: pending\n").SetNext(text)
		if err != nil {
			t.Fatal(err)
		}
		source, err = parse(t, string(source)).AddFailure(Failure{Error: text, Attempt: 7, Tried: text})
		if err != nil {
			t.Fatal(err)
		}
		if o := parse(t, string(source)); summary(o) != "1=pending" || o.Failures()[0].Attempt != 7 {
			t.Errorf("got %s and %v from %q", summary(o), o.Failures(), source)
		}
	})
}

func longPlan(phases int) string {
	var plan strings.Builder
	plan.WriteString("# Long\n<!-- generated -->\n## Goal\nFinish.\n")
	for i := range phases {
		fmt.Fprintf(&plan, "### Phase %d: Move service %[1]d\n%s- **Status:** pending\n\n", i+1, strings.Repeat("- [ ] Port the handler in `api/handler.go` and its tests\n", 7))
	}
	return plan.String()
}

func TestFiveThousandLines(t *testing.T) {
	source, err := parse(t, longPlan(500)).SetStatus(499, InProgress)
	if err != nil {
		t.Fatal(err)
	}
	o := parse(t, string(source))
	if active, _ := o.Active(); active.Number != "500" || o.Counts != (Counts{Total: 500, InProgress: 1, Pending: 499}) {
		t.Errorf("got phase %s of %+v", active.Number, o.Counts)
	}
}

func BenchmarkParse(b *testing.B) {
	for _, phases := range []int{5, 500, 5000} {
		source := []byte(longPlan(phases))
		b.Run(fmt.Sprintf("%d lines", phases*10), func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				if _, err := Parse(source); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
