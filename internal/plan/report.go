package plan

import (
	"fmt"
	"strings"

	"skillz/internal/fault"
	"skillz/internal/plan/outline"
	"skillz/internal/text"
)

// Report is where a plan stands.
type Report struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Path  string `json:"path"`
	Goal  string `json:"goal"`
	Next  string `json:"next"`
	outline.Counts
	Phases []outline.Phase `json:"phases"`
	Mode
	Attestation Attestation `json:"attestation"`
	// Findings are what is wrong with the plan's files, or cannot be read in them.
	Findings []fault.Finding `json:"warnings,omitempty"`
}

// Report reads the plan.
func (p *Plan) Report() (Report, error) {
	s, o, err := p.readOutline()
	if err != nil {
		return Report{}, err
	}
	return Report{
		ID: p.ID, Title: o.Title, Path: p.Path(PlanFile), Goal: o.Goal, Next: o.Next,
		Counts: o.Counts, Phases: append([]outline.Phase{}, o.Phases...),
		Mode: s.Mode, Attestation: s.Attestation, Findings: s.findings(o),
	}, nil
}

func (s *Snapshot) findings(o *outline.Outline) []fault.Finding {
	var findings []fault.Finding
	note := func(isFault bool, problem, remedy string) {
		findings = append(findings, fault.Finding{Problem: s.Path(PlanFile) + " " + problem, Remedy: remedy, Fault: isFault})
	}
	if !s.legible() {
		note(true, "is neither UTF-8 nor UTF-16 with a byte-order mark, so some of it cannot be read", "save it as UTF-8")
	}
	if reason := s.Withheld(); reason != "" {
		note(true, reason+", so hooks withhold it", "review it, then run 'skillz plan attest --plan "+s.ID+"'")
	}
	var unknown []string
	for _, phase := range o.Phases {
		if phase.Status == outline.Unknown {
			unknown = append(unknown, fmt.Sprintf("%s (line %d)", phase.Number, phase.Line))
		}
	}
	if unknown != nil {
		note(false, "gives no known status for phase "+text.Clip(strings.Join(unknown, ", "), 200), "set one with 'skillz plan phase N pending|in_progress|complete'")
	}
	return findings
}

// Listing is a plan among the project's others.
type Listing struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Path  string `json:"path"`
	outline.Counts
	// Active marks the plan that commands read when given none.
	Active bool   `json:"active"`
	Error  string `json:"error,omitempty"`
}

// List returns every plan, with the selected or else the default one marked.
// One that cannot be read hides no other.
func (p *Project) List(selected string) ([]Listing, error) {
	active, err := p.ForReading(selected)
	if err != nil && selected != "" {
		return nil, err
	}
	var listings []Listing
	for _, id := range p.IDs() {
		listing := Listing{ID: id, Path: p.plan(id).Path(PlanFile), Active: active != nil && active.ID == id}
		if _, o, err := p.plan(id).readOutline(); err != nil {
			listing.Error = err.Error()
		} else {
			listing.Title, listing.Counts = o.Title, o.Counts
		}
		listings = append(listings, listing)
	}
	return listings, nil
}
