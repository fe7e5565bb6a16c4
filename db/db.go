// Package db opens the index's SQLite database, migrates it and runs its
// transactions. Each transaction checks the schema's version for itself, since
// another process may rebuild the database at any time.
package db

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/jmoiron/sqlx"
	_ "modernc.org/sqlite" // The driver.
)

const (
	// FileName is the database's name in its folder.
	FileName = "index.db"
	// busyWait is how many milliseconds SQLite itself waits for a lock, in each of our attempts.
	busyWait    = 3
	connections = 4
)

// DB is an open index database, for any number of goroutines.
type DB struct {
	pool *sqlx.DB
	path string      // Empty in memory.
	file fs.FileInfo // What path named when it was opened.
	// lent has a value for each connection in use.
	lent chan struct{}

	mutex  sync.Mutex
	idle   []*connection
	closed bool
}

// Open opens the database in folder, or returns ErrMissing.
func Open(folder string) (*DB, error) {
	path := join(folder, FileName)
	if _, err := expect(folder, fs.ModeDir); err != nil {
		return nil, err
	}
	file, err := expect(path, 0)
	if err != nil {
		return nil, err
	}
	return open(path, "rw", file)
}

// join does not clean the path: after a link, ".." is not the folder that is written before it.
func join(folder, name string) string { return folder + string(filepath.Separator) + name }

// expect refuses a link, which could lead outside the store, or a pipe, which would hang.
func expect(path string, kind fs.FileMode) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrMissing
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrReadOnly, err)
	case info.Mode().Type() != kind:
		return nil, fmt.Errorf("%w: %s is a link or of the wrong kind", ErrCorrupt, path)
	}
	return info, nil
}

// Create opens the database in folder, and first makes both where they are
// missing. Where others share the disk, it does without a write-ahead log.
func Create(folder string, sharedDisk bool) (*DB, error) {
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%w: %w", ErrReadOnly, err)
	}
	d, err := Open(folder)
	if !errors.Is(err, ErrMissing) {
		return d, err
	}
	if err := initialize(folder, sharedDisk); err != nil {
		return nil, err
	}
	return Open(folder)
}

// Memory returns a database that lasts until it is closed.
func Memory() (*DB, error) {
	pool, err := openPool(":memory:")
	return &DB{pool: pool, lent: make(chan struct{}, 1)}, err
}

func open(path, mode string, file fs.FileInfo) (*DB, error) {
	pool, err := newPool(path, mode)
	return &DB{pool: pool, path: path, file: file, lent: make(chan struct{}, connections)}, err
}

func newPool(path, mode string) (*sqlx.DB, error) {
	pool, err := openPool("file:" + url.PathEscape(path) + "?mode=" + mode + "&_busy_timeout=" + strconv.Itoa(busyWait) +
		"&_synchronous=NORMAL&_pragma=journal_size_limit(1048576)")
	if err == nil {
		pool.SetMaxIdleConns(0) // DB keeps those.
	}
	return pool, err
}

func openPool(source string) (*sqlx.DB, error) {
	if err := extendSQLite(); err != nil {
		return nil, err
	}
	return sqlx.Open("sqlite", source)
}

// Replaced reports whether the database's path no longer names the open file.
func (d *DB) Replaced() bool {
	if d.path == "" {
		return false
	}
	now, err := os.Lstat(d.path)
	return err != nil || !os.SameFile(now, d.file)
}
