// Package outline reads a task plan the way a person would, and edits it in place.
// Code blocks and HTML comments never count, a status that cannot be read is
// unknown rather than guessed, and an edit changes only its own bytes.
package outline

import (
	"slices"
	"strings"
)

// Status is how far a phase has come.
type Status string

// The statuses. Only the first three can be set.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Complete   Status = "complete"
	Unknown    Status = "unknown"
)

// Counts is the number of phases in each status.
type Counts struct {
	Total      int `json:"total"`
	Complete   int `json:"complete"`
	InProgress int `json:"in_progress"`
	Pending    int `json:"pending"`
	Unknown    int `json:"unknown"`
}

// Done reports whether there are phases, and all are complete.
func (c Counts) Done() bool { return c.Total > 0 && c.Complete == c.Total }

// Outline is what a plan says.
type Outline struct {
	Title   string
	Goal    string
	Next    string
	Current string // The "Current Phase" section, which may lag behind the statuses.
	Phases  []Phase
	Counts  Counts
	Ticked  int // Ticked checkboxes anywhere in the plan.

	source []byte
	lines  []line
}

// Parse reads a plan from its decoded text, which it keeps.
func Parse(source []byte) (*Outline, error) {
	lines, err := scan(source, elide)
	if err != nil {
		return nil, err
	}
	o := &Outline{source: source, lines: lines}
	o.findPhases()
	for _, phase := range o.Phases {
		o.Counts.add(phase.Status)
	}
	for _, l := range lines {
		if l.level == 1 && o.Title == "" {
			o.Title = unescape(l.text)
		}
		if l.box == ticked {
			o.Ticked++
		}
	}
	o.Goal = o.prose(o.field(goalSection))
	o.Next = o.prose(o.field(nextSection))
	if o.Next == "" {
		o.Next = o.prose(o.field(backlogSection))
	}
	o.Current = o.prose(o.field(currentSection))
	return o, nil
}

func (c *Counts) add(status Status) {
	c.Total++
	switch status {
	case Complete:
		c.Complete++
	case InProgress:
		c.InProgress++
	case Pending:
		c.Pending++
	default:
		c.Unknown++
	}
}

// Active returns the first phase in progress, else the first that is not complete.
func (o *Outline) Active() (Phase, bool) {
	i := slices.IndexFunc(o.Phases, func(p Phase) bool { return p.Status == InProgress })
	if i < 0 {
		i = slices.IndexFunc(o.Phases, func(p Phase) bool { return p.Status != Complete })
	}
	if i < 0 {
		return Phase{}, false
	}
	return o.Phases[i], true
}

// Remaining returns the lines of a phase other than its status and its ticked boxes.
func (o *Outline) Remaining(phase Phase) []string {
	var remaining []string
	for _, l := range o.lines[phase.first+1 : phase.end] {
		if _, isStatus := l.statusLine(); l.text != "" && !isStatus && l.box != ticked {
			remaining = append(remaining, l.text)
		}
	}
	return remaining
}

// Decisions returns the rows and items of the section on decisions.
func (o *Outline) Decisions() []string {
	var decisions []string
	body, _ := o.section(decisionsSection)
	for i, l := range body {
		if l.item || l.row && !l.isDelimiterRow() && !startsTable(body[i:]) {
			decisions = append(decisions, l.text)
		}
	}
	return decisions
}

// Opening returns the plan's first n lines that say something.
func (o *Outline) Opening(n int) []string {
	var opening []string
	for _, l := range o.lines {
		if len(opening) == n {
			break
		}
		if l.text != "" && l.level != 1 {
			opening = append(opening, l.text)
		}
	}
	return opening
}

// section returns the lines between a heading and the next heading or rule,
// and the heading's index, which is -1 when the plan has no such section.
func (o *Outline) section(kind sectionKind) (body []line, heading int) {
	for i, l := range o.lines {
		if l.section == kind && !l.inPhase {
			body = o.lines[i+1:]
			if end := slices.IndexFunc(body, func(l line) bool { return l.level > 0 || l.rule }); end >= 0 {
				body = body[:end]
			}
			return body, i
		}
	}
	return nil, -1
}

// field returns the lines of a section or, without one, what follows its name
// in a line such as "Goal: ship it".
func (o *Outline) field(kind sectionKind) []line {
	if body, heading := o.section(kind); heading >= 0 {
		return body
	}
	for _, l := range o.lines {
		if l.code || l.row || l.inPhase || l.level == 1 {
			continue
		}
		if label, value, ok := l.labelled(); ok && value != "" && sectionNamed(label) == kind {
			l.start, l.text = l.offset(value), value
			return []line{l}
		}
	}
	return nil
}

func (o *Outline) prose(lines []line) string {
	var prose []string
	for _, l := range lines {
		if l.text != "" {
			prose = append(prose, unescape(l.text))
		}
	}
	return strings.Join(prose, "\n")
}
