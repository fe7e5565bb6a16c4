// Package match decides which lines and names answer a query. It alone decides:
// an index may use a pattern's Needs to pass over files, and nothing more.
package match

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
	"math/bits"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"

	"skillz/internal/fault"
)

// Options say how to read a query.
type Options struct {
	IgnoreCase bool
	Regex      bool
}

// Pattern is a compiled query, which goroutines may share.
type Pattern struct {
	// Needs is what any matching text contains.
	Needs Needs
	// probes find the lines that may match. Without any, each line may.
	probes []probe
	// program confirms a line, where a probe's find is not proof.
	program *syntax.Prog
	regexp  func() (*regexp.Regexp, error)
}

// Compile compiles a query for lines. As for grep, each line of a literal query is an alternative.
func Compile(query string, options Options) (*Pattern, error) {
	flags := syntax.Perl
	if options.IgnoreCase {
		flags |= syntax.FoldCase
	}
	if options.Regex {
		return compileRegex(query, flags)
	}
	literals := strings.Split(query, "\n")
	expression := strings.ReplaceAll(regexp.QuoteMeta(query), "\n", "|")
	// Bytes that are not UTF-8 have no case beyond ASCII.
	if options.IgnoreCase && utf8.ValidString(query) {
		return compileRegex(expression, flags)
	}
	if options.IgnoreCase {
		expression = "(?i)" + expression
	}
	pattern := &Pattern{Needs: Needs{literals}, regexp: lazyRegexp(expression)}
	for _, literal := range literals {
		pattern.probes = append(pattern.probes, newProbe(literal, options.IgnoreCase))
	}
	return pattern, nil
}

func compileRegex(expression string, flags syntax.Flags) (*Pattern, error) {
	parsed, err := syntax.Parse(expression, flags)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		column := 1 + utf8.RuneCountInString(expression[:max(0, strings.Index(expression, bad.Expr))])
		return nil, fault.Usagef("bad regex: %s: `%.80s` at character %d", bad.Code, bad.Expr, column)
	}
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}
	if flags&syntax.FoldCase != 0 {
		expression = "(?i)" + expression
	}
	needs := needsOf(parsed)
	return &Pattern{Needs: needs, probes: prefilter(needs, foldsCase(parsed)), program: program, regexp: lazyRegexp(expression)}, nil
}

func lazyRegexp(expression string) func() (*regexp.Regexp, error) {
	return sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(expression) })
}

// Spans returns where in a line the first n matches are, or all if n is negative.
func (p *Pattern) Spans(line []byte, n int) [][]int {
	compiled, err := p.regexp()
	if err != nil {
		return nil // The query is not UTF-8.
	}
	return compiled.FindAllIndex(line, n)
}

// Matcher applies a pattern, for one goroutine.
type Matcher struct {
	pattern   *Pattern
	probes    []probe
	automaton *automaton
	kept      []keptLine // What a survey has found in its block so far.
	name      []byte     // What MatchName last looked at.
}

// NewMatcher returns a matcher of its own for the caller.
func (p *Pattern) NewMatcher() *Matcher {
	m := &Matcher{pattern: p, probes: append([]probe(nil), p.probes...)}
	if p.program != nil {
		m.automaton = newAutomaton(p.program)
	}
	return m
}

// lines yields the start and end of each matching line, without its newline.
func (m *Matcher) lines(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		m.reset(text)
		for from := 0; from < len(text); {
			at := m.next(text, from)
			if at < 0 {
				return
			}
			start, end := from+lastLineStart(text[from:at]), lineEnd(text, at)
			confirmed := m.automaton == nil || len(m.probes) == 0 || m.automaton.find(text[start:min(end+1, len(text))]) >= 0
			if confirmed && !yield(start, end) {
				return
			}
			from = end + 1
		}
	}
}

func (m *Matcher) reset(text []byte) {
	for i := range m.probes {
		m.probes[i].reset(text)
	}
}

// next returns an offset in the next line that may match, or -1.
func (m *Matcher) next(text []byte, from int) int {
	if len(m.probes) == 0 {
		if at := m.automaton.find(text[from:]); at >= 0 {
			return from + at
		}
		return -1
	}
	first := len(text)
	for i := range m.probes {
		first = min(first, m.probes[i].next(text, from))
	}
	if first == len(text) {
		return -1
	}
	return first
}

func lineEnd(text []byte, from int) int {
	if i := bytes.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(text)
}

// lastLineStart looks at eight bytes at a time, where bytes.LastIndexByte takes one.
func lastLineStart(text []byte) int {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	for ; len(text) >= 8; text = text[:len(text)-8] {
		word := binary.LittleEndian.Uint64(text[len(text)-8:]) ^ '\n'*ones
		if zeros := ^(word&lows + lows | word | lows); zeros != 0 {
			return len(text) - bits.LeadingZeros64(zeros)/8
		}
	}
	return bytes.LastIndexByte(text, '\n') + 1
}
