//go:build unix

package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// desk is a scratch project and home folder, and a skillz that is not on the PATH.
// All three have spaces, quotes and Chinese in their paths.
type desk struct {
	*testing.T
	program, home, project string
	// user is who runs the commands, if not the test's own user.
	user *syscall.SysProcAttr
}

func newDesk(t *testing.T) *desk {
	dir := filepath.Join(t.TempDir(), `it's a "测试" $dir`)
	d := &desk{T: t, program: filepath.Join(dir, "skillz"), home: filepath.Join(dir, "home"), project: filepath.Join(dir, "项目")}
	d.check(os.MkdirAll(d.home, 0o700))
	d.check(os.MkdirAll(filepath.Join(d.project, ".git"), 0o700))
	built, err := exec.LookPath("skillz")
	d.check(err)
	d.check(os.Link(built, d.program))
	return d
}

func (d *desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = d.project, []string{"HOME=" + d.home, "PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = d.user
	return cmd
}

func (d *desk) output(cmd *exec.Cmd, stdin string) string {
	d.Helper()
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		d.Fatalf("%q: %v\n%s%s", cmd.Args, err, out, &stderr)
	}
	return string(out)
}

func (d *desk) skillz(args ...string) string {
	d.Helper()
	return d.output(d.command(d.program, args...), "")
}

func (d *desk) write(path, content string) {
	d.Helper()
	d.check(os.MkdirAll(filepath.Dir(path), 0o700))
	d.check(os.WriteFile(path, []byte(content), 0o600))
}

// files returns the content of every file under dir, by its path there.
func (d *desk) files(dir string) map[string]string {
	files := map[string]string{}
	d.check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[strings.TrimPrefix(path, dir+"/")] = string(content)
		return err
	}))
	return files
}

func (d *desk) expect(what, got string, wants ...string) {
	d.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) || want == "" && got != "" {
			d.Fatalf("%s: got %q, want %q", what, got, want)
		}
	}
}

func asJSON[T any](value T) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// protocol is what a host's documentation says of it, written out apart from the code under test.
type protocol struct {
	name, hooks, userHooks, servers string
	// The host's events; empty where it has none.
	start, prompt, postTool, compact, stop string
	// Payload fields, with SESSION, DIR and ARGUMENT to fill in.
	common, edit, shell string
	// Where an answer has its context, and its reason not to stop.
	context, reason string
	refusal         string
	// silentPrompt says that the host drops context at a prompt, and restarts that it starts a session after a compaction.
	silentPrompt, restarts bool
}

