package match

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillz/internal/token"
)

// probe finds a literal by leaping from one sighting of its rarest byte to the
// next, which the processor does many bytes at a time.
type probe struct {
	needle []byte
	// anyCase ignores ASCII case. Such a needle has two probes, and capitals
	// marks the one that looks for its anchor as a capital.
	anyCase, capitals bool
	anchor            int // The needle's rarest byte.
	found             int // The next find in the current text, or its length.
}

func probesFor(literal string, anyCase bool) []probe {
	p := probe{needle: []byte(literal), anyCase: anyCase}
	if anyCase {
		for i, b := range p.needle {
			p.needle[i] = small(b)
		}
	}
	for i, b := range p.needle {
		if token.Rarity(b) >= token.Rarity(p.needle[p.anchor]) {
			p.anchor = i
		}
	}
	probes := []probe{p}
	if anyCase && literal != "" && capital(p.needle[p.anchor]) != p.needle[p.anchor] {
		p.capitals = true
		probes = append(probes, p)
	}
	return probes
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
			probes = append(probes, probesFor(literal, anyCase)...)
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

// reset starts on a new text. A long one is sampled, for logs have their own rare bytes.
func (p *probe) reset(text []byte) {
	const sample = 2 << 10
	p.found = -1
	if len(text) < 32*sample || p.anyCase || len(p.needle) == 0 {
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
		p.found = len(text)
		if i := p.index(text[from:]); i >= 0 {
			p.found = from + i
		}
	}
	return p.found
}

func (p *probe) index(text []byte) int {
	if len(p.needle) == 0 {
		return 0
	}
	anchor, last := p.needle[p.anchor], len(text)-len(p.needle)
	if p.capitals {
		anchor = capital(anchor)
	}
	for at, misses := 0, 0; at <= last; at++ {
		leap := bytes.IndexByte(text[at+p.anchor:last+p.anchor+1], anchor)
		if leap < 0 {
			break
		}
		at += leap
		if p.isAt(text[at : at+len(p.needle)]) {
			return at
		}
		if misses++; misses > 16+at/8 && !p.anyCase {
			if i := bytes.Index(text[at:], p.needle); i >= 0 {
				return at + i
			}
			break
		}
	}
	return -1
}

func (p *probe) isAt(text []byte) bool {
	if !p.anyCase {
		return text[0] == p.needle[0] && bytes.Equal(text, p.needle)
	}
	for i, b := range p.needle {
		if small(text[i]) != b {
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

func capital(b byte) byte {
	if b-'a' < 26 {
		return b &^ 0x20
	}
	return b
}
