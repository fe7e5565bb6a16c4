package transcript

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"skillz/internal/plan"
	"skillz/internal/toolcall"
)

// lastWrite is what a session did to plans.
type lastWrite struct {
	position  int    // Of its last write to this plan, or 0.
	target    string // A file's name or a command, from a fixed set.
	otherPlan bool
	// asking says that its last act is the catch-up that is now running.
	asking bool
}

func (q Query) lastWrite(s session, folder string) (lastWrite, error) {
	var found lastWrite
	type write struct {
		position   int
		target, id string
	}
	var writes []write
	failed := map[string]bool{}
	asked, last := 0, 0
	err := s.records(1, func(position int, record []byte) bool {
		// Few records can be a write or its failure, and the rest need not be parsed.
		if last = position; !containsAny(record, plan.FindingsFile, plan.ProgressFile, "_plan", " plan ", `"plan"`, failureClue) {
			return true
		}
		e := s.parse(record)
		for _, id := range e.failed {
			failed[id] = true
		}
		note := func(ours bool, target string) {
			if ours {
				writes = append(writes, write{position, target, e.id})
			} else {
				found.otherPlan = true
			}
		}
		for _, call := range e.calls {
			if call.Kind == toolcall.Edit || call.Kind == toolcall.Shell {
				e.written = append(e.written, call.Paths...)
			}
			e.ran = append(e.ran, call.Plans...)
		}
		for _, command := range e.ran {
			if command.Writes() {
				note(q.isTarget(command), "skillz plan "+command.Verb)
			} else if command.Verb == "catchup" {
				asked = position
			}
		}
		for _, path := range e.written {
			if !filepath.IsAbs(path) {
				path = filepath.Join(cmp.Or(e.dir, folder), path)
			}
			if id, ok := q.Project.Owner(path); ok {
				note(id == q.Plan, filepath.Base(path))
			}
		}
		return true
	})
	for _, w := range writes {
		if !failed[w.id] {
			found.position, found.target = w.position, w.target
		}
	}
	found.asking = asked > 0 && asked == last
	return found, err
}

func containsAny(record []byte, clues ...string) bool {
	return slices.ContainsFunc(clues, func(clue string) bool { return bytes.Contains(record, []byte(clue)) })
}

func (q Query) isTarget(command toolcall.PlanCommand) bool {
	if command.Named {
		return command.Name != "" && plan.NamedAs(q.Plan, command.Name)
	}
	return command.ID == "" || command.ID == q.Plan
}
