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

const (
	// fewFiles are quicker to reach by their paths than their folder is to open.
	fewFiles = 24
	// taskStats is about how many stats make one task.
	taskStats = 256
)

type folders map[store.Key]*fts.Folder

// sweeper compares a tree with its stamps: one stat for each known file, and a
// listing only of the folders whose own stamp has moved.
type sweeper struct {
	store *store.Store
	now   time.Time
	tasks *parallel.Tasks
	// known is the first goroutine's alone until loaded.
	known     folders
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
	w.visitAll(batch)
	w.mutex.Lock()
	w.loaded = true
	w.mutex.Unlock()
	for _, key := range w.met {
		w.meet(key)
	}
	return err
}

// meet visits a folder, unless the index leads there.
func (w *sweeper) meet(key store.Key) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.loaded {
		w.met = append(w.met, key)
	} else if w.known[key] == nil {
		w.visitAll([]*fts.Folder{{Key: key}})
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

func (w *sweeper) do(task func(*Backlog)) {
	if w.abandoned.Load() {
		return
	}
	var part Backlog
	if task(&part); !part.isBlank() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.backlog.merge(&part)
	}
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

func (w *sweeper) visit(known *fts.Folder, folder *store.Folder, err error) {
	if err != nil {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.lost[known.Key] = err
		return
	}
	run := w.do
	if len(known.Chunks) > 1 {
		run = func(task func(*Backlog)) { folder.Lend(w.tasks, func() { w.do(task) }) }
	}
	for _, chunk := range known.Chunks {
		run(func(part *Backlog) { w.check(folder, chunk, len(known.Chunks) > 1, part) })
	}
	// Added last, so it starts first: a listing cannot be shared out.
	if info, err := folder.Info(); err != nil || info.Stamp() != known.Stamp {
		run(func(part *Backlog) { w.list(folder, known, info, part) })
	}
}

// skim vouches for a small folder of unchanged files. To open it would cost as much as their stats.
func (w *sweeper) skim(cursor *store.Cursor, known *fts.Folder) (unchanged bool) {
	if known.Key == "" || known.Files > fewFiles {
		return false
	}
	for entry := range known.Entries() {
		if entry.Kind != store.File {
			return false
		}
	}
	above, name := known.Key.Split()
	parent, err := cursor.Enter(above)
	if err != nil {
		return false
	}
	if info, _ := parent.Stat(name); info.Kind != store.Dir || info.Stamp() != known.Stamp {
		return false
	}
	for entry := range known.Entries() {
		if info, _ := parent.StatBelow(name, entry.Name); info.Linked || compare(entry, info, w.now) != fresh {
			return false
		}
	}
	return true
}

// check looks at the names that the index has.
func (w *sweeper) check(folder *store.Folder, chunk fts.Chunk, shared bool, part *Backlog) {
	own := folder
	if shared {
		if reopened, err := folder.Reopen(); err == nil {
			own = reopened
			defer own.Close()
		}
	}
	for entry := range chunk.Entries() {
		if entry.Kind == store.Dir {
			w.meet(folder.Key.Join(entry.Name))
			continue
		}
		info, err := own.Stat(entry.Name)
		state := compare(entry, info, w.now)
		if err != nil {
			state = Changed // Whoever reads the file will tell why it cannot.
		}
		if state != fresh {
			part.Items = append(part.Items, Item{Key: folder.Key.Join(entry.Name), State: state, Size: info.Size})
		}
		part.linked = part.linked || info.Linked
	}
}

// list looks for the names that the index lacks, and for those that it has too many.
func (w *sweeper) list(folder *store.Folder, known *fts.Folder, info store.Info, part *Backlog) {
	kinds := make(map[string]store.Kind, min(known.Files, len(known.Chunks)<<10))
	for entry := range known.Entries() {
		kinds[entry.Name] = entry.Kind
	}
	err := folder.List(func(name string, kind store.Kind) {
		indexed := kinds[name]
		delete(kinds, name)
		switch kind {
		case indexed:
		case store.Dir:
			part.Items = append(part.Items, Item{Key: folder.Key.Join(name), State: addedFolder})
			w.meet(folder.Key.Join(name))
		case store.File:
			part.Items = append(part.Items, Item{Key: folder.Key.Join(name), State: Added})
		default:
			if indexed == store.Dir {
				part.Items = append(part.Items, Item{Key: folder.Key.Join(name), State: goneFolder})
			}
		}
	})
	if part.Err = w.store.Failure(folder.Key, err); err == nil {
		w.mutex.Lock()
		for name, kind := range kinds {
			w.unlisted[folder.Key.Join(name)] = gone(folder.Key, fts.Entry{Name: name, Kind: kind})
		}
		w.mutex.Unlock()
	}
	if part.youngFolders = !info.Settled(w.now); err == nil && info.Kind == store.Dir && !part.youngFolders {
		part.setListed(folder.Key, info.Stamp())
	}
}
