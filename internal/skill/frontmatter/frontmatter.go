// Package frontmatter reads the YAML header of a SKILL.md.
//
// A mistake costs no more than the key that it is in: the other keys are read,
// and that one keeps its raw text. Scalars stay the text that their author
// typed, so 1.10 is never 1.1.
package frontmatter

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// MaxSize bounds a header in bytes.
	MaxSize = 64 << 10
	// maxExpanded bounds a header with its aliases spelled out, and maxDepth its nesting.
	maxExpanded = 4 * MaxSize
	maxDepth    = 32
)

// Problem is a mistake on one line of the file. As an error, it is one that
// leaves nothing to read.
type Problem struct {
	Line    int
	Message string
}

func (p Problem) Error() string { return p.Message }

// Document is a file split into its header's fields and its body.
type Document struct {
	// Fields are in the file's order, repeated keys included.
	Fields []Field
	// Problems are the mistakes that were read around.
	Problems []Problem
	Body     string
	// BodyLine is the line of the file on which Body starts.
	BodyLine int
}

// Parse reads text, whose lines end in "\n". Its errors are of type Problem.
func Parse(text string) (Document, error) {
	first, rest, _ := strings.Cut(text, "\n")
	if !isDelimiter(first) {
		return withoutHeader(text), nil
	}
	size, lines := 0, 1
	for line := range strings.Lines(rest) {
		lines++
		if isDelimiter(line) {
			doc := Document{Body: rest[size+len(line):], BodyLine: lines + 1}
			return doc, doc.readHeader(rest[:size])
		}
		if size += len(line); size > MaxSize {
			return Document{}, Problem{1, fmt.Sprintf("the frontmatter is not closed by a --- line within %d KiB", MaxSize>>10)}
		}
	}
	// To read on without the header would drop its restrictions.
	return Document{}, Problem{1, "the frontmatter is never closed; add a --- line after its last field"}
}

func isDelimiter(line string) bool {
	return strings.TrimRight(line, " \t\n\u00a0\u3000") == "---"
}

// withoutHeader reads a file that is all body. If a header follows a blank line
// or a fence, its restrictions still hold.
func withoutHeader(text string) Document {
	doc := Document{Body: text, BodyLine: 1}
	lines := strings.SplitN(text, "\n", 6)
	above := slices.IndexFunc(lines[:len(lines)-1], func(line string) bool { return strings.TrimSpace(line) == "---" })
	if above < 0 {
		doc.Problems = []Problem{{1, "no frontmatter: start the file with name and description between two --- lines"}}
		return doc
	}
	doc.Problems = []Problem{{above + 1, "no frontmatter: the opening --- must be the very start of the file"}}
	misplaced, _ := Parse("---\n" + strings.Join(lines[above+1:], "\n")) // It may be no header at all.
	for _, field := range misplaced.Fields {
		if field.Line += above; isRestriction(field.Key) {
			doc.Fields = append(doc.Fields, field)
		}
	}
	return doc
}

func isRestriction(key string) bool {
	return Fold(key) == "disablemodelinvocation" || Fold(key) == "userinvocable"
}

const firstHeaderLine = 2

func (d *Document) readHeader(header string) error {
	if fields, ok := plainFields(header); ok {
		d.Fields = fields
		return nil
	}
	fields, err := yamlFields(header, firstHeaderLine)
	if err != nil {
		fields, d.Problems = salvage(header)
		if len(d.Problems) == 0 {
			d.Problems = []Problem{{firstHeaderLine, "invalid YAML: " + reason(err)}}
		}
		// A hint such as "[file] [format]" is not YAML, but it is how hosts say to write one.
		for _, field := range fields {
			if Fold(field.Key) == "argumenthint" {
				d.Problems = slices.DeleteFunc(d.Problems, func(p Problem) bool { return p.Line == field.Line })
			}
		}
	}
	budget := maxExpanded
	for _, field := range fields {
		if !fits(field.value, maxDepth, &budget) {
			return Problem{field.Line, fmt.Sprintf("%s nests deeper than %d levels, or its aliases expand beyond %d KiB",
				field.Key, maxDepth, maxExpanded>>10)}
		}
	}
	d.Fields = fields
	return nil
}

// yamlFields reads a mapping that starts on the given line of the file.
func yamlFields(source string, line int) ([]Field, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(source), &doc); err != nil || len(doc.Content) == 0 {
		return nil, err
	}
	mapping := doc.Content[0]
	if mapping.Kind != yaml.MappingNode {
		return nil, Problem{line, `expected "key: value", with an ASCII colon and a space`}
	}
	lines := strings.Split(source, "\n")
	var fields []Field
	for pair := range slices.Chunk(mapping.Content, 2) {
		field := Field{Key: pair[0].Value, Line: line + pair[0].Line - 1, value: pair[1]}
		if pair[0].Line <= len(lines) {
			_, field.raw, _ = strings.Cut(lines[pair[0].Line-1], ":")
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// fits charges the node, with its aliases spelled out, to budget.
func fits(node *yaml.Node, depth int, budget *int) bool {
	if *budget -= 1 + len(node.Value); *budget < 0 || depth < 0 {
		return false
	}
	if node.Alias != nil {
		return fits(node.Alias, depth-1, budget)
	}
	for _, child := range node.Content {
		if !fits(child, depth-1, budget) {
			return false
		}
	}
	return true
}

// reason is a YAML error without its line, which counts from the wrong place.
func reason(err error) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if place, rest, ok := strings.Cut(message, ": "); ok {
		if _, err := strconv.Atoi(strings.TrimPrefix(place, "line ")); err == nil {
			return rest
		}
	}
	return message
}
