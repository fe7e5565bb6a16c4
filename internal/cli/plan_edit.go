package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"skillz/internal/fault"
	"skillz/internal/plan"
	"skillz/internal/plan/outline"
	"skillz/internal/text"
)

func (a *app) planPhaseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "phase N STATUS",
		Short:             "Set a phase to pending, in_progress or complete",
		Example:           "  skillz plan phase 1 complete\n  skillz plan phase 2 in_progress",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completePhase,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.onPlan((*plan.Project).ForEditing, func(p *plan.Plan, args []string) error {
		phase, err := p.SetPhase(args[0], args[1])
		if err != nil {
			return err
		}
		return printReport(a, *asJSON, phase, func(out *printer) { out.linef("%s: %s", phase.Status, phase.Title) })
	})
	return cmd
}

func (a *app) completePhase(cmd *cobra.Command, args []string, _ string) (words []string, _ cobra.ShellCompDirective) {
	if len(args) == 1 {
		words = []string{string(outline.Pending), string(outline.InProgress), string(outline.Complete)}
	}
	if len(args) == 0 {
		_ = a.onPlan((*plan.Project).ForReading, func(p *plan.Plan, _ []string) error {
			report, err := p.Report()
			for _, phase := range report.Phases {
				words = append(words, cobra.CompletionWithDesc(phase.Number, escapeControls(phase.Title)))
			}
			return err
		})(cmd, args)
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) planNextCommand() *cobra.Command {
	return a.planTextCommand("next TEXT", "Replace the next step", `  skillz plan next "Write the failing test"`,
		plan.PlanFile, (*plan.Plan).SetNext, cobra.ExactArgs(1))
}

func (a *app) planFindingCommand() *cobra.Command {
	return a.planTextCommand("finding [TEXT]", "Append to findings.md (stdin without TEXT)", `  skillz plan finding "The cookie has no expiry"`,
		plan.FindingsFile, (*plan.Plan).AddFinding, cobra.MaximumNArgs(1))
}

func (a *app) planProgressCommand() *cobra.Command {
	return a.planTextCommand("progress [TEXT]", "Append to progress.md (stdin without TEXT)", "  go test ./... | tail -3 | skillz plan progress",
		plan.ProgressFile, (*plan.Plan).AddProgress, cobra.MaximumNArgs(1))
}

// planTextCommand returns a command that writes a text to one of the plan's files, and prints its path.
func (a *app) planTextCommand(use, short, example, file string, write func(*plan.Plan, string) error, args cobra.PositionalArgs) *cobra.Command {
	cmd := takesText(&cobra.Command{Use: use, Short: short, Example: example, Args: args, ValidArgsFunction: cobra.NoFileCompletions})
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.onPlan((*plan.Project).ForEditing, func(p *plan.Plan, args []string) error {
		content, err := a.planText(args)
		if err == nil {
			err = write(p, content)
		}
		if err != nil {
			return err
		}
		return a.printPlanFile(*asJSON, p, file)
	})
	return cmd
}

func (a *app) printPlanFile(asJSON bool, p *plan.Plan, file string) error {
	written := map[string]string{"id": p.ID, "path": p.Path(file)}
	return printReport(a, asJSON, written, func(out *printer) { out.linef("%s", p.Path(file)) })
}

func (a *app) planText(args []string) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	if isTerminal(a.Stdin) {
		return "", fault.Usagef("give TEXT, or pipe it in")
	}
	data, err := io.ReadAll(io.LimitReader(text.NewReader(a.Stdin), plan.MaxTextSize+1))
	return string(data), err
}

