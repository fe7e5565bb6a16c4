package rank

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"
)

// TitleWindow is how far into a text its title may stand.
const TitleWindow = 16 << 10

// Title returns the frontmatter's title, else the first heading, else "".
// It runs on every file of a store, so it reads lines rather than parse Markdown.
func Title(body []byte) string {
	title, rest := frontmatterTitle(body[:min(len(body), TitleWindow)])
	if title == "" {
		title = string(firstHeading(rest))
	}
	return title
}

func frontmatterTitle(text []byte) (title string, rest []byte) {
	length := 0
	for line := range bytes.Lines(text) {
		isRule := string(bytes.TrimSpace(line)) == "---"
		if length == 0 && !isRule {
			break
		}
		if length > 0 && isRule {
			var fields struct{ Title string }
			_ = yaml.Unmarshal(text[:length], &fields) // Broken frontmatter has no title.
			return fields.Title, text[length+len(line):]
		}
		length += len(line)
	}
	return "", text
}

func firstHeading(text []byte) []byte {
	var fence, previous []byte
	for line := range bytes.Lines(text) {
		indented := bytes.HasPrefix(line, []byte("    ")) || line[0] == '\t'
		line = bytes.TrimSpace(line)
		if fence == nil && !indented && len(line) > 0 && strings.IndexByte("#`~=-", line[0]) < 0 {
			previous = line
			continue
		}
		words := bytes.TrimLeft(line, "#")
		switch level := len(line) - len(words); {
		case fence != nil:
			if bytes.HasPrefix(line, fence) {
				fence = nil
			}
			line = nil
		case indented:
			line = nil
		case bytes.HasPrefix(line, []byte("```")), bytes.HasPrefix(line, []byte("~~~")):
			fence, line = line[:len(line)-len(bytes.TrimLeft(line, string(line[:1])))], nil
		case 1 <= level && level <= 6 && len(bytes.TrimSpace(words)) < len(words):
			if open := bytes.TrimRight(words, "#"); bytes.HasSuffix(open, []byte(" ")) {
				words = open
			}
			return bytes.TrimSpace(words)
		case len(line) > 1 && (len(bytes.Trim(line, "=")) == 0 || len(bytes.Trim(line, "-")) == 0):
			if len(previous) > 0 {
				return previous
			}
			line = nil
		}
		previous = line
	}
	return nil
}
