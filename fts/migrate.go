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
	cutter := &Cutter{}
	err := w.eachRow(func(id int64, d *Document) error {
		body := []byte(d.body.String)
		d.grams, d.sections = cutter.spellGrams(d, body), cutter.sections(body)
		w.putGrams(id, d)
		return w.err
	})
	w.exec("UPDATE state SET gramless = NULL")
	return cmp.Or(err, w.Shelve())
}
