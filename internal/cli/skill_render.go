package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"skillz/internal/fault"
	"skillz/internal/skill"
	"skillz/internal/skill/agent"
	"skillz/internal/skill/prompt"
	"skillz/internal/skill/shell"
)

// oneOf is a flag that takes one of a few words.
type oneOf[Word ~string] struct {
	value *Word
	words []string
}

func (o oneOf[Word]) String() string { return string(*o.value) }
func (o oneOf[Word]) Type() string   { return strings.Join(o.words, "|") }

func (o oneOf[Word]) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(o.words, word) {
		return fmt.Errorf("choose from %s", strings.Join(o.words, ", "))
	}
	*o.value = Word(word)
	return nil
}

func oneOfFlag[Word ~string](cmd *cobra.Command, value *Word, name, usage string, words ...string) {
	cmd.Flags().Var(oneOf[Word]{value, words}, name, usage)
	completeWords(cmd, name, words)
}

// callFlags are the flags that render and run share.
type callFlags struct {
	skill.Call
	cmd    *cobra.Command
	raw    string
	noExec bool
}

func (a *app) addCallFlags(cmd *cobra.Command) *callFlags {
	f := &callFlags{cmd: cmd, Call: skill.Call{As: skill.ByUser, Timeout: skill.DefaultTimeout}}
	cmd.Args, cmd.ValidArgsFunction = cobra.MinimumNArgs(1), a.completeSkill
	flags := cmd.Flags()
	flags.StringVar(&f.raw, "arguments", "", "the arguments as typed, in place of ARG...")
	oneOfFlag(cmd, &f.As, "as", "who is calling", string(skill.ByUser), string(skill.ByModel))
	oneOfFlag(cmd, &f.Shell, "shell", "the shell for commands, whatever the skill says", string(shell.Bash), string(shell.PowerShell))
	flags.StringVar(&f.Session, "session", "", "the caller's session `ID`")
	flags.Var((*timeout)(&f.Timeout), "timeout", "how long each command may take, such as 30s")
	flags.BoolVar(&f.noExec, "no-exec", false, "leave commands as written")
	flags.BoolVar(&f.Trust, "trust", false, "trust the skill for this call only")
	takesText(cmd)
	return f
}

// timeout is a positive duration, in seconds unless it has a unit.
type timeout time.Duration

func (t *timeout) String() string { return time.Duration(*t).String() }
func (t *timeout) Type() string   { return "duration" }

func (t *timeout) Set(text string) error {
	if strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return fault.Usagef("give a time such as 30s or 5m")
	}
	*t = timeout(duration)
	return nil
}

func (a *app) render(ctx context.Context, library *skill.Library, f *callFlags, args []string) (skill.Rendered, error) {
	call := f.Call
	call.Arguments, call.Environ = prompt.FromWords(args[1:]), a.Environ()
	if f.cmd.Flags().Changed("arguments") {
		if len(args) > 1 {
			return skill.Rendered{}, fault.Usagef("give either --arguments or ARG..., not both")
		}
		call.Arguments = prompt.FromRaw(f.raw)
	}
	if f.noExec {
		call.Policy = skill.Never
	}
	s, err := a.findSkill(library, args[0])
	if err != nil {
		return skill.Rendered{}, err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	return library.Render(ctx, s, call)
}

func (a *app) skillRenderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render NAME [ARG...]",
		Short: "Print a skill's finished prompt",
		Long: "Print a skill's prompt with its arguments filled in and its !`commands` run.\n" +
			"Put -- before an argument that looks like a flag.",
		Example: `  skillz skill render fix-issue 123
  skillz skill render migrate --arguments '"Search Bar" React Vue'
  skillz skill render review --no-exec --json`,
	}
	asJSON, flags := jsonFlag(cmd), a.addCallFlags(cmd)
	cmd.RunE = a.withLibrary(func(cmd *cobra.Command, library *skill.Library, args []string) error {
		rendered, err := a.render(cmd.Context(), library, flags, args)
		if err != nil {
			return err
		}
		return printReport(a, *asJSON, rendered, func(out *printer) { out.linef("%s", rendered.Prompt) })
	})
	return cmd
}

func (a *app) skillRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run NAME [ARG...]",
		Short: "Render a skill and hand it to your agent program",
		Long: `Render a skill and hand the prompt to your agent program on its standard input.

A skill with "context: fork" starts a new conversation; any other continues
--session. Its allowed-tools are passed on only if it is trusted.`,
		Example: "  skillz skill run fix-issue 123 --with claude\n  SKILLZ_AGENT='./my-agent --quiet' skillz skill run review",
	}
	flags := a.addCallFlags(cmd)
	with := cmd.Flags().String("with", "", "a `COMMAND`, or one of "+strings.Join(agent.Presets(), ", ")+" (default $SKILLZ_AGENT)")
	completeWords(cmd, "with", agent.Presets())
	cmd.RunE = a.withLibrary(func(cmd *cobra.Command, library *skill.Library, args []string) error {
		program, err := agent.Choose(cmp.Or(*with, a.Getenv("SKILLZ_AGENT")))
		if err != nil {
			return err
		}
		rendered, err := a.render(cmd.Context(), library, flags, args)
		if err != nil {
			return err
		}
		task, err := program.Prepare(rendered, flags.Session)
		if err != nil {
			return err
		}
		if !rendered.Trusted && len(rendered.AllowedTools) > 0 {
			a.warnf("allowed-tools is not passed on until you run 'skillz skill trust %s'", rendered.Name)
		}
		if len(task.Unpassed) > 0 {
			a.warnf("%s is run without the skill's %s", task.Args[0], strings.Join(task.Unpassed, ", "))
		}
		ctx, stop := untilSignal(cmd.Context())
		defer stop()
		return task.Run(ctx, library.Dir(), a.Environ(), a.Stdout, a.Stderr)
	})
	return cmd
}

func (a *app) skillTrustCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trust NAME",
		Short: "Let a skill's commands run, until its folder changes",
		Long: `Show a skill's commands and let them run, until anything in its folder changes.

A project's skills, plugins and skills installed from git need this. So does any
skill before its commands run over MCP.`,
		Example:           "  skillz skill trust review\n  skillz skill trust review --revoke",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeSkill,
	}
	asJSON := jsonFlag(cmd)
	revoke := cmd.Flags().Bool("revoke", false, "take the trust back")
	cmd.RunE = a.withLibrary(func(_ *cobra.Command, library *skill.Library, args []string) error {
		s, err := a.findSkill(library, args[0])
		if err != nil {
			return err
		}
		change := library.Approve
		if *revoke {
			change = library.Revoke
		}
		if err := change(s); err != nil {
			return err
		}
		return a.describeSkill(*asJSON, library, s, func(out *printer, details *skill.Details) {
			switch {
			case *revoke && details.Trust == skill.Own:
				out.linef("revoked %s; as a skill of your own, it still runs from the command line", s.Name)
			case *revoke:
				out.linef("revoked %s", s.Name)
			default:
				printContents(out, details)
				if len(s.AllowedTools) > 0 {
					out.linef("allowed-tools: %s", strings.Join(s.AllowedTools, ", "))
				}
				out.linef("trusted %s until %s changes", s.Name, s.Dir())
			}
		})
	})
	return cmd
}
