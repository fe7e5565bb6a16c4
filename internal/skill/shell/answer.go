package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// lastCommand returns the command that a script of either shell ends with, and
// whether that stands within parentheses of its own.
func lastCommand(script string) (command string, grouped bool) {
	script = strings.TrimRight(script, " \t\n;")
	var quote rune
	start, depth := 0, 0
	for i, r := range script {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == '(' && strings.TrimSpace(script[start:i]) == "":
			start = i + 1
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case r == ')':
			grouped = i == len(script)-1
		case depth == 0 && (strings.ContainsRune("|;\n", r) || strings.HasSuffix(script[:i+1], "&&")):
			start = i + 1
		}
	}
	return script[start:], grouped
}

// answersNo reports whether exit status 1 from the command means "no" and not "failed".
func answersNo(command string) bool {
	// An assignment has the status of the command that it captures.
	if name, captured, ok := strings.Cut(command, "=$("); ok && syntax.ValidName(name) {
		command, _ = lastCommand(captured)
	}
	words := strings.Fields(command)
	for len(words) > 0 && (strings.Contains(words[0], "=") || slices.Contains([]string{"command", "env", "&"}, words[0])) {
		words = words[1:]
	}
	if len(words) == 0 {
		return false
	}
	switch strings.TrimSuffix(path.Base(words[0]), ".exe") {
	case "grep", "egrep", "fgrep", "rg", "findstr", "find", "diff", "cmp", "test", "[", "[[":
		return true
	case "git":
		for i, word := range words[1:] {
			if !strings.HasPrefix(word, "-") && !strings.EqualFold(words[i], "-c") {
				return word == "diff" || word == "grep"
			}
		}
	}
	return false
}
