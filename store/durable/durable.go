// Package durable replaces files so that, whenever the process or the machine
// dies, each is wholly old or wholly new. What a killed writer leaves behind is
// cleared by the next writer in that folder.
package durable

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

const draftPrefix = ".skillz-draft-"

// Draft is content on its way into a folder, not yet under its name.
type Draft struct {
	*os.File
	dir       *os.Root
	name      string
	committed bool
}

// NewDraft starts a draft that will replace target, and takes target's mode,
// or perm less the umask when there is no target yet. Close it when done.
func NewDraft(dir *os.Root, target string, perm fs.FileMode) (*Draft, error) {
	old, err := dir.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return claimSlot(dir, perm)
	case err != nil:
		return nil, err
	case !old.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", target)
	}
	draft, err := claimSlot(dir, 0o600)
	if err != nil {
		return nil, err
	}
	// Some file systems have no modes to keep.
	_ = draft.Chmod(old.Mode().Perm())
	return draft, nil
}

// claimSlot creates the first numbered draft that no living writer holds.
// Reusing a few names is what keeps debris from piling up.
func claimSlot(dir *os.Root, perm fs.FileMode) (*Draft, error) {
	for slot := 0; ; slot++ {
		name := draftPrefix + strconv.Itoa(slot)
		create := func() (*os.File, error) { return dir.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm) }
		file, err := create()
		if errors.Is(err, fs.ErrExist) && removeAbandoned(dir, name) {
			file, err = create()
		}
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		held, err := hold(dir, name, file, true)
		if held {
			return &Draft{File: file, dir: dir, name: name}, nil
		}
		_ = file.Close()
		if err != nil {
			return nil, err
		}
	}
}

func removeAbandoned(dir *os.Root, name string) bool {
	file, err := dir.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	held, _ := hold(dir, name, file, false)
	return held && dir.Remove(name) == nil
}

// Commit makes the draft the folder's file of that name, durably.
func (d *Draft) Commit(name string) error {
	if err := d.Sync(); err != nil {
		return err
	}
	if err := d.dir.Rename(d.name, name); err != nil {
		return err
	}
	d.committed = true
	return SyncFolder(d.dir)
}

// Close discards the draft unless it was committed.
func (d *Draft) Close() error {
	if !d.committed {
		_ = d.dir.Remove(d.name) // The next writer clears it otherwise.
	}
	return d.File.Close()
}

// Replace writes content to the file of that name in dir.
func Replace(dir *os.Root, name string, content io.Reader, perm fs.FileMode) error {
	draft, err := NewDraft(dir, name, perm)
	if err != nil {
		return err
	}
	defer draft.Close()
	if _, err := io.Copy(draft.File, content); err != nil {
		return err
	}
	return draft.Commit(name)
}

// WriteFile is os.WriteFile made atomic and durable. As that does, it writes
// through a symlink and keeps an existing file's mode.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := Replace(dir, filepath.Base(path), bytes.NewReader(data), perm); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}
