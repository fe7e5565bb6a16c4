package outline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillz/internal/fault"
	"skillz/internal/text"
)

// splice replaces a range of the source.
type splice struct {
	start, end int
	text       string
}

// apply returns the source with the splices made, once a fresh parse has shown
// that the plan then reads as intended.
func (o *Outline) apply(intended func(edited *Outline) bool, splices ...splice) ([]byte, error) {
	slices.SortFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	var source []byte
	done := 0
	for _, s := range splices {
		source = append(append(source, o.source[done:max(done, s.start)]...), s.text...)
		done = max(done, s.end)
	}
	source = append(source, o.source[done:]...)
	edited, err := Parse(source)
	if err != nil {
		return nil, err
	}
	if !intended(edited) {
		return nil, errors.New("the plan would not read as intended after this edit; look for a code fence or a comment that is never closed")
	}
	return source, nil
}

// insertAfter adds lines after the line of that index, which is -1 in an empty plan.
func (o *Outline) insertAfter(index int, lines ...string) splice {
	if index < 0 {
		return splice{text: strings.Join(lines, "\n") + "\n"}
	}
	eol, at := text.LineEnding(o.source[:o.lines[0].to]), o.lines[index].to
	if !bytes.HasSuffix(o.source[:at], []byte("\n")) {
		return splice{at, at, eol + strings.Join(lines, eol)}
	}
	return splice{at, at, strings.Join(lines, eol) + eol}
}

// Find returns the index of the phase with that number.
func (o *Outline) Find(number string) (int, error) {
	if n, rest := cutNumber(number); rest == "" {
		number = n
	} else if n, rest, ok := phaseNumber(number); ok && rest == "" {
		number = n
	}
	var numbers, sharing []string
	for i, phase := range o.Phases {
		if strings.TrimLeft(phase.Number, "0") == strings.TrimLeft(number, "0") && number != "" {
			return i, nil
		}
		if strings.HasPrefix(phase.Number, number+"#") {
			sharing = append(sharing, phase.Number)
		}
		numbers = append(numbers, phase.Number)
	}
	switch {
	case sharing != nil:
		return 0, fault.Usagef("several phases have the number %s; choose one of %s", number, text.Clip(strings.Join(sharing, ", "), 200))
	case numbers == nil:
		return 0, fault.Missf("phase %s not found: the plan has no phases", number)
	}
	return 0, fault.Missf("phase %s not found; the plan has %s", number, text.Clip(strings.Join(numbers, ", "), 200))
}

// SetStatus returns the plan with the status of the phase at that index changed
// where it is written, or else written down.
func (o *Outline) SetStatus(index int, status Status) ([]byte, error) {
	phase := o.Phases[index]
	head := o.lines[phase.first]
	var splices []splice
	for i, m := range withTitleMarker(phase.marks, head) {
		word := string(status)
		switch {
		case m.prose:
			word += " (was: " + string(o.source[m.start:m.end]) + ")"
		case m.checkbox && status == Complete:
			word = "x"
		case m.checkbox && (i > 0 || status == Pending && !phase.Inferred && !o.hasTicks(phase)):
			word = " "
		case emojiStatus(firstRune(string(o.source[m.start:m.end]))) != Unknown && m.end <= head.to && !head.row:
			word = "[" + word + "]"
		case m.start == m.end && o.source[m.start-1] != ' ':
			word = " " + word
		}
		if m.status != status || phase.Inferred {
			splices = append(append(splices, splice{m.start, m.end, word}), o.emojiBeside(m, status)...)
		}
	}
	if len(phase.marks) == 0 {
		splices = append(splices, o.firstStatus(phase, status))
	}
	phases := len(o.Phases)
	source, err := o.apply(func(edited *Outline) bool {
		phases = len(edited.Phases)
		return phases == len(o.Phases) && edited.Phases[index].Status == status
	}, splices...)
	if phases != len(o.Phases) {
		return nil, fmt.Errorf("this status would turn the plan's %d phases into %d; give each real phase a status by hand, such as [pending]", len(o.Phases), phases)
	}
	return source, err
}

// withTitleMarker adds the marker that a status line overrules, lest the two disagree
// after an edit. The "todo" of "Columns (todo, done)" is left as part of the title.
func withTitleMarker(marks []mark, head line) []mark {
	m, ok := head.inlineMarker()
	if !ok || head.row || marks == nil || !endsTitle(skip(head.text[m.end-head.start:], ")]）］】")) ||
		slices.ContainsFunc(marks, func(known mark) bool { return known.start == m.start }) {
		return marks
	}
	return append(slices.Clip(marks), m)
}

