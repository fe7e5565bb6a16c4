package shell

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// quoting is what surrounds a placeholder in a bash script.
type quoting int

const (
	nowhere      quoting = iota // In a comment, or swallowed by the text before it.
	bare                        // $0
	expanding                   // "$0", or in a here-document
	singleQuoted                // '$0'
	dollarQuoted                // $'$0'
	quotedDoc                   // <<'EOF'
)

// place is where a placeholder stands.
type place struct {
	quoting quoting
	// foreign is set where $1 belongs to someone else: an awk program, a function.
	foreign          bool
	code, arithmetic bool
	doc              *syntax.Redirect
}

func marker(part int) string { return "${" + variable(part) + "}" }

// bindBash writes a marker for each placeholder, lets a parser say where each
// stands, and then replaces the markers.
func (b *binder) bindBash() error {
	var marked strings.Builder
	starts := map[int]int{}
	for i, part := range b.parts {
		if part.Role == Code {
			marked.WriteString(part.Text)
		} else {
			starts[i] = marked.Len()
			marked.WriteString(marker(i))
		}
	}
	if b.Text = marked.String(); len(starts) == 0 {
		return nil
	}
	places := map[int]place{}
	if err := locate(b.Text, places, false); err != nil {
		return SyntaxError{err}
	}
	var edits []edit
	opened := map[*syntax.Redirect]bool{}
	for i := range b.parts {
		start, isMarker := starts[i]
		if !isMarker {
			continue
		}
		at := places[i]
		text, filled := b.bashReference(i, at)
		if at.quoting == quotedDoc && !filled {
			text = escapeDoc(text)
		}
		edits = append(edits, edit{start, start + len(marker(i)), text})
		if at.quoting == quotedDoc && !opened[at.doc] {
			opened[at.doc] = true
			more, err := unquoteDoc(b.Text, at.doc)
			if err != nil {
				return err
			}
			edits = append(edits, more...)
		}
	}
	b.Text = apply(b.Text, edits)
	return nil
}

// SyntaxError is a command that is not bash.
type SyntaxError struct{ error }

func (e SyntaxError) Error() string { return "not valid bash: " + e.error.Error() }

func (b *binder) bashReference(i int, at place) (text string, filled bool) {
	part := b.parts[i]
	switch {
	case part.Role == Escaped && at.quoting >= singleQuoted:
		return part.Text[1:], false
	case part.Role == Escaped, at.quoting == nowhere, part.Role == Numbered && at.foreign:
		return part.Text, false
	case at.code:
		b.refuse(i, asCode)
	case at.arithmetic:
		// Bash runs what it finds in a subscript, so arithmetic takes digits only.
		if _, err := strconv.ParseInt(part.Value, 10, 64); err != nil {
			b.refuse(i, "bash needs a whole number, and "+strconv.Quote(part.Value)+" is none")
		}
	}
	reference := "${" + b.use(i) + "}"
	switch {
	case at.quoting == singleQuoted:
		return `'"` + reference + `"'`, true
	case at.quoting == dollarQuoted:
		return `'"` + reference + `"$'`, true
	case at.quoting == bare && !part.Absent && (!at.arithmetic || part.Role == Variable):
		return `"` + reference + `"`, true
	}
	return reference, true
}

// locate finds the markers in script. A nested script is one that 'sh -c' will
// get in single quotes, so its references must do without them.
func locate(script string, places map[int]place, nested bool) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	var stack []syntax.Node
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			stack = stack[:len(stack)-1]
			return true
		}
		stack = append(stack, node)
		text, at := quotingOf(stack)
		if !strings.Contains(text, variablePrefix) {
			return true
		}
		judge(stack, &at)
		at.foreign = at.foreign || nested
		at.code = at.code || nested && at.quoting >= singleQuoted
		for _, i := range markersIn(text) {
			places[i] = at
		}
		if at.quoting == singleQuoted && isNestedScript(stack) {
			_ = locate(text, places, true) // If it does not parse, its markers stay refused.
		}
		return true
	})
	return nil
}

func markersIn(text string) []int {
	var parts []int
	for _, after := range strings.Split(text, "${"+variablePrefix)[1:] {
		number, _, _ := strings.Cut(after, "}")
		if i, err := strconv.Atoi(number); err == nil {
			parts = append(parts, i)
		}
	}
	return parts
}

// quotingOf returns the text of the stack's top, if that can hold a marker.
func quotingOf(stack []syntax.Node) (string, place) {
	var doc *syntax.Redirect
	if n := len(stack); n > 2 {
		if redirect, ok := stack[n-3].(*syntax.Redirect); ok && redirect.Hdoc == stack[n-2] {
			doc = redirect
		}
	}
	switch node := stack[len(stack)-1].(type) {
	case *syntax.ParamExp:
		if node.Param == nil {
			break
		}
		at := place{quoting: bare}
		if _, quoted := stack[len(stack)-2].(*syntax.DblQuoted); quoted || doc != nil {
			at.quoting = expanding
		}
		return "${" + node.Param.Value + "}", at
	case *syntax.SglQuoted:
		alone := strings.HasPrefix(node.Value, "${") && strings.IndexByte(node.Value, '}') == len(node.Value)-1
		if node.Dollar {
			return node.Value, place{quoting: dollarQuoted, foreign: !alone}
		}
		return node.Value, place{quoting: singleQuoted, foreign: !alone}
	case *syntax.Lit:
		if doc != nil {
			return node.Value, place{quoting: quotedDoc, foreign: true, doc: doc}
		}
	}
	return "", place{}
}

// edit replaces the bytes from start to end.
type edit struct {
	start, end int
	text       string
}

func apply(text string, edits []edit) string {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if e.start >= done {
			out.WriteString(text[done:e.start] + e.text)
			done = e.end
		}
	}
	return out.String() + text[done:]
}

const docSpecials = "\\$`"

func escapeDoc(text string) string { return escape(text, docSpecials, '\\') }

func escape(text, specials string, with rune) string {
	var out strings.Builder
	for _, r := range text {
		if strings.ContainsRune(specials, r) {
			out.WriteRune(with)
		}
		out.WriteRune(r)
	}
	return out.String()
}

// unquoteDoc turns <<'EOF' into <<EOF, where references work, and keeps the rest of it literal.
func unquoteDoc(script string, doc *syntax.Redirect) ([]edit, error) {
	start, end := int(doc.Word.Pos().Offset()), int(doc.Word.End().Offset())
	from, to := int(doc.Hdoc.Pos().Offset()), int(doc.Hdoc.End().Offset())
	if max(end, to) > len(script) || !syntax.ValidName(strings.Trim(script[start:end], `'"\`)) {
		return nil, errors.New("a quoted here-document with a placeholder needs a plain word, such as 'EOF', to end it")
	}
	edits := []edit{{start, end, strings.Trim(script[start:end], `'"\`)}}
	for i := from; i < to; i++ {
		if strings.IndexByte(docSpecials, script[i]) >= 0 && !strings.HasPrefix(script[i:], "${"+variablePrefix) {
			edits = append(edits, edit{i, i + 1, `\` + script[i:i+1]})
		}
	}
	return edits, nil
}
