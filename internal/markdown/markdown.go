// Package markdown makes parsers for the structure of a document. They open no
// HTML block, so what stands within tags such as <details> is still read.
package markdown

import (
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
)

// NewParser returns a parser that knows CommonMark's other blocks, and whatever more adds.
func NewParser(more ...parser.Option) parser.Parser {
	return parser.New(append([]parser.Option{parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	)}, more...)...)
}

// CodeSpans makes a parser know `code` within a line.
func CodeSpans() parser.Option {
	return parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100))
}