// emojiBeside updates the emoji of "✅ done" or "done ✅", which would otherwise contradict the new word.
func (o *Outline) emojiBeside(m mark, status Status) (splices []splice) {
	const between = " *_`\ufe0f"
	before := bytes.TrimRight(o.source[:m.start], between+"(（[")
	_, size := utf8.DecodeLastRune(before)
	for _, at := range []int{len(before) - size, len(o.source) - len(bytes.TrimLeft(o.source[m.end:], between))} {
		if r, size := utf8.DecodeRune(o.source[at:]); m.status != Unknown && emojiStatus(r) == m.status {
			rest := bytes.TrimPrefix(o.source[at+size:], []byte("\ufe0f"))
			splices = append(splices, splice{at, len(o.source) - len(rest), map[Status]string{Pending: "⬜", InProgress: "🔄", Complete: "✅"}[status]})
		}
	}
	return splices
}

func (o *Outline) hasTicks(phase Phase) bool {
	_, parts := o.evidence(o.lines[phase.first+1 : phase.end])
	return parts.Complete > 0
}

// firstStatus gives a status to a phase that has none written down.
func (o *Outline) firstStatus(phase Phase, status Status) splice {
	head := o.lines[phase.first]
	if head.level == 0 {
		at := head.offset("")
		return splice{at, at, " [" + string(status) + "]"}
	}
	if o.isChinese() {
		return o.insertAfter(phase.first, "- **状态：** "+string(status))
	}
	return o.insertAfter(phase.first, "- **Status:** "+string(status))
}

// SetNext returns the plan with its next step replaced. Comments in that section
// stay, and so does a list of several steps, which the new one goes above.
func (o *Outline) SetNext(next string) ([]byte, error) {
	written := Escape(next)
	step, backlog := cutBacklog(o.field(nextSection))
	var splices []splice
	for _, l := range step {
		switch {
		case l.text == "":
		case splices == nil:
			splices = append(splices, splice{l.start, l.offset(""), written})
		case string(bytes.TrimSpace(o.source[l.from:l.to])) == l.text:
			splices = append(splices, splice{l.from, l.to, ""})
		default:
			splices = append(splices, splice{l.start, l.offset(""), ""})
		}
	}
	if splices == nil && backlog != nil {
		_, heading := o.section(nextSection)
		splices = append(splices, o.insertAfter(heading+len(step), written, ""))
	} else if splices == nil {
		splices = append(splices, o.firstNext(written))
	}
	return o.apply(func(edited *Outline) bool {
		first, _, _ := strings.Cut(edited.Next, "\n")
		return first == unescape(written) && edited.Counts == o.Counts
	}, splices...)
}

// cutBacklog splits a section where several items or rows begin. The heading
// cannot tell: 下一步 is both "Next Step" and "Next Steps".
func cutBacklog(body []line) (step, backlog []line) {
	isEntry := func(l line) bool { return l.item || l.row }
	if i := slices.IndexFunc(body, isEntry); i >= 0 && slices.ContainsFunc(body[i+1:], isEntry) {
		return body[:i], body[i:]
	}
	return body, nil
}

// firstNext fills an empty section, or adds one at the end.
func (o *Outline) firstNext(written string) splice {
	body, heading := o.section(nextSection)
	// The section holds only comments and blank lines. The text goes after the comments.
	for i, l := range slices.Backward(body) {
		if len(bytes.TrimSpace(o.source[l.from:l.to])) > 0 {
			body, heading = body[i+1:], heading+i+1
			break
		}
	}
	switch {
	case heading >= 0 && len(body) == 0:
		return o.insertAfter(heading, written, "")
	case heading >= 0:
		return o.insertAfter(heading, written)
	}
	section := "## Next Step"
	if o.isChinese() {
		section = "## 下一步"
	}
	return o.insertAfter(len(o.lines)-1, "", section, written)
}

// isChinese reports whether the plan's own headings are, so that added ones match.
func (o *Outline) isChinese() bool {
	return slices.ContainsFunc(o.lines, func(l line) bool {
		return l.section != noSection && unicode.Is(unicode.Han, firstRune(skipDecoration(l.text)))
	})
}

// Escape returns s as one line of Markdown that opens no heading, fence or comment.
func Escape(s string) string {
	s = strings.Join(strings.Fields(s), " ")
	for _, opener := range [...]string{"<!--", "```", "~~~"} {
		s = strings.ReplaceAll(s, opener, backslashed(opener))
	}
	if strings.HasPrefix(s, "#") || s != "" && strings.Trim(s, "-=*_ ") == "" {
		return `\` + s
	}
	return s
}

func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	for _, opener := range [...]string{"<!--", "```", "~~~"} {
		s = strings.ReplaceAll(s, backslashed(opener), opener)
	}
	if len(s) > 1 && s[0] == '\\' && strings.IndexByte("#-=*_", s[1]) >= 0 {
		return s[1:]
	}
	return s
}

func backslashed(s string) string { return `\` + strings.Join(strings.Split(s, ""), `\`) }
