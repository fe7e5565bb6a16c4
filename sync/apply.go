package indexsync

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"skillz/db"
	"skillz/fts"
	"skillz/internal/parallel"
	"skillz/store"
)

const (
	// batchBytes and batchFiles bound one transaction, and with it memory.
	batchBytes = 64 << 20
	batchFiles = 50_000
	// cutters keep ahead of SQLite's one writer.
	cutters = 2
	// bulkBytes is text whose postings take FTS5 tens of milliseconds to merge.
	bulkBytes = 1 << 20
)

// Summary counts what a sync did to the index.
type Summary struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
	Files   int `json:"files"`
}

// manner is how long a sync waits for the lock, and how much waste it leaves.
type manner struct {
	patience time.Duration
	maxWaste float64
}

// inPassing is for a sync that a user did not ask for, and waits on all the same.
func inPassing() manner { return manner{150 * time.Millisecond, 0.33} }

// thorough is for a sync that is the job.
func thorough() manner { return manner{20 * time.Second, 0.1} }

// syncer applies one backlog.
type syncer struct {
	manner
	store    *store.Store
	database *db.DB
	progress Progress

	Summary
	version fts.Version
	// written counts the text that was indexed.
	written int64
	// surprised reports that the index or a file was not as the backlog said.
	surprised bool
	unsettled bool
	// doubtful reports a file that has several names, or that could not be looked at.
	doubtful bool
}

// Progress is told how many of the files to sync are done.
type Progress func(done, total int)

func (s *syncer) apply(ctx context.Context, backlog *Backlog) error {
	s.version, s.written = backlog.basis, 0
	items := slices.Clone(backlog.Items)
	// Where a file has replaced a folder, or the reverse, the item for what is there now stays.
	slices.SortFunc(items, func(a, b Item) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.State, b.State)) })
	items = slices.CompactFunc(items, func(a, b Item) bool { return a.Key == b.Key })
	for done, first := 0, true; first || done < len(items); first = false {
		version, err := fts.Write(ctx, s.database, s.patience, func(w *fts.Writer) error {
			// Any two empty indexes are alike.
			s.surprised = s.surprised || w.Version != s.version && w.Serial+s.version.Serial > 0
			count, err := s.writeBatch(ctx, w, items[done:min(done+batchFiles, len(items))], func(count int) {
				if s.progress != nil {
					s.progress(done+count, len(items))
				}
			})
			if done += count; err != nil || done < len(items) {
				return err
			}
			return s.finish(w, backlog)
		})
		if err != nil {
			return err
		}
		if s.version.Serial > 0 && version.Generation != s.version.Generation {
			return fts.ErrRebuilt
		}
		s.version = version
	}
	return nil
}

func (s *syncer) finish(w *fts.Writer, backlog *Backlog) error {
	s.Files = w.Files
	for folder, stamp := range backlog.listed {
		if s.surprised {
			stamp = 0
		}
		if err := w.SetFolderStamp(folder, stamp); err != nil {
			return err
		}
	}
	switch {
	case w.Waste() > s.maxWaste:
		return w.Compact()
	case s.written > max(bulkBytes, w.Bytes/4):
		return w.Shelve()
	}
	return nil
}

// update is an item on its way into the index.
type update struct {
	Item
	old     fts.Entry
	oldHash string

	info     store.Info
	settled  bool
	document *fts.Document // Nil if the content is what the index has.
}

// writeBatch writes the first of the items, and returns how many.
func (s *syncer) writeBatch(ctx context.Context, w *fts.Writer, items []Item, progress func(int)) (count int, err error) {
	updates, err := s.plan(w, items)
	if err != nil {
		return 0, err
	}
	for group := range s.read(updates) {
		for _, u := range group {
			if err := s.write(w, u); err != nil {
				return 0, err
			}
		}
		count += len(group)
		if progress(count); ctx.Err() != nil {
			return 0, ctx.Err()
		}
	}
	return count, nil
}

// plan takes one batch of items, in the order of their rows.
func (s *syncer) plan(w *fts.Writer, items []Item) ([]update, error) {
	now := time.Now()
	infos, err := s.store.StatAll(keysOf(items))
	s.surprised, s.doubtful = s.surprised || err != nil, s.doubtful || err != nil
	var updates []update
	for i, size := 0, int64(0); i < len(items) && size < batchBytes; i++ {
		u := update{Item: items[i], info: infos[i], settled: infos[i].Settled(now)}
		if u.alias && !s.surprised {
			u.info = store.Info{}
		}
		if u.old, err = w.Entry(u.Key); err == nil && u.old.Kind == store.File {
			u.oldHash, err = w.Hash(u.old.ID)
		}
		if err != nil {
			return nil, err
		}
		updates, size = append(updates, u), size+indexedSize(u.info.Size)
	}
	// The id 0 of a new file wraps around to come last.
	slices.SortStableFunc(updates, func(a, b update) int { return cmp.Compare(uint64(a.old.ID-1), uint64(b.old.ID-1)) })
	return updates, nil
}

func indexedSize(size int64) int64 {
	if size > fts.MaxFileBytes {
		return 0
	}
	return size
}

// read reads and cuts the files in parallel, and yields them in order.
func (s *syncer) read(updates []update) func(func([]update) bool) {
	const groupFiles, groupBytes = 256, 1 << 20
	var groups [][]update
	for start, size, i := 0, int64(0), 0; i < len(updates); i++ {
		if size += indexedSize(updates[i].info.Size); size >= groupBytes || i-start == groupFiles || i == len(updates)-1 {
			groups, start, size = append(groups, updates[start:i+1]), i+1, 0
		}
	}
	return parallel.Ordered(len(groups), cutters, cutters, func(i int, emit func([]update) bool) {
		cursor, cutter := s.store.Cursor(), &fts.Cutter{}
		defer cursor.Close()
		group := slices.Clone(groups[i]) // So that its documents are freed with it.
		for j := range group {
			group[j].read(cursor, cutter)
		}
		emit(group)
	})
}

func (u *update) read(cursor *store.Cursor, cutter *fts.Cutter) {
	if u.info.Kind != store.File {
		return
	}
	content, hash, err := readForIndex(cursor, u.Key, u.info.Size)
	if errors.Is(err, fs.ErrNotExist) {
		u.info = store.Info{}
		return
	}
	if u.old.Kind != store.File || hash != u.oldHash {
		u.document = cutter.Cut(u.Key, content, hash)
	}
}

func (s *syncer) write(w *fts.Writer, u update) error {
	wasFile := u.old.Kind == store.File
	if u.info.Kind != store.File {
		s.surprised = s.surprised || u.IsFile() || u.State == addedFolder && u.info.Kind != store.Dir
		if wasFile {
			s.Removed++
		}
		return w.NoFile(u.old, u.Key, u.info.Kind)
	}
	s.unsettled, s.doubtful = s.unsettled || !u.settled, s.doubtful || u.info.Linked
	if !wasFile {
		s.Added++
	} else if u.document != nil || u.oldHash == "" && u.old.Stamp != u.info.Stamp() {
		s.Changed++
	}
	if u.document == nil {
		return w.Restamp(u.old, u.Key, u.info, u.settled)
	}
	s.written += indexedSize(u.info.Size)
	return w.Put(u.old, u.document, u.info, u.settled)
}
