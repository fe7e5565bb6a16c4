package match

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillz/internal/token"
)

// probe finds a literal by leaping from one sighting of its rarest byte to the
// next, which the processor does many bytes at a time. Where that byte turns out
// to be common, it looks for two of the literal's bytes at once.
type probe struct {
	needle []byte
	// anyCase ignores ASCII case. The needle is then in small letters.
	anyCase bool
	// anchor is the needle's rarest byte, and partner the one that last ruled out a sighting.
	anchor, partner int
	found           int // The next find in the current text, or its length.
	misses          int // Sightings in the current text that were none.
	// longTexts counts those that the probe has met.
	longTexts int
}

func newProbe(literal string, anyCase bool) probe {
	p := probe{needle: []byte(literal), anyCase: anyCase}
	for i := range p.needle {
		if anyCase {
			p.needle[i] = small(p.needle[i])
		}
		if token.Rarity(p.needle[i]) >= token.Rarity(p.needle[p.anchor]) {
			p.anchor = i
		}
	}
	return p
}

// prefilter returns probes of which one finds something in each line that meets needs.
func prefilter(needs Needs, anyCase bool) []probe {
	var best []probe
	bestLength := 0
	for _, choices := range needs {
		var probes []probe
		shortest := maxChoices * maxChoices
		for _, literal := range choices {
			if anyCase {
				literal = longestASCIIFolding(literal)
			}
			shortest = min(shortest, len(literal))
			probes = append(probes, newProbe(literal, anyCase))
		}
		// The automaton alone beats many probes, or probes that stop on most lines.
		if len(choices) <= 6 && shortest > max(bestLength, len(choices)/2) {
			best, bestLength = probes, shortest
		}
	}
	if anyCase {
		for _, twin := range []struct{ ascii, other string }{{"k", "\u212a"}, {"s", "\u017f"}} {
			if slices.ContainsFunc(best, func(p probe) bool { return bytes.Contains(p.needle, []byte(twin.ascii)) }) {
				best = append(best, probe{needle: []byte(twin.other)})
			}
		}
	}
	return best
}

// longestASCIIFolding returns the longest piece in which only ASCII has case.
func longestASCIIFolding(literal string) (longest string) {
	for piece := range strings.FieldsFuncSeq(literal, func(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r }) {
		if len(piece) > len(longest) {
			longest = piece
		}
	}
	return longest
}

// reset starts on a new text. Some long ones are sampled, for logs have their own rare bytes.
func (p *probe) reset(text []byte) {
	const sample = 2 << 10
	p.found, p.misses = -1, 0
	if len(text) < 32*sample || len(p.needle) == 0 {
		return
	}
	if p.longTexts++; p.longTexts%16 != 1 {
		return
	}
	var counts [256]int32
	for _, b := range text[len(text)/2:][:sample] {
		counts[b]++
	}
	for i, b := range p.needle {
		if counts[b]+2 < counts[p.needle[p.anchor]] {
			p.anchor = i
		}
	}
}

// next returns the offset of the first find at or after from, or the length of text.
func (p *probe) next(text []byte, from int) int {
	if p.found < from {
		p.found = p.index(text, from)
	}
	return p.found
}

func (p *probe) index(text []byte, at int) int {
	if len(p.needle) == 0 {
		return at
	}
	anchor, last := p.needle[p.anchor], len(text)-len(p.needle)
	twoCases := p.anyCase && anchor-'a' < 26
	for ; at <= last; at, p.misses = at+1, p.misses+1 {
		switch {
		case p.misses > 64+at/8 && !p.anyCase: // Text made to defeat us; this is never slow.
			if i := bytes.Index(text[at:], p.needle); i >= 0 {
				return at + i
			}
			return len(text)
		case twoCases || p.misses > 2+at/1024:
			at = p.nextPair(text, at, last)
		default:
			leap := bytes.IndexByte(text[at+p.anchor:last+p.anchor+1], anchor)
			if leap < 0 {
				return len(text)
			}
			at += leap
		}
		if at <= last && p.isAt(text[at:at+len(p.needle)]) {
			return at
		}
	}
	return len(text)
}

// nextPair returns the first place from at on where the anchor and its partner
// may both stand, or last+1. It tries 64 places at once, in eight machine words.
func (p *probe) nextPair(text []byte, at, last int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// Without its high bit, a byte borrows only if it is zero.
	compared := uint64(0x7f * ones)
	if p.anyCase {
		compared &^= 0x20 * ones
	}
	wantA, wantB := uint64(p.needle[p.anchor])*ones, uint64(p.needle[p.partner])*ones
	// borrows sets the high bit of the first byte in which both words are as wanted.
	borrows := func(a, b []byte) uint64 {
		return ((binary.LittleEndian.Uint64(a)^wantA)|(binary.LittleEndian.Uint64(b)^wantB))&compared - ones
	}
	anchors, partners := text[p.anchor:last+p.anchor+1], text[p.partner:last+p.partner+1]
	for ; at+64 <= len(anchors); at += 64 {
		a, b := anchors[at:at+64:at+64], partners[at:at+64:at+64]
		if (borrows(a, b)|borrows(a[8:], b[8:])|borrows(a[16:], b[16:])|borrows(a[24:], b[24:])|
			borrows(a[32:], b[32:])|borrows(a[40:], b[40:])|borrows(a[48:], b[48:])|borrows(a[56:], b[56:]))&highs != 0 {
			break
		}
	}
	for ; at+8 <= len(anchors); at += 8 {
		if found := borrows(anchors[at:], partners[at:]) & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	return at
}

func (p *probe) isAt(text []byte) bool {
	for i, b := range p.needle {
		if text[i] != b && (!p.anyCase || small(text[i]) != b) {
			if i != p.anchor {
				p.partner = i
			}
			return false
		}
	}
	return true
}

func small(b byte) byte {
	if b-'A' < 26 {
		return b | 0x20
	}
	return b
}
