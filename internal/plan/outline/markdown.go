package outline

import (
	"bytes"
	"fmt"
	"sort"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"skillz/internal/markdown"
)

const (
	maxLines = 100_000
	// maxNesting bounds lists and quotes, whose depth multiplies the cost of every later line.
	maxNesting = 64
)

// line is a line of the plan with its place in the Markdown structure.
type line struct {
	from, to int    // The whole line in the source, with its ending.
	start    int    // Where text starts in the source.
	text     string // Trimmed, with comments blanked; of a heading, without its marks.
	level    int8   // Of a heading, else 0.
	section  sectionKind
	item     bool // It opens a list item that is inside no other.
	listed   bool // It is inside a list.
	code     bool
	rule     bool
	row      bool // Of a table.
	box      tick
	inPhase  bool
}

// offset returns where rest, a suffix of the line's text, starts in the source.
func (l line) offset(rest string) int { return l.start + len(l.text) - len(rest) }

// scan splits source into lines, and lets the Markdown parser say what each is.
func scan(source []byte, elide func([]byte, []line) (shown []byte, elided []int)) ([]line, error) {
	source = withoutLoneCR(source)
	count := bytes.Count(source, []byte("\n"))
	if count > maxLines {
		return nil, fmt.Errorf("the plan is longer than the limit of %d lines", maxLines)
	}
	s := scanner{source: source, visible: source, lines: make([]line, 0, count+1)}
	from := 0
	for raw := range bytes.Lines(source) {
		if nesting(raw) > maxNesting {
			return nil, fmt.Errorf("line %d nests lists or quotes more than %d deep", len(s.lines)+1, maxNesting)
		}
		s.lines = append(s.lines, line{from: from, to: from + len(raw)})
		from += len(raw)
	}
	shown, elided := elide(source, s.lines)
	s.mark(newParser(bytes.Contains(source, []byte("<!--"))).Parse(shown))
	for _, i := range elided {
		s.lines[i].item = s.lines[i-1].item
	}
	visible := string(s.visible)
	for i := range s.lines {
		l := &s.lines[i]
		rest := strings.TrimLeftFunc(visible[l.from:l.to], unicode.IsSpace)
		l.start, l.text = l.to-len(rest), strings.TrimRightFunc(rest, unicode.IsSpace)
		l.settleHeading()
		l.box = l.readCheckbox()
	}
	markRows(s.lines)
	return s.lines, nil
}

// withoutLoneCR makes a carriage return that ends a line by itself a line feed, which moves no offset.
func withoutLoneCR(source []byte) []byte {
	if bytes.Count(source, []byte("\r")) == bytes.Count(source, []byte("\r\n")) {
		return source
	}
	source = bytes.Clone(source)
	for i, c := range source {
		if c == '\r' && !bytes.HasPrefix(source[i+1:], []byte("\n")) {
			source[i] = '\n'
		}
	}
	return source
}

// nesting estimates from a line's indentation and markers how deep it opens a list or quote.
func nesting(raw []byte) int {
	indent, markers := 0, 0
	for i, c := range raw {
		switch {
		case c == ' ' && markers == 0:
			indent++
		case c == '\t' && markers == 0:
			indent += 4
		case c == '>', strings.IndexByte("-*+.)", c) >= 0 && i+1 < len(raw) && raw[i+1] <= ' ':
			markers++
		case c == ' ', c == '\t', c >= '0' && c <= '9':
		default:
			return markers + min(markers, 1)*indent/2
		}
	}
	return markers + min(markers, 1)*indent/2
}

func newParser(hasComments bool) parser.Parser {
	skipInlines := parser.WithParagraphTransformers(util.Prioritized[parser.ParagraphTransformer](inlineSkipper{}, 100))
	if !hasComments {
		return markdown.NewParser(skipInlines)
	}
	return markdown.NewParser(
		parser.WithBlockParsers(util.Prioritized[parser.BlockParser](commentParser{parser.NewHTMLBlockParser()}, 900)),
		skipInlines, markdown.CodeSpans(), parser.WithInlineParsers(util.Prioritized(parser.NewRawHTMLParser(), 200)),
	)
}

// inlineSkipper spares list items the inline pass, which is a third of the cost
// and serves only to find a comment that opens in mid-line.
type inlineSkipper struct{}

func (inlineSkipper) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines := paragraph.Source()
	if _, listed := paragraph.Parent().(*ast.ListItem); listed && len(lines) > 0 &&
		!bytes.Contains(reader.Source()[lines[0].Start:lines[len(lines)-1].Stop], []byte("<!--")) {
		paragraph.SetSource(nil)
	}
}

// commentParser opens no HTML block but a comment, so that the phases after a
// tag such as <details> are still read.
type commentParser struct{ parser.BlockParser }

