package skill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"skillz/internal/fault"
	"skillz/internal/skill/prompt"
	"skillz/internal/skill/shell"
)

// DefaultTimeout is how long one command may take.
const DefaultTimeout = 2 * time.Minute

// Caller is who invokes a skill.
type Caller string

// The callers.
const (
	ByUser  Caller = "user"
	ByModel Caller = "model"
)

// Policy says when a skill's commands run.
type Policy int

const (
	// IfTrusted runs a trusted skill's commands, and fails on an untrusted one's.
	IfTrusted Policy = iota
	// IfApproved runs them only after Approve, and otherwise leaves them as written.
	IfApproved
	// Never leaves them as written.
	Never
)

// Call is one invocation of a skill.
type Call struct {
	Arguments prompt.Arguments
	As        Caller
	Policy    Policy
	// Trust stands in for Approve, for this call only.
	Trust bool
	// Shell, Session and Timeout have defaults.
	Shell   shell.Kind
	Session string
	Timeout time.Duration
	// Environ is the commands' environment.
	Environ []string
}

// Rendered is a finished prompt, with what a host needs to dispatch it.
type Rendered struct {
	Name    string `json:"name"`
	Dir     string `json:"dir"`
	Prompt  string `json:"prompt"`
	Context string `json:"context"`
	Agent   string `json:"agent"`
	// AllowedTools is what the skill asks for. A host should grant it only if Trusted.
	AllowedTools    []string `json:"allowed_tools"`
	DisallowedTools []string `json:"disallowed_tools,omitempty"`
	Trusted         bool     `json:"trusted"`
	Model           string   `json:"model,omitempty"`
	Effort          string   `json:"effort,omitempty"`
	Session         string   `json:"session"`
	// NotRun lists the commands that were left as written.
	NotRun []prompt.Command `json:"not_run,omitempty"`
}

// Message is the prompt for an agent that knows nothing else of the skill. If
// the skill has other files, it first says where they are.
func (r Rendered) Message() string {
	entries, _ := os.ReadDir(r.Dir) // It was readable a moment ago.
	for _, entry := range entries {
		if !strings.EqualFold(entry.Name(), FileName) && !strings.HasPrefix(entry.Name(), ".") {
			return "Base directory for this skill: " + r.Dir + "\n\n" + r.Prompt
		}
	}
	return r.Prompt
}

// Template parses the skill's body.
func (s *Skill) Template() *prompt.Template {
	return prompt.Parse(prompt.Source{Body: s.Body, Line: s.BodyLine, Names: s.Arguments, Hinted: s.ArgumentHint != ""})
}

// Admits returns why the caller may not invoke the skill, or nil.
func (s *Skill) Admits(caller Caller) error {
	switch {
	case caller == ByModel && s.DisableModelInvocation:
		return fault.Missf("skill %s is for the user to call, not a model: it sets disable-model-invocation", s.Name)
	case caller != ByModel && !s.UserInvocable:
		return fault.Missf("skill %s is for a model to call, not the user: it sets user-invocable to false", s.Name)
	}
	return nil
}

