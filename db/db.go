// Package db opens the index's SQLite database, migrates it and runs its
// transactions. Each transaction checks the schema's version for itself, since
// another process may rebuild the database at any time.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
	_ "modernc.org/sqlite" // The driver.

	"skillz/migrations"
)

const (
	// FileName is the database's name in its folder.
	FileName = "index.db"
	// busyWait is how many milliseconds SQLite itself waits for a lock, in each of our attempts.
	busyWait = "3"
	// readPatience outlasts another process's recovery or closing checkpoint, which alone keep readers out.
	readPatience = 100 * time.Millisecond
	connections  = 4
)

// DB is an open index database, for any number of goroutines.
type DB struct {
	pool *sqlx.DB
	path string      // Empty in memory.
	file fs.FileInfo // What path named when it was opened.
}

// Open opens the database in folder, or returns ErrMissing.
func Open(folder string) (*DB, error) {
	path := filepath.Join(folder, FileName)
	if _, err := expect(folder, fs.ModeDir); err != nil {
		return nil, err
	}
	file, err := expect(path, 0)
	if err != nil {
		return nil, err
	}
	pool, err := connect(path, "rw")
	return &DB{pool, path, file}, err
}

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
	pool, err := sqlx.Open("sqlite", ":memory:")
	if err == nil {
		pool.SetMaxOpenConns(1)
	}
	return &DB{pool: pool}, err
}

func connect(path, mode string) (*sqlx.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	path = strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23").Replace(filepath.ToSlash(path))
	pool, err := sqlx.Open("sqlite", "file:"+path+"?mode="+mode+"&_busy_timeout="+busyWait+
		"&_txlock=immediate&_synchronous=NORMAL&_pragma=journal_size_limit(1048576)")
	if err == nil {
		pool.SetMaxOpenConns(connections)
		pool.SetMaxIdleConns(connections)
	}
	return pool, err
}

// Replaced reports whether the database's path no longer names the open file.
func (d *DB) Replaced() bool {
	if d.path == "" {
		return false
	}
	now, err := os.Lstat(d.path)
	return err != nil || !os.SameFile(now, d.file)
}

// Shrink closes the idle connections, which frees the memory that a large write took.
func (d *DB) Shrink() {
	d.pool.SetMaxIdleConns(0)
	d.pool.SetMaxIdleConns(connections)
}

// Close closes the database once its transactions have ended.
func (d *DB) Close() error { return d.pool.Close() }

// Read runs read on one snapshot of the database.
func (d *DB) Read(ctx context.Context, read func(*sqlx.Tx) error) error {
	var version int
	tx, err := retry(ctx, readPatience, func() (*sqlx.Tx, error) {
		tx, err := d.pool.BeginTxx(ctx, &sql.TxOptions{ReadOnly: true})
		if err != nil {
			return nil, err
		}
		if version, err = versionOf(tx); err != nil {
			_ = tx.Rollback() // Nothing was written.
		}
		return tx, err
	})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // Nothing was written.
	switch {
	case version == 0:
		return ErrMissing
	case version < migrations.Latest:
		return ErrOutdated
	}
	return classify(read(tx))
}

// Write runs write under the database's one write lock, on the latest schema.
// It waits its turn behind others while they keep committing, and gives up with
// ErrBusy when one has held the lock for longer than patience.
func (d *DB) Write(ctx context.Context, patience time.Duration, write func(*sqlx.Tx) error) error {
	conn, err := retry(ctx, patience, func() (*sqlx.Conn, error) { return d.pool.Connx(ctx) })
	if err != nil {
		return err
	}
	defer conn.Close()
	var tx *sqlx.Tx
	for seen, turns := int64(-1), 0; ; turns++ {
		tx, err = retry(ctx, patience/2, func() (*sqlx.Tx, error) { return conn.BeginTxx(ctx, nil) })
		if err == nil {
			break
		}
		before := seen
		if !errors.Is(err, ErrBusy) || patience == 0 || turns == 50 || conn.GetContext(ctx, &seen, "PRAGMA data_version") != nil || seen == before {
			return err
		}
	}
	defer tx.Rollback() //nolint:errcheck // Does nothing after Commit.
	if err := migrate(tx); err != nil {
		return classify(err)
	}
	if err := write(tx); err != nil {
		return classify(err)
	}
	return classify(tx.Commit())
}

// retry repeats an attempt while it finds the database busy.
func retry[T any](ctx context.Context, patience time.Duration, attempt func() (T, error)) (T, error) {
	for start := time.Now(); ; time.Sleep(min(time.Since(start)/8+time.Millisecond, 20*time.Millisecond)) {
		result, err := attempt()
		if err = classify(err); !errors.Is(err, ErrBusy) || time.Since(start) >= patience || ctx.Err() != nil {
			return result, err
		}
	}
}

func versionOf(tx *sqlx.Tx) (version int, err error) {
	if err = tx.Get(&version, "PRAGMA user_version"); err == nil && version > migrations.Latest {
		err = ErrNewer
	}
	return version, err
}

func migrate(tx *sqlx.Tx) error {
	version, err := versionOf(tx)
	for ; err == nil && version < migrations.Latest; version++ {
		var step string
		if step, err = migrations.Step(version + 1); err == nil {
			_, err = tx.Exec(fmt.Sprintf("%s; PRAGMA user_version = %d", step, version+1))
		}
	}
	return err
}
