package rank

import "unicode/utf8"

// sieve passes over the stretches of a text that hold no term, several times
// faster than they could be cut into words. It knows the terms by their first
// three bytes, five bits of each, and stops at all that is not ASCII.
type sieve [1 << 15]bool

// The classes of bytes. Letters, and digits by threes, have those between.
const (
	betweenWords = 0
	beyondASCII  = 31
)

var classes = func() (classes [256]uint8) {
	for b := range classes {
		switch small := b | 0x20; {
		case b >= utf8.RuneSelf:
			classes[b] = beyondASCII
		case 'a' <= small && small <= 'z':
			classes[b] = uint8(1 + small - 'a')
		case '0' <= b && b <= '9':
			classes[b] = uint8(27 + (b-'0')/3)
		}
	}
	return classes
}()

func newSieve() *sieve {
	s := new(sieve)
	for i := beyondASCII; i < len(s); i += 32 {
		s[i] = true
	}
	return s
}

// add has the sieve stop wherever a text has this start of a word.
func (s *sieve) add(start string) {
	window, known := 0, min(len(start), 3)
	for i := range known {
		window = window<<5 | int(classes[start[i]])
	}
	// A shorter start is known as soon as it ends, whatever came before.
	for ; window < len(s); window += 1 << (5 * known) {
		s[window] = true
	}
}

// next returns the next stretch that may hold a term, and how many words come before it.
// From must be between words.
func (s *sieve) next(text []byte, from int) (start, end, words int) {
	var window, inWord uint
	for end = from; end < len(text); end++ {
		class := uint(classes[text[end]])
		was := inWord
		window, inWord = window<<5|class, (class+31)>>5
		if words += int(inWord &^ was); s[window%uint(len(s))] {
			break
		}
	}
	if end == len(text) {
		return end, end, words
	}
	for start = end; start > from && classes[text[start-1]] != betweenWords; {
		start--
	}
	for end < len(text) && classes[text[end]] != betweenWords {
		end++
	}
	return start, end, words - 1
}
