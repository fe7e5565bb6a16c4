package fts

import (
	"database/sql"
	"encoding/binary"
	"errors"
)

// Ranking needs the size of each text that has a term, and a row for each costs
// ten times as much as its posting. So sizes are packed by id: 4 bytes each,
// big-endian, and as many to a row as fit in one of SQLite's pages.
const (
	sizeBytes    = 4
	sizesPerPage = 1000
)

// sizePage is a row of the sizes table.
type sizePage struct {
	number  int64
	packed  []byte
	changed bool
}

// sizeOf is quickest for ids in order. Like exec, it keeps an error for later.
func (s *Snapshot) sizeOf(id int64) int64 { return int64(binary.BigEndian.Uint32(s.sizeSlot(id))) }

func (w *Writer) setSize(id int64, size int) {
	binary.BigEndian.PutUint32(w.sizeSlot(id), uint32(size))
	w.sizes.changed = true
}

func (s *Snapshot) sizeSlot(id int64) []byte {
	if number := id / sizesPerPage; s.sizes.packed == nil || s.sizes.number != number {
		s.saveSizes()
		s.sizes = sizePage{number: number}
		if s.scan(&s.sizes.packed, "SELECT packed FROM sizes WHERE page = ?", number); errors.Is(s.err, sql.ErrNoRows) {
			s.err = nil
		}
		if len(s.sizes.packed) != sizesPerPage*sizeBytes {
			s.sizes.packed = make([]byte, sizesPerPage*sizeBytes)
		}
	}
	return s.sizes.packed[uint64(id)%sizesPerPage*sizeBytes:]
}

func (s *Snapshot) saveSizes() {
	if s.sizes.changed {
		s.exec("REPLACE INTO sizes VALUES (?, ?)", s.sizes.number, s.sizes.packed)
	}
}
