package store

import (
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"skillz/internal/parallel"
)

// Listing is what lies under a folder.
type Listing struct {
	// Files are sorted by their bytes.
	Files []Key
	// Skipped are links, pipes and devices.
	Skipped []Key
	// Err joins the failures to read folders, whose files are missing here.
	Err error
}

// Walk lists the files under a folder, "" being the root. A missing folder has none.
func (s *Store) Walk(under Key) Listing {
	var all Listing
	var mutex sync.Mutex
	var runs [][]Key
	var visit func(*parallel.Tasks, Key, *Folder, error)
	visit = func(tasks *parallel.Tasks, key Key, folder *Folder, err error) {
		var files, skipped []Key
		if err == nil {
			defer folder.Close()
			err = folder.List(func(name string, kind Kind) {
				switch child := key.Join(name); kind {
				case File:
					files = append(files, child)
				case Dir:
					folder.Lend(tasks, func() {
						subfolder, err := folder.OpenFolder(name)
						visit(tasks, child, subfolder, err)
					})
				default:
					skipped = append(skipped, child)
				}
			})
		}
		slices.Sort(files)
		mutex.Lock()
		defer mutex.Unlock()
		if len(files) > 0 {
			runs = append(runs, files)
		}
		all.Skipped = append(all.Skipped, skipped...)
		all.Err = errors.Join(all.Err, s.Failure(key, err))
	}
	parallel.Run(func(tasks *parallel.Tasks) {
		folder, err := s.OpenFolder(under)
		visit(tasks, under, folder, err)
	})
	slices.SortFunc(runs, slices.Compare)
	all.Files = slices.Concat(runs...)
	slices.Sort(all.Files) // Only a folder that has both files and folders is out of order.
	slices.Sort(all.Skipped)
	return all
}

// Failure describes an error in reading key. That it has gone is no failure.
func (s *Store) Failure(key Key, err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return s.describe("read", key, err)
}

// Entry describes a file to users.
type Entry struct {
	Type    string    `json:"type"`
	Slug    string    `json:"slug"`
	Path    string    `json:"path"`
	Size    int64     `json:"size"`
	ModTime time.Time `json:"mtime"`
}

// Entry describes the file under key.
func (s *Store) Entry(key Key, size int64, modified time.Time) Entry {
	return Entry{key.Type(), key.Slug(), s.Path(key), size, modified.UTC()}
}

// List describes the files under a folder, in order. With an error come those it could reach.
func (s *Store) List(under Key) ([]Entry, error) {
	listing := s.Walk(under)
	infos, err := s.StatAll(listing.Files)
	entries := make([]Entry, 0, len(infos))
	for i, info := range infos {
		if info.Kind == File {
			entries = append(entries, s.Entry(listing.Files[i], info.Size, info.ModTime()))
		}
	}
	return entries, errors.Join(listing.Err, err)
}

// StatAll looks at many keys in parallel.
func (s *Store) StatAll(keys []Key) ([]Info, error) {
	infos, failures := make([]Info, len(keys)), make([]error, len(keys))
	parallel.Spans(len(keys), 512, func(from, to int) {
		cursor := s.Cursor()
		defer cursor.Close()
		for i := from; i < to; i++ {
			info, err := cursor.Stat(keys[i])
			infos[i], failures[i] = info, s.Failure(keys[i], err)
		}
	})
	return infos, errors.Join(failures...)
}