func protocols() []protocol {
	claude := protocol{
		name: "claude", hooks: ".claude/settings.json", userHooks: ".claude/settings.json", servers: ".mcp.json",
		start: "SessionStart", prompt: "UserPromptSubmit", postTool: "PostToolUse", compact: "PreCompact", stop: "Stop",
		common:  `"session_id":SESSION,"cwd":DIR,"transcript_path":null`,
		edit:    `"tool_name":"Edit","tool_input":{"file_path":ARGUMENT}`,
		shell:   `"tool_name":"Bash","tool_input":{"command":ARGUMENT}`,
		context: "hookSpecificOutput.additionalContext", reason: "reason", refusal: `"decision":"block"`, restarts: true,
	}
	codex, gemini, hcode := claude, claude, claude
	codex.name, codex.hooks, codex.userHooks, codex.servers = "codex", ".codex/hooks.json", ".codex/hooks.json", ".codex/config.toml"
	codex.edit = `"tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Update File: main.go\n*** End Patch"}`
	gemini.name, gemini.hooks, gemini.userHooks, gemini.servers = "gemini", ".gemini/settings.json", ".gemini/settings.json", ".gemini/settings.json"
	gemini.prompt, gemini.postTool, gemini.compact, gemini.stop = "BeforeAgent", "AfterTool", "PreCompress", "AfterAgent"
	gemini.edit, gemini.shell = `"tool_name":"replace","tool_input":{"file_path":ARGUMENT}`, `"tool_name":"run_shell_command","tool_input":{"command":ARGUMENT}`
	gemini.refusal, gemini.restarts = `"decision":"deny"`, false
	hcode.name, hcode.hooks, hcode.userHooks = "hcode", ".hcode/settings.json", ".hcode/settings.json"
	hcode.prompt, hcode.compact, hcode.refusal, hcode.silentPrompt = "", "", `"ok":false`, true
	return []protocol{claude, codex, gemini, hcode, {
		name: "cursor", hooks: ".cursor/hooks.json", userHooks: ".cursor/hooks.json", servers: ".cursor/mcp.json",
		start: "sessionStart", prompt: "beforeSubmitPrompt", postTool: "postToolUse", compact: "preCompact", stop: "stop",
		common:  `"conversation_id":SESSION,"workspace_roots":[DIR],"status":"completed","loop_count":0`,
		edit:    `"tool_name":"Write","tool_input":{"file_path":ARGUMENT}`,
		shell:   `"tool_name":"Shell","tool_input":{"command":ARGUMENT}`,
		context: "additional_context", reason: "followup_message", refusal: "followup_message", silentPrompt: true,
	}, {
		name: "copilot", hooks: ".github/hooks/skillz.json", userHooks: ".copilot/hooks/skillz.json", servers: ".github/mcp.json",
		start: "sessionStart", prompt: "userPromptSubmitted", postTool: "postToolUse", compact: "preCompact", stop: "agentStop",
		common:  `"sessionId":SESSION,"cwd":DIR,"timestamp":1,"stopReason":"end_turn"`,
		edit:    `"toolName":"edit","toolArgs":"{\"path\":\"main.go\"}"`,
		shell:   `"toolName":"bash","toolArgs":{"command":ARGUMENT}`,
		context: "additionalContext", reason: "reason", refusal: `"decision":"block"`, silentPrompt: true,
	}, {
		name: "opencode", hooks: ".opencode/plugins/skillz.js", userHooks: ".config/opencode/plugins/skillz.js", servers: "opencode.json",
		prompt: "chat.message", postTool: "tool.execute.after", compact: "experimental.session.compacting", stop: "session.idle",
		common:  `"sessionID":SESSION,"directory":DIR`,
		edit:    `"tool":"edit","args":{"filePath":ARGUMENT}`,
		shell:   `"tool":"bash","args":{"command":ARGUMENT}`,
		context: "context", reason: "prompted", refusal: "prompted",
	}}
}

// pluginDriver stands in for OpenCode: it loads the plugin, raises one event, and prints what the plugin added.
const pluginDriver = `
import { readFileSync } from "node:fs"
const [file, type] = process.argv.slice(1), input = JSON.parse(readFileSync(0, "utf8")), answer = {}
const { Skillz } = await import("data:text/javascript," + encodeURIComponent(readFileSync(file, "utf8")))
const client = { session: { promptAsync: async ({ body }) => { answer.prompted = body.parts[0].text } } }
const plugin = await Skillz({ directory: input.directory, client })
const output = { message: { id: "m" }, parts: [], context: [], output: "" }
await (plugin[type] ? plugin[type](input, output) : plugin.event({ event: { type, properties: input } }))
answer.context = [...output.parts.map((part) => part.text), ...output.context, output.output].join("")
console.log(JSON.stringify(answer))`

// agentHost plays a host, by running what setup wrote into its configuration.
type agentHost struct {
	*desk
	protocol
	config, session string
}

func (h *agentHost) hookCommand(event string) *exec.Cmd {
	if h.name == "opencode" {
		node, err := exec.LookPath("node")
		if err != nil {
			h.Skip("the plugin needs node")
		}
		return h.command(node, "--input-type=module", "-e", pluginDriver, h.config, event)
	}
	type entry struct{ Command, Bash string }
	var settings struct {
		Hooks map[string][]struct {
			entry
			Hooks []entry
		}
	}
	data, err := os.ReadFile(h.config)
	h.check(err)
	h.check(json.Unmarshal(data, &settings))
	if len(settings.Hooks[event]) != 1 {
		h.Fatalf("%s has %d entries in %s", event, len(settings.Hooks[event]), data)
	}
	registered := append(settings.Hooks[event][0].Hooks, settings.Hooks[event][0].entry)[0]
	return h.command("sh", "-c", registered.Command+registered.Bash)
}

