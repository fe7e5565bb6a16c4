package outline

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Phase is one stage of a plan.
type Phase struct {
	// Number is unique in the plan: the number that the phase carries, else its
	// position. Phases that share the number 2 are "2#1" and "2#2".
	Number string `json:"number"`
	Title  string `json:"title"`
	Status Status `json:"status"`
	// Inferred says that the status comes from checkboxes, and is not written down.
	Inferred bool `json:"inferred,omitempty"`
	Line     int  `json:"line"`

	first, end int    // Its lines.
	marks      []mark // What to rewrite to change its status.
	tabled     bool   // Its number is in a table whose header calls the rows phases.
}

// findPhases prefers headings, then sections that list phases, then any table of statuses.
func (o *Outline) findPhases() {
	headed := o.headingPhases(2)
	if len(headed) == 0 {
		headed = o.looselyHeadedPhases()
	}
	o.claimLines(headed)
	if o.Phases = o.sectionPhases(); len(o.Phases) == 0 {
		o.Phases = withStatus(o.tablePhases(0, len(o.lines)))
	}
	if len(headed) > 0 {
		o.Phases = o.merge(o.Phases, headed)
	}
	numberByTitle(o.Phases, o.lines)
	uses := make(map[string]int, len(o.Phases))
	for i := range o.Phases {
		phase := &o.Phases[i]
		if phase.Number == "" {
			phase.Number = strconv.Itoa(i + 1)
		}
		uses[phase.Number]++
	}
	o.claimLines(o.Phases)
	seen := map[string]int{}
	for i := range o.Phases {
		if number := o.Phases[i].Number; uses[number] > 1 {
			seen[number]++
			o.Phases[i].Number += "#" + strconv.Itoa(seen[number])
		}
	}
}

// numberByTitle gives phases the numbers of "0. Set up" or "Step 0: Set up". Those may
// also restart, or be part of a name, so they count only if each phase has its own.
func numberByTitle(phases []Phase, lines []line) {
	numbers, seen := make([]string, len(phases)), map[string]bool{}
	for i, phase := range phases {
		number := phase.Number
		if number == "" {
			number = cmp.Or(ordinal(phase.Title), ordinal(lines[phase.first].text))
		}
		if number == "" || seen[number] {
			return
		}
		numbers[i], seen[number] = number, true
	}
	for i := range phases {
		phases[i].Number = numbers[i]
	}
}

func (o *Outline) claimLines(phases []Phase) {
	for _, phase := range phases {
		for i := phase.first; i < phase.end; i++ {
			o.lines[i].inPhase = true
		}
	}
}

// merge completes the phases that have headings from an overview of them. People
// list all phases first, and write each one out only when they reach it.
func (o *Outline) merge(overview, headed []Phase) []Phase {
	if len(overview) == 0 {
		return headed
	}
	index := make(map[string]int, len(headed))
	for i, phase := range slices.Backward(headed) {
		index[phase.Number] = i
	}
	for _, listed := range overview {
		if _, _, isPhase := phaseNumber(listed.Title); !isPhase && !listed.tabled || listed.silent() || o.lines[listed.first].inPhase {
			continue
		}
		if i, ok := index[listed.Number]; !ok {
			headed = append(headed, listed)
		} else if headed[i].silent() {
			headed[i] = listed
			delete(index, listed.Number) // A later list may use the number again.
		}
	}
	return headed
}

// silent tells a phase that says nothing of its status from one whose status cannot be read.
func (p Phase) silent() bool { return p.Status == Unknown && p.marks == nil }

// looselyHeadedPhases reads "# Phase 2" and "**Phase 2**". Either could be a
// title or a remark, so they count only if there are several, all with a status.
func (o *Outline) looselyHeadedPhases() []Phase {
	const belowAllHeadings = 7
	var bold []int
	for i, l := range o.lines {
		if l.level == 0 && !l.code && !l.item && bytes.HasPrefix(o.source[l.from:l.to], []byte("**")) {
			if _, _, ok := phaseNumber(l.text); ok {
				o.lines[i].level, bold = belowAllHeadings, append(bold, i)
			}
		}
	}
	phases := o.headingPhases(1)
	if len(phases) > 1 && !slices.ContainsFunc(phases, func(p Phase) bool { return p.Status == Unknown }) {
		return phases
	}
	for _, i := range bold {
		o.lines[i].level = 0
	}
	return nil
}

// headingPhases reads headings such as "### Phase 2: Build", from a level down.
func (o *Outline) headingPhases(level int8) []Phase {
	headings := 0
	for i := range o.lines {
		headings += int(min(o.lines[i].level, 1))
	}
	phases, numbers := make([]Phase, 0, headings), make(map[string]bool, headings)
	for i := 0; i < len(o.lines); i++ {
		if o.lines[i].level < level {
			continue
		}
		number, rest, ok := phaseNumber(o.lines[i].text)
		if !ok {
			continue
		}
		phase := o.newPhase(i, o.phaseEnd(i, number))
		// "Phase 1 notes", further down, is about a phase and is not another.
		if phase.Status == Unknown && numbers[number] && isWordy(firstRune(strings.TrimSpace(rest))) {
			continue
		}
		numbers[number] = true
		phases = append(phases, phase)
		i = phase.end - 1
	}
	return phases
}

