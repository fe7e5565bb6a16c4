package fts

import (
	"cmp"
	"context"
	"time"

	"skillz/db"
)

// Migrate brings the index to the latest schema, as any write does first.
func Migrate(ctx context.Context, database *db.DB, patience time.Duration) error {
	_, err := Write(ctx, database, patience, func(*Writer) error { return nil })
	return err
}

// recut fills the grams and the sections from the rows, for a migration that has emptied them.
func (w *Writer) recut() error {
	rows, err := w.tx.Query("SELECT id, path, sha256, body FROM files ORDER BY id")
	if err != nil {
		return err
	}
	defer rows.Close()
	cutter := &Cutter{}
	for rows.Next() && w.err == nil {
		var id int64
		d := &Document{}
		if err := rows.Scan(&id, &d.Key, &d.sha256, &d.body); err != nil {
			return corrupt("%v", err)
		}
		body := []byte(d.body.String)
		d.grams, d.sections = cutter.spellGrams(d, body), cutter.sections(body)
		w.putGrams(id, d)
	}
	w.exec("UPDATE state SET gramless = NULL")
	return cmp.Or(w.err, rows.Err())
}
