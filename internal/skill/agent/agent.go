// Package agent hands a rendered skill to the user's agent program.
//
// The prompt goes on standard input and no shell is involved, so nothing in a
// skill can become an option of that program or a command of its own.
package agent

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"skillz/internal/fault"
	"skillz/internal/skill"
	"skillz/internal/skill/prompt"
)

// preset is how one host runs without a terminal. An empty option is one that it lacks.
type preset struct {
	name    string
	command []string
	// The options that take the session to continue, and the skill's fields.
	resume, agent, model, effort, allow, deny string
	// readOnly stands in for the agent types Explore and Plan, where the host has neither.
	readOnly string
	last     string
}

func presets() []preset {
	return []preset{
		{name: "claude", command: []string{"claude", "-p"}, resume: "--resume", agent: "--agent",
			model: "--model", effort: "--effort", allow: "--allowedTools", deny: "--disallowedTools"},
		{name: "codex", command: []string{"codex", "exec"}, resume: "resume", last: "-"},
		{name: "copilot", command: []string{"copilot"}, resume: "--resume", agent: "--agent", readOnly: "--deny-tool=write"},
		{name: "cursor", command: []string{"cursor-agent", "-p"}, resume: "--resume", readOnly: "--mode=ask"},
		// Its plan mode is no readOnly: with no terminal, it goes on to carry the plan out.
		{name: "gemini", command: []string{"gemini"}, resume: "--resume"},
		{name: "opencode", command: []string{"opencode", "run"}, resume: "--session", agent: "--agent", readOnly: "--agent=plan"},
	}
}

// Presets lists the hosts that Choose knows by name.
func Presets() []string {
	var names []string
	for _, p := range presets() {
		names = append(names, p.name)
	}
	return names
}

// Program is an agent program that was found.
type Program struct{ preset }

// Choose finds a preset by its name, or any other program by its command line.
func Choose(choice string) (Program, error) {
	p := preset{command: prompt.FromRaw(choice).Words}
	if len(p.command) == 0 {
		return Program{}, fault.Hintf(fault.Usagef("no agent program chosen"),
			"give --with or set SKILLZ_AGENT to a command or one of %s", strings.Join(Presets(), ", "))
	}
	if i := slices.Index(Presets(), p.command[0]); i >= 0 {
		extra := p.command[1:]
		p = presets()[i]
		p.command = append(p.command, extra...)
	} else if info, err := os.Stat(choice); err == nil && !info.IsDir() {
		p.command = []string{choice} // A path with spaces needs no quotes.
	}
	if _, err := exec.LookPath(p.command[0]); err != nil {
		return Program{}, fmt.Errorf("find the agent program: %w", err)
	}
	return Program{p}, nil
}

// Task is a program with what it is to be given.
type Task struct {
	Args, Env []string
	Input     string
	// Unpassed names the parts of the skill that a preset has no option for.
	Unpassed []string
}

// Prepare works out how to run r. A fork starts a new conversation; any other
// skill continues the session, if there is one.
func (p Program) Prepare(r skill.Rendered, session string) (Task, error) {
	if r.Context == "fork" {
		session = ""
	}
	if !r.Trusted {
		r.AllowedTools = nil
	}
	allowed, denied := strings.Join(r.AllowedTools, ","), strings.Join(r.DisallowedTools, ",")
	task := Task{Args: slices.Clone(p.command), Input: r.Message() + "\n", Env: []string{
		"SKILLZ_SKILL=" + r.Name, "SKILLZ_SKILL_DIR=" + r.Dir, "SKILLZ_CONTEXT=" + r.Context,
		"SKILLZ_AGENT_TYPE=" + r.Agent, "SKILLZ_SESSION=" + session, "SKILLZ_MODEL=" + r.Model, "SKILLZ_EFFORT=" + r.Effort,
		"SKILLZ_ALLOWED_TOOLS=" + allowed, "SKILLZ_DISALLOWED_TOOLS=" + denied,
	}}
	if p.readOnly != "" && (strings.EqualFold(r.Agent, "Explore") || strings.EqualFold(r.Agent, "Plan")) {
		task.Args, r.Agent = append(task.Args, p.readOnly), ""
	}
	for _, option := range []struct{ field, flag, value, usual string }{
		{"--session", p.resume, session, ""},
		{"agent", p.agent, r.Agent, skill.DefaultAgent},
		{"model", p.model, r.Model, "inherit"},
		{"effort", p.effort, r.Effort, ""},
		{"allowed-tools", p.allow, allowed, ""},
		{"disallowed-tools", p.deny, denied, ""},
	} {
		switch {
		case p.name == "" || option.value == "" || option.value == option.usual:
		case option.flag == "":
			task.Unpassed = append(task.Unpassed, option.field)
		case strings.HasPrefix(option.value, "-"):
			return Task{}, fmt.Errorf("%s %q would be read as an option of %s", option.field, option.value, p.name)
		default:
			task.Args = append(task.Args, option.flag, option.value)
		}
	}
	if p.last != "" {
		task.Args = append(task.Args, p.last)
	}
	return task, checkBatchFile(task.Args)
}

// checkBatchFile guards the one case in which a shell does read the arguments:
// Windows runs a .cmd file, as npm installs them, through cmd.exe.
func checkBatchFile(args []string) error {
	path, _ := exec.LookPath(args[0])
	if lower := strings.ToLower(path); strings.HasSuffix(lower, ".cmd") || strings.HasSuffix(lower, ".bat") {
		for _, arg := range args[1:] {
			if strings.ContainsAny(arg, "\"%&<>^|\r\n") {
				return fmt.Errorf("%q cannot be passed safely to the batch file %s", arg, path)
			}
		}
	}
	return nil
}

// Run starts the program in dir, and passes on its output and its failure.
func (t Task) Run(ctx context.Context, dir string, environ []string, stdout, stderr io.Writer) error {
	cmd := exec.CommandContext(ctx, t.Args[0], t.Args[1:]...)
	cmd.Dir, cmd.Env = dir, slices.Concat(environ, t.Env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(t.Input), stdout, stderr
	// The agent gets a moment to save its conversation.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("agent %s failed: %w", t.Args[0], err)
	}
	return nil
}
