package indexsync

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"skillz/db"
	"skillz/fts"
	"skillz/internal/fault"
	"skillz/store"
)

// Diagnose checks the store, and the index against the files. It reads all of both.
func (x *Index) Diagnose(ctx context.Context) (findings []fault.Finding) {
	if !x.Store.Exists() {
		return nil
	}
	status, err := x.Status(ctx)
	if err != nil {
		findings = append(findings, fault.Finding{Problem: err.Error(), Remedy: "let your user read it", Fault: true})
	}
	for _, path := range status.Skipped {
		findings = append(findings, fault.Finding{Problem: path + " is a link, pipe or device, which searches skip", Remedy: "put the file itself there"})
	}
	err = x.verify(ctx, func(unreadable error) {
		findings = append(findings, fault.Finding{Problem: unreadable.Error(), Remedy: "let your user read it", Fault: true})
	})
	switch {
	case err == nil && status.Stale > 0, errors.Is(err, db.ErrMissing) && status.Files > 0:
		problem := fmt.Sprintf("the index is behind on %d of %d files, which searches read instead", status.Stale, status.Files)
		findings = append(findings, fault.Finding{Problem: problem, Remedy: "run 'skillz reindex'"})
	case err == nil, errors.Is(err, db.ErrMissing):
	case errors.Is(err, db.ErrOutdated):
		findings = append(findings, fault.Finding{Problem: err.Error() + ", so searches scan", Remedy: "run 'skillz reindex'"})
	case errors.Is(err, db.ErrReadOnly), errors.Is(err, db.ErrBusy):
		findings = append(findings, fault.Finding{Problem: err.Error() + ", so searches scan", Remedy: "free " + x.Path() + ", or let your user write it"})
	default:
		findings = append(findings, fault.Finding{Problem: err.Error(), Remedy: "run 'skillz reindex --full'", Fault: true})
	}
	return findings
}

// verify checks the index in two halves at once, each of which holds in any snapshot.
func (x *Index) verify(ctx context.Context, unreadable func(error)) error {
	database, err := x.open(false)
	if err != nil {
		return err
	}
	words := make(chan error, 1)
	go func() { words <- fts.Read(ctx, database, (*fts.Snapshot).VerifyWords) }()
	cursor := x.Store.Cursor()
	defer cursor.Close()
	err = x.sweepView(ctx, func(v *View) error {
		return v.VerifyRows(func(key store.Key, entry fts.Entry) ([]byte, string, bool) {
			before, _ := cursor.Stat(key)
			content, hash, err := readForIndex(cursor, key, before.Size)
			if err := x.Store.Failure(key, err); err != nil {
				unreadable(err)
			}
			after, _ := cursor.Stat(key)
			return content, hash, err == nil && entry.Settled && after.Stamp() == entry.Stamp
		})
	})
	return cmp.Or(err, <-words)
}
