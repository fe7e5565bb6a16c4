package db

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"modernc.org/sqlite"

	"skillz/store/durable"
)

// sidecars are the files that SQLite keeps beside a database.
var sidecars = [...]string{"-wal", "-shm", "-journal"}

// initialize makes an empty database under another name and renames it, so that
// no process meets one whose journal mode is still being chosen.
func initialize(folder string, sharedDisk bool) error {
	return locked(folder, func(dir *os.Root) error {
		if _, err := dir.Lstat(FileName); err == nil {
			return nil
		}
		const draft = "draft.db"
		if err := errors.Join(remove(dir, FileName), remove(dir, draft), dir.WriteFile(".gitignore", []byte("*\n"), 0o600)); err != nil {
			return err
		}
		_ = dir.Chmod(".", 0o700) // The index holds every file's text. Some disks have no modes.
		pool, err := newPool(join(folder, draft), "rwc")
		if err != nil {
			return err
		}
		settings := "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL"
		if sharedDisk {
			settings = "PRAGMA auto_vacuum = FULL"
		}
		_, err = pool.Exec(settings)
		if err := errors.Join(err, pool.Close()); err != nil {
			return classify(err)
		}
		return dir.Rename(draft, FileName)
	})
}

func locked(folder string, change func(*os.Root) error) error {
	dir, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	unlock, err := durable.Lock(dir)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrReadOnly, err)
	}
	defer unlock()
	return change(dir)
}

func remove(dir *os.Root, name string) error {
	err := dir.RemoveAll(name)
	for _, suffix := range sidecars {
		err = errors.Join(err, dir.RemoveAll(name+suffix))
	}
	return err
}

// Remove deletes a database that is too damaged for Reset.
func Remove(folder string) error {
	if _, err := expect(folder, fs.ModeDir); errors.Is(err, ErrCorrupt) {
		return os.Remove(folder)
	}
	return locked(folder, func(dir *os.Root) error { return remove(dir, FileName) })
}

// Reset empties the database in place, so that processes that have it open
// follow. It reads nothing of the old content.
func (d *DB) Reset(ctx context.Context, patience time.Duration) error {
	err := d.withConnection(ctx, patience, func(conn *connection) error {
		return retry(ctx, patience, func() error { return conn.Raw(restoreFromNothing) })
	})
	if err != nil {
		return err
	}
	return d.Checkpoint(ctx, 0)
}

func restoreFromNothing(driverConn any) error {
	restore, err := driverConn.(interface {
		NewRestore(source string) (*sqlite.Backup, error)
	}).NewRestore(":memory:")
	if err != nil {
		return err
	}
	_, err = restore.Step(-1)
	if finished := restore.Finish(); err == nil {
		err = finished
	}
	return err
}

// Checkpoint moves the write-ahead log into the database and empties it. Given
// no patience, it leaves the log to a later checkpoint if a reader still needs it.
func (d *DB) Checkpoint(ctx context.Context, patience time.Duration) error {
	err := d.withConnection(ctx, patience, func(conn *connection) error {
		return retry(ctx, patience, func() error {
			var busy bool
			var pages, moved int
			if err := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved); !busy {
				return err
			}
			return ErrBusy
		})
	})
	if patience == 0 && errors.Is(err, ErrBusy) {
		return nil
	}
	return err
}

// Size returns the bytes that the database in folder takes, with its log.
func Size(folder string) (size int64) {
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Lstat(join(folder, FileName+suffix)); err == nil {
			size += info.Size()
		}
	}
	return size
}
