package indexsync

import (
	"context"
	"errors"

	"skillz/db"
	"skillz/fts"
	"skillz/store"
)

// Status describes a store and its index.
type Status struct {
	Root  string `json:"root"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
	// Index is "ok", or why the index cannot be used.
	Index      string `json:"index"`
	IndexBytes int64  `json:"index_bytes"`
	// Stale counts the files added, changed or removed since the index saw them.
	Stale int `json:"stale"`
	// Oversized counts the files that every search scans.
	Oversized int `json:"oversized"`
	// Skipped are the paths of links, pipes and devices.
	Skipped  []string `json:"skipped"`
	Watching bool     `json:"watching"`
}

// Status compares the index with the files, and changes neither.
func (x *Index) Status(ctx context.Context) (Status, error) {
	listing := x.Store.Walk("")
	infos, unreadable := x.Store.StatAll(listing.Files)
	status := Status{
		Root: x.Store.Root(), Files: len(infos), Index: "ok", IndexBytes: db.Size(x.folder()),
		Skipped: []string{}, Watching: x.askWatcher()() != nil,
	}
	for _, info := range infos {
		if status.Bytes += info.Size; info.Size > fts.MaxFileBytes {
			status.Oversized++
		}
	}
	for _, key := range listing.Skipped {
		status.Skipped = append(status.Skipped, x.Store.Path(key))
	}
	err := x.sweepView(ctx, func(v *View) (err error) {
		status.Stale, err = x.countStale(v)
		return err
	})
	if err != nil {
		status.Index, status.Stale = withRemedy(err).Error(), status.Files
	}
	return status, errors.Join(listing.Err, unreadable)
}

// sweepView is a surveyed view of the whole store that takes no watcher's word.
func (x *Index) sweepView(ctx context.Context, read func(*View) error) error {
	database, err := x.open(false)
	if err != nil {
		return err
	}
	if x.isMarkedDamaged() {
		return db.ErrCorrupt
	}
	return x.view(ctx, database, "", nil, func(v *View) error {
		if err := v.Survey(); err != nil {
			return err
		}
		return read(v)
	})
}

// countStale also reads the files whose stamps prove nothing.
func (x *Index) countStale(v *View) (int, error) {
	cursor := x.Store.Cursor()
	defer cursor.Close()
	stale := v.Stale()
	for _, item := range v.Items {
		if item.State != Unsettled && item.State != Settling {
			continue
		}
		entry, err := v.Entry(item.Key)
		if err != nil {
			return 0, err
		}
		indexed, err := v.Hash(entry.ID)
		if err != nil {
			return 0, err
		}
		if _, hash, _ := readForIndex(cursor, item.Key, item.Size); hash != indexed {
			stale++
		}
	}
	return stale, nil
}

// readForIndex returns a file's content and hash, and neither if it is too large or unreadable.
// A file that grows meanwhile gets a new stamp, so the size from its stat will do.
func readForIndex(cursor *store.Cursor, key store.Key, size int64) (content []byte, hash string, err error) {
	if size > fts.MaxFileBytes {
		return nil, "", nil
	}
	if content, err = cursor.Read(key, size); err != nil {
		return nil, "", err
	}
	return content, fts.Hash(content), nil
}
