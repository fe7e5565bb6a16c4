package match

import (
	"hash/crc32"
	"slices"
)

// Section is a run of a text's whole lines.
type Section struct {
	Offset int64
	Size   int
	// Line is the number of its first.
	Line int
	// Checksum is the CRC-32 of its bytes.
	Checksum uint32
}

// ScanSections is Scan for a file that held a text with no NUL, and no match
// outside these sections. If they are not as they were, it scans the file as it is.
func (s *Scanner) ScanSections(file int, content Content, sections []Section) error {
	before := len(s.Batch.Lines)
	if s.Context == 0 && s.searchSections(file, content, sections) {
		return s.flushIfFull()
	}
	s.Batch.Lines = s.Batch.Lines[:before]
	return s.Scan(file, content)
}

// searchSections holds every line until the last section is checked, so it gives up on too many.
func (s *Scanner) searchSections(file int, content Content, sections []Section) (done bool) {
	buffer := scratches.Get().(*scratch)
	defer scratches.Put(buffer)
	p := pass{Scanner: s, buffer: buffer[:], file: file}
	for _, section := range sections {
		p.buffer = slices.Grow(p.buffer[:0], section.Size)[:section.Size]
		n, _ := content.ReadAt(p.buffer, section.Offset)
		if n < section.Size || crc32.ChecksumIEEE(p.buffer) != section.Checksum || s.Batch.size > 8*heldBytes {
			return false
		}
		p.number, p.counted, p.given = section.Line, 0, 0
		if p.search(p.buffer, 0); p.isSated() {
			break
		}
	}
	return true
}
