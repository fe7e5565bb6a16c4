package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"skillz/internal/fault"
	"skillz/internal/plan"
	"skillz/internal/plan/outline"
)

func (a *app) planStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show the goal, the phases and the next step",
		Example: "  skillz plan status\n  skillz plan status --json",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.onPlan((*plan.Project).ForReading, func(p *plan.Plan, _ []string) error {
		report, err := a.planReport(p)
		if err != nil {
			return err
		}
		return printReport(a, *asJSON, report, func(out *printer) { printStatus(out, report) })
	})
	return cmd
}

func (a *app) planReport(p *plan.Plan) (plan.Report, error) {
	report, err := p.Report()
	for _, finding := range report.Findings {
		a.warnf("%s; %s", finding.Problem, finding.Remedy)
	}
	return report, err
}

func printStatus(out *printer, report plan.Report) {
	field := func(label, value string) {
		if value != "" {
			out.linef("%-7s %s", label+":", strings.ReplaceAll(value, "\n", "\n        "))
		}
	}
	field("Plan", report.Title)
	field("File", report.Path)
	field("Goal", report.Goal)
	field("Phases", plan.Tally(report.Counts))
	for _, phase := range report.Phases {
		printPhase(out, phase)
	}
	field("Next", report.Next)
}

func printPhase(out *printer, phase outline.Phase) {
	out.linef("  %3s %-11s %s", phase.Number, phase.Status, phase.Title)
}

func (a *app) planCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Exit 0 only when there are phases and all are complete",
		Example: "  skillz plan check && skillz plan archive",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.onPlan((*plan.Project).ForReading, func(p *plan.Plan, _ []string) error {
		report, err := a.planReport(p)
		if err != nil {
			return err
		}
		err = printReport(a, *asJSON, report, func(out *printer) {
			out.linef("%s", plan.Tally(report.Counts))
			for _, phase := range report.Phases {
				if phase.Status != outline.Complete {
					printPhase(out, phase)
				}
			}
		})
		if err == nil && !report.Done() {
			return fault.ErrSilentMiss
		}
		return err
	})
	return cmd
}
