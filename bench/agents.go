package main

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// agents times what an agent host runs: hooks, plans and skills, on inputs that it makes.
func (b *bench) agents() {
	b.run(b.sk("plan", "init", "Fix login", "--goal", "Sessions survive a restart"), io.Discard)
	b.hooks("", "Fix login")
	for i := range 49 {
		b.run(b.sk("plan", "init", fmt.Sprint("Task ", i)), io.Discard)
	}
	b.run(b.sk("plan", "init", "Last"), io.Discard)
	b.hooks(", 50 plans", "Last")
	b.compare("plan list, 50 plans", 5*b.runs, b.timer(b.sk("plan", "list")), b.floor(0))
	b.compare("plan recall, 50 plans", 5*b.runs, b.timer(b.sk("plan", "recall", "restart")), b.floor(0))

	var long strings.Builder
	for i := range 500 {
		fmt.Fprintf(&long, "### Phase %d: Part %d\n%s- **Status:** pending\n\n", i+1, i, strings.Repeat("- [ ] Do one more thing\n", 7))
	}
	var status struct{ Path string }
	b.check(json.Unmarshal([]byte(b.output(b.sk("plan", "status", "--json"))), &status))
	b.write(status.Path, "# Task Plan: Long\n\n## Phases\n\n"+long.String())
	b.hooks(", 5,000 lines", "Long")
	edited, edits := b.hook("prompt", "Long"), 0
	edited.before = func() {
		edits++
		b.write(status.Path, fmt.Sprintf("# Task Plan: Long %d\n\n## Phases\n\n%s", edits, &long))
	}
	b.compare("hook prompt, 5,000 lines just edited", 5*b.runs, b.timer(edited), b.floor(2))
	b.compare("plan status, 5,000 lines", 5*b.runs, b.timer(b.sk("plan", "status")), b.floor(0))
	b.skills(0, 1000)
	b.skills(1000, 10_000)
}

// hooks times each event in a session of its own, for a session keeps the plan that it first met.
func (b *bench) hooks(suffix, title string) {
	if shown := b.output(b.hook("prompt", title)); !strings.Contains(shown, title) {
		b.check(fmt.Errorf("the hook shows another plan than %q: %s", title, shown))
	}
	for _, event := range []string{"session-start", "prompt", "pre-tool", "post-tool", "pre-compact", "stop"} {
		b.compare("hook "+event+suffix, 5*b.runs, b.timer(b.hook(event, title)), b.floor(2))
	}
}

func (b *bench) hook(event, session string) command {
	hook := b.sk("hook", event)
	hook.stdin = fmt.Sprintf(`{"session_id":%q,"cwd":%q,"tool_name":"Write","tool_input":{"file_path":"main.go"}}`, session, b.project)
	return hook
}

func (b *bench) skills(from, to int) {
	words := strings.Fields("deploy review cache schema release parser budget invoice 回滚 支付 cluster token")
	for i := from; i < to; i++ {
		word := words[i%len(words)]
		b.write(filepath.Join(b.project, ".claude", "skills", fmt.Sprint("skill-", i), "SKILL.md"), fmt.Sprintf(
			"---\nname: skill-%d\ndescription: Use this when the user asks about a %s, number %d.\nallowed-tools: Read Grep\n---\n\n# %s\n\n%s",
			i, word, i, word, strings.Repeat("Read the request with care, then handle the "+word+" for $ARGUMENTS.\n", 100)))
	}
	suffix, usual := fmt.Sprintf(", %d skills", to), float64(1000/to) // Targets are for 1,000.
	var peers []peer
	if installed("gh") {
		peers = append(peers, peer{name: "gh skill list", timer: b.timer(program("gh", "skill", "list")), faster: 5 * usual})
	}
	b.compare("skill list"+suffix, b.runs, b.timer(b.sk("skill", "list")), peers...)
	b.compare("skill render"+suffix, 5*b.runs, b.timer(b.sk("skill", "render", "skill-7", "it")), b.floor(2))
	b.compare("skill search"+suffix, b.runs, b.timer(b.sk("skill", "search", "review the schema")), b.floor(50*usual))
}
