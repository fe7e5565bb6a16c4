package transcript

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"skillz/internal/plan"
)

// world is a scratch home folder with one project, whose only plan is "a".
type world struct {
	testing.TB
	home, project string
	env           map[string]string
	clock         time.Time
}

func newWorld(t testing.TB) *world {
	home := t.TempDir()
	w := &world{TB: t, home: home, project: filepath.Join(home, ".my app"), env: map[string]string{"HOME": home}, clock: time.Unix(1e9, 0)}
	w.write(filepath.Join(w.project, ".planning", "a", plan.PlanFile), "# A")
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// write makes each file newer than the one before.
func (w *world) write(path string, lines ...string) {
	w.check(os.MkdirAll(filepath.Dir(path), 0o700))
	w.check(os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	w.clock = w.clock.Add(time.Minute)
	w.check(os.Chtimes(path, w.clock, w.clock))
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func (w *world) planFile(id string) string {
	return quote(filepath.Join(w.project, ".planning", id, plan.ProgressFile))
}

func (w *world) claude(id, cwd string, records ...string) {
	folder := strings.NewReplacer("/", "-", `\`, "-", ":", "-", ".", "-", " ", "-", "_", "-").Replace(w.project)
	head := `{"type":"system","cwd":` + quote(cwd) + `}`
	w.write(filepath.Join(w.home, ".claude", "projects", folder, id+".jsonl"), append([]string{head}, records...)...)
}

func says(text string) string { return `{"type":"user","message":{"content":` + quote(text) + `}}` }

func uses(tool, input string) string {
	return `{"type":"assistant","message":{"content":[{"type":"tool_use","name":"` + tool + `","input":` + input + `}]}}`
}

func (w *world) edits(id string) string { return uses("Edit", `{"file_path":`+w.planFile(id)+`}`) }

func (w *world) unsynced(replay bool) Result {
	w.Helper()
	project, err := plan.Find(plan.Env{Dir: w.project, Getenv: func(key string) string { return w.env[key] }})
	w.check(err)
	result, err := Unsynced(w.Context(), Query{Project: project, Plan: "a", Replay: replay})
	w.check(err)
	return result
}

// expect compares the excerpts, without their frames.
func (w *world) expect(host string, want ...string) {
	w.Helper()
	result := w.unsynced(true)
	var got []string
	for _, excerpt := range result.Excerpts {
		got = append(got, excerpt[strings.Index(excerpt, "\n")+1:strings.LastIndex(excerpt, "\n")])
	}
	if result.Host != host || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		w.Errorf("got %s %q (%s)\nwant %s %q", result.Host, got, result.Explanation, host, want)
	}
}

func TestClaudeEntriesAfterTheLastWrite(t *testing.T) {
	w := newWorld(t)
	w.claude("old", w.project, w.edits("a"), says("before"), w.edits("a"),
		says("不要用Redis，改用SQLite"), "{broken", says("no, use sqlite"), says("<command-name>/clear"),
		`{"type":"user","isMeta":true,"message":{"content":"meta"}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","content":"output"}]}}`,
		uses("Read", `{"file_path":"my_task_plan.md"}`), uses("Bash", `{"command":"TOKEN=example-not-real make"}`))
	w.expect("claude", "user: 不要用Redis，改用SQLite", "user: no, use sqlite", "tool Read: my_task_plan.md", "tool Bash: TOKEN=[REDACTED] make")
	if got := fmt.Sprint(w.unsynced(false)); got != fmt.Sprint(Result{Host: "claude", Unsynced: 4}) {
		t.Errorf("without a replay, got %s", got)
	}
}

func TestOnlyThisProjectsEarlierSessionOfThisPlanCounts(t *testing.T) {
	w := newWorld(t)
	w.claude("previous", w.project, uses("Bash", `{"command":"skillz plan progress done --plan a"}`), says("wanted"))
	w.claude("other-plan", w.project, w.edits("b"), says("another plan"))
	w.claude("collides", filepath.Join(w.home, "-my-app"), w.edits("a"), says("another project"))
	w.claude("unplaced", "", w.edits("a"), says("no project"))
	w.claude("agent-1", w.project, w.edits("a"), says("a subagent"))
	w.claude("current", w.project, says(strings.Repeat("long ", 2000)))
	w.expect("claude", "user: wanted")

	w.claude("current", w.project, w.edits("a"), says("now"), uses("Bash", `{"command":"skillz plan catchup --replay"}`))
	w.expect("claude", "user: wanted")

	w.claude("current", w.project, w.edits("a"), says("now"))
	w.env["CLAUDE_CODE_SESSION_ID"] = "current"
	w.expect("claude", "user: wanted")
}

func TestARelativePathStartsWhereItsSessionRan(t *testing.T) {
	w := newWorld(t)
	w.claude("old", w.project, uses("Bash", `{"command":"echo x >> .planning/a/progress.md"}`), says("wanted"))
	w.project = filepath.Join(w.project, ".planning", "a")
	w.expect("claude", "user: wanted")
}

func TestWritesThroughAShell(t *testing.T) {
	w := newWorld(t)
	dir := filepath.ToSlash(filepath.Join(w.project, ".planning", "a"))
	runs := func(script string) string { return uses("Bash", `{"command":`+quote(script)+`}`) }
	for _, write := range []string{
		runs("cd '" + dir + "' && echo x >> progress.md"),
		runs("cd .planning; cd a; echo x | tee -a progress.md"),
		runs("sed -i.bak s/a/b/ .planning/a/task_plan.md"),
		uses("exec_command", `{"cmd":"echo x >> progress.md","workdir":`+quote(dir)+`}`),
		`{"cwd":` + quote(dir) + "," + runs("echo x >> progress.md")[1:],
	} {
		const read = "sed -n 1p .planning/a/task_plan.md"
		w.claude("old", w.project, write, runs(read))
		w.expect("claude", "tool Bash: "+read)
	}
}

func TestClaudeCallsThatFailedWroteNothing(t *testing.T) {
	w := newWorld(t)
	call := func(id string) string {
		return strings.Replace(uses("Bash", `{"command":"skillz plan next `+id+`"}`), `"name"`, `"id":"`+id+`","name"`, 1)
	}
	result := func(id string, failed bool) string {
		return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"is_error":%t}]}}`, id, failed)
	}
	w.claude("old", w.project, call("a"), result("a", false), says("wanted"), call("b"), result("b", true), result("c", true))
	w.expect("claude", "user: wanted", "tool Bash: skillz plan next b")
}

func TestEmptyResultsAreExplained(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct{ record, want string }{{"", "No earlier session"}, {says("hi"), "no point to catch up from"}, {w.edits("a"), "did nothing after"}} {
		if c.record != "" {
			w.claude("old", w.project, c.record)
		}
		if got := w.unsynced(true); got.Unsynced != 0 || !strings.Contains(got.Explanation, c.want) {
			t.Errorf("got %+v, want %q", got, c.want)
		}
	}
}

func TestCodex(t *testing.T) {
	w := newWorld(t)
	rollout := func(id, source string, success bool, said string) {
		w.write(filepath.Join(w.home, ".codex", "sessions", "2027", "01", "rollout-2027-01-04T10-00-00-"+id+".jsonl"),
			`{"type":"session_meta","payload":{"cwd":`+quote(w.project)+`,"source":`+source+`}}`,
			fmt.Sprintf(`{"type":"event_msg","payload":{"type":"patch_apply_end","success":%t,"changes":{%s:{"type":"update"}}}}`, success, w.planFile("a")),
			`{"type":"response_item","payload":{"type":"message","role":"developer","content":[{"text":"rules"}]}}`,
			`{"type":"response_item","payload":{"type":"message","role":"user","content":[{"text":"`+said+`"}]}}`,
			`{"type":"response_item","payload":{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"make\"}"}}`)
	}
	rollout("1", `"cli"`, true, "wanted")
	rollout("2", `{"subagent":"review"}`, true, "a subagent")
	rollout("3", `"cli"`, false, "a failed patch")
	w.expect("codex", "user: wanted", "tool exec_command: make")
	rollout("3", `"cli"`, true, "the current one")
	w.env["CODEX_THREAD_ID"] = "3"
	w.expect("codex", "user: wanted", "tool exec_command: make")
}

func TestCodexItems(t *testing.T) {
	w := newWorld(t)
	said := func(text string) string {
		return `{"type":"response_item","payload":{"type":"message","role":"user","content":[{"text":"` + text + `"}]}}`
	}
	for _, item := range []string{
		`"type":"FileChange","changes":{` + w.planFile("a") + `:{"type":"update"}}`,
		`"type":"CommandExecution","command":["/bin/zsh","-lc","skillz plan progress x --plan a"]`,
	} {
		ended := func(status string) string {
			return `{"type":"event_msg","payload":{"type":"item_completed","item":{` + item + `,"status":"` + status + `"}}}`
		}
		w.write(filepath.Join(w.home, ".codex", "sessions", "rollout-1.jsonl"), `{"type":"session_meta","payload":{"cwd":`+quote(w.project)+`}}`,
			said("before"), ended("completed"), said("wanted"), ended("failed"))
		w.expect("codex", "user: wanted")
	}
}

func TestClaudeMessagesTypedDuringATurn(t *testing.T) {
	w := newWorld(t)
	w.claude("old", w.project, w.edits("a"),
		`{"type":"attachment","attachment":{"type":"queued_command","prompt":"等等，别删表"}}`,
		`{"type":"attachment","attachment":{"type":"queued_command","prompt":"<task-notification>done"}}`,
		`{"type":"attachment","attachment":{"type":"file","prompt":"no message"}}`)
	w.expect("claude", "user: 等等，别删表")
}

func TestWhatAnEditorAddsGivesWayToTheRequest(t *testing.T) {
	w := newWorld(t)
	code := strings.Repeat("code\n", 100)
	w.claude("old", w.project, w.edits("a"),
		`{"type":"user","message":{"content":[{"type":"text","text":`+quote("<ide_selection>"+code+"</ide_selection>")+`},{"type":"text","text":"one"}]}}`,
		says("<ide_opened_file>a.go</ide_opened_file>\ntwo"),
		says("# Context from my IDE setup:\n\n## Open tabs:\n"+code+"\n## My request for Codex:\nthree"),
		says("<skill>\n"+code+"</skill>"), says("# Title"))
	w.expect("claude", "user: one", "user: two", "user: three", "user: # Title")
}

func TestOpenCode(t *testing.T) {
	w := newWorld(t)
	w.env["XDG_DATA_HOME"] = filepath.Join(w.home, "data #1")
	path := filepath.Join(w.env["XDG_DATA_HOME"], "opencode", "opencode.db")
	w.check(os.MkdirAll(filepath.Dir(path), 0o700))
	db, err := sql.Open("sqlite", path)
	w.check(err)
	_, err = db.Exec(`CREATE TABLE session(id, directory, time_created); CREATE TABLE part(id, session_id, time_created, data);
		INSERT INTO session VALUES ('1', $1, 1), ('2', $1, 2), ('3', '/elsewhere', 3), ('4', $1, 4);
		INSERT INTO part VALUES (1, '1', 1, $2), (2, '1', 2, '{"type":"text","text":"first"}'), (3, '2', 3, '{"type":"text","text":"second"}'),
			(4, '3', 4, '{"type":"text","text":"another project"}'), (5, '4', 5, '{"type":"text","text":"the current one"}')`,
		w.project, `{"type":"tool","tool":"edit","state":{"input":{"filePath":`+w.planFile("a")+`}}}`)
	w.check(err)
	defer db.Close()
	w.expect("opencode", "message: first", "message: second")

	// The oldest session is resumed after a newer one has written too.
	_, err = db.Exec(`ALTER TABLE session ADD time_updated; UPDATE session SET time_updated = iif(id = '1', 35, 10 * time_created);
		INSERT INTO part SELECT 6, '2', 6, data FROM part WHERE id = 1 UNION SELECT 7, '1', 7, data FROM part WHERE id = 1;
		INSERT INTO part VALUES (8, '1', 8, '{"type":"text","text":"resumed"}')`)
	w.check(err)
	w.expect("opencode", "message: resumed")
}

func TestALongRecordIsStreamed(t *testing.T) {
	w := newWorld(t)
	records := []string{w.edits("a"), says(strings.Repeat("x", maxRecordSize))}
	for i := range 100 {
		records = append(records, says(fmt.Sprint(i, strings.Repeat(" 长", 20000))))
	}
	w.claude("old", w.project, records...)
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	result := w.unsynced(true)
	runtime.GC()
	runtime.ReadMemStats(&after)
	if kept := int64(after.HeapAlloc) - int64(before.HeapAlloc); kept > 1<<20 {
		t.Errorf("the result holds %d bytes", kept)
	}
	if last := result.Excerpts[len(result.Excerpts)-1]; result.Unsynced != 100 || len(result.Excerpts) != maxExcerpts ||
		!strings.Contains(last, "user: 99 长") || len([]rune(last)) > 500 {
		t.Errorf("got %d entries, %d excerpts, ending in %q", result.Unsynced, len(result.Excerpts), last)
	}
}

func FuzzRecords(f *testing.F) {
	f.Add(says("TOKEN=x"))
	f.Add(uses("Bash", `{"command":["bash","-lc","skillz plan use a > progress.md"]}`))
	f.Add(`{"type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch","input":"*** Add File: a"}}`)
	f.Add(`{"type":"tool","tool":"write","state":{"input":{"filePath":"a"}}}`)
	f.Fuzz(func(t *testing.T, record string) {
		for _, parse := range []func([]byte) entry{parseClaude, parseCodex, parseOpenCode} {
			if excerpt := parse([]byte(record)).bounded().excerpt(); len([]rune(excerpt)) > 20+maxTextRunes+maxCalls*(10+2*maxCommandRunes) {
				t.Errorf("an excerpt is %d bytes long", len(excerpt))
			}
		}
	})
}
