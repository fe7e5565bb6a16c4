package frontmatter

import (
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// entry is one top-level key with the lines that continue it.
type entry struct {
	line  int
	lines []string
}

// salvage reads a header that is not valid YAML, one key at a time.
func salvage(header string) (fields []Field, problems []Problem) {
	for _, e := range entries(header) {
		source := strings.Join(e.lines, "")
		parsed, err := yamlFields(source, e.line)
		if err == nil {
			fields = append(fields, parsed...)
			continue
		}
		key, raw, ok := cutKey(source)
		if !ok {
			problems = append(problems, Problem{e.line, "invalid YAML, ignored: " + reason(err)})
			continue
		}
		problems = append(problems, Problem{e.line,
			fmt.Sprintf("invalid YAML in %s, read as plain text: %s", key, reason(err))})
		value := &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: rawText(raw)}
		fields = append(fields, Field{Key: key, Line: e.line, value: value})
	}
	return fields, problems
}

func entries(header string) []entry {
	var all []entry
	number, margin := firstHeaderLine, -1
	for line := range strings.Lines(header) {
		text := strings.TrimLeftFunc(line, unicode.IsSpace)
		indent := len(line) - len(text)
		key, _, isKey := cutKey(text)
		if isKey && margin < 0 {
			margin = indent
		}
		// A restriction holds however it is indented.
		if len(all) == 0 || isKey && (indent <= margin || isRestriction(key)) {
			all = append(all, entry{number, []string{text}})
		} else {
			last := &all[len(all)-1]
			last.lines = append(last.lines, line)
		}
		number++
	}
	return all
}

// cutKey splits "key: value" at an ASCII or full-width colon.
func cutKey(text string) (key, value string, ok bool) {
	i := strings.IndexAny(text, ":：")
	if i < 0 {
		return "", "", false
	}
	key = strings.Trim(text[:i], `"' `)
	value, ok = strings.CutPrefix(text[i:], ":")
	if !ok {
		value = strings.TrimPrefix(value, "：")
	}
	return key, value, key != "" && key[0] != '-' && !strings.ContainsFunc(key, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	})
}

// rawText folds a broken value into one line, without the marks that only introduced it.
func rawText(raw string) string {
	words := strings.Fields(raw)
	if len(words) > 0 && strings.ContainsAny(words[0][:1], ">|") && strings.Trim(words[0][1:], "+-") == "" {
		words = words[1:]
	}
	text := strings.Join(words, " ")
	if n := len(text); n > 1 && text[0] == text[n-1] && strings.ContainsAny(text[:1], `"'`) {
		return text[1 : n-1]
	}
	return text
}
