package skill

import (
	"fmt"

	"skillz/internal/fault"
)

// Doctor checks every skill, and runs nothing. A skill that does not load, or
// has a value that cannot be honoured, is a fault.
func (l *Library) Doctor() []fault.Finding {
	listing := l.ListWhole()
	shadowed := map[string]bool{}
	for _, s := range listing.Shadowed {
		shadowed[s.Path] = true
	}
	var findings []fault.Finding
	for _, p := range listing.Problems {
		remedy := "edit or remove it, then run 'skillz skill validate'"
		if shadowed[p.Path] {
			remedy = "rename or remove one of the two skills"
		}
		findings = append(findings, fault.Finding{
			Problem: fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message), Remedy: remedy, Fault: p.Severity == Error,
		})
	}
	for _, found := range inParallel(listing.Skills, l.trustFindings) {
		findings = append(findings, found...)
	}
	return findings
}

func (l *Library) trustFindings(s *Skill) []fault.Finding {
	if len(s.Template().Commands()) == 0 {
		return nil
	}
	finding := fault.Finding{Remedy: fmt.Sprintf("read %s, then run 'skillz skill trust %s'", s.Path, s.Name)}
	switch trust, err := l.TrustOf(s); {
	case err != nil:
		finding.Problem, finding.Fault = fmt.Sprintf("skill %s: %v", s.Name, err), true
	case trust == Changed:
		finding.Problem = "skill " + s.Name + " has changed since it was trusted, so its commands will not run"
	case trust == Untrusted:
		finding.Problem = "skill " + s.Name + " is not trusted, so its commands will not run"
	default:
		return nil
	}
	return []fault.Finding{finding}
}
