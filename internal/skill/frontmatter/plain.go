package frontmatter

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// plainFields reads a header made only of "key: text" lines, as most are, many
// times faster than the YAML parser. It declines whatever the two might read
// differently.
func plainFields(header string) ([]Field, bool) {
	count := strings.Count(header, "\n")
	fields, values := make([]Field, 0, count), make([]yaml.Node, count)
	for line := range strings.Lines(header) {
		key, raw, _ := strings.Cut(line[:len(line)-1], ":")
		value := &values[len(fields)]
		if !isPlainKey(key) || !strings.HasPrefix(raw, " ") || !plainScalar(strings.Trim(raw, " "), value) {
			return nil, false
		}
		fields = append(fields, Field{Key: key, Line: firstHeaderLine + len(fields), value: value, raw: raw})
	}
	return fields, true
}

func isPlainKey(key string) bool {
	for i, c := range []byte(key) {
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && (i == 0 || c != '-' && c != '_') {
			return false
		}
	}
	return key != "" && len(key) < 100
}

func plainScalar(text string, node *yaml.Node) bool {
	if text == "" || strings.ContainsFunc(text, needsYAML) {
		return false
	}
	node.Kind = yaml.ScalarNode
	if quote := text[0]; quote == '"' || quote == '\'' {
		inner, closed := strings.CutSuffix(text[1:], text[:1])
		node.Value, node.Style = inner, yaml.DoubleQuotedStyle
		return closed && strings.IndexByte(inner, quote) < 0 && strings.IndexByte(inner, '\\') < 0
	}
	node.Value = text
	return strings.IndexByte("-?:,[]{}#&*!|>%@`", text[0]) < 0 &&
		!strings.Contains(text, ": ") && !strings.Contains(text, " #") && !strings.HasSuffix(text, ":")
}

// needsYAML reports the characters that YAML forbids or takes for white space.
func needsYAML(r rune) bool {
	return r < ' ' || r >= 0x7f && r < 0xa0 || r == '\u2028' || r == '\u2029' || r == '\ufeff' ||
		r >= utf8.RuneError && r <= 0xffff
}
