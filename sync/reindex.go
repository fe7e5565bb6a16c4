package indexsync

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"skillz/db"
	"skillz/fts"
	"skillz/internal/fault"
	"skillz/store"
)

// Reindex brings the index up to date, and rebuilds one that is known to be
// damaged. A full one trusts nothing in the index, and leaves none of its bytes.
func (x *Index) Reindex(ctx context.Context, full bool, progress Progress) (Summary, error) {
	if !x.Store.Exists() {
		x.Warn(x.expectStore())
		return Summary{}, nil
	}
	s := &syncer{manner: thorough(), progress: progress}
	unreadable, err := x.reindex(ctx, s, full)
	if needsRebuild(err) {
		s = &syncer{manner: thorough(), progress: progress}
		unreadable, err = x.reindex(ctx, s, true)
	}
	if err != nil {
		return Summary{}, fmt.Errorf("reindex %s: %w", x.Store.Root(), withRemedy(err))
	}
	return s.Summary, unreadable
}

func (x *Index) expectStore() error {
	if !x.Store.Exists() {
		return fault.Missf("%s: %w; the first 'skillz save' creates it", x.Store.Root(), store.ErrNotFound)
	}
	return nil
}

func (x *Index) reindex(ctx context.Context, s *syncer, full bool) (unreadable, err error) {
	if full || x.isMarkedDamaged() {
		if err := x.reset(ctx, s.patience); err != nil {
			return nil, err
		}
		full = true
		defer x.wakeWatcher()
	}
	backlog, err := x.sync(ctx, nil, s)
	if err == nil && (s.unsettled || backlog.youngFolders) {
		// Waiting out the clock's tick spares later searches from reading what was just written.
		time.Sleep(store.Tick)
		s.progress, s.surprised = nil, false
		backlog, err = x.sync(ctx, nil, s)
	}
	if err == nil {
		// If it is missing now, another process has begun to rebuild it.
		if err = fts.Read(ctx, s.database, (*fts.Snapshot).Probe); errors.Is(err, db.ErrMissing) {
			err = nil
		}
	}
	switch {
	case err != nil:
		return nil, err
	case full:
		err = s.database.Checkpoint(ctx, s.patience)
	case s.version != backlog.basis:
		err = s.database.Checkpoint(ctx, 0)
	}
	return backlog.Err, err
}

// reset leaves an empty index, or none.
func (x *Index) reset(ctx context.Context, patience time.Duration) error {
	database, err := x.open(false)
	if err == nil {
		err = database.Reset(ctx, patience)
	}
	switch {
	case err == nil, errors.Is(err, db.ErrMissing):
	case errors.Is(err, db.ErrBusy), ctx.Err() != nil:
		return err
	default:
		x.Close()
		if err := db.Remove(x.folder()); err != nil {
			return err
		}
	}
	return os.RemoveAll(x.folder() + "/" + damagedMarker)
}
