package plan

import (
	"bytes"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"skillz/internal/fault"
	"skillz/internal/plan/outline"
)

// edit rewrites task_plan.md. A valid attestation is carried forward, in steps
// that leave it valid wherever a kill falls; an invalid one stays invalid.
func (p *Plan) edit(change func(*outline.Outline) ([]byte, error)) error {
	return p.locked(func() error {
		s, o, err := p.readOutline()
		if err != nil {
			return err
		}
		if !s.legible() {
			return fmt.Errorf("%s is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8", p.Path(PlanFile))
		}
		edited, err := change(o)
		if err != nil {
			return err
		}
		raw, err := encodeWithin(p.Path(PlanFile), s.raw, edited, maxPlanSize)
		if err != nil || bytes.Equal(raw, s.raw) {
			return err
		}
		if s.Attestation != Attested {
			return replace(p.Dir, PlanFile, raw)
		}
		if err := p.writeAttestation(s.Digest, digest(raw)); err != nil {
			return err
		}
		if err := replace(p.Dir, PlanFile, raw); err != nil {
			return err
		}
		return p.writeAttestation(digest(raw))
	})
}

func checkText(role, text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fault.Usagef("%s must not be empty", role)
	case len(text) > MaxTextSize:
		return fault.Usagef("%s is longer than the limit of %d KiB; 'skillz save' takes any size", role, MaxTextSize>>10)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return fault.Usagef("%s is not UTF-8 text", role)
	}
	return nil
}

// SetPhase sets the status of the phase with that number, and returns the phase.
func (p *Plan) SetPhase(number, word string) (phase outline.Phase, err error) {
	status, ok := outline.ParseStatus(word)
	if !ok {
		return phase, fault.Usagef("unknown status %q; choose from pending, in_progress, complete", word)
	}
	err = p.edit(func(o *outline.Outline) ([]byte, error) {
		index, err := o.Find(number)
		if err != nil {
			return nil, err
		}
		edited, err := o.SetStatus(index, status)
		if err != nil {
			return nil, err
		}
		if o, err = outline.Parse(edited); err == nil {
			phase = o.Phases[index] // Its title may hold the status.
		}
		return edited, err
	})
	return phase, err
}

// SetNext replaces the plan's next step.
func (p *Plan) SetNext(next string) error {
	if err := checkText("the next step", next); err != nil {
		return err
	}
	return p.edit(func(o *outline.Outline) ([]byte, error) { return o.SetNext(next) })
}

// AddFinding appends to findings.md.
func (p *Plan) AddFinding(finding string) error {
	return p.addNote(FindingsFile, "the finding", finding, "")
}

// AddProgress appends to progress.md, under a heading for today.
func (p *Plan) AddProgress(note string) error {
	return p.addNote(ProgressFile, "the note", note, "## "+p.project.Env.Now().Format(time.DateOnly))
}

// addNote appends one line as a list item, and several as they are.
func (p *Plan) addNote(file, role, note, heading string) error {
	if err := checkText(role, note); err != nil {
		return err
	}
	note = strings.TrimRight(strings.TrimLeft(note, "\r\n"), " \t\r\n")
	if strings.Contains(note, "\n") {
		note = "\n" + note + "\n"
	} else if !strings.HasPrefix(note, "- ") {
		note = "- " + note
	}
	return p.locked(func() error {
		return p.appendLines(file, func(old []byte) string {
			if last := old[bytes.LastIndex(old, []byte("\n## "))+1:]; !bytes.HasPrefix(last, []byte(heading)) {
				return "\n" + heading + "\n" + note
			}
			return note
		})
	})
}

// failureLimit is the attempt at which retrying has to give way to rethinking.
const failureLimit = 3

// Attempt is a recorded failure, and what follows from the earlier ones.
type Attempt struct {
	Error   string `json:"error"`
	Attempt int    `json:"attempt"`
	// Repeats is the earlier attempt that tried the same thing, or 0.
	Repeats int `json:"repeats,omitempty"`
	// Tried lists all that has been tried against this error.
	Tried          []string `json:"tried,omitempty"`
	ChangeApproach bool     `json:"change_approach"`
	Advice         string   `json:"advice,omitempty"`
	Related        []Memory `json:"related,omitempty"`
}

// RecordError adds a failure to the plan's table of errors, and numbers it among those with the same text.
func (p *Plan) RecordError(message, tried string) (Attempt, error) {
	err := checkText("the error", message)
	if err == nil && strings.TrimSpace(tried) != "" {
		err = checkText("what was tried", tried)
	}
	if err != nil {
		return Attempt{}, err
	}
	var attempt Attempt
	err = p.edit(func(o *outline.Outline) ([]byte, error) {
		attempt = nextAttempt(o.Failures(), message, strings.TrimSpace(tried))
		return o.AddFailure(outline.Failure{Error: message, Attempt: attempt.Attempt, Tried: tried})
	})
	if err != nil {
		return Attempt{}, err
	}
	attempt.Related = p.related(message)
	return attempt, nil
}

func nextAttempt(earlier []outline.Failure, message, tried string) Attempt {
	attempt := Attempt{Error: message, Attempt: 1}
	sameError, sameTry := outline.Comparable(message), outline.Comparable(tried)
	listed := map[string]bool{"": true}
	for _, failure := range earlier {
		if outline.Comparable(failure.Error) != sameError {
			continue
		}
		attempt.Attempt = max(attempt.Attempt, failure.Attempt) + 1
		if !listed[failure.Tried] {
			attempt.Tried, listed[failure.Tried] = append(attempt.Tried, failure.Tried), true
		}
		if tried != "" && attempt.Repeats == 0 && outline.Comparable(failure.Tried) == sameTry {
			attempt.Repeats = attempt.Attempt - 1
		}
	}
	var advice []string
	if attempt.Repeats > 0 {
		advice = append(advice, fmt.Sprintf("This repeats attempt %d, which already failed in the same way. Do not try it again.", attempt.Repeats))
	} else if tried != "" {
		attempt.Tried = append(attempt.Tried, tried)
	}
	if attempt.ChangeApproach = attempt.Attempt >= failureLimit; attempt.ChangeApproach {
		advice = append(advice, fmt.Sprintf("This has failed %d times: change approach. Question what you assumed, or ask the user.", attempt.Attempt))
	}
	attempt.Advice = strings.Join(advice, "\n")
	return attempt
}
