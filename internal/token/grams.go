package token

import (
	"bytes"
	"encoding/binary"
	"iter"
	"unicode"
	"unicode/utf8"
)

// Grams narrow a search. If a text contains a string, in any letter case, then
// it has all the grams of that string: a filter may over-match, but never misses.
//
// A gram stands for the three bytes at the start of each case-folded rune, so
// one Han character is a gram. A long file has most of those, so longer windows
// are grams too: five and eight ASCII letters, and the six bytes at any other rune,
// which tell a two-character word from its characters apart.

// gramBits is six octal digits. Shorter spellings collide in FTS5's own hash table.
const gramBits = 18

// Gram stands for a few bytes of text, and perhaps for others too.
type Gram uint32

// Append spells the gram as a token for FTS5's ascii tokenizer.
func (g Gram) Append(to []byte) []byte {
	digit := func(place Gram) byte { return '0' + byte(g>>(3*place)&7) }
	return append(to, digit(5), digit(4), digit(3), digit(2), digit(1), digit(0))
}

// Grams yields the grams that any text containing literal has, each with its bytes.
func Grams(literal string) iter.Seq2[Gram, []byte] {
	return func(yield func(Gram, []byte) bool) {
		// Stray bytes may be part of a rune in the text, where they fold with it.
		pieces := bytes.FieldsFunc([]byte(literal), func(r rune) bool { return r == utf8.RuneError || r == '\n' || r == 0 })
		for _, piece := range pieces {
			for gram, window := range windows(appendSimpleFold(nil, piece)) {
				if !yield(gram, window) {
					return
				}
			}
		}
	}
}

func windows(folded []byte) iter.Seq2[Gram, []byte] {
	return func(yield func(Gram, []byte) bool) {
		letters := 0 // In a row, up to the window's last byte.
		for _, b := range folded[:min(2, len(folded))] {
			letters = countLetter(letters, b)
		}
		for i := 0; i+3 <= len(folded); i++ {
			first, second, third := folded[i], folded[i+1], folded[i+2]
			// No query spans lines, and a blank tells little unless it joins two words.
			if letters = countLetter(letters, third); !utf8.RuneStart(first) || first <= ' ' || second < ' ' || third <= ' ' {
				continue
			}
			if !yield(gramOf(first, second, third), folded[i:i+3]) {
				return
			}
			switch {
			case letters >= 5:
				if window := folded[i-2 : i+3]; !yield(narrowHash(uint64(binary.BigEndian.Uint32(window))<<8|uint64(third)), window) {
					return
				}
				if letters >= 8 && !yield(narrowHash(binary.BigEndian.Uint64(folded[i-5:])), folded[i-5:i+3]) {
					return
				}
			case first >= utf8.RuneSelf && i+6 <= len(folded):
				if !yield(wideHash(uint64(first)<<40|uint64(second)<<32|uint64(binary.BigEndian.Uint32(folded[i+2:]))), folded[i:i+6]) {
					return
				}
			}
		}
	}
}

func countLetter(run int, b byte) int {
	if b-'a' < 26 {
		return run + 1
	}
	return 0
}

// gramOf gives three letters, and a Han character, a gram of their own: either may be a whole query.
func gramOf(a, b, c byte) Gram {
	switch {
	case a-'a' < 26 && b-'a' < 26 && c-'a' < 26:
		return Gram(a&31)<<10 | Gram(b&31)<<5 | Gram(c&31)
	case a-0xe4 < 6:
		return 1<<15 | Gram(a-0xe4)<<12 | Gram(b&63)<<6 | Gram(c&63)
	}
	return narrowHash(uint64(a)<<16 | uint64(b)<<8 | uint64(c))
}

const golden = 0x9e3779b97f4a7c15

// narrowHash has 16 bits: FTS5 spends most of a build waiting for the memory of the tokens that it has met.
func narrowHash(window uint64) Gram { return 1<<16 | Gram(window*golden>>48) }

// wideHash has 17 bits of its own, since a pair of characters is a whole word.
func wideHash(window uint64) Gram { return 1<<17 | Gram(window*golden>>47) }

// GramSet finds the distinct grams of one document after another.
type GramSet struct {
	seen   [1 << gramBits / 64]uint64
	grams  []Gram
	buffer []byte
}

// Distinct returns each gram of the texts once, in a slice that the next call reuses.
func (s *GramSet) Distinct(texts ...[]byte) []Gram {
	s.grams = s.grams[:0]
	for _, text := range texts {
		s.buffer = appendSimpleFold(s.buffer[:0], text)
		for gram := range windows(s.buffer) {
			if word, bit := &s.seen[gram/64], uint64(1)<<(gram%64); *word&bit == 0 {
				*word |= bit
				s.grams = append(s.grams, gram)
			}
		}
	}
	for _, gram := range s.grams {
		s.seen[gram/64] = 0
	}
	return s.grams
}

// Spell returns each gram of the texts once, as text for FTS5.
func (s *GramSet) Spell(texts ...[]byte) string {
	grams := s.Distinct(texts...)
	s.buffer = s.buffer[:0]
	for _, gram := range grams {
		s.buffer = append(gram.Append(s.buffer), ' ')
	}
	return string(s.buffer)
}

// appendSimpleFold gives all runes that a case-insensitive regexp equates one spelling.
func appendSimpleFold(folded, text []byte) []byte {
	for i := 0; i < len(text); {
		if text[i] < utf8.RuneSelf {
			folded = append(folded, lowerASCII(text[i]))
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		least := r
		if !isCommonHan(r) {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				least = min(least, other)
			}
		}
		switch {
		case least == r:
			folded = append(folded, text[i:i+size]...)
		case least < utf8.RuneSelf:
			folded = append(folded, lowerASCII(byte(least)))
		default:
			folded = utf8.AppendRune(folded, least)
		}
		i += size
	}
	return folded
}
