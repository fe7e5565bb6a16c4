// Package prompt turns a skill's body into a prompt.
//
// Placeholders and commands are found once, in the body as its author wrote it.
// What is put in their place, arguments and output alike, is never read again.
package prompt

import (
	"fmt"
	"slices"
	"strings"

	"skillz/internal/skill/shell"
)

// MaxSize bounds a finished prompt.
const MaxSize = 16 << 20

// Source is a body with what its frontmatter says about arguments.
type Source struct {
	Body string
	// Line is the line of the file on which Body starts.
	Line int
	// Names are the declared arguments, and Hinted is whether there is an argument-hint.
	Names  []string
	Hinted bool
}

// Template is a parsed body.
type Template struct {
	sections []section
	// takesArguments is whether the skill shows that a $1 in a code block is a placeholder.
	takesArguments bool
}

type section struct {
	kind   regionKind
	line   int
	text   string // As written.
	script string
	pieces []piece // Of the script if there is one, else of the text.
}

// Parse finds the placeholders and commands in a body.
func Parse(source Source) *Template {
	body := source.Body
	t := &Template{takesArguments: source.Hinted || len(source.Names) > 0}
	line, done := source.Line, 0
	add := func(r region) {
		s := section{kind: r.kind, line: line, text: body[r.start:r.end], script: r.script}
		if r.kind == command {
			s.pieces = scan(s.script, source.Names)
		} else {
			s.pieces = scan(s.text, source.Names)
		}
		t.sections = append(t.sections, s)
		line, done = line+strings.Count(s.text, "\n"), r.end
	}
	if needsMarkdown(body) {
		for _, r := range regions(body) {
			add(region{start: done, end: r.start})
			add(r)
		}
	}
	add(region{start: done, end: len(body)})
	t.takesArguments = t.takesArguments || slices.ContainsFunc(t.sections, showsArguments)
	return t
}

// needsMarkdown reports whether anything in body depends on where its code blocks are.
func needsMarkdown(body string) bool {
	return strings.Contains(body, "!`") || strings.Contains(body, "`!") || strings.Contains(body, "` !") ||
		slices.ContainsFunc(scan(body, nil), func(p piece) bool { return p.kind == numbered })
}

func showsArguments(s section) bool {
	// $75 in prose is a price far more often than a 76th argument.
	isNumbered := func(p piece) bool { return p.kind == numbered && p.index < 10 }
	switch {
	case slices.ContainsFunc(s.pieces, func(p piece) bool { return p.kind == all || p.kind == indexed }):
		return true
	case s.kind == fence || !slices.ContainsFunc(s.pieces, isNumbered):
		return false
	case s.kind == command:
		script, err := shell.Bind(shell.Bash, Values{}.parts(s.pieces))
		return err != nil || slices.ContainsFunc(script.Filled, func(i int) bool { return isNumbered(s.pieces[i]) })
	}
	return true
}

// Command is a dynamic command as its author wrote it.
type Command struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Commands lists the body's dynamic commands.
func (t *Template) Commands() []Command {
	var commands []Command
	for _, s := range t.sections {
		if s.kind == command {
			commands = append(commands, Command{s.line, s.script})
		}
	}
	return commands
}

// CommandError is a command that was refused or failed.
type CommandError struct {
	Command
	Err error
}

func (e CommandError) Error() string { return fmt.Sprintf("command `%.500s`: %v", e.Text, e.Err) }
func (e CommandError) Unwrap() error { return e.Err }

// Values is what goes into a prompt.
type Values struct {
	Arguments
	Variables Variables
}

// lookup returns a placeholder's value, if it has one.
func (v Values) lookup(p piece) (string, bool) {
	switch p.kind {
	case variable:
		value, ok := v.Variables[variableName(p.text)]
		return value, ok
	case all:
		return v.Raw, v.Raw != ""
	case indexed, named, numbered:
		if p.index < len(v.Words) {
			return v.Words[p.index], true
		}
	}
	return "", false
}

// parts describes a command's pieces to the shell.
func (v Values) parts(pieces []piece) []shell.Part {
	parts := make([]shell.Part, len(pieces))
	for i, p := range pieces {
		value, given := v.lookup(p)
		parts[i] = shell.Part{Text: p.text, Value: value, Absent: !given}
		switch {
		case p.kind == escaped:
			parts[i].Role = shell.Escaped
		case p.kind == variable && given:
			parts[i].Role = shell.Variable
		case p.kind == all || p.kind == indexed || p.kind == named:
			parts[i].Role = shell.Argument
		case p.kind == numbered:
			parts[i].Role = shell.Numbered
		}
	}
	return parts
}

// Render returns the prompt. It hands each command, in order, to run; if that
// is nil, commands stay as written. None runs unless all of them can be bound.
func (t *Template) Render(values Values, kind shell.Kind, run func(shell.Script) (string, error)) (string, error) {
	used := usage{}
	scripts := map[int]shell.Script{}
	for i, s := range t.sections {
		if s.kind != command || run == nil {
			continue
		}
		script, err := shell.Bind(kind, values.parts(s.pieces))
		if err != nil {
			return "", CommandError{Command{s.line, s.script}, err}
		}
		for _, part := range script.Filled {
			used.add(s.pieces[part])
		}
		scripts[i] = script
	}
	var out strings.Builder
	for i, s := range t.sections {
		switch {
		case s.kind != command:
			t.fill(&out, s, values, used)
		case run == nil:
			out.WriteString(s.text)
		default:
			output, err := run(scripts[i])
			if err != nil {
				return "", CommandError{Command{s.line, s.script}, err}
			}
			out.WriteString(output)
		}
		if out.Len() > MaxSize {
			return "", fmt.Errorf("the prompt would be larger than %d MiB", MaxSize>>20)
		}
	}
	if values.Raw != "" && !used.covers(values.Words) {
		if out.Len() > 0 {
			out.WriteString("\n\n")
		}
		out.WriteString("ARGUMENTS: " + values.Raw)
	}
	return out.String(), nil
}

func (t *Template) fill(out *strings.Builder, s section, values Values, used usage) {
	for _, p := range s.pieces {
		switch value, given := values.lookup(p); {
		case out.Len() > MaxSize:
			return
		case p.kind == escaped:
			out.WriteString(p.text[1:])
		case p.kind == numbered && s.kind == fence && !t.takesArguments:
			out.WriteString(p.text)
		case given || p.kind == all || p.kind == named:
			used.add(p)
			out.WriteString(value)
		default:
			out.WriteString(p.text)
		}
	}
}

// usage is the set of the arguments that have gone into a prompt.
type usage map[int]bool

const everyArgument = -1

func (u usage) add(p piece) {
	if p.kind == all {
		u[everyArgument] = true
	} else if p.kind != variable {
		u[p.index] = true
	}
}

func (u usage) covers(words []string) bool {
	for i := range words {
		if !u[i] && !u[everyArgument] {
			return false
		}
	}
	return true
}
