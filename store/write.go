package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillz/internal/fault"
	"skillz/internal/text"
	"skillz/store/durable"
)

const (
	// LongLog is the size from which a file is too long to rewrite for each short addition.
	LongLog = 256 << 10
	// shortAddition is what one write call adds to a long log.
	shortAddition = 64 << 10
)

// SaveOptions make a save conditional, or an addition.
type SaveOptions struct {
	Append bool
	// New saves only if there is no such file.
	New bool
	// IfMatch saves only if the file has this SHA-256, in hex.
	IfMatch string
}

// Save writes content under key or, if that is a link within the store, under the key
// that it leads to. It returns the key that it wrote. An unmet condition is a fault.Miss.
func (s *Store) Save(key Key, content io.Reader, options SaveOptions) (Key, error) {
	key = s.follow(key)
	return key, s.describe("save", key, s.save(key, content, options))
}

// follow leaves a link that leads to no file of the store, for the write to refuse or replace.
func (s *Store) follow(key Key) Key {
	if _, err := os.Readlink(s.Path(key)); err != nil {
		return key
	}
	root, rootErr := filepath.EvalSymlinks(s.root)
	target, err := filepath.EvalSymlinks(s.Path(key))
	below, within := strings.CutPrefix(filepath.ToSlash(target), filepath.ToSlash(root)+"/")
	if rootErr != nil || err != nil || !within || strings.Contains("/"+below, "/.") {
		return key
	}
	return Key(below)
}

