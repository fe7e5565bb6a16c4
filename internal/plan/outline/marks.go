package outline

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// mark is a status as written, and the bytes of the source that spell it.
type mark struct {
	status     Status
	start, end int
	checkbox   bool
	// prose says that it is unknown and more than a word, so that replacing it would lose a remark.
	prose bool
}

// content returns the line's text after its quote and list markers.
func (l line) content() string {
	s := l.text
	for s != "" && (s[0] == '>' || s[0] == ' ' || s[0] == '\t') {
		s = s[1:]
	}
	digits := 0
	for digits < len(s) && s[digits] >= '0' && s[digits] <= '9' {
		digits++
	}
	switch rest := s[digits:]; {
	case rest == "":
	case digits > 0 && (rest[0] == '.' || rest[0] == ')'):
		s = rest[1:]
	case digits == 0 && (s[0] == '-' || s[0] == '+' || s[0] == '*') && !strings.HasPrefix(s, "**"):
		s = s[1:]
	}
	return strings.TrimSpace(s)
}

// tick is what the box of "- [x] task" says.
type tick uint8

const (
	noBox tick = iota
	unticked
	halfTicked
	ticked
)

func (t tick) status() Status { return [...]Status{Unknown, Pending, InProgress, Complete}[t] }

func (l *line) readCheckbox() tick {
	content := l.content()
	switch {
	case l.code || len(content) == len(l.text):
	case strings.HasPrefix(content, "[ ] "): // By far the commonest two.
		return unticked
	case strings.HasPrefix(content, "[x] "):
		return ticked
	default:
		m, ok := leadingMarker(*l, content)
		for t := unticked; ok && m.checkbox && t <= ticked; t++ {
			if t.status() == m.status {
				return t
			}
		}
	}
	return noBox
}

// leadingMarker reads the "[x]" or "[completed]" that starts s, a suffix of the
// line's text. The mark spans what is between the brackets.
func leadingMarker(l line, s string) (mark, bool) {
	inside, ok := cutWord(s, "[", "【")
	if !ok {
		return mark{}, false
	}
	end := strings.IndexFunc(inside, func(r rune) bool { return r == ']' || r == '］' || r == '】' })
	if end < 0 || strings.HasPrefix(inside[end:], "](") {
		return mark{}, false
	}
	m := mark{start: l.offset(inside), end: l.offset(inside[end:]), checkbox: true}
	switch strings.TrimSpace(strings.Map(fold, inside[:end])) {
	case "x", "✓", "✔", "√", "✅":
		m.status = Complete
	case "~", "/", ">":
		m.status = InProgress
	case "", "!", "?":
		m.status = Pending
	default:
		m.checkbox = false
		m.status, ok = ParseStatus(strings.TrimSpace(inside[:end]))
	}
	return m, ok
}

// labelled splits a line such as "- **Status:** complete" at its colon.
func (l line) labelled() (label, value string, ok bool) {
	const longestLabel = 48
	if !strings.Contains(l.text, ":") && !strings.Contains(l.text, "：") {
		return "", "", false
	}
	s := l.content()
	colon := strings.IndexFunc(s[:min(len(s), longestLabel)], func(r rune) bool { return r == ':' || r == '：' })
	if colon < 0 {
		return "", "", false
	}
	label = s[:colon]
	value, _ = cutWord(s[colon:], ":")
	// Emphasis that the label opened closes after the colon.
	if opened := label[:len(label)-len(strings.TrimLeft(label, "*_"))]; !strings.HasSuffix(label, opened) {
		value = strings.TrimPrefix(value, opened)
	}
	return label, strings.TrimLeftFunc(value, unicode.IsSpace), true
}

// statusLine reads "Status: complete".
func (l line) statusLine() (mark, bool) {
	if l.code || l.row || l.box != noBox {
		return mark{}, false
	}
	label, value, ok := l.labelled()
	if !ok || !isStatusLabel(label) {
		return mark{}, false
	}
	return statusValue(l, value), true
}

// statusValue reads the status that starts value, a suffix of the line's text.
// The mark takes in an emoji before the word, and leaves out remarks after it.
func statusValue(l line, value string) mark {
	value = withoutFormerStatuses(value)
	if m, ok := leadingMarker(l, value); ok {
		return m
	}
	decorated := skip(value, emphasis)
	word := skipSymbols(decorated)
	symbols := decorated[:len(decorated)-len(word)]
	status, rest := cutStatus(word)
	rest, settled := cutQualifier(status, rest)
	switch {
	case status != Unknown && !settled, status == Complete && strings.ContainsAny(symbols, crosses):
	case status != Unknown:
		if !strings.ContainsAny(symbols, "*_`([（") {
			word = decorated
		}
		return mark{status: status, start: l.offset(word), end: l.offset(rest)}
	case emojiStatus(firstRune(decorated)) != Unknown && !deniesCompletion(word):
		return emojiMark(l, decorated)
	}
	unknown := decorated
	if remark := strings.IndexAny(unknown, "(（[|\\,，;；。—*`"); remark > 0 && (settled || status == Unknown) {
		unknown = unknown[:remark]
	}
	unknown, _, _ = strings.Cut(unknown, " - ")
	unknown = strings.TrimRightFunc(unknown, spaceOr(emphasis))
	const longestWord = 12 // In bytes, which is four Chinese characters.
	words := skipSymbols(unknown)
	return mark{
		status: Unknown, start: l.offset(decorated), end: l.offset(decorated) + len(unknown),
		prose: len(words) > longestWord || strings.ContainsFunc(words, unicode.IsSpace),
	}
}

