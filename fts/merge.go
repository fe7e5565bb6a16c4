package fts

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"skillz/db"
)

// Waste is the deleted text whose postings still take room, as a share of the indexed text.
func (s *Snapshot) Waste() float64 {
	const floor = 64 << 10 // Less than this is not worth a merge.
	return float64(s.churn) / float64(s.Bytes+floor)
}

// Compact merges each table's postings into one segment, without the deleted ones.
func (w *Writer) Compact() error {
	w.churn = 0
	w.flushGrams()
	w.exec("INSERT INTO grams (grams) VALUES ('optimize')")
	w.exec("INSERT INTO files_fts (files_fts) VALUES ('optimize')")
	return w.err
}

// Shelve puts the segments written so far out of reach of the next few thousand writes.
// FTS5 starts a segment of any size on level 0, and merges a level of sixteen at once,
// so the fifteenth save after a build would rewrite the whole index. It has no command
// that moves a segment without rewriting it, so this edits its list of levels.
func (w *Writer) Shelve() error {
	w.flushGrams()
	w.exec("SAVEPOINT pending; RELEASE pending") // Makes FTS5 write out what it holds.
	for _, table := range []string{"grams_data", "files_fts_data"} {
		var structure []byte
		w.scan(&structure, "SELECT block FROM "+table+" WHERE id = 10")
		w.exec("UPDATE "+table+" SET block = ? WHERE id = 10", withEmptyLevels(structure))
	}
	return w.err
}

// withEmptyLevels puts levels before those of an FTS5 structure record. That is a cookie of
// four bytes; varints for the numbers of levels, of segments and of pages written; then each
// level, which starts with two counts. A record with many levels stays as it is.
func withEmptyLevels(structure []byte) []byte {
	const (
		cookie = 4
		added  = 4
		most   = 32 // A merge in passing does work for each level.
	)
	if len(structure) <= cookie || structure[cookie] > most-added {
		return structure
	}
	levels := cookie
	for varints := 0; varints < 3 && levels < len(structure); levels++ {
		if structure[levels] < 0x80 {
			varints++
		}
	}
	structure = slices.Concat(structure[:levels], bytes.Repeat([]byte{0, 0}, added), structure[levels:])
	structure[cookie] += added
	return structure
}

// Tidy merges some of the segments that writes leave, each of which slows a query.
// The content stays as it is, and so does the version.
func Tidy(ctx context.Context, database *db.DB) (more bool, err error) {
	err = database.Write(ctx, 0, func(tx *db.Tx) error {
		if snapshot, err := snapshotOf(tx); err != nil || snapshot.gramless {
			return cmp.Or(err, db.ErrOutdated)
		}
		var before int64
		if err := tx.Get(&before, "SELECT total_changes()"); err != nil {
			return err
		}
		if err := tx.Exec(`INSERT INTO grams (grams, rank) VALUES ('merge', 1000);
			INSERT INTO files_fts (files_fts, rank) VALUES ('merge', 1000)`); err != nil {
			return err
		}
		// A merge that finds nothing to do is one change.
		return tx.Get(&more, "SELECT total_changes() > ? + 2", before)
	})
	return more && err == nil, err
}