func (s *Store) save(key Key, content io.Reader, options SaveOptions) error {
	if options.IfMatch != "" {
		if sum, err := hex.DecodeString(options.IfMatch); err != nil || len(sum) != sha256.Size {
			return fault.Usagef("%.70q is not a SHA-256 of 64 hex digits; 'skillz get --json' prints it", options.IfMatch)
		}
	}
	folder, name := key.Split()
	dir, err := s.openType(cmp.Or(string(folder), "."), options.IfMatch == "")
	if errors.Is(err, fs.ErrNotExist) && options.IfMatch != "" {
		return s.describe("read", key, err)
	}
	if err != nil {
		return err
	}
	defer dir.Close()
	// The content may be slow to come, so it is staged before the lock is taken.
	draft, err := durable.NewDraft(dir, name, 0o666)
	if err != nil {
		return err
	}
	defer draft.Close()
	size, err := io.Copy(draft.File, source{content})
	if err != nil {
		return err
	}
	unlock, err := durable.Lock(dir)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.check(dir, key, options); err != nil {
		return err
	}
	if options.Append {
		if err := appendTo(dir, name, io.NewSectionReader(draft, 0, size)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return draft.Commit(name)
}

// source keeps a failure to read the content from looking like one to write it.
type source struct{ io.Reader }

func (s source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("content: %w", err)
	}
	return n, err
}

func (s *Store) check(dir *os.Root, key Key, options SaveOptions) error {
	if options.New {
		if _, err := dir.Lstat(key.Name()); err == nil {
			return fault.Missf("%s: already exists", s.Path(key))
		}
	}
	if options.IfMatch == "" {
		return nil
	}
	file, _, err := openRegular(dir, key.Name(), os.O_RDONLY)
	if err != nil {
		return s.describe("read", key, err)
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if !strings.EqualFold(hex.EncodeToString(hash.Sum(nil)), options.IfMatch) {
		return fault.Missf("%s: changed since it was read; get it again and redo the edit", s.Path(key))
	}
	return nil
}

func appendTo(dir *os.Root, name string, addition *io.SectionReader) error {
	file, info, err := openRegular(dir, name, os.O_RDWR|os.O_APPEND)
	if err != nil {
		return err
	}
	defer file.Close()
	head := make([]byte, 2)
	n, _ := file.ReadAt(head, 0)
	tail := text.Continue(head[:n], addition)
	if info.Size() < LongLog || addition.Size() > shortAddition {
		return durable.Replace(dir, name, io.MultiReader(file, tail), 0o666)
	}
	var whole bytes.Buffer
	if _, err := whole.ReadFrom(tail); err != nil {
		return err
	}
	if _, err := whole.WriteTo(file); err != nil {
		return errors.Join(err, file.Truncate(info.Size()))
	}
	return file.Sync()
}

// Remove deletes a file.
func (s *Store) Remove(key Key) error {
	return s.describe("remove", key, s.locked([]Key{key}, func(root *os.Root) error {
		if info, err := root.Lstat(string(key)); err == nil && info.IsDir() {
			return errNotRegular
		}
		return root.Remove(string(key))
	}))
}

// Move renames a file. Unless forced, it is a fault.Miss to replace another.
func (s *Store) Move(from, to Key, force bool) error {
	file, err := s.Open(from)
	if err != nil {
		return err
	}
	_ = file.Close()
	dir, err := s.openType(to.Type(), true)
	if err != nil {
		return s.describe("save", to, err)
	}
	_ = dir.Close()
	return s.describe("move", from, s.locked([]Key{from, to}, func(root *os.Root) error {
		if existing, err := root.Lstat(string(to)); err == nil {
			moved, err := root.Stat(string(from))
			switch same := err == nil && os.SameFile(moved, existing); {
			case from == to, same && strings.EqualFold(string(from), string(to)):
				// Where names ignore case, a change of case finds the file itself.
			case same:
				// A rename would put a link in place of its own target, or leave both hard links.
				return fault.Missf("%s and %s are the same file", s.Path(from), s.Path(to))
			case existing.IsDir():
				return fault.Missf("%s: already exists, and is a folder", s.Path(to))
			case !force:
				return fault.Missf("%s: already exists; --force replaces it", s.Path(to))
			}
		}
		return root.Rename(string(from), string(to))
	}))
}

// locked runs change while it holds the keys' folders, and makes it durable.
func (s *Store) locked(keys []Key, change func(root *os.Root) error) error {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return err
	}
	defer root.Close()
	slices.Sort(keys) // One order for all, so that two moves cannot deadlock.
	var dirs []*os.Root
	var last fs.FileInfo
	for _, key := range keys {
		dir, err := root.OpenRoot(key.Type())
		if err != nil {
			return err
		}
		defer dir.Close()
		info, err := dir.Stat(".")
		if err != nil {
			return err
		}
		if last != nil && os.SameFile(info, last) {
			continue
		}
		unlock, err := durable.Lock(dir)
		if err != nil {
			return err
		}
		defer unlock()
		dirs, last = append(dirs, dir), info
	}
	err = change(root)
	for i := 0; err == nil && i < len(dirs); i++ {
		err = durable.SyncFolder(dirs[i])
	}
	return err
}

// openType opens a type's folder, and may first create it and the root, durably.
func (s *Store) openType(name string, create bool) (*os.Root, error) {
	root, err := os.OpenRoot(s.root)
	if create && errors.Is(err, fs.ErrNotExist) {
		if err := s.createRoot(); err != nil {
			return nil, err
		}
		root, err = os.OpenRoot(s.root)
	}
	if err != nil {
		return nil, err
	}
	defer root.Close()
	dir, err := root.OpenRoot(name)
	if !create || !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	if err := root.Mkdir(name, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	if err := durable.SyncFolder(root); err != nil {
		return nil, err
	}
	return root.OpenRoot(name)
}

func (s *Store) createRoot() error {
	if err := os.MkdirAll(s.root, 0o777); errors.Is(err, fs.ErrExist) {
		return errors.New("the store's path has a link that leads nowhere")
	} else if err != nil {
		return err
	}
	parent, err := os.OpenRoot(filepath.Dir(filepath.Clean(s.root)))
	if err != nil {
		return nil // A parent that we may not read cannot be synced.
	}
	defer parent.Close()
	return durable.SyncFolder(parent)
}
