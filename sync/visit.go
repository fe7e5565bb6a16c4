package indexsync

import (
	"skillz/fts"
	"skillz/store"
)

// fewFiles are quicker to reach by their paths than their folder is to open.
const fewFiles = 24

// visit compares one folder with what is known of it. A folder of several chunks is shared between the cores.
func (w *sweeper) visit(known *fts.Folder, folder *store.Folder, err error) {
	if err != nil {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.lost[known.Key] = err
		return
	}
	run, shared := w.do, len(known.Chunks) > 1
	if shared {
		run = func(task func(*Backlog)) { folder.Lend(w.tasks, func() { w.do(task) }) }
	}
	for _, chunk := range known.Chunks {
		run(func(part *Backlog) { w.check(folder, chunk, shared, part) })
	}
	// Added last, so it starts first: a listing cannot be shared out.
	if info, err := folder.Info(); err != nil || info.Stamp() != known.Stamp {
		run(func(part *Backlog) { w.list(folder, known, info, part) })
	}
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
			w.meet(folder, entry.Name)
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
			w.meet(folder, name)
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
