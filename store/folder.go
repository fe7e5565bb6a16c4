package store

import (
	"errors"
	"io"
	"io/fs"
	"runtime"
	"strings"
	"sync/atomic"

	"skillz/internal/parallel"
)

// Folder is an open folder of the store. It never follows a link, and opens
// only visible names, so nothing reached through it lies outside the store.
type Folder struct {
	Key    Key
	handle folderHandle
	// sharers counts the Close calls still due besides the first.
	sharers atomic.Int32
}

// Content is an open file.
type Content interface {
	io.ReaderAt
	Size() (int64, error)
	io.Closer
}

// OpenFolder opens the folder under key, "" being the root.
func (s *Store) OpenFolder(key Key) (*Folder, error) {
	handle, err := openRootHandle(s.root)
	if err != nil {
		return nil, err
	}
	folder := &Folder{handle: handle}
	if key == "" {
		return folder, nil
	}
	for name := range strings.SplitSeq(string(key), "/") {
		parent := folder
		folder, err = parent.OpenFolder(name)
		parent.Close()
		if err != nil {
			return nil, err
		}
	}
	return folder, nil
}

// OpenFolder opens a subfolder.
func (f *Folder) OpenFolder(name string) (*Folder, error) {
	if !reachable(name) {
		return nil, fs.ErrNotExist
	}
	handle, err := f.handle.openFolder(name)
	if err != nil {
		return nil, err
	}
	return &Folder{Key: f.Key.Join(name), handle: handle}, nil
}

// Reopen returns the same folder for another goroutine. Cores that share one
// descriptor fight over its reference count.
func (f *Folder) Reopen() (*Folder, error) {
	handle, err := f.handle.reopen()
	return &Folder{Key: f.Key, handle: handle}, err
}

// Open opens a file.
func (f *Folder) Open(name string) (Content, error) {
	if !reachable(name) {
		return nil, fs.ErrNotExist
	}
	return f.handle.openFile(name)
}

// Stat looks at a name. One that is not there is of kind Missing, and no error.
func (f *Folder) Stat(name string) (Info, error) {
	if !reachable(name) {
		return Info{}, nil
	}
	info, err := f.handle.stat(name)
	if err != nil && errors.Is(err, fs.ErrNotExist) {
		return Info{}, nil
	}
	return info, err
}

// StatBelow looks at a name in a subfolder that Stat has shown to be no link, without opening that.
// It fails on a system where this would save nothing.
func (f *Folder) StatBelow(subfolder, name string) (Info, error) {
	if !statsPaths || !reachable(subfolder) || !reachable(name) {
		return Info{}, errors.ErrUnsupported
	}
	return f.handle.stat(subfolder + "/" + name)
}

// Info looks at the folder itself.
func (f *Folder) Info() (Info, error) { return f.handle.stat(".") }

// List calls each for every visible name, in no order. A Folder is listed only once.
func (f *Folder) List(each func(name string, kind Kind)) error {
	var failure error
	err := f.handle.list(func(name string, kind Kind) {
		if !Visible(name) {
			return
		}
		if kind == Missing {
			info, err := f.Stat(name)
			kind, failure = info.Kind, errors.Join(failure, err)
		}
		if kind != Missing {
			each(name, kind)
		}
	})
	return errors.Join(err, failure)
}

// Close releases the folder.
func (f *Folder) Close() {
	if f.sharers.Add(-1) < 0 {
		f.handle.close()
	}
}

// Lend runs a task that uses the folder, which stays open until that is done.
func (f *Folder) Lend(tasks *parallel.Tasks, task func()) {
	f.sharers.Add(1)
	tasks.Go(func() {
		defer f.Close()
		task()
	})
}

func reachable(name string) bool {
	return Visible(name) && (runtime.GOOS != "windows" || !strings.ContainsAny(name, `\:`))
}
