package db

import (
	"errors"
	"fmt"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// These say why an index cannot be used. Each calls for something different:
// in particular, one that is busy or read-only must never be taken for damaged.
var (
	ErrMissing  = errors.New("there is no index")
	ErrBusy     = errors.New("another program holds the index")
	ErrReadOnly = errors.New("the index cannot be written")
	ErrCorrupt  = errors.New("the index is damaged")
	ErrOutdated = errors.New("the index was made by an older skillz")
	ErrNewer    = errors.New("the index was made by a newer skillz")
)

// classify wraps an error of SQLite's in the reason that it stands for.
func classify(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	// Our extension is merely the first to read the file.
	detail := strings.Replace(err.Error(), ": automatic extension loading failed: ", "", 1)
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
		return ErrBusy
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		return fmt.Errorf("%w: %s", ErrReadOnly, detail)
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_ERROR:
		// Our own statements fail only on a schema or rows that are not ours.
		return fmt.Errorf("%w: %s", ErrCorrupt, detail)
	}
	return err
}
