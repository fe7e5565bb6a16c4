package match

import (
	"bytes"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// CompileName compiles a query for file names, in any letter case. Unless it is
// a regex, it is read as find -iname "*QUERY*" reads it.
func CompileName(query string, regex bool) (*Pattern, error) {
	if !regex {
		query = globExpression([]rune("*" + strings.ReplaceAll(query, "\n", "\x00") + "*"))
	}
	return compileRegex(query, syntax.Perl|syntax.FoldCase)
}

// MatchName reports whether a file name matches.
func (m *Matcher) MatchName(name string) bool {
	m.name = append(m.name[:0], name...)
	// A name is one line, so its newlines become the byte that no name holds.
	for i := bytes.IndexByte(m.name, '\n'); i >= 0; i = bytes.IndexByte(m.name, '\n') {
		m.name[i] = 0
	}
	for range m.lines(m.name) {
		return true
	}
	return false
}

func globExpression(glob []rune) string {
	var expression strings.Builder
	for i := 0; i < len(glob); i++ {
		switch glob[i] {
		case '*':
			expression.WriteString(".*")
			continue
		case '?':
			expression.WriteString(".")
			continue
		case '[':
			if class, length := globClass(glob[i:]); length > 0 {
				expression.WriteString(class)
				i += length - 1
				continue
			}
		case '\\':
			i++ // The glob ends in a star, so a rune follows.
		}
		expression.WriteString(regexp.QuoteMeta(string(glob[i])))
	}
	return "^" + expression.String() + "$"
}

// globClass translates the bracket expression that glob starts with, if it is closed.
func globClass(glob []rune) (class string, length int) {
	first, negation, items := 1, "", ""
	if glob[1] == '!' || glob[1] == '^' {
		first, negation = 2, "^"
	}
	member := func(i int) (rune, int) {
		if glob[i] == '\\' && i+1 < len(glob) {
			i++
		}
		return glob[i], i + 1
	}
	for i := first; i < len(glob); {
		if glob[i] == ']' && i > first {
			// No name holds the last rune, which keeps an empty class valid.
			return "[" + negation + items + `\x{10FFFF}]`, i + 1
		}
		if name := posixClass(glob[i:]); name != "" {
			items += name
			i += len(name)
			continue
		}
		var low rune
		low, i = member(i)
		high := low
		if i+1 < len(glob) && glob[i] == '-' && glob[i+1] != ']' {
			high, i = member(i + 1)
		}
		if low <= high {
			items += fmt.Sprintf(`\x{%x}-\x{%x}`, low, high)
		}
	}
	return "", 0
}

func posixClass(glob []rune) string {
	if glob[0] != '[' {
		return ""
	}
	for name := range strings.FieldsSeq("alnum alpha blank cntrl digit graph lower print punct space upper xdigit") {
		if class := "[:" + name + ":]"; string(glob[:min(len(glob), len(class))]) == class {
			return class
		}
	}
	return ""
}
