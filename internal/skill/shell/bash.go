package shell

import (
	"cmp"
	"errors"
	"path"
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

// judge works out, from all that encloses a marker, what bash will do with its value.
func judge(stack []syntax.Node, at *place) {
	// What a command prints is its author's to use, so only evaluation reaches into $(…).
	direct := true
	for i := len(stack) - 2; i >= 0; i-- {
		child := stack[i+1]
		switch node := stack[i].(type) {
		case *syntax.FuncDecl:
			at.foreign = true
		case *syntax.CmdSubst:
			direct = false
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			at.arithmetic = at.arithmetic || direct
		case *syntax.BinaryTest:
			at.arithmetic = at.arithmetic || direct && node.Op >= syntax.TsEql && node.Op <= syntax.TsGtr
		case *syntax.UnaryTest:
			at.code = at.code || direct && node.Op == syntax.TsVarSet
		case *syntax.ParamExp:
			at.arithmetic = at.arithmetic || direct && (node.Index == child ||
				node.Slice != nil && (node.Slice.Offset == child || node.Slice.Length == child))
		case *syntax.ArrayElem:
			at.arithmetic = at.arithmetic || direct && node.Index == child
		case *syntax.Assign:
			at.arithmetic = at.arithmetic || direct && node.Index == child
			at.code = at.code || direct && node.Naked
		case *syntax.DeclClause:
			assign, _ := child.(*syntax.Assign)
			evaluating := "inaA"
			if assign != nil && assign.Array != nil {
				evaluating = "in" // Only a list that comes as a string is read a second time.
			}
			at.code = at.code || direct && slices.ContainsFunc(node.Args, func(a *syntax.Assign) bool {
				return a.Naked && a.Value != nil && strings.ContainsAny(a.Value.Lit(), evaluating)
			})
		case *syntax.CallExpr:
			at.code = at.code || evaluates(node, child, direct)
		case *syntax.Stmt:
			redirect, ok := child.(*syntax.Redirect)
			at.code = at.code || ok && (redirect.Hdoc != nil || redirect.Op == syntax.WordHdoc) && readsScript(node)
		case *syntax.BinaryCmd:
			at.code = at.code || node.Op == syntax.Pipe && node.X == child && readsScript(node.Y)
		}
	}
}

// evaluates reports whether call runs its word as a command or a script.
func evaluates(call *syntax.CallExpr, word syntax.Node, direct bool) bool {
	words := unwrapped(call.Args)
	i := slices.IndexFunc(words, func(arg *syntax.Word) bool { return arg == word })
	if i <= 0 {
		return i == 0 && direct && startsWithArgument(words[0])
	}
	before := words[:i]
	// Where bash expects a variable's name, it evaluates a subscript in it.
	switch previous := before[len(before)-1].Lit(); before[0].Lit() {
	case "eval", "trap":
		return true
	case "unset":
		return direct
	case "read":
		return direct && !strings.HasPrefix(previous, "-")
	case "printf", "test", "[":
		return direct && previous == "-v"
	}
	_, isOutput := words[i].Parts[0].(*syntax.ProcSubst)
	return followsDashC(before) || isOutput && precedesScript(before)
}

// precedesScript reports whether the word after these names a script to run.
func precedesScript(before []*syntax.Word) bool {
	if isShell(before[0]) {
		_, more := shellOptions(before[1:])
		return !more
	}
	return len(before) == 1 && (before[0].Lit() == "source" || before[0].Lit() == ".")
}

// unwrapped returns the command that env, sudo and the like would run.
func unwrapped(words []*syntax.Word) []*syntax.Word {
	for i, word := range words {
		if lit, ok := word.Parts[0].(*syntax.Lit); ok && i > 0 && !strings.HasPrefix(lit.Value, "-") && strings.Contains(lit.Value, "=") {
			continue
		}
		if !slices.Contains([]string{"command", "builtin", "exec", "env", "nohup", "sudo"}, word.Lit()) {
			return words[i:]
		}
	}
	return nil
}

// startsWithArgument tells a command that a marker chooses freely from
// ./scripts/$0.sh or ${HCODE_SKILL_DIR}/$0.
func startsWithArgument(word *syntax.Word) bool {
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, word) // A Builder does not fail.
	last := strings.LastIndex(text.String(), "${"+variablePrefix)
	return last < 0 || !strings.Contains(text.String()[:last], "/")
}

func isShell(word *syntax.Word) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, path.Base(word.Lit()))
}

// shellOptions returns the option letters that a shell's words start with, and
// whether a script follows them. Any options after that are the script's.
func shellOptions(words []*syntax.Word) (letters string, more bool) {
	for i := 0; i < len(words); i++ {
		option := words[i].Lit()
		// A bare variable before -c may hold options.
		_, isVariable := words[i].Parts[0].(*syntax.ParamExp)
		switch {
		case option == "--rcfile", option == "--init-file":
			i++
		case strings.HasPrefix(option, "--"), isVariable && len(words[i].Parts) == 1 && i+1 < len(words) && words[i+1].Lit() == "-c":
		case strings.HasPrefix(option, "-"), strings.HasPrefix(option, "+"):
			if letters += option; strings.HasSuffix(strings.ToLower(option), "o") {
				i++ // -o pipefail
			}
		default:
			return letters, true
		}
	}
	return letters, false
}

// followsDashC reports whether the word after these is the script of 'sh -c'.
func followsDashC(before []*syntax.Word) bool {
	for i, word := range slices.Backward(before) {
		if isShell(word) {
			letters, more := shellOptions(before[i+1:])
			return !more && strings.Contains(letters, "c")
		}
	}
	return false
}

// readsScript reports whether the statement is a shell that runs its input.
func readsScript(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return false
	}
	words := unwrapped(call.Args)
	if len(words) == 0 || !isShell(words[0]) {
		return false
	}
	letters, more := shellOptions(words[1:])
	return !more || strings.Contains(letters, "s")
}

// isNestedScript reports whether the stack's top is the whole script of 'sh -c'.
func isNestedScript(stack []syntax.Node) bool {
	word, _ := stack[len(stack)-2].(*syntax.Word)
	call, ok := stack[len(stack)-3].(*syntax.CallExpr)
	if !ok || word == nil || len(word.Parts) != 1 {
		return false
	}
	i := slices.Index(call.Args, word)
	return i > 0 && followsDashC(call.Args[:i])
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
