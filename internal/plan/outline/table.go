package outline

import (
	"strings"
	"unicode"
)

const maxColumns = 64

// markRows finds the lines that start with a pipe, and the tables that leave their outer pipes out.
func markRows(lines []line) {
	inTable := false
	for i := range lines {
		l := &lines[i]
		if l.code || l.level > 0 || !strings.Contains(l.text, "|") {
			inTable = false
			continue
		}
		inTable = inTable && !l.item || !l.item && i+1 < len(lines) && isDelimiter(lines[i+1].text)
		l.row = inTable || l.text[0] == '|'
	}
}

func isDelimiter(text string) bool {
	return skip(text, "|-:") == "" && strings.Contains(text, "-") && strings.Contains(text, "|")
}

func (l line) isDelimiterRow() bool { return l.row && isDelimiter(l.text) }

func startsTable(lines []line) bool {
	return len(lines) > 1 && lines[0].row && lines[1].isDelimiterRow()
}

// cells splits a row at the pipes that no backslash escapes.
func (l line) cells() []line {
	var cells []line
	from := len(l.text) - len(strings.TrimPrefix(l.text, "|"))
	for i := 1; from < len(l.text) && len(cells) < maxColumns; i++ {
		if i < len(l.text) && (l.text[i] != '|' || l.text[i-1] == '\\') {
			continue
		}
		rest := strings.TrimLeftFunc(l.text[from:i], unicode.IsSpace)
		cells = append(cells, line{start: l.start + i - len(rest), text: strings.TrimSpace(rest)})
		from = i + 1
	}
	return cells
}
