package fts

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"skillz/internal/match"
	"skillz/internal/token"
	"skillz/store"
)

// A long file has most grams somewhere, and few searches need much of it. So it
// is cut into sections of whole lines, each with a sketch: one bit for each of
// its grams, which many grams share. Like a filter, a sketch never misses.
//
// Packed, a section is its size, its newlines, the CRC-32 of its text and the size of
// its sketch (4 bytes each, little-endian), then the sketch. A CRC-32 of them all comes last.
const (
	sectionBytes     = 32 << 10
	sectionHeadBytes = 16
	// bitsPerGram fills two fifths of a sketch, in prose as in base64.
	bitsPerGram      = 2
	leastSketchBytes = 256
)

type sketch []byte

func (s sketch) place(gram token.Gram) (*byte, byte) {
	bit := uint64(uint32(gram)*0x9e3779b1) * 8 * uint64(len(s)) >> 32
	return &s[bit/8], 1 << (bit % 8)
}

func (s sketch) add(gram token.Gram) {
	cell, bit := s.place(gram)
	*cell |= bit
}

func (s sketch) lacks(gram token.Gram) bool {
	cell, bit := s.place(gram)
	return *cell&bit == 0
}

// hasSections is false for a text that is cheaper to read than they would be.
func hasSections(textBytes int) bool { return textBytes >= 2*sectionBytes }

// sections packs those of a text.
func (c *Cutter) sections(text []byte) (packed []byte) {
	if !hasSections(len(text)) {
		return nil
	}
	for len(text) > 0 {
		size := len(text)
		if i := bytes.IndexByte(text[min(sectionBytes, size):], '\n'); i >= 0 {
			size = sectionBytes + i + 1
		}
		section := text[:size]
		grams := c.grams.Distinct(section)
		bits := make(sketch, max(leastSketchBytes, len(grams)*bitsPerGram/8))
		for _, gram := range grams {
			bits.add(gram)
		}
		for _, field := range [...]int{size, bytes.Count(section, []byte{'\n'}), int(crc32.ChecksumIEEE(section)), len(bits)} {
			packed = binary.LittleEndian.AppendUint32(packed, uint32(field))
		}
		packed, text = append(packed, bits...), text[size:]
	}
	return seal(packed)
}

// Passed is the sections of one file that pass a filter. There may be none.
type Passed struct {
	Sections []match.Section
	// Bytes is their size, and Total that of all.
	Bytes, Total int
}

// IsMost reports that so little is ruled out that the rest is best read as a whole.
func (p Passed) IsMost() bool { return p.Bytes >= p.Total*3/4 }

// Sections returns what passes a filter in the long ones of these files.
// If enough bytes have passed, and they are most, it leaves out the other files.
func (s *Snapshot) Sections(ids []int64, filter Filter, enough int, cache *SectionCache) (map[store.Key]Passed, error) {
	passed, all := map[store.Key]Passed{}, Passed{}
	for file, err := range cache.each(s, ids) {
		if err != nil {
			return nil, err
		}
		some, intact := filter.sectionsOf(file.packed)
		if !intact {
			return nil, corrupt("the sections of %q are cut short", file.key)
		}
		passed[file.key] = some
		if all.Bytes, all.Total = all.Bytes+some.Bytes, all.Total+some.Total; all.Bytes > enough && all.IsMost() {
			break
		}
	}
	return passed, nil
}

func (f Filter) sectionsOf(packed []byte) (passed Passed, intact bool) {
	next := match.Section{Line: 1}
	field := func(i int) int { return int(binary.LittleEndian.Uint32(packed[4*i:])) }
	for len(packed) > sectionHeadBytes {
		end := sectionHeadBytes + field(3)
		if end <= sectionHeadBytes || end > len(packed) || field(0) > 2*MaxFileBytes {
			break
		}
		if next.Size, next.Checksum = field(0), uint32(field(2)); f.passes(packed[sectionHeadBytes:end]) {
			passed.Sections, passed.Bytes = append(passed.Sections, next), passed.Bytes+next.Size
		}
		next.Offset, next.Line = next.Offset+int64(next.Size), next.Line+field(1)
		packed = packed[end:]
	}
	passed.Total = int(next.Offset)
	return passed, len(packed) == 0
}
