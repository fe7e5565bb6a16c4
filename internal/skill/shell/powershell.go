package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// PowerShell takes typographic quotes for the plain ones.
const (
	singleQuotes = "'‘’‚‛"
	doubleQuotes = "\"“”„"
)

var (
	// evaluator matches a command that runs text, but not $cmd or the folder ./cmd/.
	evaluator = lazyPattern(`scriptblock]::create|invoke-expression|cmd\.exe|` +
		`(^|[^\pL$/\\-])(iex|-command|cmd(/[ck])?|(pwsh|powershell)(\.exe)?(\s+-?\w+)*\s+-c)($|[^\pL/\\-])`)
	// dashC matches what precedes the script of 'sh -c'.
	dashC = lazyPattern(`(^|[^\w.-])(ba|da|k|z)?sh(\.exe)?(\s+-[\w-]+(\s+pipefail)?)*\s+-[a-z]*c[a-z]*\s+@?$`)
	// replacing matches what precedes a replacement in which '$1' is a group of the pattern.
	replacing = lazyPattern(`-[ci]?replace\s*('[^']*\([^']*'|"[^"]*\([^"]*")\s*,\s*$`)
	// inOption matches an unfinished word such as -n or -Dkey=.
	inOption = lazyPattern(`\s-[\pL\d_=-]+$`)
)

// lazyPattern keeps the cost of compiling out of every command's start.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + pattern) })
}

// psLexer follows just enough of PowerShell to know what quotes a placeholder.
// Its input is the command's runes, with part i as the rune -1-i.
type psLexer struct {
	*binder
	in  []rune
	out strings.Builder
	// evaluates is set when the script hands text to another interpreter.
	evaluates bool
}

func (b *binder) bindPowerShell() {
	l := psLexer{binder: b}
	for i, part := range b.parts {
		if part.Role != Code {
			l.in = append(l.in, rune(-1-i))
			continue
		}
		l.in = append(l.in, []rune(part.Text)...)
		l.evaluates = l.evaluates || evaluator().MatchString(part.Text)
	}
	l.code(0)
	b.Text = l.out.String()
}

func (l *psLexer) at(prefix string) bool {
	return len(l.in) >= len(prefix) && string(l.in[:len(prefix)]) == prefix
}

// follows reports whether the text just written matches a pattern that ends in $.
func (l *psLexer) follows(pattern *regexp.Regexp) bool {
	const lookBack = 256
	return pattern.MatchString(l.out.String()[max(0, l.out.Len()-lookBack):])
}

func isOneOf(in []rune, i int, set string) bool {
	return i < len(in) && in[i] >= 0 && strings.ContainsRune(set, in[i])
}

// copy passes n runes through, with placeholders as they were written.
func (l *psLexer) copy(n int) {
	n = min(n, len(l.in))
	for _, r := range l.in[:n] {
		if r < 0 {
			l.out.WriteString(l.parts[-1-r].Text)
		} else {
			l.out.WriteRune(r)
		}
	}
	l.in = l.in[n:]
}

func (l *psLexer) copyThrough(end string) {
	for len(l.in) > 0 && !l.at(end) {
		l.copy(1)
	}
	l.copy(len(end))
}

// reference returns what stands for the placeholder r where variables expand.
func (l *psLexer) reference(r rune) string {
	i := int(-1 - r)
	if l.parts[i].Role == Escaped {
		return "`" + l.parts[i].Text[1:]
	}
	if before := strings.TrimRight(l.out.String(), " \t"+doubleQuotes+singleQuotes); l.evaluates || invokes(before) || l.follows(dashC()) {
		l.refuse(i, asCode)
	}
	return "${env:" + l.use(i) + "}"
}

// invokes reports whether text ends in the operator & or . that calls what follows.
func invokes(text string) bool {
	rest, found := strings.CutSuffix(text, "&")
	if !found {
		rest, found = strings.CutSuffix(text, ".")
	}
	return found && startsStatement(rest)
}

func startsStatement(before string) bool {
	before = strings.TrimRight(before, " \t")
	return before == "" || strings.ContainsAny(before[len(before)-1:], "\n;|({=") || strings.HasSuffix(before, "&&")
}

const maxNesting = 100