// raise returns the answer to an event, and the text in one of its fields.
func (h *agentHost) raise(event, fields, argument, field string) (answer, text string) {
	h.Helper()
	if event == "" {
		return "", ""
	}
	fill := strings.NewReplacer("SESSION", asJSON(h.session), "DIR", asJSON(h.project), "ARGUMENT", asJSON(argument))
	cmd := h.hookCommand(event)
	cmd.Dir = h.home // The payload says where the project is.
	if answer = h.output(cmd, "{"+fill.Replace(strings.TrimSuffix(h.common+","+fields, ","))+"}"); answer == "" {
		return "", ""
	}
	var object map[string]any
	h.check(json.Unmarshal([]byte(answer), &object))
	if outer, inner, nested := strings.Cut(field, "."); nested {
		object, _ = object[outer].(map[string]any)
		if field = inner; object != nil && object["hookEventName"] != event {
			h.Fatalf("the answer to %s is %s", event, answer)
		}
	}
	text, _ = object[field].(string)
	return answer, text
}

func (h *agentHost) hears(event, fields, argument string) string {
	h.Helper()
	_, context := h.raise(event, fields, argument, h.context)
	return context
}

// runs has the agent run skillz in its shell.
func (h *agentHost) runs(args ...string) string {
	h.Helper()
	out := h.skillz(args...)
	h.expect("after a shell call", h.hears(h.postTool, h.shell, "skillz '"+strings.Join(args, "' '")+"'"), "")
	return out
}

// record leaves a session in the host's own format, in which something is said after a write to the plan.
func (h *agentHost) record(planFile, said string) bool {
	dir, file := asJSON(h.project), asJSON(planFile)
	switch h.name {
	case "claude":
		h.write(filepath.Join(h.home, ".claude/projects", regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(h.project, "-"), "one.jsonl"),
			`{"type":"assistant","cwd":`+dir+`,"message":{"content":[{"type":"tool_use","name":"Write","input":{"file_path":`+file+`}}]}}
			{"type":"user","message":{"content":"`+said+`"}}`)
	case "codex":
		h.write(filepath.Join(h.home, ".codex/sessions/rollout-one.jsonl"), `{"type":"session_meta","payload":{"cwd":`+dir+`}}
			{"type":"event_msg","payload":{"type":"patch_apply_end","success":true,"changes":{`+file+`:{}}}}
			{"type":"response_item","payload":{"type":"message","role":"user","content":[{"text":"`+said+`"}]}}`)
	case "opencode":
		path := filepath.Join(h.home, ".local/share/opencode/opencode.db")
		h.write(path, "")
		db, err := sql.Open("sqlite", path)
		h.check(err)
		_, err = db.Exec(`CREATE TABLE session AS SELECT 'one' id, $1 directory, 1 time_created;
			CREATE TABLE part AS SELECT 1 id, 'one' session_id, 1 time_created, $2 data UNION SELECT 2, 'one', 2, $3`,
			h.project, `{"type":"tool","tool":"write","state":{"input":{"filePath":`+file+`}}}`, `{"type":"text","text":"`+said+`"}`)
		h.check(err)
		h.check(db.Close())
	default:
		return false
	}
	return true
}

