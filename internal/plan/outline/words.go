package outline

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold maps a character to the form in which the words below are spelled.
func fold(r rune) rune {
	if r >= 'a' && r <= 'z' {
		return r
	}
	if r >= '！' && r <= '～' {
		r -= '！' - '!'
	}
	if r == '_' || r == '-' || unicode.IsSpace(r) {
		return ' '
	}
	return unicode.ToLower(r)
}

// cutWord returns what follows the first of words that s starts with, once folded.
func cutWord(s string, words ...string) (rest string, ok bool) {
	first := fold(firstRune(s))
next:
	for _, word := range words {
		if first < utf8.RuneSelf && rune(word[0]) != first {
			continue
		}
		rest = s
		for _, want := range word {
			r, size := utf8.DecodeRuneInString(rest)
			if size == 0 || fold(r) != want {
				continue next
			}
			rest = rest[size:]
		}
		return rest, true
	}
	return s, false
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func isASCIILetter(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// spaceOr takes in the no-break and the full-width space, which people paste and type.
func spaceOr(symbols string) func(rune) bool {
	return func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(symbols, r) }
}

// skip drops the spaces and the symbols that s starts with.
func skip(s, symbols string) string { return strings.TrimLeftFunc(s, spaceOr(symbols)) }

func endsInSpace(s string) bool {
	r, _ := utf8.DecodeLastRuneInString(s)
	return unicode.IsSpace(r)
}

// skipDecoration drops the bullets, emphasis, numbering and emoji before the first letter.
func skipDecoration(s string) string {
	return strings.TrimLeftFunc(s, func(r rune) bool { return !unicode.IsLetter(r) })
}

// skipNumbering is skipDecoration for a heading, which may also be numbered as in "二、目标".
func skipNumbering(heading string) string {
	heading = skipDecoration(heading)
	if n, rest := cutChineseNumber(heading); n > 0 && !isWordy(firstRune(rest)) {
		return skipDecoration(rest)
	}
	return heading
}

func skipSymbols(s string) string {
	return strings.TrimLeftFunc(s, func(r rune) bool { return !isWordy(r) })
}

// deniesCompletion reports whether words contradict a tick before them.
func deniesCompletion(words string) bool {
	_, ok := cutWord(words, "not ", "incomplete", "partial", "partly", "未完成", "没完成", "部分完成")
	return ok
}

// cutStatus reads the status word that s starts with.
func cutStatus(s string) (status Status, rest string) {
	if rest, ok := cutWord(s, "completado", "completada", "completed", "complete", "done", "finished", "abgeschlossen", "已完成", "全部完成", "完成"); ok {
		status, s = Complete, rest
	} else if rest, ok := cutWord(s, "in progress", "inprogress", "wip", "en progreso", "in bearbeitung", "进行中", "進行中"); ok {
		status, s = InProgress, rest
	} else if rest, ok := cutWord(s, "pending", "planned", "not started", "todo", "to do", "pendiente", "ausstehend", "待完成", "未开始", "未開始", "待开始", "待開始", "待办", "待处理"); ok {
		status, s = Pending, rest
	}
	if status == "" || unicode.IsLetter(firstRune(s)) {
		return Unknown, s
	}
	return status, s
}

// ParseStatus reads a status as a user would type it.
func ParseStatus(word string) (Status, bool) {
	status, rest := cutStatus(word)
	return status, status != Unknown && rest == ""
}

func emojiStatus(r rune) Status {
	switch r {
	case '✅', '✔', '✓', '☑':
		return Complete
	case '🔄', '🚧':
		return InProgress
	case '⬜', '☐', '🔲':
		return Pending
	}
	return Unknown
}

func isStatusLabel(label string) bool {
	rest, ok := cutWord(skipDecoration(label), "status", "estado", "状态", "狀態", "当前状态", "阶段状态", "الحالة")
	return ok && !strings.ContainsFunc(rest, isWordy)
}

type sectionKind uint8

const (
	noSection sectionKind = iota
	goalSection
	nextSection
	backlogSection // "Next Steps", which stands in for the next step but is not ours to replace.
	currentSection
	phasesSection
	decisionsSection
	errorsSection
)

// sectionNamed says which section a heading opens.
func sectionNamed(heading string) sectionKind {
	name := skipNumbering(heading)
	if i := strings.IndexAny(name, "(（/"); i > 0 {
		name = name[:i] // A translation or a remark.
	}
	name = strings.TrimRightFunc(name, func(r rune) bool { return !isWordy(r) })
	if !strings.ContainsAny(name, "0123456789") { // As most headings of a long plan do.
		name = strings.Map(fold, norm.NFC.String(name))
	}
	switch name {
	case "goal", "goals", "objective", "ziel", "objetivo", "目标", "目標", "任务目标", "项目目标", "الهدف":
		return goalSection
	case "next step", "current next step", "nächster schritt", "próximo paso", "siguiente paso", "下一步", "الخطوة التالية":
		return nextSection
	case "next steps", "下一步计划", "后续步骤":
		return backlogSection
	case "current phase", "aktuelle phase", "fase actual", "当前阶段", "當前階段", "目前階段", "المرحلة الحالية":
		return currentSection
	case "decisions", "decisions made", "key decisions", "entscheidungen", "getroffene entscheidungen", "decisiones", "decisiones tomadas", //nolint:misspell // Spanish.
		"决策", "已做决策", "关键决策", "决策记录", "決策", "已做決策", "القرارات", "القرارات المتخذة":
		return decisionsSection
	case "errors", "errors encountered", "error log", "fehler", "aufgetretene fehler", "errores", "errores encontrados",
		"错误", "遇到的错误", "错误记录", "錯誤", "遇到的錯誤", "الأخطاء", "الأخطاء التي تمت مواجهتها":
		return errorsSection
	}
	heading = strings.ToLower(heading)
	for _, word := range [...]string{"phases", "phasen", "fases", "阶段", "階段", "المراحل"} {
		if strings.Contains(heading, word) && !namesField(heading) {
			return phasesSection
		}
	}
	return noSection
}

// namesField reports a heading such as "当前阶段：阶段 2", which is a name with its value.
func namesField(heading string) bool {
	colon := strings.IndexAny(heading, ":：")
	if colon < 0 {
		return false
	}
	kind := sectionNamed(heading[:colon])
	return kind == currentSection || kind == nextSection || kind == goalSection
}

func cutPhaseWord(s string) (rest string, ok bool) {
	return cutWord(s, "phase", "fase", "阶段", "階段", "المرحلة")
}

// phaseNumber reads the 2 of "Phase 2: Build", "阶段二" or "第 2 阶段", and returns what follows.
func phaseNumber(title string) (number, rest string, ok bool) {
	if m, ok := leadingMarker(line{text: title}, title); ok {
		title = title[m.end:]
	}
	title = skipNumbering(title)
	if rest, ok := cutPhaseWord(title); ok {
		if isASCIILetter(firstRune(rest)) {
			return "", "", false // "Phases"
		}
		number, rest = cutNumber(strings.TrimLeftFunc(rest, func(r rune) bool { return fold(r) == ' ' }))
		return number, rest, number != ""
	}
	if rest, ok := strings.CutPrefix(title, "第"); ok {
		number, rest = cutNumber(strings.TrimLeftFunc(rest, unicode.IsSpace))
		rest, ok = cutPhaseWord(strings.TrimLeftFunc(rest, unicode.IsSpace))
		return number, rest, ok && number != ""
	}
	return "", "", false
}

// ordinal reads the 2 of "2. Build" or "Step 2: Build", or returns "".
func ordinal(title string) string {
	title, _ = cutWord(skip(title, emphasis), "step", "stage", "步骤")
	title = skip(title, "")
	after := strings.TrimLeft(title, "0123456789")
	if rest, ok := cutWord(skip(after, emphasis), ".", ":", ")", "、", "—"); !ok || unicode.IsDigit(firstRune(rest)) {
		return ""
	}
	return title[:len(title)-len(after)]
}

// WithoutNumber returns the "Build" of "Phase 2: Build", and any other title as it is.
func WithoutNumber(title string) string {
	if _, rest, ok := phaseNumber(title); ok {
		if name, ok := cutWord(strings.TrimSpace(rest), ":", "—", "–", " "); ok && strings.TrimSpace(name) != "" {
			return name
		}
	}
	return title
}

// cutNumber reads "2", "2.5", "2a", "B", "IV", or a number in Chinese or Arabic-Indic digits.
func cutNumber(s string) (number, rest string) {
	if n, rest := cutChineseNumber(s); rest != s {
		return strconv.Itoa(n), rest
	}
	rest = strings.TrimLeftFunc(s, func(r rune) bool {
		return unicode.IsDigit(r) || r == '.' || fold(r) >= 'a' && fold(r) <= 'z'
	})
	written := strings.TrimRight(s[:len(s)-len(rest)], ".")
	number = strings.Map(func(r rune) rune {
		if r >= '٠' && r <= '٩' {
			return r - '٠' + '0'
		}
		return fold(r)
	}, written)
	// In "阶段1API", the letters are the title.
	if digits := strings.TrimRightFunc(written, isASCIILetter); digits != "" && len(written)-len(digits) > 1 {
		return strings.TrimRight(number[:len(number)-len(written)+len(digits)], "."), s[len(digits):]
	}
	if len(number) != 1 && !strings.ContainsAny(number, "0123456789") && strings.Trim(number, "ivx") != "" {
		return "", s
	}
	return number, s[len(written):]
}

func cutChineseNumber(s string) (n int, rest string) {
	const digits = "零一二三四五六七八九"
	if firstRune(s) < utf8.RuneSelf {
		return 0, s
	}
	for i, r := range s {
		switch digit := strings.IndexRune(digits, r); {
		case r == '十' && n < 10:
			n = max(n, 1) * 10
		case digit >= 0 && n%10 == 0:
			n += digit / len("零")
		default:
			return n, s[i:]
		}
	}
	return n, ""
}

// Comparable returns s without the differences of case, width, spacing and
// final punctuation that two typings of one sentence have.
func Comparable(s string) string {
	s = strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(s))), " ")
	return strings.TrimRight(s, " .。!")
}