// phaseEnd returns the next heading of equal or higher rank, or of another phase.
// Phase 1.2 is a part of phase 1.
func (o *Outline) phaseEnd(first int, number string) int {
	for i := first + 1; i < len(o.lines); i++ {
		// Nothing outranks "# Phase 2", and the plan's closing sections are no part of it.
		if section := o.lines[i].section; o.lines[first].level == 1 && (section == nextSection || section == errorsSection || section == decisionsSection) {
			return i
		}
		if level := o.lines[i].level; level > o.lines[first].level {
			other, _, ok := phaseNumber(o.lines[i].text)
			if part, isPart := strings.CutPrefix(other, number); ok && (!isPart || part != "" && part[0] >= '0' && part[0] <= '9') {
				return i
			}
		} else if level > 0 {
			return i
		}
	}
	return len(o.lines)
}

// sectionPhases reads the subheadings, items or rows of every section called "Phases".
func (o *Outline) sectionPhases() []Phase {
	var stated, unstated []Phase
	for i := 0; i < len(o.lines); i++ {
		if o.lines[i].section != phasesSection || o.lines[i].inPhase {
			continue
		}
		end := o.phaseEnd(i, "")
		items, rows := o.itemPhases(i+1, end), o.tablePhases(i+1, end)
		found := withStatus(o.subheadingPhases(i+1, end))
		// After a list of phases, a subheading that merely holds some boxes is remarks.
		if found != nil && items != nil && items[0].first < found[0].first && items[0].Status != Unknown &&
			!slices.ContainsFunc(found, func(p Phase) bool { return p.marks != nil }) {
			found = nil
		}
		if found == nil {
			found = withStatus(rows)
		}
		if found == nil {
			found = withStatus(items)
		}
		if rows != nil {
			items = rows
		}
		stated, unstated = append(stated, found...), append(unstated, items...)
		i = end - 1
	}
	if stated != nil {
		return stated // A list with no status beside one that has some is remarks.
	}
	return unstated
}

func withStatus(phases []Phase) []Phase {
	if slices.ContainsFunc(phases, func(p Phase) bool { return p.Status != Unknown }) {
		return phases
	}
	return nil
}

func (o *Outline) subheadingPhases(from, to int) []Phase {
	var phases []Phase
	for i := from; i < to; i++ {
		if o.lines[i].level > 0 {
			phases = append(phases, o.newPhase(i, o.phaseEnd(i, "")))
			i = phases[len(phases)-1].end - 1
		}
	}
	return phases
}

func (o *Outline) itemPhases(from, to int) []Phase {
	var phases []Phase
	for i := from; i < to; i++ {
		if !o.lines[i].item || o.lines[i].code {
			continue
		}
		end := i + 1
		for end < to && o.lines[end].listed && !o.lines[end].item {
			end++
		}
		phases = append(phases, o.newPhase(i, end))
	}
	return phases
}

// tablePhases reads the rows of tables that have a status column.
func (o *Outline) tablePhases(from, to int) []Phase {
	var phases []Phase
	section := noSection
	for i := from; i < to; i++ {
		if o.lines[i].inPhase {
			continue
		}
		if o.lines[i].level > 0 {
			section = o.lines[i].section
		}
		if section == errorsSection || section == decisionsSection || !startsTable(o.lines[i:to]) {
			continue
		}
		header := o.lines[i].cells()
		column := slices.IndexFunc(header, func(c line) bool { return isStatusLabel(c.text) })
		ofPhases := slices.ContainsFunc(header[:min(2, len(header))], isPhaseLabel)
		for i++; column >= 0 && i+1 < to && o.lines[i+1].row; i++ {
			phase := rowPhase(i+1, o.lines[i+1].cells(), column)
			phase.tabled = ofPhases && phase.Number != ""
			phases = append(phases, phase)
		}
	}
	return phases
}

func isPhaseLabel(cell line) bool {
	rest, ok := cutPhaseWord(skip(cell.text, emphasis))
	return ok && skip(rest, emphasis) == ""
}

func rowPhase(index int, cells []line, column int) Phase {
	phase := Phase{Status: Unknown, Line: index + 1, first: index, end: index + 1}
	var title []string
	for i, cell := range cells {
		if i == column {
			m := statusValue(cell, cell.text)
			phase.Status, phase.marks = m.status, []mark{m}
		} else if len(title) < 2 && cell.text != "" {
			title = append(title, cell.text)
		}
	}
	phase.Title = strings.Join(title, ": ")
	bare := strings.Trim(phase.Title, "0123456789") == ""
	if number, rest := cutNumber(phase.Title); bare || strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, ". ") {
		phase.Number = number
	} else if number, _, ok := phaseNumber(phase.Title); ok {
		phase.Number = number
	}
	return phase
}
