package prompt

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Arguments are what a skill is called with.
type Arguments struct {
	// Raw is the text of $ARGUMENTS.
	Raw   string
	Words []string
}

// FromWords returns arguments that a shell has already split.
func FromWords(words []string) Arguments {
	return Arguments{strings.Join(words, " "), words}
}

// FromRaw splits arguments as they were typed. Quotes group words and nothing
// expands. A backslash escapes only a quote or a space, so Windows paths
// survive. If the quotes do not balance, or one is the apostrophe of a word
// such as "don't", white space alone splits.
func FromRaw(raw string) Arguments {
	for _, escapes := range []bool{true, false} { // "C:\dir\" balances only without escapes.
		if words, balanced := split(raw, escapes); balanced {
			return Arguments{raw, words}
		}
	}
	return Arguments{raw, strings.Fields(raw)}
}

func split(raw string, escapes bool) (words []string, balanced bool) {
	var word strings.Builder
	var closer rune
	inWord, escaped := false, false
	for i, r := range raw {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case escapes && r == '\\' && isEscapable(raw[i+1:], closer):
			inWord, escaped = true, true
		case closer != 0 && r == closer:
			closer = 0
		case closer == 0 && r == '\'' && isApostrophe(raw[:i], raw[i+1:]):
			return nil, false
		case closer == 0 && (r == '"' || r == '\''):
			inWord, closer = true, r
		case closer == 0 && !inWord && r == '“':
			inWord, closer = true, '”'
		case closer == 0 && unicode.IsSpace(r):
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
		default:
			word.WriteRune(r)
			inWord = true
		}
	}
	if inWord {
		words = append(words, word.String())
	}
	return words, closer == 0
}

func isEscapable(next string, closer rune) bool {
	return next != "" && (closer == 0 && strings.ContainsAny(next[:1], `"' `) || closer == '"' && next[0] == '"')
}

func isApostrophe(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return unicode.Is(unicode.Latin, last) && unicode.Is(unicode.Latin, next)
}