// Render fills in the skill's placeholders and runs its commands.
func (l *Library) Render(ctx context.Context, s *Skill, call Call) (Rendered, error) {
	if err := s.Admits(call.As); err != nil {
		return Rendered{}, err
	}
	template := s.Template()
	commands := template.Commands()
	trust, trustErr := l.TrustOf(s)
	variables := l.variables(s, call.Session)
	r := Rendered{
		Name: s.Name, Dir: s.Dir(), Context: s.Context, Agent: s.Agent, Model: s.Model, Effort: s.Effort,
		AllowedTools: expandAll(s.AllowedTools, variables), DisallowedTools: expandAll(s.DisallowedTools, variables),
		Trusted: call.Trust || trust == Approved || trust == Own && call.Policy != IfApproved,
		Session: variables[prompt.SessionID],
	}
	var run func(shell.Script) (string, error)
	var kind shell.Kind
	switch {
	case len(commands) == 0:
	case call.Policy == Never, call.Policy == IfApproved && !r.Trusted:
		r.NotRun = commands
	case !r.Trusted:
		return Rendered{}, errors.Join(trustErr, s.refusal(trust, commands[0]))
	default:
		kind = l.shellFor(s, call.Shell)
		runner := shell.Runner{
			Dir: l.dir, Environ: slices.Concat(call.Environ, variables.Environ()),
			Timeout: cmp.Or(call.Timeout, DefaultTimeout), Bash: l.gitBash(),
		}
		run = func(script shell.Script) (string, error) { return runner.Run(ctx, script) }
	}
	var err error
	r.Prompt, err = template.Render(prompt.Values{Arguments: call.Arguments, Variables: variables}, kind, run)
	if failed, ok := errors.AsType[prompt.CommandError](err); ok {
		err = fmt.Errorf("%s:%d: %w", s.Path, failed.Line, err)
		if kind == shell.Bash && isShellError(err) {
			err = fault.Hintf(err, "if the skill is written for PowerShell, add --shell powershell")
		}
	}
	return r, err
}

func (s *Skill) refusal(trust Trust, first prompt.Command) error {
	why := "is not trusted"
	if trust == Changed {
		why = "has changed since it was trusted"
	}
	return fault.Hintf(fmt.Errorf("%s:%d: skill %s %s, so `%s` was not run", s.Path, first.Line, s.Name, why, first.Text),
		"read it, then run 'skillz skill trust %s', or add --no-exec", s.Name)
}

// isShellError tells bash not understanding a command from the command failing.
func isShellError(err error) bool {
	const notFound = 127
	if exit, ok := errors.AsType[shell.ExitError](err); ok {
		return exit.Code == notFound || strings.Contains(exit.Output, "bash: -c: ")
	}
	_, ok := errors.AsType[shell.SyntaxError](err)
	return ok
}

func expandAll(rules []string, variables prompt.Variables) []string {
	expanded := make([]string, len(rules))
	for i, rule := range rules {
		expanded[i] = variables.Expand(rule)
	}
	return expanded
}

func (l *Library) variables(s *Skill, session string) prompt.Variables {
	v := prompt.Variables{
		prompt.SessionID:  cmp.Or(session, l.SessionID()),
		prompt.SkillDir:   s.Dir(),
		prompt.ProjectDir: l.ProjectDir(),
	}
	if effort := cmp.Or(s.Effort, l.getenv("CLAUDE_EFFORT")); effort != "" {
		v[prompt.Effort] = effort
	}
	if s.plugin != nil {
		v[prompt.PluginRoot], v[prompt.PluginData] = s.plugin.dir, s.plugin.data
	}
	return v
}

// SessionID returns the session that the environment names, or else a new UUID.
func (l *Library) SessionID() string {
	return cmp.Or(l.getenv("HCODE_SESSION_ID"), l.getenv("CLAUDE_SESSION_ID"), uuid.NewString())
}

// gitBash returns the bash that a Windows user has chosen, if any.
func (l *Library) gitBash() string {
	if runtime.GOOS != "windows" {
		return ""
	}
	return cmp.Or(l.getenv("HAWA_CODE_GIT_BASH_PATH"), l.getenv("CLAUDE_CODE_GIT_BASH_PATH"))
}

// shellFor chooses by the caller's wish, then the skill's, then the system.
func (l *Library) shellFor(s *Skill, wish shell.Kind) shell.Kind {
	if chosen := cmp.Or(wish, shell.Kind(s.Shell)); chosen != "" {
		return chosen
	}
	has := func(program string) bool { _, err := exec.LookPath(program); return err == nil }
	if l.gitBash() == "" && (runtime.GOOS == "windows" || !has("bash") && has("pwsh")) {
		return shell.PowerShell
	}
	return shell.Bash
}
