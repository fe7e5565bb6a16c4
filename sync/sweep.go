package indexsync

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"skillz/fts"
	"skillz/internal/parallel"
	"skillz/store"
)

// smallChunk is the size up to which a chunk is not worth a descriptor of its own.
const smallChunk = 4 << 10

// sweeper compares a tree with its stamps: one stat for each known file, and a
// listing only of the folders whose own stamp has moved.
type sweeper struct {
	store *store.Store
	known map[store.Key]*fts.Folder
	now   time.Time
	tasks *parallel.Tasks

	mutex    sync.Mutex
	backlog  Backlog
	visited  map[store.Key]bool
	unlisted map[store.Key]Item
}

func sweep(s *store.Store, known map[store.Key]*fts.Folder, under store.Key) *Backlog {
	w := &sweeper{store: s, known: known, now: time.Now(), visited: make(map[store.Key]bool, len(known)), unlisted: map[store.Key]Item{}}
	parallel.Run(func(tasks *parallel.Tasks) {
		w.tasks = tasks
		folder, err := s.OpenFolder(under)
		w.visit(under, folder, err)
	})
	w.addMissing()
	return &w.backlog
}

// addMissing adds the entries that no listing led to. Where names ignore letter
// case, a stat still finds such a file under its old name, so listings overrule stats.
func (w *sweeper) addMissing() {
	missing := slices.Collect(maps.Values(w.unlisted))
	for key, folder := range w.known {
		if w.visited[key] && !w.isUnlisted(key) {
			continue
		}
		w.backlog.setListed(key, 0)
		for _, chunk := range folder.Chunks {
			for entry := range chunk.Entries() {
				missing = append(missing, gone(key, entry))
			}
		}
	}
	if len(missing) == 0 {
		return
	}
	slices.SortFunc(missing, func(a, b Item) int { return cmp.Compare(a.Key, b.Key) })
	missing = slices.Compact(missing)
	infos, _ := w.store.StatAll(keysOf(missing))
	for i, info := range infos {
		missing[i].alias = info.Kind != store.Missing
	}
	w.backlog.Items = append(slices.DeleteFunc(w.backlog.Items, func(item Item) bool { return w.isUnlisted(item.Key) }), missing...)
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

func (w *sweeper) add(part *Backlog) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.backlog.merge(part)
}

func (w *sweeper) spawn(folder *store.Folder, task func(*Backlog)) {
	folder.Lend(w.tasks, func() {
		var part Backlog
		task(&part)
		if !part.isBlank() {
			w.add(&part)
		}
	})
}

func (w *sweeper) visit(key store.Key, folder *store.Folder, err error) {
	if err != nil {
		w.add(&Backlog{Err: w.store.Failure(key, err)})
		return
	}
	w.markVisited(key)
	defer folder.Close()
	known := w.known[key]
	if known == nil {
		known = &fts.Folder{}
	}
	for _, chunk := range known.Chunks {
		w.spawn(folder, func(part *Backlog) { w.check(folder, chunk, part) })
	}
	// Added last, so it starts first: a listing cannot be shared out.
	if info, err := folder.Info(); err != nil || info.Stamp() != known.Stamp {
		w.spawn(folder, func(part *Backlog) { w.list(folder, known, info, part) })
	}
}

func (w *sweeper) markVisited(key store.Key) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.visited[key] = true
}

// skim vouches for a small folder of unchanged files. To open it would cost as much as their stats.
func (w *sweeper) skim(parent *store.Folder, name string, known *fts.Folder) (unchanged bool) {
	if known == nil || len(known.Chunks) != 1 || len(known.Chunks[0]) > smallChunk {
		return false
	}
	for entry := range known.Chunks[0].Entries() {
		if entry.Kind != store.File {
			return false
		}
	}
	if info, _ := parent.Stat(name); info.Kind != store.Dir || info.Stamp() != known.Stamp {
		return false
	}
	for entry := range known.Chunks[0].Entries() {
		if info, _ := parent.StatBelow(name, entry.Name); info.Linked || compare(entry, info, w.now) != fresh {
			return false
		}
	}
	return true
}

func (w *sweeper) descend(parent *store.Folder, name string) {
	w.spawn(parent, func(part *Backlog) {
		key := parent.Key.Join(name)
		if w.skim(parent, name, w.known[key]) {
			w.markVisited(key)
			return
		}
		folder, err := parent.OpenFolder(name)
		if errors.Is(err, fs.ErrNotExist) {
			part.Items = append(part.Items, Item{Key: key, State: goneFolder})
		}
		w.visit(key, folder, err)
	})
}

// check looks at the names that the index has.
func (w *sweeper) check(folder *store.Folder, chunk fts.Chunk, part *Backlog) {
	own := folder
	if len(chunk) > smallChunk {
		if reopened, err := folder.Reopen(); err == nil {
			own = reopened
			defer own.Close()
		}
	}
	for entry := range chunk.Entries() {
		if entry.Kind == store.Dir {
			w.descend(folder, entry.Name)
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
	for _, chunk := range known.Chunks {
		for entry := range chunk.Entries() {
			kinds[entry.Name] = entry.Kind
		}
	}
	err := folder.List(func(name string, kind store.Kind) {
		indexed := kinds[name]
		delete(kinds, name)
		switch kind {
		case indexed:
		case store.Dir:
			part.Items = append(part.Items, Item{Key: folder.Key.Join(name), State: addedFolder})
			w.descend(folder, name)
		case store.File:
			part.Items = append(part.Items, Item{Key: folder.Key.Join(name), State: Added})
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
