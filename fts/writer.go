package fts

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"time"

	"skillz/db"
	"skillz/internal/token"
	"skillz/store"
)

// Writer changes the index in one transaction. It is fastest given files in
// the order of their ids, new ones last.
type Writer struct {
	*Snapshot
	cutter *Cutter
	lastID int64
	// queue holds writes to the grams. In a run of their own, they find FTS5's hash table in the processor's cache.
	queue       []gramsWrite
	queuedBytes int
}

// gramsWrite inserts a file's grams, or with the command "delete" removes them.
type gramsWrite struct {
	command sql.NullString
	id      int64
	tokens  string
}

const maxQueuedBytes = 8 << 20

// Write runs write and commits. It returns the version that the index then has.
func Write(ctx context.Context, database *db.DB, patience time.Duration, write func(*Writer) error) (version Version, err error) {
	err = database.Write(ctx, patience, func(tx *db.Tx) error {
		snapshot, err := snapshotOf(tx)
		if err != nil {
			return err
		}
		w := &Writer{Snapshot: snapshot}
		if err := tx.Get(&w.lastID, "SELECT coalesce(max(id), 0) FROM files"); err != nil {
			return err
		}
		if w.gramless {
			if err := w.recut(); err != nil {
				return err
			}
		}
		if err := write(w); err != nil {
			return err
		}
		w.flushGrams()
		w.saveSizes()
		// In order, their rows lie as a sweep reads them.
		for _, path := range slices.Sorted(maps.Keys(w.folders)) {
			if folder := w.folders[path]; folder.changed {
				w.saveFolder(path, folder)
			}
		}
		if w.written || w.Serial == 0 {
			w.Serial++
			w.exec("UPDATE state SET tokens = ?, serial = ?, files = ?, bytes = ?, churn = ?", token.Version, w.Serial, w.Files, w.Bytes, w.churn)
		}
		version = w.Version
		return w.err
	})
	return version, err
}

// Hash returns the SHA-256 of a file as it was indexed, or "" if it was not read.
func (s *Snapshot) Hash(id int64) (string, error) {
	var hash sql.NullString
	if s.scan(&hash, "SELECT sha256 FROM files WHERE id = ?", id); errors.Is(s.err, sql.ErrNoRows) {
		s.err = corrupt("row %d is gone", id)
	}
	return hash.String, s.err
}

// Put makes the document the file's content in the index, in place of the old entry.
func (w *Writer) Put(old Entry, d *Document, info store.Info, settled bool) error {
	id := old.ID
	if old.Kind == store.File {
		w.deleteRow(id, d.Key)
	} else {
		w.lastID++
		id = w.lastID
	}
	w.Bytes += int64(len(d.body.String))
	w.exec("INSERT INTO files (id, path, title, size, mtime, sha256, body) VALUES (?, ?, ?, ?, ?, ?, ?)",
		id, string(d.Key), d.title, info.Size, info.ModTime().Unix(), d.sha256, d.body)
	w.setSize(id, len(d.body.String))
	w.putGrams(id, d)
	w.exec("INSERT INTO files_fts (rowid, slug, title, body, title_words, body_words) VALUES (?, ?, ?, ?, ?, ?)",
		id, d.columns[0], d.columns[1], d.columns[2], d.columns[3], d.columns[4])
	return w.record(d.Key, Entry{Kind: store.File, ID: id, Stamp: info.Stamp(), Settled: settled})
}

func (w *Writer) putGrams(id int64, d *Document) {
	if d.sections != nil {
		w.exec("INSERT INTO sections VALUES (?, ?)", id, d.sections)
	}
	w.queueGrams(gramsWrite{id: id, tokens: d.grams})
}

func (w *Writer) queueGrams(write gramsWrite) {
	w.queue = append(w.queue, write)
	if w.queuedBytes += len(write.tokens); w.queuedBytes > maxQueuedBytes {
		w.flushGrams()
	}
}

func (w *Writer) flushGrams() {
	for _, write := range w.queue {
		w.exec("INSERT INTO grams (grams, rowid, tokens) VALUES (?, ?, ?)", write.command, write.id, write.tokens)
	}
	w.queue, w.queuedBytes = nil, 0
}

// Restamp vouches for a file whose content is what the index has.
func (w *Writer) Restamp(old Entry, key store.Key, info store.Info, settled bool) error {
	if old.Stamp != info.Stamp() {
		w.exec("UPDATE files SET size = ?, mtime = ? WHERE id = ?", info.Size, info.ModTime().Unix(), old.ID)
	}
	return w.record(key, Entry{Kind: store.File, ID: old.ID, Stamp: info.Stamp(), Settled: settled})
}

// NoFile records that the key is now a folder, or nothing that the index keeps.
func (w *Writer) NoFile(old Entry, key store.Key, now store.Kind) error {
	if old.Kind == store.File {
		w.deleteRow(old.ID, key)
	}
	if now != store.Dir {
		now = store.Missing
	}
	return w.record(key, Entry{Kind: now})
}

func (w *Writer) record(key store.Key, entry Entry) error {
	if w.err != nil {
		return w.err
	}
	return w.setEntry(key, entry)
}

// deleteRow hands FTS5 the tokens that were inserted, which it needs to find their postings.
func (w *Writer) deleteRow(id int64, key store.Key) {
	var row struct{ Title, SHA256, Body sql.NullString }
	w.scan(&row, "SELECT title, sha256, body FROM files WHERE id = ?", id)
	d := &Document{Key: key, title: row.Title, sha256: row.SHA256, body: row.Body}
	if w.cutter == nil {
		w.cutter = &Cutter{}
	}
	w.cutter.tokenize(d, []byte(d.body.String))
	w.Bytes -= int64(len(d.body.String))
	w.churn += int64(len(d.body.String) + len(key))
	w.exec("DELETE FROM files WHERE id = ?", id)
	if hasSections(len(d.body.String)) {
		w.exec("DELETE FROM sections WHERE id = ?", id)
	}
	w.queueGrams(gramsWrite{sql.NullString{String: "delete", Valid: true}, id, d.grams})
	w.exec("INSERT INTO files_fts (files_fts, rowid, slug, title, body, title_words, body_words) VALUES ('delete', ?, ?, ?, ?, ?, ?)",
		id, d.columns[0], d.columns[1], d.columns[2], d.columns[3], d.columns[4])
}