func (p commentParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimSpace(line), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

type scanner struct {
	source, visible []byte
	copied          bool // Until something is blanked, visible is source itself.
	lines           []line
}

func (s *scanner) index(offset int) int {
	return sort.Search(len(s.lines)-1, func(i int) bool { return s.lines[i].to > offset })
}

func (s *scanner) at(offset int) *line { return &s.lines[s.index(offset)] }

// mark records on the lines what the top-level blocks and their descendants are.
func (s *scanner) mark(document ast.Node) {
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		switch block := block.(type) {
		case *ast.Heading:
			s.markHeading(block)
		case *ast.ThematicBreak:
			s.at(block.Pos()).rule = true
		case *ast.List:
			end := len(s.lines)
			if next := block.NextSibling(); next != nil {
				end = s.index(startOf(next))
			}
			item := block.FirstChild()
			for i := s.index(block.Pos()); i < end; i++ {
				l := &s.lines[i]
				l.listed, l.item = true, item != nil && item.Pos() < l.to
				if l.item {
					item = item.NextSibling()
				}
			}
		}
		s.markHidden(block)
	}
}

// startOf stands in for Pos, which is -1 for a paragraph of one line.
func startOf(block ast.Node) int {
	if paragraph, ok := block.(*ast.Paragraph); ok {
		return paragraph.Source()[0].Start
	}
	return block.Pos()
}

// markHeading takes underlined text for a heading only when it reads as one:
// people put a rule straight after a status line, and mean a rule.
func (s *scanner) markHeading(heading *ast.Heading) {
	first := s.index(heading.Pos())
	if heading.HeadingKind == ast.HeadingKindATX {
		s.lines[first].level = int8(heading.Level)
		return
	}
	underline := &s.lines[min(first+len(heading.Source()), len(s.lines)-1)]
	title := strings.TrimSpace(string(s.source[s.lines[first].from:s.lines[first].to]))
	_, _, isPhase := phaseNumber(title)
	if len(heading.Source()) > 1 || heading.Level > 1 && !isPhase && sectionNamed(title) == noSection {
		underline.rule = true
		return
	}
	s.lines[first].level, s.lines[first].to = int8(heading.Level), underline.to
	s.blank(underline.from, underline.to)
	underline.from = underline.to
}

func (s *scanner) markHidden(node ast.Node) {
	switch node := node.(type) {
	case *ast.CodeBlock:
		if node.CodeBlockKind == ast.CodeBlockKindFenced {
			first := s.index(node.Pos())
			last := first
			if segments := node.Value.Segments(); len(segments) > 0 {
				last = s.index(segments[len(segments)-1].Stop - 1)
			}
			for i := first; i <= last; i++ {
				s.lines[i].code = true
			}
		}
	case *ast.HTMLBlock:
		if segments := node.Value.Segments(); len(segments) > 0 {
			s.blankComments(segments[0].Start, segments[len(segments)-1].Stop)
		}
	case *ast.RawHTML:
		if indices := node.Value.Indices(); len(indices) > 0 {
			s.blankComments(indices[0].Start, indices[len(indices)-1].Stop)
		}
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		s.markHidden(child)
	}
}

func (s *scanner) blankComments(from, to int) {
	for {
		open := bytes.Index(s.source[from:to], []byte("<!--"))
		if open < 0 {
			return
		}
		from += open
		end := to
		if n := bytes.Index(s.source[from:to], []byte("-->")); n >= 0 {
			end = from + n + len("-->")
		}
		s.blank(from, end)
		from = end
	}
}

func (s *scanner) blank(from, to int) {
	if !s.copied {
		s.visible, s.copied = bytes.Clone(s.source), true
	}
	for i := from; i < to; i++ {
		s.visible[i] = ' '
	}
}

// settleHeading takes the marks off a heading. It also accepts "###阶段 1",
// which Markdown does not, for want of a space.
func (l *line) settleHeading() {
	if l.code || l.level == 0 && !strings.HasPrefix(l.text, "#") {
		return
	}
	title := strings.TrimLeft(l.text, "#")
	marks := len(l.text) - len(title)
	title = strings.TrimLeftFunc(title, unicode.IsSpace)
	if l.level == 0 && marks > 0 && marks <= 6 {
		if _, _, isPhase := phaseNumber(title); isPhase || sectionNamed(title) != noSection {
			l.level = int8(marks)
		}
	}
	if l.level == 0 {
		return
	}
	l.start, l.text = l.offset(title), title
	if open := strings.TrimRight(title, "#"); endsInSpace(open) {
		l.text = strings.TrimSpace(open)
	}
	if l.level > 1 {
		l.section = sectionNamed(l.text)
	}
}
