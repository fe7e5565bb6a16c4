package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"skillz/internal/fault"
	"skillz/internal/plan"
	"skillz/internal/setup"
	indexsync "skillz/sync"
)

// finding is a fault.Finding with the part of skillz that it is about.
type finding struct {
	Area string `json:"area"`
	fault.Finding
}

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the store, index, plan, hooks and skills, and say how to mend them",
		Long: `Check the store, index, plan, hooks and skills, and say how to mend them.

It changes nothing, except to finish a skill install that was killed. It reads
every file and every posting, so it takes longer than a full reindex. Exit code 1
means a fault; a note is only worth knowing.`,
		Example: "  skillz doctor",
		Args:    takes(0, 0),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.onStore(func(cmd *cobra.Command, _ []string, index *indexsync.Index) error {
		planEnv, planErr := a.planEnv()
		library, libraryErr := a.library()
		setupEnv, setupErr := a.setupEnv()
		if err := errors.Join(planErr, libraryErr, setupErr); err != nil {
			return err
		}
		var findings []finding
		add := func(area string, found []fault.Finding) {
			for _, f := range found {
				findings = append(findings, finding{area, f})
			}
		}
		add("store", index.Diagnose(cmd.Context()))
		add("plan", plan.Diagnose(planEnv))
		add("hooks", setup.Diagnose(setupEnv))
		add("skills", library.Doctor())
		if err := a.printFindings(findings, *asJSON); err != nil {
			return err
		}
		if slices.ContainsFunc(findings, func(f finding) bool { return f.Fault }) {
			return fault.ErrSilentMiss
		}
		return nil
	})
	return cmd
}

func (a *app) printFindings(findings []finding, asJSON bool) error {
	if asJSON {
		return printJSON(a, findings...)
	}
	out := a.printer()
	for _, f := range findings {
		weight := "note"
		if f.Fault {
			weight = "fault"
		}
		out.linef("%s: %s: %s; %s", weight, f.Area, f.Problem, f.Remedy)
	}
	if len(findings) == 0 {
		out.linef("all is well")
	}
	return out.Flush()
}
