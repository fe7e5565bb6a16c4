// Package token cuts text into what the index holds: words for ranking, and
// grams for narrowing. The same text always gives the same tokens, which is how
// the index later deletes them; any change to that must raise Version.
package token

import (
	"bytes"
	"iter"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Version names the rules by which an index was cut.
const Version = "2/" + unicode.Version + "/" + norm.Version

// Kind says what sort of word a Word is.
type Kind uint8

const (
	// Plain is a word that SQLite's own tokenizer also finds in the text.
	Plain Kind = iota
	// Folded is a word that only our folding or segmentation brings out.
	Folded
	// Part is a piece of the word before it, such as camelCase or utf8.
	Part
	// Character is one Chinese, Japanese or Korean character.
	Character
)

// Word is a word without case, accents or compatibility forms.
type Word struct {
	Text []byte // Valid until the next word.
	// Offset is where the word starts, or where its run does if that was normalized.
	Offset int
	Kind   Kind
	// Joined reports that nothing separates the word from the one before.
	Joined bool
}

// Words yields the words of text in order.
func Words(text []byte) iter.Seq[Word] {
	return WordsIn(text, func(from int) (int, int) { return from, len(text) })
}

// WordsIn yields the words of some stretches of text. Next returns the first
// from an offset on, or the text's end. A stretch must not split a run of letters.
func WordsIn(text []byte, next func(from int) (start, end int)) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		c := cutter{yield: yield}
		for start, end := 0, 0; end < len(text) && !c.done; {
			start, end = next(end)
			c.cut(text[:end], start)
		}
	}
}

func (c *cutter) cut(text []byte, i int) {
	for i < len(text) && !c.done {
		if asciiClasses[text[i]] == separator {
			i++
			continue
		}
		end, classes := i, separator
		for ; end < len(text) && asciiClasses[text[end]] != separator; end++ {
			classes |= asciiClasses[text[end]]
		}
		switch {
		case classes&beyondASCII != 0:
			c.mixed(text[i:end], i)
		case classes&upper != 0 || classes == lower|digit:
			c.cased(text[i:end], Word{Offset: i})
		default:
			c.done = !c.yield(Word{Text: text[i:end], Offset: i})
		}
		i = end
	}
}

const (
	separator uint8 = 0
	lower     uint8 = 1 << iota
	upper
	digit
	beyondASCII
)

var asciiClasses = func() (classes [256]uint8) {
	for b := range classes {
		switch {
		case b >= utf8.RuneSelf:
			classes[b] = beyondASCII
		case 'A' <= b && b <= 'Z':
			classes[b] = upper
		case 'a' <= b && b <= 'z':
			classes[b] = lower
		case '0' <= b && b <= '9':
			classes[b] = digit
		}
	}
	return classes
}()

type cutter struct {
	yield  func(Word) bool
	done   bool
	folded []byte
}

func (c *cutter) emit(word Word) {
	c.done = c.done || !c.yield(word)
}

// mixed cuts text that goes beyond ASCII at its symbols and punctuation.
func (c *cutter) mixed(text []byte, offset int) {
	for i := 0; i < len(text); {
		end, gap, normal := i, 0, true
		for end < len(text) {
			r, size := utf8.DecodeRune(text[end:])
			if !isCommonHan(r) {
				if !IsWordRune(r) {
					gap = size
					break
				}
				normal = normal && r < utf8.RuneSelf
			}
			end += size
		}
		run, kind := text[i:end], Folded
		if !normal && !norm.NFKC.IsNormal(run) {
			// Normalizing can bring out punctuation, as in ½.
			for piece := range bytes.FieldsFuncSeq(norm.NFKC.Bytes(run), func(r rune) bool { return !IsWordRune(r) }) {
				c.run(piece, offset+i, false, kind)
			}
		} else {
			if len(run) == len(text) {
				kind = Plain
			}
			c.run(run, offset+i, true, kind)
		}
		i = end + gap
	}
}

