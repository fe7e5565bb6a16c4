package indexsync

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"skillz/fts"
	"skillz/internal/parallel"
	"skillz/store"
)

// taskStats is about how many stats make one task.
const taskStats = 256

type folders map[store.Key]*fts.Folder

// sweeper compares a tree with its stamps: one stat for each known file, and a
// listing only of the folders whose own stamp has moved.
type sweeper struct {
	store *store.Store
	now   time.Time
	tasks *parallel.Tasks
	// known is the first goroutine's alone until loaded.
	known folders
	// abandoned has the tasks that are left do nothing.
	abandoned atomic.Bool

	mutex   sync.Mutex
	loaded  bool
	met     []store.Key // The subfolders that were met before that.
	backlog Backlog
	// lost has the reason why a folder could not be opened.
	lost     map[store.Key]error
	unlisted map[store.Key]Item
}

// sweep finds what has changed under a folder since a snapshot, or everything if that is nil.
// The other cores start on the first stamps. This one loads the rest, calls meanwhile, and joins them.
func sweep(s *store.Store, snapshot *fts.Snapshot, under store.Key, meanwhile func(known folders) error) (_ *Backlog, err error) {
	w := &sweeper{
		store: s, now: time.Now(), known: folders{},
		met: []store.Key{under}, lost: map[store.Key]error{}, unlisted: map[store.Key]Item{},
	}
	parallel.Run(func(tasks *parallel.Tasks) {
		w.tasks = tasks
		if err = w.load(snapshot, under); err == nil && meanwhile != nil {
			err = meanwhile(w.known)
		}
		w.abandoned.Store(err != nil)
	})
	if err != nil {
		return nil, err
	}
	return w.finish(), nil
}

func (w *sweeper) load(snapshot *fts.Snapshot, under store.Key) (err error) {
	var batch []*fts.Folder
	if stats := 0; snapshot != nil {
		err = snapshot.Folders(under, func(folder *fts.Folder) {
			w.known[folder.Key] = folder
			if batch, stats = append(batch, folder), stats+1+folder.Files; stats >= taskStats {
				w.visitAll(batch)
				batch, stats = nil, 0
			}
		})
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.loaded = true
	for _, key := range w.met {
		if w.known[key] == nil {
			batch = append(batch, &fts.Folder{Key: key})
		}
	}
	w.visitAll(batch)
	return err
}

// visitAll makes one task of folders that lie close together.
func (w *sweeper) visitAll(folders []*fts.Folder) {
	w.tasks.Go(func() {
		cursor := w.store.Cursor()
		defer cursor.Close()
		for _, known := range folders {
			if !w.abandoned.Load() && !w.skim(cursor, known) {
				folder, err := cursor.Enter(known.Key)
				w.visit(known, folder, err)
			}
		}
	})
}

// meet visits a subfolder, unless the index leads there.
func (w *sweeper) meet(parent *store.Folder, name string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if key := parent.Key.Join(name); !w.loaded {
		w.met = append(w.met, key)
	} else if w.known[key] == nil {
		parent.Lend(w.tasks, func() {
			folder, err := parent.OpenFolder(name)
			if w.visit(&fts.Folder{Key: key}, folder, err); err == nil {
				folder.Close()
			}
		})
	}
}

// finish adds the entries that no listing led to. Where names ignore letter
// case, a stat still finds such a file under its old name, so listings overrule stats.
func (w *sweeper) finish() *Backlog {
	if len(w.lost)+len(w.unlisted) == 0 {
		return &w.backlog
	}
	for _, key := range slices.Sorted(maps.Keys(w.lost)) {
		// What lies under a folder that cannot be opened fails for the same reason.
		if parent, _ := key.Split(); key == "" || w.lost[parent] == nil {
			w.backlog.Err = errors.Join(w.backlog.Err, w.store.Failure(key, w.lost[key]))
		}
	}
	missing := slices.Collect(maps.Values(w.unlisted))
	for key, folder := range w.known {
		if w.lost[key] != nil || w.isUnlisted(key) {
			w.backlog.setListed(key, 0)
			for entry := range folder.Entries() {
				missing = append(missing, gone(key, entry))
			}
		}
	}
	slices.SortFunc(missing, func(a, b Item) int { return cmp.Compare(a.Key, b.Key) })
	missing = slices.Compact(missing)
	infos, _ := w.store.StatAll(keysOf(missing))
	for i, info := range infos {
		missing[i].alias = info.Kind != store.Missing
	}
	w.backlog.Items = append(slices.DeleteFunc(w.backlog.Items, func(item Item) bool { return w.isUnlisted(item.Key) }), missing...)
	return &w.backlog
}

func (w *sweeper) isUnlisted(key store.Key) bool {
	for ; key != ""; key, _ = key.Split() {
		if _, unlisted := w.unlisted[key]; unlisted {
			return true
		}
	}
	return false
}

func gone(folder store.Key, entry fts.Entry) Item {
	if entry.Kind == store.Dir {
		return Item{Key: folder.Join(entry.Name), State: goneFolder}
	}
	return Item{Key: folder.Join(entry.Name), State: Gone}
}