// code reads statements: up to the end, or when nested up to the ) of a "$(".
func (l *psLexer) code(nesting int) {
	for depth := 0; len(l.in) > 0; {
		switch r := l.in[0]; {
		case r < 0:
			l.unquoted()
		case r == '`':
			l.copy(2)
		case l.at("<#"):
			l.copyThrough("#>")
		case r == '#' && (l.out.Len() == 0 || strings.ContainsAny(l.out.String()[l.out.Len()-1:], " \t\n;")):
			l.copyThrough("\n")
		case r == '@' && isOneOf(l.in, 1, singleQuotes+doubleQuotes):
			l.copy(1)
			l.quoted(true, nesting)
		case isOneOf(l.in, 0, singleQuotes+doubleQuotes):
			l.quoted(false, nesting)
		case r == ')' && nesting > 0 && depth == 0:
			return
		case r == '(':
			depth++
			l.copy(1)
		case r == ')':
			depth--
			l.copy(1)
		default:
			l.copy(1)
		}
	}
}

// unquoted reads a placeholder that stands outside quotes.
func (l *psLexer) unquoted() {
	before, part, reference := l.out.String(), l.parts[-1-l.in[0]], l.reference(l.in[0])
	l.in = l.in[1:]
	switch starts := startsStatement(before); {
	case l.follows(inOption()):
		reference = `"` + reference + `"` // In an option's name, nothing else expands.
	case starts && part.Role == Variable && isOneOf(l.in, 0, `/\`) && !strings.HasSuffix(strings.TrimSpace(before), "="):
		reference = "& " + reference // A path is a command as written, but not once it starts with a variable.
	case !starts && (l.at("[") || l.at(".") && !l.atMethod()):
		reference += `""` // As an argument, $0.md and $0[1] are text, not a property or an element.
	}
	l.out.WriteString(reference)
}

func (l *psLexer) atMethod() bool {
	end := slices.IndexFunc(l.in[1:], func(r rune) bool { return !unicode.IsLetter(r) })
	return end >= 0 && l.in[1+end] == '('
}

// closer returns the length of the string's closing mark if in starts with it, else 0.
func closer(in []rune, quotes string, here bool) int {
	switch {
	case here && isOneOf(in, 0, "\n") && isOneOf(in, 1, quotes) && isOneOf(in, 2, "@"):
		return 3
	case !here && isOneOf(in, 0, quotes) && !isOneOf(in, 1, quotes):
		return 1
	}
	return 0
}

// quoted reads a string or here-string, from its opening quote.
func (l *psLexer) quoted(here bool, nesting int) {
	if !l.evaluates && l.follows(dashC()) {
		l.evaluates = true
		defer func() { l.evaluates = false }()
	}
	if isOneOf(l.in, 0, singleQuotes) {
		l.verbatim(here)
		return
	}
	for l.copy(1); len(l.in) > 0; {
		switch n := closer(l.in, doubleQuotes, here); {
		case n > 0:
			l.copy(n)
			return
		case l.in[0] < 0:
			l.out.WriteString(l.reference(l.in[0]))
			l.in = l.in[1:]
		case l.at("`"), !here && isOneOf(l.in, 0, doubleQuotes):
			l.copy(2)
		case l.at("$(") && nesting < maxNesting:
			l.copy(2)
			l.code(nesting + 1)
		default:
			l.copy(1)
		}
	}
}

// verbatim reads a single-quoted string. One with a placeholder is written
// again in double quotes, where a reference works.
func (l *psLexer) verbatim(here bool) {
	var content []rune
	end := 1
	for ; end < len(l.in) && closer(l.in[end:], singleQuotes, here) == 0; end++ {
		if !here && isOneOf(l.in, end, singleQuotes) {
			end++
		}
		content = append(content, l.in[end])
	}
	closing := closer(l.in[end:], singleQuotes, here)
	if closing == 0 || !slices.ContainsFunc(content, func(r rune) bool { return r < 0 }) {
		l.copy(end + closing)
		return
	}
	foreign := len(content) > 1 || l.follows(replacing())
	l.out.WriteByte('"')
	for _, r := range content {
		switch {
		case r >= 0:
			l.out.WriteString(escape(string(r), "`$"+doubleQuotes, '`'))
		case l.parts[-1-r].Role == Numbered && foreign:
			l.out.WriteString("`" + l.parts[-1-r].Text)
		default:
			l.out.WriteString(l.reference(r))
		}
	}
	if here {
		l.out.WriteString("\n\"@")
	} else {
		l.out.WriteByte('"')
	}
	l.in = l.in[end+closing:]
}
