package outline

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Failure is a row or an item of the plan's section on errors.
type Failure struct {
	Error   string `json:"error"`
	Attempt int    `json:"attempt"`
	Tried   string `json:"tried,omitempty"`
	Line    int    `json:"line"`
}

// triedLabel keeps a failed attempt from reading as a fix under a "Resolution" column.
const triedLabel = "Tried: "

// Failures returns the errors that the plan records.
func (o *Outline) Failures() []Failure {
	var failures []Failure
	body, heading := o.section(errorsSection)
	errorAt, attemptAt := 0, -1
	for i, l := range body {
		failure := Failure{Attempt: 1, Line: heading + i + 2}
		switch {
		case l.item:
			failure.Error = l.content()
		case startsTable(body[i:]):
			errorAt, attemptAt = errorColumn(l.cells()), slices.IndexFunc(l.cells(), isAttemptLabel)
		case l.row && !l.isDelimiterRow():
			last := max(errorAt, attemptAt)
			row := append(l.cells(), make([]line, last+3)...)
			cells := row[errorAt:]
			if attemptAt >= 0 {
				cells = []line{cells[0], row[attemptAt], row[last+1]}
			}
			failure.Error = unescapeCell(cells[0].text)
			attempt, err := strconv.ParseUint(cells[1].text, 10, 16)
			failure.Attempt = max(int(attempt), 1)
			failure.Tried = strings.TrimPrefix(unescapeCell(cells[2].text), triedLabel)
			if err != nil {
				failure.Attempt, failure.Tried = 1, strings.TrimSpace(unescapeCell(cells[1].text)+" "+failure.Tried)
			}
		}
		if failure.Error != "" {
			failures = append(failures, failure)
		}
	}
	return failures
}

// FailureLines returns, in order, the numbers of the lines that record errors.
// It is for searching many plans, and parses only from the heading of that section on.
func FailureLines(source []byte) (numbers []int) {
	skipped, start := 0, 0
	for l := range bytes.Lines(source) {
		if l[0] == '#' && sectionNamed(string(l)) == errorsSection {
			break
		}
		skipped, start = skipped+1, start+len(l)
	}
	if start == len(source) {
		return nil
	}
	lines, _ := scan(source[start:], elide) // A plan past the limits has none.
	for _, failure := range (&Outline{lines: lines}).Failures() {
		numbers = append(numbers, skipped+failure.Line)
	}
	return numbers
}

// AddFailure returns the plan with a row added to its table of errors. It starts
// the table, and the section, when the plan has none that fits.
func (o *Outline) AddFailure(f Failure) ([]byte, error) {
	header := "| Error | Attempt | Tried |"
	section := "## Errors Encountered"
	if o.isChinese() {
		header, section = "| 错误 | 尝试次数 | 尝试的做法 |", "## 遇到的错误"
	}
	body, heading := o.section(errorsSection)
	after := heading // The last line that says something, or the last row of a table that fits.
	var columns []line
	for i, l := range body {
		if startsTable(body[i:]) && isErrorTable(l.cells()) {
			columns = l.cells()
		} else if columns != nil && (!l.row || startsTable(body[i:])) {
			break
		}
		if l.text != "" {
			after = heading + 1 + i
		}
	}
	tried := escapeCell(f.Tried)
	if columns != nil && tried != "" {
		if _, ok := cutWord(columns[2].text, "tried", "尝试"); !ok {
			tried = triedLabel + tried
		}
	}
	lines := []string{fmt.Sprintf("| %s | %d | %s |", escapeCell(f.Error), f.Attempt, tried)}
	if columns == nil {
		lines = slices.Insert(lines, 0, "", header, "|---|---|---|")
	}
	if heading < 0 {
		lines, after = slices.Insert(lines, 0, "", section), len(o.lines)-1
	}
	return o.apply(func(edited *Outline) bool {
		return len(edited.Failures()) == len(o.Failures())+1 && edited.Counts == o.Counts
	}, o.insertAfter(after, lines...))
}

func isErrorTable(header []line) bool {
	return len(header) == 3 && errorColumn(header) == 0 && isAttemptLabel(header[1])
}

func isAttemptLabel(cell line) bool {
	_, ok := cutWord(cell.text, "attempt", "versuch", "intento", "尝试", "嘗試", "次数", "المحاولة")
	return ok
}

// errorColumn returns the first column that does more than number or date the rows.
func errorColumn(header []line) int {
	return max(0, slices.IndexFunc(header, func(cell line) bool {
		return !isAttemptLabel(cell) &&
			!slices.Contains([]string{"#", "no", "id", "date", "time", "timestamp", "phase", "序号", "编号", "日期", "时间", "阶段"}, Comparable(cell.text))
	}))
}

func escapeCell(s string) string { return strings.ReplaceAll(Escape(s), "|", `\|`) }

func unescapeCell(s string) string { return unescape(strings.ReplaceAll(s, `\|`, "|")) }
