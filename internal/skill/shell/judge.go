package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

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
