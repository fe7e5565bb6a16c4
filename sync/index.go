// Package indexsync keeps the index in step with the files, and says where it is not.
//
// A file is always read under the index's write lock, so a commit never puts
// older content over newer. No failure here fails a write to the store.
package indexsync

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"skillz/db"
	"skillz/fts"
	"skillz/internal/fault"
	"skillz/store"
)

// damagedMarker tells the next reindex what a search found: to look for itself
// it would have to read the whole index.
const damagedMarker = "damaged"

// Index is a store with its index, for any number of goroutines. It opens the
// database when first needed, and again when the file has been replaced.
type Index struct {
	Store *store.Store
	// Warn receives what users should know, though the operation succeeds.
	Warn func(error)

	mutex       sync.Mutex
	database    *db.DB
	warnOfLinks sync.Once
	sections    fts.SectionCache
	// ownWatcher takes requests while Watch runs.
	ownWatcher atomic.Pointer[chan request]
}

// New returns the index of a store, to be closed. It touches nothing.
func New(s *store.Store) *Index {
	return &Index{Store: s, Warn: func(error) {}}
}

// Close releases the database.
func (x *Index) Close() {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.closeDatabase()
}

func (x *Index) closeDatabase() {
	if x.database != nil {
		_ = x.database.Close() // Whatever was committed is in the log.
		x.database = nil
	}
}

func (x *Index) folder() string { return x.Store.Path(".index") }

// Path returns the path of the database.
func (x *Index) Path() string { return x.folder() + "/" + db.FileName }

func (x *Index) open(create bool) (_ *db.DB, err error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.database != nil && !x.database.Replaced() {
		return x.database, nil
	}
	x.closeDatabase()
	if create {
		x.database, err = db.Create(x.folder(), onSharedDisk(x.Store.Root()))
	} else {
		x.database, err = db.Open(x.folder())
	}
	return x.database, err
}

// Report passes on an index failure that an operation has worked around, if users can mend it.
func (x *Index) Report(err error) {
	if errors.Is(err, db.ErrCorrupt) {
		x.markDamaged()
	}
	if needsRebuild(err) || errors.Is(err, db.ErrNewer) {
		x.Warn(withRemedy(err))
	}
}

func (x *Index) markDamaged() {
	if root, err := os.OpenRoot(x.Store.Root()); err == nil {
		defer root.Close()
		// Where this cannot be written, neither can a new index.
		if marker, err := root.OpenFile(filepath.Join(".index", damagedMarker), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_ = marker.Close()
		}
	}
}

func (x *Index) isMarkedDamaged() bool {
	_, err := os.Lstat(x.folder() + "/" + damagedMarker)
	return err == nil
}

func needsRebuild(err error) bool {
	return errors.Is(err, db.ErrCorrupt) || errors.Is(err, db.ErrOutdated)
}

func withRemedy(err error) error {
	switch {
	case errors.Is(err, db.ErrOutdated):
		return fault.Hintf(err, "'skillz reindex' updates it")
	case needsRebuild(err):
		return fault.Hintf(err, "'skillz reindex' rebuilds it")
	case errors.Is(err, db.ErrNewer):
		return fault.Hintf(err, "upgrade skillz, or let 'skillz reindex --full' replace the index")
	case errors.Is(err, db.ErrBusy):
		return fault.Hintf(err, "end its transaction, and try again")
	}
	return err
}

// Attendant is what a watch does besides keeping the index current.
type Attendant struct {
	// Ready is called once the watcher can answer searches.
	Ready func(files int)
	// Search serves one connection that has asked for a search. Calls may overlap.
	Search func(context.Context, io.ReadWriter)
}

// These say why Watch did not start.
var (
	ErrWatched     = errors.New("another skillz is already watching this store")
	ErrCannotWatch = errors.New("a watcher could miss changes here, so searches keep checking every file")
)
