package outline

import (
	"strings"
	"unicode"
)

const maxColumns = 64

func (l line) isRow() bool { return !l.code && l.level == 0 && strings.HasPrefix(l.text, "|") }

func (l line) isDelimiterRow() bool {
	return l.isRow() && strings.Contains(l.text, "-") && strings.Trim(l.text, "|-: \t") == ""
}

func startsTable(lines []line) bool {
	return len(lines) > 1 && lines[0].isRow() && lines[1].isDelimiterRow()
}

// cells splits a row at the pipes that no backslash escapes.
func (l line) cells() []line {
	var cells []line
	for from, i := 1, 1; from < len(l.text) && len(cells) < maxColumns; i++ {
		if i < len(l.text) && (l.text[i] != '|' || l.text[i-1] == '\\') {
			continue
		}
		rest := strings.TrimLeftFunc(l.text[from:i], unicode.IsSpace)
		cells = append(cells, line{start: l.start + i - len(rest), text: strings.TrimSpace(rest)})
		from = i + 1
	}
	return cells
}
