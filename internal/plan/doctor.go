package plan

import (
	"errors"
	"fmt"
	"path/filepath"

	"skillz/internal/fault"
)

// Diagnose checks that a plan can be chosen, and that each one can be read and shown.
func Diagnose(env Env) []fault.Finding {
	project, err := Find(env)
	if err != nil {
		return []fault.Finding{{Problem: err.Error(), Remedy: "until then, no plan command or hook works", Fault: true}}
	}
	var findings []fault.Finding
	if env.Getenv("PLANNING_DISABLED") == "1" {
		findings = append(findings, fault.Finding{Problem: "PLANNING_DISABLED=1 turns every hook off", Remedy: "unset it"})
	}
	if id := project.pointer(); id != "" && !project.Has(id) {
		findings = append(findings, fault.Finding{
			Problem: fmt.Sprintf("%s names %q, which is no plan", filepath.Join(project.Root, plansFolder, pointerFile), id),
			Remedy:  "run 'skillz plan use ID', or delete that file",
		})
	}
	if _, err := project.ForReading(""); err != nil && env.Getenv("PLAN_ID") != "" {
		findings = append(findings, fault.Finding{Problem: "PLAN_ID: " + err.Error(), Remedy: "correct or unset it", Fault: true})
	} else if err != nil && !errors.Is(err, ErrNoPlan) {
		findings = append(findings, fault.Finding{Problem: "the project has several plans and no default", Remedy: "run 'skillz plan use ID'"})
	}
	if nested := project.nestedProject(); nested != "" && project.HasPlans() && env.Getenv("PLAN_ID") == "" {
		findings = append(findings, fault.Finding{
			Problem: fmt.Sprintf("the folder %q has plans of its own, so a new agent session is shown none", nested),
			Remedy:  "set PWF_PLAN_ROOT or PLAN_ID for the agent",
		})
	}
	for _, id := range project.IDs() {
		report, err := project.plan(id).Report()
		if err != nil {
			findings = append(findings, fault.Finding{Problem: err.Error(), Remedy: "mend or remove that file", Fault: true})
		}
		findings = append(findings, report.Findings...)
	}
	return findings
}
