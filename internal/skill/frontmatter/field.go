package frontmatter

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillz/internal/text"
)

// Field is one top-level key and its value.
type Field struct {
	// Key is spelled as in the file; Fold makes spellings comparable.
	Key   string
	Line  int
	value *yaml.Node
	raw   string // What follows the colon on the key's line.
}

// Fold maps the kebab, snake and camel spellings of a key to one.
func Fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

func target(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// IsText reports whether the value is a scalar.
func (f Field) IsText() bool { return target(f.value).Kind == yaml.ScalarNode }

// IsMap reports whether the value is a mapping.
func (f Field) IsMap() bool { return target(f.value).Kind == yaml.MappingNode }

// IsCut reports whether an unquoted value ends early at a " #".
func (f Field) IsCut() bool {
	return f.value.Kind == yaml.ScalarNode && f.value.Style == 0 && strings.Contains(f.raw, " #")
}

// Text returns the value as typed, so that "[file]" is text and not a list.
func (f Field) Text() string {
	node := target(f.value)
	switch raw := strings.TrimSpace(f.raw); {
	case node.Kind == yaml.ScalarNode && isNull(node):
		return ""
	case node.Kind == yaml.ScalarNode:
		return strings.TrimSpace(node.Value)
	case node.Style&yaml.FlowStyle != 0 && (strings.HasSuffix(raw, "]") || strings.HasSuffix(raw, "}")):
		return raw
	}
	return strings.Join(scalars(node, nil), " ")
}

// Display is Text, except that a mapping or a list keeps its shape, on one line.
func (f Field) Display() string {
	if f.IsText() || target(f.value).Style&yaml.FlowStyle != 0 {
		return f.Text()
	}
	var line strings.Builder
	_ = text.NewJSONEncoder(&line).Encode(f.Value(true)) // Value gives only what encodes.
	return strings.TrimSpace(line.String())
}

func isNull(node *yaml.Node) bool {
	return node.Style == 0 && (node.Value == "~" || strings.EqualFold(node.Value, "null"))
}

// List returns the value's items; a scalar is one item.
func (f Field) List() []string {
	if node := target(f.value); node.Kind == yaml.SequenceNode {
		return scalars(node, nil)
	}
	return []string{f.Text()}
}

func scalars(node *yaml.Node, into []string) []string {
	if node = target(node); node.Kind == yaml.ScalarNode {
		return append(into, node.Value)
	}
	for _, child := range node.Content {
		into = scalars(child, into)
	}
	return into
}

// Bool reads true, yes, on and 1, or their opposites, in any letter case.
func (f Field) Bool() (value, ok bool) {
	word, _, _ := strings.Cut(strings.ToLower(f.Text()), " #")
	value = slices.Contains([]string{"true", "yes", "on", "1"}, word)
	return value, value || slices.Contains([]string{"false", "no", "off", "0"}, word)
}

// Value returns the value in the types of encoding/json. A number stays the
// text that was typed, unless numbers is set.
func (f Field) Value(numbers bool) any { return jsonValue(f.value, numbers) }

func jsonValue(node *yaml.Node, numbers bool) any {
	switch node = target(node); node.Kind {
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = jsonValue(item, numbers)
		}
		return items
	case yaml.MappingNode:
		members := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			members[target(pair[0]).Value] = jsonValue(pair[1], numbers)
		}
		return members
	}
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!bool":
		return strings.EqualFold(node.Value, "true")
	case numbers && (tag == "!!int" || tag == "!!float"):
		if _, err := json.Marshal(json.Number(node.Value)); err == nil {
			return json.Number(node.Value)
		}
	}
	return node.Value
}
