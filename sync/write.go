package indexsync

import (
	"context"
	"errors"
	"io"

	"skillz/db"
	"skillz/fts"
	"skillz/store"
)

// Save saves a file, and then indexes it if it can.
func (x *Index) Save(ctx context.Context, key store.Key, content io.Reader, options store.SaveOptions) error {
	key, err := x.Store.Save(key, content, options)
	if err != nil {
		return err
	}
	if options.Append {
		// Indexing a long log anew for each line would take quadratic time. Searches read it instead.
		if infos, _ := x.Store.StatAll([]store.Key{key}); indexedSize(infos[0].Size) > store.LongLog {
			return nil
		}
	}
	x.syncKeys(ctx, true, key)
	return nil
}

// Remove deletes a file, and then its entry if it can.
func (x *Index) Remove(ctx context.Context, key store.Key) error {
	err := x.Store.Remove(key)
	if err == nil {
		x.syncKeys(ctx, false, key)
	}
	return err
}

// Move renames a file, and then its entry if it can.
func (x *Index) Move(ctx context.Context, from, to store.Key, force bool) error {
	err := x.Store.Move(from, to, force)
	if err == nil {
		x.syncKeys(ctx, true, from, to)
	}
	return err
}

func (x *Index) syncKeys(ctx context.Context, create bool, keys ...store.Key) {
	backlog := &Backlog{}
	for _, key := range keys {
		backlog.Items = append(backlog.Items, Item{Key: key})
	}
	x.Report(x.syncInPassing(ctx, create, inPassing(), backlog))
}

func (x *Index) syncInPassing(ctx context.Context, create bool, how manner, backlog *Backlog) error {
	database, err := x.open(create)
	if err != nil {
		return err
	}
	return (&syncer{manner: how, store: x.Store, database: database}).apply(ctx, backlog)
}

// LargeBacklog is the number of stale files from which a reindex pays.
const LargeBacklog = 1000

// SyncSome syncs as much of a small backlog as a search that has answered can afford.
func (x *Index) SyncSome(ctx context.Context, v *View) {
	if v.Attended || v.IsEmpty() || v.Stale() > LargeBacklog {
		return
	}
	// A file costs its bytes, and a fixed part that is far less where only its stamp is due.
	const perFile, perStamp = 64 << 10, 2 << 10
	// The budget grows with the store, whose sweep a search has already waited for.
	budget := min(max(256<<10, 8*int64(v.Files)), 1<<20)
	some, spent := Backlog{listed: v.listed, basis: v.basis}, int64(0)
	cursor := x.Store.Cursor()
	defer cursor.Close()
	for _, item := range v.Items {
		if item.State == Added {
			info, _ := cursor.Stat(item.Key)
			item.Size = info.Size
		}
		cost := perFile + 4*indexedSize(item.Size)
		if item.State == Settling {
			cost = perStamp + indexedSize(item.Size)/16
		}
		if item.State != Unsettled && spent+cost <= budget {
			some.Items, spent = append(some.Items, item), spent+cost
		} else if item.State == Added || item.State == addedFolder {
			some.listed = nil
		}
	}
	if !some.IsEmpty() {
		x.Report(x.syncInPassing(ctx, false, manner{maxWaste: inPassing().maxWaste}, &some))
	}
}

// Sync applies a backlog if the index is free, and returns the version that then
// has it. Given none, it syncs the whole store, and may create the index.
func (x *Index) Sync(ctx context.Context, backlog *Backlog, progress Progress) (fts.Version, error) {
	s := &syncer{manner: inPassing(), progress: progress}
	_, err := x.sync(ctx, backlog, s)
	return s.version, err
}

// sync applies a backlog, or one from a new sweep if that is nil.
func (x *Index) sync(ctx context.Context, backlog *Backlog, s *syncer) (_ *Backlog, err error) {
	if s.database == nil {
		if s.database, err = x.open(true); err != nil {
			return nil, err
		}
	}
	for s.store = x.Store; ; backlog = nil {
		if backlog == nil {
			backlog, err = x.sweepAll(ctx, s)
		}
		if err != nil {
			return nil, err
		}
		if s.version = backlog.basis; len(backlog.Items) == 0 && len(backlog.listed) == 0 && backlog.basis.Serial > 0 {
			return backlog, nil
		}
		if err = s.apply(ctx, backlog); !errors.Is(err, fts.ErrRebuilt) {
			return backlog, err
		}
	}
}

// sweepAll compares the whole store with its index, which it first migrates if that is due.
func (x *Index) sweepAll(ctx context.Context, s *syncer) (backlog *Backlog, err error) {
	survey := func(v *View) error {
		err := v.Survey()
		backlog, s.Files = v.Backlog, v.Files
		return err
	}
	if err = x.view(ctx, s.database, "", nil, survey); errors.Is(err, db.ErrOutdated) {
		if err = fts.Migrate(ctx, s.database, s.patience); err == nil {
			err = x.view(ctx, s.database, "", nil, survey)
		}
	}
	if errors.Is(err, db.ErrMissing) {
		return sweep(x.Store, nil, "", nil)
	}
	return backlog, err
}
