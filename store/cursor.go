package store

import (
	"errors"
	"io"
	"io/fs"
	"strings"
)

// Cursor reaches files by key. It keeps the last key's folders open, so keys
// in order cost one call each. It is for one goroutine.
type Cursor struct {
	store *Store
	path  []*Folder // From the root down.
}

// Cursor returns a new cursor, to be closed.
func (s *Store) Cursor() *Cursor { return &Cursor{store: s} }

// Enter returns a folder, "" being the root. It stays open until the cursor moves on.
func (c *Cursor) Enter(key Key) (*Folder, error) {
	for len(c.path) > 1 && key != c.path[len(c.path)-1].Key && !key.Within(c.path[len(c.path)-1].Key) {
		c.leave()
	}
	if len(c.path) == 0 {
		root, err := c.store.OpenFolder("")
		if err != nil {
			return nil, err
		}
		c.path = append(c.path, root)
	}
	for {
		folder := c.path[len(c.path)-1]
		if len(folder.Key) == len(key) {
			return folder, nil
		}
		name, _, _ := strings.Cut(string(key[len(folder.Key)+min(1, len(folder.Key)):]), "/")
		next, err := folder.OpenFolder(name)
		if err != nil {
			return nil, err
		}
		c.path = append(c.path, next)
	}
}

func (c *Cursor) leave() {
	c.path[len(c.path)-1].Close()
	c.path = c.path[:len(c.path)-1]
}

// Open opens a file.
func (c *Cursor) Open(key Key) (Content, error) {
	parent, name := key.Split()
	folder, err := c.Enter(parent)
	if err != nil {
		return nil, err
	}
	return folder.Open(name)
}

// Stat is Folder.Stat by key.
func (c *Cursor) Stat(key Key) (Info, error) {
	parent, name := key.Split()
	folder, err := c.Enter(parent)
	if errors.Is(err, fs.ErrNotExist) {
		return Info{}, nil
	}
	if err != nil {
		return Info{}, err
	}
	return folder.Stat(name)
}

// Read returns up to size bytes from the start of a file.
func (c *Cursor) Read(key Key, size int64) ([]byte, error) {
	file, err := c.Open(key)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	n, err := file.ReadAt(data, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// Close releases the open folders.
func (c *Cursor) Close() {
	for len(c.path) > 0 {
		c.leave()
	}
}