func (a *app) planErrorCommand() *cobra.Command {
	cmd := takesText(&cobra.Command{
		Use:               "error TEXT",
		Short:             "Record a failure, and count the attempts against it",
		Example:           `  skillz plan error "TestLogin times out" --tried "a longer timeout"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	tried, asJSON := cmd.Flags().String("tried", "", "what was tried, and failed"), jsonFlag(cmd)
	cmd.RunE = a.onPlan((*plan.Project).ForEditing, func(p *plan.Plan, args []string) error {
		attempt, err := p.RecordError(args[0], *tried)
		if err != nil {
			return err
		}
		return printReport(a, *asJSON, attempt, func(out *printer) {
			out.linef("Recorded attempt %d.", attempt.Attempt)
			if attempt.Advice != "" {
				out.linef("%s", attempt.Advice)
			}
			if attempt.ChangeApproach && attempt.Tried != nil {
				out.linef("Tried so far: %s", strings.Join(attempt.Tried, "; "))
			}
			printRelated(out, attempt.Related)
		})
	})
	return cmd
}

func (a *app) planAttestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "attest",
		Short:   "Approve the plan's bytes; hooks withhold it once they differ",
		Example: "  skillz plan attest\n  skillz plan attest --show",
		Args:    cobra.NoArgs,
	}
	show := cmd.Flags().Bool("show", false, "print the attested SHA-256; exit 1 if there is none, or the plan has changed")
	withdraw, asJSON := cmd.Flags().Bool("clear", false, "withdraw the approval"), jsonFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("show", "clear")
	cmd.RunE = a.onPlan(editingUnless(func() bool { return *show }), func(p *plan.Plan, _ []string) error {
		var err error
		if *withdraw {
			err = p.ClearAttestation()
		} else if !*show {
			err = p.Attest()
		}
		if err != nil {
			return err
		}
		snapshot, err := p.Read()
		if err != nil {
			return err
		}
		approval := snapshot.Approval()
		err = printReport(a, *asJSON, approval, func(out *printer) {
			if approval.Attested != "" {
				out.linef("%s", approval.Attested)
			}
		})
		if err == nil && *show {
			return approval.Err()
		}
		return err
	})
	return cmd
}

// editingUnless chooses the plan for a command that only sometimes writes.
func editingUnless(reading func() bool) planChooser {
	return func(project *plan.Project, id string) (*plan.Plan, error) {
		if reading() {
			return project.ForReading(id)
		}
		return project.ForEditing(id)
	}
}

func (a *app) planLedgerCommand() *cobra.Command {
	cmd := takesText(&cobra.Command{
		Use:       "ledger [EVENT SUMMARY]",
		Short:     "Show the agents' events, or append one",
		Example:   "  skillz plan ledger\n  skillz plan ledger progress \"Ported the parser\" --agent worker-1 --phase 2 --file parse.go",
		Args:      cobra.MaximumNArgs(2),
		ValidArgs: plan.LedgerEvents(),
	})
	var entry plan.Entry
	flags, asJSON := cmd.Flags(), jsonFlag(cmd)
	flags.StringVar(&entry.Agent, "agent", "main", "whose ledger to append to")
	flags.StringVar(&entry.Phase, "phase", "", "the phase that the event belongs to")
	flags.StringArrayVar(&entry.Files, "file", nil, "a `FILE` that the event touched; repeat it for each")
	cmd.RunE = a.onPlan(editingUnless(func() bool { return flags.NArg() == 0 }), func(p *plan.Plan, args []string) (err error) {
		var entries []plan.Entry
		switch len(args) {
		case 0:
			entries, err = p.Ledger()
		case 1:
			err = fault.Usagef("give both EVENT and SUMMARY, or neither")
		default:
			entry.Event, entry.Summary = args[0], args[1]
			entry, err = p.Log(entry)
			entries = append(entries, entry)
		}
		if err != nil {
			return err
		}
		return printEach(a, *asJSON, entries, func(out *printer, e plan.Entry) {
			out.linef("%d %s %s %s: %s", e.Tick, e.Time, e.Agent, e.Event, strings.ReplaceAll(e.Summary, "\n", " "))
		})
	})
	return cmd
}