// crosses deny the word after them.
const crosses = "❌✗✘🚫"

// emphasis is what may stand around a status without changing it.
const emphasis = "*_`\"'“”"

// withoutFormerStatuses skips to the last of "~~pending~~ done" or "pending → done".
func withoutFormerStatuses(value string) string {
	for strings.ContainsAny(value, "~>→") {
		if struck, ok := strings.CutPrefix(skip(value, emphasis), "~~"); ok {
			_, value, _ = strings.Cut(struck, "~~")
			value = skip(value, "→->=")
			continue
		}
		status, rest := cutStatus(skipSymbols(value))
		rest = skip(rest, emphasis)
		next := skip(rest, "→->=")
		if later, _ := cutStatus(skipSymbols(next)); status == Unknown || later == Unknown || !strings.ContainsAny(rest[:len(rest)-len(next)], "→>") {
			return value
		}
		value = next
	}
	return value
}

// cutQualifier drops what belongs to a status word rather than to the remarks, and reports
// whether the status stands: not in "done?", "完成 50%" or a template's "pending / complete".
func cutQualifier(status Status, rest string) (remarks string, settled bool) {
	if other, ok := cutWord(skip(rest, ""), "/", "|"); ok {
		if choice, after := cutStatus(skipSymbols(other)); choice != Unknown {
			return after, choice == status
		}
	}
	if after, ok := cutWord(rest, "?"); ok {
		return after, status != Complete
	}
	share := skip(rest, "(（")
	// In "done (95% coverage)", the share is of something else.
	if after, ok := cutWord(strings.TrimLeft(share, "0123456789"), "%)", "%"); ok && !strings.ContainsFunc(after, isWordy) {
		return after, status != Complete || strings.HasPrefix(share, "100")
	}
	return rest, true
}

func emojiMark(l line, s string) mark {
	r, size := utf8.DecodeRuneInString(s)
	return mark{status: emojiStatus(r), start: l.offset(s), end: l.offset(strings.TrimPrefix(s[size:], "\ufe0f"))}
}

// inlineMarker finds the status in a title such as "Build [complete]",
// "Build (in progress)", "Build — done" or "Build ✅".
func (l line) inlineMarker() (m mark, ok bool) {
	inCode, titled := false, false
	for rest := l.text; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		here, before := rest, l.text[:len(l.text)-len(rest)]
		rest = rest[size:]
		switch {
		case r == '`':
			inCode = !inCode
		case inCode && r != '[':
		case strings.ContainsRune("[(［（【", r):
			word := skip(rest, "*`✅")
			if value, ok := cutWord(word, "status:", "状态:"); ok {
				word = skip(value, "*`✅")
			}
			status, after := cutStatus(word)
			if status != Unknown && !strings.HasPrefix(after, "](") && !continuesPhrase(after) {
				return mark{status: status, start: l.offset(word), end: l.offset(after)}, true
			}
		case r == '—', r == '–', r == '-' && endsInSpace(before), emojiStatus(r) != Unknown:
			word := skip(rest, "*`\ufe0f")
			if status, after := cutStatus(word); status != Unknown && endsTitle(after) {
				return mark{status: status, start: l.offset(word), end: l.offset(after)}, true
			}
			if emojiStatus(r) == Unknown || ok || deniesCompletion(word) {
				continue
			}
			// The emoji of "Fix ✅ rendering" is part of the title.
			if titled = titled || hasTitle(before); !titled || !continuesTitle(word) {
				m, ok = emojiMark(l, here), true
			}
		case unicode.Is(unicode.So, r) && !strings.ContainsRune(crosses, r):
			// Any other emoji sets a status off from a title, but may also open one: "Phase 5: 🏁 Done".
			word := skip(rest, "*`\ufe0f")
			if status, after := cutStatus(word); status != Unknown && endsTitle(after) && hasTitle(before) {
				return mark{status: status, start: l.offset(word), end: l.offset(after)}, true
			}
		}
	}
	return m, ok
}

// hasTitle reports whether the start of a heading says more than its phase's number.
func hasTitle(start string) bool {
	if _, title, isPhase := phaseNumber(start); isPhase {
		start = title
	}
	return strings.ContainsFunc(start, unicode.IsLetter)
}

func continuesTitle(after string) bool {
	status, _ := cutStatus(after)
	return status == Unknown && unicode.IsLetter(firstRune(after))
}

// endsTitle reports whether nothing follows but punctuation, or a remark in brackets.
func endsTitle(after string) bool {
	after = skip(after, "*`.。✅")
	_, isRemark := cutWord(after, "(")
	return after == "" || isRemark
}

// continuesPhrase tells the "pending" of "(pending orders)" from that of "(pending, see notes)".
func continuesPhrase(after string) bool {
	after = skip(after, "")
	_, qualified := cutWord(after, "for ", "on ", "in ", "as of ")
	return unicode.IsLetter(firstRune(after)) && !qualified
}
