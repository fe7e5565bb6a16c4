package durable

import (
	"errors"
	"io/fs"
	"os"
)

const lockName = ".skillz-lock"

// Lock waits until no other process or goroutine holds dir's lock, and takes
// it. The lock dies with its process, and leaves no file once released.
func Lock(dir *os.Root) (unlock func(), err error) {
	for {
		if info, err := dir.Lstat(lockName); err == nil && !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "lock", Path: lockName, Err: errors.New("not a regular file")}
		}
		file, err := dir.OpenFile(lockName, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return nil, err
		}
		held, err := hold(dir, lockName, file, true)
		if held {
			return func() {
				_ = dir.Remove(lockName) // The next holder removes it otherwise.
				_ = file.Close()
			}, nil
		}
		_ = file.Close()
		if err != nil {
			return nil, err
		}
	}
}

// hold locks file, and reports whether it is then still what dir calls name:
// the holder before may have removed or renamed it.
func hold(dir *os.Root, name string, file *os.File, wait bool) (bool, error) {
	if locked, err := lockFile(file, wait); !locked {
		return false, err
	}
	opened, err := file.Stat()
	if err != nil {
		return false, err
	}
	named, err := dir.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && os.SameFile(opened, named), err
}
