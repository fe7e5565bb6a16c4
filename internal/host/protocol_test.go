package host

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"skillz/internal/hook"
	"skillz/internal/plan"
)

// FuzzHooks checks that any payload and any plan get one bounded JSON object, or nothing.
func FuzzHooks(f *testing.F) {
	const active = "# 计划\n### Phase 1\nStatus: in_progress\n"
	long := strings.Repeat("🚀", 5000)
	for i, payload := range []string{
		``, `null`, `{"session_id":7,"cwd":[]}`, "\xef\xbb\xbf{}", `{"status":"aborted"}`,
		`{"tool_name":"Bash","tool_input":{"command":"PLAN_ID=a skillz plan next 'x' >> progress.md"}}`,
		`{"toolName":"edit","toolArgs":"{\"path\":\"task_plan.md\"}"}`,
		`{"tool_name":"mcp__skillz__start_plan","tool_input":{"name":"a"},"tool_response":"a/task_plan.md"}`,
	} {
		f.Add(uint8(i), payload, active)
	}
	f.Add(uint8(0), `{}`, "# "+long+"\n## Goal\n"+long+"\n### Phase 1"+strings.Repeat("0", 20000)+" "+long+"\n"+long+"\nStatus: in_progress\n\x00\xff")
	dir := f.TempDir()
	env := plan.Env{Dir: dir, Now: time.Now, Getenv: func(key string) string { return map[string]string{"PWF_PLAN_ROOT": dir}[key] }}
	f.Fuzz(func(t *testing.T, which uint8, payload, source string) {
		if err := os.WriteFile(filepath.Join(dir, plan.PlanFile), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		h := All()[int(which)%len(All())]
		for _, kind := range hook.Kinds() {
			event, err := h.Decode(kind, strings.NewReader(payload))
			if err != nil {
				return
			}
			reply := hook.Handle(env, event)
			var out bytes.Buffer
			if err := h.Encode(&out, kind, reply); err != nil || out.Len() > 0 && (!json.Valid(out.Bytes()) || !utf8.Valid(out.Bytes())) {
				t.Fatalf("%s: got %q, %v", kind, &out, err)
			}
			if len(reply.Context) > 10000 || strings.Count(reply.Context, "===END-SKILLZ-DATA kind=plan") > 1 {
				t.Fatalf("%s: got %q", kind, reply.Context)
			}
		}
	})
}
