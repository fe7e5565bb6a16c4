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
}

// content returns the line's text after its quote and list markers.
func (l line) content() string {
	s := strings.TrimLeft(l.text, "> \t")
	if rest := strings.TrimLeft(s, "0123456789"); rest != s && strings.ContainsRune(".)", firstRune(rest)) {
		s = rest[1:]
	} else if strings.ContainsRune("-+*", firstRune(s)) && !strings.HasPrefix(s, "**") {
		s = s[1:]
	}
	return strings.TrimLeftFunc(s, unicode.IsSpace)
}

// checkbox reads the box of "- [x] task".
func (l line) checkbox() (mark, bool) {
	content := l.content()
	if l.code || len(content) == len(l.text) {
		return mark{}, false
	}
	m, ok := leadingMarker(l, content)
	return m, ok && m.checkbox
}

// leadingMarker reads the "[x]" or "[completed]" that starts s, a suffix of the
// line's text. The mark spans what is between the brackets.
func leadingMarker(l line, s string) (mark, bool) {
	inside, ok := cutWord(s, "[", "【")
	end := strings.IndexAny(inside, "]］】")
	if !ok || end < 0 || strings.HasPrefix(inside[end:], "](") {
		return mark{}, false
	}
	m := mark{start: l.offset(inside), end: l.offset(inside[end:]), checkbox: true}
	switch strings.TrimSpace(strings.Map(fold, inside[:end])) {
	case "x", "✓", "✔", "√", "✅":
		m.status = Complete
	case "~", "/", ">":
		m.status = InProgress
	case "":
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
	colon := strings.IndexAny(s[:min(len(s), longestLabel)], ":：")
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
	if l.code {
		return mark{}, false
	}
	label, value, ok := l.labelled()
	if !ok || !isStatusLabel(label) || l.isRow() {
		return mark{}, false
	}
	if _, isTask := l.checkbox(); isTask {
		return mark{}, false
	}
	return statusValue(l, value), true
}

// statusValue reads the status that starts value, a suffix of the line's text.
// The mark takes in an emoji before the word, and leaves out remarks after it.
func statusValue(l line, value string) mark {
	if m, ok := leadingMarker(l, value); ok {
		return m
	}
	decorated := strings.TrimLeft(value, "*_`\"'“ ")
	word := strings.TrimLeftFunc(decorated, func(r rune) bool { return !isWordy(r) })
	if status, rest := cutStatus(word); status != Unknown {
		if !strings.ContainsAny(decorated[:len(decorated)-len(word)], "*_`([（") {
			word = decorated
		}
		return mark{status: status, start: l.offset(word), end: l.offset(rest)}
	}
	if status := emojiStatus(firstRune(decorated)); status != Unknown {
		return emojiMark(l, decorated)
	}
	return mark{status: Unknown, start: l.offset(value), end: l.offset("")}
}

func emojiMark(l line, s string) mark {
	r, size := utf8.DecodeRuneInString(s)
	return mark{status: emojiStatus(r), start: l.offset(s), end: l.offset(strings.TrimPrefix(s[size:], "\ufe0f"))}
}

// inlineMarker finds the status in a title such as "Build [complete]",
// "Build (in progress)", "Build — done" or "Build ✅".
func (l line) inlineMarker() (m mark, ok bool) {
	inCode := false
	for rest := l.text; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		here, spaced := rest, strings.HasSuffix(l.text[:len(l.text)-len(rest)], " ")
		rest = rest[size:]
		switch {
		case r == '`':
			inCode = !inCode
		case inCode && r != '[':
		case strings.ContainsRune("[(［（【", r):
			word := strings.TrimLeft(rest, " *`✅")
			status, after := cutStatus(word)
			if status != Unknown && !strings.HasPrefix(after, "](") && !continuesPhrase(after) {
				return mark{status: status, start: l.offset(word), end: l.offset(after)}, true
			}
		case r == '—', r == '–', r == '-' && spaced, emojiStatus(r) != Unknown:
			word := strings.TrimLeft(rest, " *`\ufe0f")
			if status, after := cutStatus(word); status != Unknown && strings.TrimLeft(after, " *`.。✅") == "" {
				return mark{status: status, start: l.offset(word), end: l.offset(after)}, true
			}
			if emojiStatus(r) != Unknown && !ok {
				m, ok = emojiMark(l, here), true
			}
		}
	}
	return m, ok
}

// continuesPhrase tells the "pending" of "(pending orders)" from that of "(pending, see notes)".
func continuesPhrase(after string) bool {
	after = strings.TrimLeft(after, " ")
	_, qualified := cutWord(after, "for ", "on ", "in ", "as of ")
	return unicode.IsLetter(firstRune(after)) && !qualified
}
