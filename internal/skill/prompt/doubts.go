package prompt

import (
	"fmt"
	"slices"
	"strings"

	"skillz/internal/skill/shell"
)

// Doubt is a place where a body may not do what its author meant.
type Doubt struct {
	Line    int
	Message string
}

// Doubts lists each $N that could be either text or a placeholder, and the
// commands that will not work as written. declared is whether the frontmatter
// says that the skill takes arguments.
func (t *Template) Doubts(kind shell.Kind, declared bool) []Doubt {
	var doubts []Doubt
	for _, s := range t.sections {
		var filled []int
		switch s.kind {
		case unspaced:
			doubts = append(doubts, Doubt{s.line, s.text + " does not run: a command needs a space before its !"})
		case command:
			script, err := shell.Bind(kind, sampleParts(s.pieces))
			if err != nil {
				doubts = append(doubts, Doubt{s.line, CommandError{Command{s.line, s.script}, err}.Error()})
				continue
			}
			filled = script.Filled
		}
		line := s.line
		if strings.HasPrefix(s.text, "```") && s.kind == command {
			line++
		}
		for i, p := range s.pieces {
			_, bound := slices.BinarySearch(filled, i)
			switch {
			case p.kind == amount, p.kind == numbered && (s.kind == fence && !t.takesArguments || s.kind == command && !bound):
				doubts = append(doubts, Doubt{line, fmt.Sprintf(
					`%s stays as text here, but other hosts put an argument in its place; write \%[1]s`, p.text)})
			case p.kind == numbered && (s.kind == fence || p.index > 9 || !declared && s.kind != command && p.index > 0):
				doubts = append(doubts, Doubt{line, fmt.Sprintf(
					`%s becomes argument %d, counting from 0; write \%[1]s for text, or $ARGUMENTS[%[2]d] to be clear`, p.text, p.index)})
			}
			line += strings.Count(p.text, "\n")
		}
	}
	return slices.Compact(doubts)
}

// sampleParts gives every argument a value that suits any place where one may stand.
func sampleParts(pieces []piece) []shell.Part {
	parts := Values{}.parts(pieces)
	for i := range parts {
		parts[i].Value, parts[i].Absent = "1", false
	}
	return parts
}
