// Package store keeps plain files under <root>/<type>/<slug>. The files are the
// truth: this package knows no index. Nothing is read or written through a link
// that leaves the root, and a write is whole or has not happened.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"skillz/internal/fault"
)

// FolderName is the name of a project's store.
const FolderName = ".skillz"

// Store is a root folder, which need not exist yet.
type Store struct {
	root string
}

// New returns the store at root. It touches nothing.
func New(root string) *Store { return &Store{root} }

// Locate returns the store that $SKILLZ_DIR names, else the one in project.
func Locate(getenv func(string) string, project string) *Store {
	if root := getenv("SKILLZ_DIR"); root != "" {
		return New(root)
	}
	return New(filepath.Join(project, FolderName))
}

// Root returns the root as it was given.
func (s *Store) Root() string { return s.root }

// Path returns the path that users are shown for key.
func (s *Store) Path(key Key) string {
	return strings.TrimRight(s.root, "/") + "/" + string(key)
}

// Exists reports whether there may be anything at the root.
func (s *Store) Exists() bool {
	_, err := os.Stat(s.root)
	return !errors.Is(err, fs.ErrNotExist)
}

// Open opens a file for reading. A missing one is a fault.Miss.
func (s *Store) Open(key Key) (*os.File, error) {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return nil, s.describe("read", key, err)
	}
	defer root.Close()
	file, _, err := openRegular(root, string(key), os.O_RDONLY)
	return file, s.describe("read", key, err)
}

var errNotRegular = errors.New("not a regular file")

func openRegular(dir *os.Root, name string, flag int) (*os.File, fs.FileInfo, error) {
	// Without O_NONBLOCK, opening a named pipe waits for its other end.
	file, err := dir.OpenFile(name, flag|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errNotRegular
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// describe names the operation and the path that the user knows.
func (s *Store) describe(operation string, key Key, err error) error {
	switch {
	case err == nil || fault.KindOf(err) != fault.Failure:
		return err
	case errors.Is(err, fs.ErrNotExist) && operation != "save":
		return fault.Missf("%s: %w", s.Path(key), ErrNotFound)
	}
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // A wrapped one names another file.
		err = pathErr.Err
	}
	return fmt.Errorf("%s %s: %w", operation, s.Path(key), err)
}

// ErrNotFound is why a missing file is a miss.
var ErrNotFound = errors.New("not found")