func TestAWholeTaskThroughEachHost(t *testing.T) {
	for _, p := range protocols() {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			h := &agentHost{desk: newDesk(t), protocol: p, session: "one"}
			h.config = filepath.Join(h.project, p.hooks)
			h.skillz("setup", p.name)
			h.expect("before any plan", h.hears(h.start, "", ""), "")

			// The agent starts a plan, and so does someone else.
			var started struct{ ID, Path string }
			h.check(json.Unmarshal([]byte(h.runs("plan", "init", "Fix login", "--goal", "保持登录", "--phase", "Mend", "--gated", "--json")), &started))
			h.skillz("plan", "init", "Something else")
			briefing := h.hears(h.prompt, "", "")
			if h.silentPrompt {
				h.expect("a prompt", briefing, "")
			}
			briefing += h.hears(h.postTool, h.edit, "main.go")
			h.expect("a turn", briefing, "Goal: 保持登录", "--plan "+started.ID, "progress.md")
			h.runs("plan", "finding", "The cookie has no expiry", "--plan", started.ID)
			h.skillz("plan", "next", "Set Max-Age", "--plan", started.ID)

			h.hears(h.compact, "", "")
			if h.restarts {
				briefing = h.hears(h.start, `"source":"compact"`, "")
			} else {
				briefing = h.hears(h.postTool, h.edit, "main.go")
			}
			h.expect("after compaction", briefing, "Goal: 保持登录", "Next step: Set Max-Age")

			h.session = "two"
			h.runs("plan", "use", started.ID)
			h.expect("a new session", h.hears(h.start, `"source":"startup"`, "")+h.hears(h.prompt, "", ""), "Next step: Set Max-Age")
			recorded := h.record(started.Path, "不要用Redis")
			h.expect("catch-up", h.skillz("plan", "catchup"), "Next step: Set Max-Age")
			if replay := h.skillz("plan", "catchup", "--replay", "--session", "two"); recorded {
				h.expect("a replay", replay, "BEGIN-SKILLZ-DATA kind=transcript", "不要用Redis")
			} else {
				h.expect("a replay", replay, "No earlier session")
			}

			answer, reason := h.raise(h.stop, "", "", h.reason)
			h.expect("an early stop", answer, h.refusal)
			h.expect("its reason", reason, "阶段 1：Mend")
			h.skillz("plan", "phase", "1", "complete", "--plan", started.ID)
			_, reason = h.raise(h.stop, "", "", h.reason)
			h.expect("the last stop", reason, "")
			h.skillz("plan", "check")
			h.skillz("plan", "archive", started.ID)
			h.expect("recall", h.skillz("plan", "recall", "cookie expiry"), started.ID+".findings.md:3:- The cookie has no expiry")
		})
	}
}

func TestSetupWritesCommandsThatRun(t *testing.T) {
	for _, p := range protocols() {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			h := &agentHost{desk: newDesk(t), protocol: p, session: "one"}
			h.write(filepath.Join(h.project, "task_plan.md"), "# 计划\n### Phase 1\nStatus: pending\n")
			before := h.files(h.project)

			h.skillz("setup", p.name)
			installed := h.files(h.project)
			h.expect("the server", installed[p.servers], `\"测试\"`, "mcp")
			h.expect("a second run", h.skillz("setup", p.name), "Nothing to change")
			for path := range installed {
				if strings.HasSuffix(path, "/file-handler/scripts/skillz.sh") {
					script := filepath.Join(h.project, path)
					h.expect("the script", h.output(h.command(script, "--version"), ""), "skillz")
					h.skillz("skill", "validate", "--strict", filepath.Join(script, "../.."), filepath.Join(script, "../../../file-planning"))
					delete(installed, path)
				}
			}
			if len(installed) == len(h.files(h.project)) {
				t.Error("no script was installed")
			}
			h.skillz("setup", p.name, "--remove")
			if after := h.files(h.project); !maps.Equal(after, before) {
				t.Errorf("after --remove there is %q", after)
			}

			h.skillz("setup", p.name, "--user")
			h.config = filepath.Join(h.home, p.userHooks)
			h.expect("the user's hooks", h.hears(h.start, "", "")+h.hears(h.prompt, "", ""), "# 计划")
			if after := h.files(h.project); !maps.Equal(after, before) {
				t.Errorf("--user left %q in the project", after)
			}
		})
	}
}

func TestSetupQuotesForPowerShell(t *testing.T) {
	pwsh, err := exec.LookPath("pwsh")
	if err != nil {
		t.Skip("needs pwsh")
	}
	t.Parallel()
	d := newDesk(t)
	d.skillz("plan", "init", "Quoted")
	d.skillz("setup", "copilot")
	var settings struct {
		Hooks struct{ SessionStart []struct{ PowerShell string } }
	}
	d.check(json.Unmarshal([]byte(d.files(d.project)[".github/hooks/skillz.json"]), &settings))
	cmd := d.command(pwsh, "-NoProfile", "-Command", settings.Hooks.SessionStart[0].PowerShell)
	cmd.Env = append(cmd.Env, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	cmd.Env = append(cmd.Env, "DOTNET_ROOT="+os.Getenv("DOTNET_ROOT"))
	d.expect("the hook", d.output(cmd, "{}"), "# Quoted")
}
