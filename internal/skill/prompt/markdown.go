package prompt

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"

	"skillz/internal/markdown"
)

type regionKind int

const (
	prose regionKind = iota
	fence
	command
	// unspaced is a code span after "label:!", which its author may have meant as a command.
	unspaced
)

// region is the part of a body from start to end.
type region struct {
	kind       regionKind
	start, end int
	script     string
}

// maxIndent bounds the marks and spaces that open a line. Lists and quotes nested
// without bound would take the Markdown parser quadratic time.
const maxIndent = 200

// regions finds, in order, the body's code blocks and commands.
func regions(body string) []region {
	var found []region
	source := []byte(body)
	flatten(source)
	_ = ast.Walk(markdown.NewParser(markdown.CodeSpans()).Parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		var r region
		switch node := node.(type) {
		case *ast.CodeBlock:
			r = blockRegion(body, node)
		case *ast.CodeSpan:
			r = spanRegion(body, node)
		}
		if entering && r.kind != prose && (len(found) == 0 || r.start >= found[len(found)-1].end) {
			found = append(found, r)
		}
		return ast.WalkContinue, nil
	})
	return found
}

// flatten turns what nests beyond maxIndent into ordinary text, for the parser's eyes only.
func flatten(source []byte) {
	indent := 0
	for i, c := range source {
		switch {
		case c == '\n':
			indent = 0
		case indent < 0:
		case strings.IndexByte(" \t>-+*.)0123456789", c) < 0:
			indent = -1
		case indent == maxIndent:
			source[i], indent = 'x', -1
		default:
			indent++
		}
	}
}

func blockRegion(body string, block *ast.CodeBlock) region {
	lines := block.Value.Segments()
	if len(lines) == 0 {
		return region{}
	}
	r := region{kind: fence, start: lines[0].Start, end: lines[len(lines)-1].Stop}
	info := block.Info.Index()
	if block.Info.IsEmpty() || body[info.Start:info.Stop] != "!" {
		return r
	}
	opener := strings.TrimRight(body[:info.Start], " ")
	start := len(strings.TrimRight(opener, "`"))
	closing, _, _ := strings.Cut(body[r.end:], "\n")
	// A fence that is never closed would make a command of all that follows.
	if marks := strings.Trim(closing, " \t>"); start == len(opener) || len(marks) < len(opener)-start || strings.Trim(marks, "`") != "" {
		return r
	}
	var script strings.Builder
	for _, line := range lines {
		script.WriteString(body[line.Start:line.Stop])
	}
	return region{command, start, r.end + len(closing), strings.TrimSuffix(script.String(), "\n")}
}

func spanRegion(body string, span *ast.CodeSpan) region {
	indices := span.Value.Indices()
	if len(indices) != 1 {
		return region{}
	}
	start, stop := indices[0].Start, indices[0].Stop
	script := body[start:stop]
	before, marked := strings.CutSuffix(body[:start], "!`")
	if !marked || strings.TrimSpace(script) == "" || strings.Contains(script, "\n") {
		return region{}
	}
	switch last, _ := utf8.DecodeLastRuneInString(before); {
	case before == "" || unicode.IsSpace(last):
		return region{command, len(before), stop + 1, script}
	case last == ':' || last == '：' || last == '=':
		return region{kind: unspaced, start: len(before), end: stop + 1}
	}
	return region{}
}