// run cuts unbroken, normalized text into characters and the words between them.
func (c *cutter) run(run []byte, offset int, inPlace bool, kind Kind) {
	for i := 0; i < len(run); {
		word := Word{Offset: offset, Joined: i > 0, Kind: Folded}
		if inPlace {
			word.Offset += i
		}
		r, size := utf8.DecodeRune(run[i:])
		if IsCharacter(r) {
			word.Text, word.Kind = run[i:i+size], Character
			c.emit(word)
			i += size
			continue
		}
		if size = bytes.IndexFunc(run[i:], IsCharacter); size < 0 {
			size = len(run) - i
		}
		if size == len(run) {
			word.Kind = kind
		}
		c.cased(run[i:i+size], word)
		i += size
	}
}

// cased emits a word that may have capitals or digits, and then its parts.
func (c *cutter) cased(text []byte, word Word) {
	var simple bool
	c.folded, simple = appendFolded(c.folded[:0], text)
	// Marks alone are no word.
	if word.Text = c.folded; len(word.Text) == 0 || word.Text[0] >= utf8.RuneSelf && len(bytes.TrimLeftFunc(word.Text, unicode.IsMark)) == 0 {
		return
	}
	if !simple {
		word.Kind = Folded
	}
	c.emit(word)
	parts, digits := 0, false
	for rest := text; len(rest) > 0; parts++ {
		digits = digits || asciiClasses[rest[0]] == digit
		rest = rest[partEnd(rest):]
	}
	// Many parts with digits among them make a hash, not a name.
	if parts == 1 || digits && parts > 5 {
		return
	}
	for len(text) > 0 {
		end := partEnd(text)
		c.folded, _ = appendFolded(c.folded[:0], text[:end])
		if len(c.folded) > 1 || asciiClasses[text[0]] == digit {
			c.emit(Word{Text: c.folded, Offset: word.Offset, Kind: Part, Joined: true})
		}
		text = text[end:]
	}
}

// partEnd returns the length of the first part of a name such as parseHTTPHeader or sha256.
func partEnd(name []byte) int {
	isLower := func(i int) bool { return i < len(name) && asciiClasses[name[i]] == lower }
	for i := 1; i < len(name); i++ {
		before, here := asciiClasses[name[i-1]], asciiClasses[name[i]]
		// Two small letters must follow an acronym, so that URLs stays whole.
		hump := here == upper && (before == lower || before == upper && isLower(i+1) && isLower(i+2))
		if hump || (before == digit) != (here == digit) {
			return i
		}
	}
	return len(name)
}

// Fold returns text without case, accents or compatibility forms.
func Fold(text []byte) []byte {
	folded, _ := appendFolded(nil, norm.NFKC.Bytes(text))
	return folded
}

// appendFolded appends NFKC text without case or accents. The folding was
// simple if it did no more than SQLite's tokenizer is sure to do.
func appendFolded(folded, text []byte) (_ []byte, simple bool) {
	simple = true
	for i := 0; i < len(text); {
		if b := text[i]; b < utf8.RuneSelf {
			folded = append(folded, lowerASCII(b))
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if decomposed := norm.NFD.Properties(text[i:]).Decomposition(); decomposed != nil {
			if last, _ := utf8.DecodeLastRune(decomposed); isAccent(last) {
				r, _ = utf8.DecodeRune(decomposed)
				simple = false
			}
		}
		i += size
		switch small := unicode.ToLower(unicode.ToUpper(r)); {
		case isAccent(r):
			simple = false
		case small == 'ß':
			folded, simple = append(folded, "ss"...), false
		default:
			folded = utf8.AppendRune(folded, small)
			simple = simple && small == r
		}
	}
	return folded, simple
}

func lowerASCII(b byte) byte {
	if asciiClasses[b] == upper {
		return b | 0x20
	}
	return b
}

func isAccent(r rune) bool { return 0x300 <= r && r <= 0x36f }

func isCommonHan(r rune) bool { return 0x4e00 <= r && r <= 0x9fff }

// IsWordRune reports whether r can be in a word.
func IsWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) ||
		unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
}

// IsCharacter reports whether r is a word by itself: Han, kana or Hangul.
func IsCharacter(r rune) bool {
	if r < 0x1100 {
		return false
	}
	return isCommonHan(r) || r == 'ー' || r == '〇' ||
		unicode.IsLetter(r) && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}
