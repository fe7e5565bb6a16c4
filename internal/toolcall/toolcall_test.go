package toolcall

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	shell := func(script string) string { return `{"command":` + strconv.Quote(script) + `}` }
	for _, c := range []struct{ tool, arguments, want string }{
		{"Bash", shell(`cd x && "/a b/skillz" plan --plan=a finding "it's" | cat`), "[] [{finding a false }]"},
		{"Bash", shell(`PLAN_ID=b skillz plan next -- --plan`), "[] [{next b false }]"},
		{"Bash", shell(`skillz plan init --goal g "a \"b\"" --gated`), `[] [{init  true a "b"}]`},
		{"Bash", shell(`skillz plan init "$NAME"`), "[] [{init  true }]"},
		{"Bash", shell(`export PLAN_ID=b; skillz plan next x; skillz plan next y --plan c`), "[] [{next b false } {next c false }]"},
		{"Bash", shell(`timeout 5 env PLAN_ID=b skillz plan next x; sh scripts/skillz.sh plan use a`), "[] [{next b false } {use a false }]"},
		{"powershell", shell(`& 'C:\bin\skillz.exe' plan use a`), "[] [{use a false }]"},
		{"powershell", shell("$env:PLAN_ID = 'b'; & skillz plan next x\n$env:PLAN_ID=\"c\"\n& skillz plan next y"), "[] [{next b false } {next c false }]"},
		{"Bash", shell("echo skillz plan use a # skillz plan use b\nskillz plan init --help"), "[] []"},
		{"Bash", shell("cat >> progress.md <<EOF\nskillz plan use a\nEOF"), "[progress.md] []"},
		{"Bash", shell("sed -i s/a/b/ task_plan.md"), "[task_plan.md] []"},
		{"Bash", shell("cd a && date > progress.md"), "[progress.md " + filepath.Join("a", "progress.md") + "] []"},
		{"Bash", shell("skillz plan " + strings.Repeat("$(", maxScriptSize/2-10)), "[] []"},
		{"shell", `{"command":["bash","-lc","skillz plan use a"]}`, "[] [{use a false }]"},
		{"shell", `{"command":["pwsh.exe","-NoProfile","-Command","skillz plan use a"]}`, "[] [{use a false }]"},
		{"shell", `{"command":["grep","-r","skillz plan use a"]}`, "[] []"},
		{"apply_patch", `"*** Update File: a.md\n+*** Add File: b\n*** Add File: c"`, "[a.md c] []"},
		{"mcp__skillz__update_plan", `{"plan":"a","action":"next"}`, "[] [{next a false }]"},
		{"skillz_start_plan", `{"name":"A"}`, "[] [{init  true A}]"},
		{"mcp__skillz__get_plan", `{"plan":"a"}`, "[] []"},
		{"update_plan", `{"plan":[{"step":"Codex's own tool"}]}`, "[] []"},
	} {
		call := Parse(c.tool, []byte(c.arguments))
		if got := fmt.Sprint(call.Paths, call.Plans); got != c.want {
			t.Errorf("%.80s: got %s, want %s", c.arguments, got, c.want)
		}
	}
}

func TestAnEditorsViewIsALookUp(t *testing.T) {
	for command, want := range map[string]Kind{"view": LookUp, "str_replace": Edit} {
		if got := Parse("str_replace_editor", []byte(`{"command":"`+command+`","path":"a"}`)).Kind; got != want {
			t.Errorf("%s: got %d, want %d", command, got, want)
		}
	}
}
