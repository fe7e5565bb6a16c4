// Package tree takes stock of a skill's folder. Whatever can be reached through
// the folder is in its Tree, so any change to that changes the digest.
package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"skillz/internal/text"
)

// The limits of one skill's folder.
const (
	MaxFiles = 20_000
	MaxBytes = 512 << 20
)

// OwnPrefix starts the names of what skillz keeps among skills.
const OwnPrefix = ".skillz-"

// OriginName is the file, within a skill, that records where it was installed from.
const OriginName = OwnPrefix + "origin.json"

// File is a file, or a link that stays within the folder.
type File struct {
	// Path is relative to the folder, with slashes.
	Path string
	// Source is where its bytes are.
	Source string
	// Mode is 0o644 or 0o755 for a file, and the type bits for anything else.
	Mode   fs.FileMode
	Size   int64
	SHA256 [sha256.Size]byte
	// Link is the target of a link.
	Link string
}

// Tree is a folder's files in order of name, without .git and the origin record.
type Tree []File

// Digest identifies the names, contents and run bits of all the files.
func (t Tree) Digest() string {
	hash := sha256.New()
	for _, f := range t {
		fmt.Fprintf(hash, "%q %o %x %q\n", f.Path, uint32(f.Mode), f.SHA256, f.Link)
	}
	return "sha256:" + hex.EncodeToString(hash.Sum(nil))
}

// Hash reads the files, and fills in each SHA256.
func (t Tree) Hash() error {
	buffer := make([]byte, 32<<10)
	for i, f := range t {
		if !f.Mode.IsRegular() {
			continue
		}
		file, _, err := text.OpenRegular(f.Source)
		if err != nil {
			return err
		}
		hash := sha256.New()
		_, err = io.CopyBuffer(hash, io.LimitReader(file, f.Size), buffer)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		t[i].SHA256 = [sha256.Size]byte(hash.Sum(nil))
	}
	return nil
}

// Scan is List, then Hash.
func Scan(dir, boundary string) (Tree, error) {
	files, err := List(dir, boundary)
	if err != nil {
		return nil, err
	}
	return files, files.Hash()
}

// List finds the files of dir, and reads none. A link that leaves dir stands for
// what it points to, which must lie within boundary unless that is empty.
func List(dir, boundary string) (Tree, error) {
	root, err := filepath.EvalSymlinks(dir)
	if err == nil && boundary != "" {
		boundary, err = filepath.EvalSymlinks(boundary)
	}
	if err != nil {
		return nil, err
	}
	s := scanner{root: root, boundary: boundary}
	if err := s.folder(root, "."); err != nil {
		return nil, fmt.Errorf("read %s: %w", dir, err)
	}
	return s.files, nil
}

type scanner struct {
	root, boundary string
	open           []string // The folders being read, to tell a loop.
	files          Tree
	entries        int
	bytes          int64
}

func (s *scanner) folder(dir, name string) error {
	if slices.Contains(s.open, dir) {
		return nil
	}
	s.open = append(s.open, dir)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if s.entries += len(entries); s.entries > MaxFiles {
		return fmt.Errorf("a skill may hold at most %d files and folders", MaxFiles)
	}
	for _, entry := range entries {
		child := path.Join(name, entry.Name())
		if entry.Name() == ".git" || strings.EqualFold(child, OriginName) {
			continue
		}
		if err := s.entry(filepath.Join(dir, entry.Name()), child, entry.Type()); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) entry(source, name string, kind fs.FileMode) error {
	switch {
	case kind.IsDir():
		return s.folder(source, name)
	case kind.IsRegular():
		return s.file(source, name)
	case kind&fs.ModeSymlink != 0:
		return s.link(source, name)
	}
	s.files = append(s.files, File{Path: name, Source: source, Mode: kind})
	return nil
}

func (s *scanner) link(source, name string) error {
	target, err := filepath.EvalSymlinks(source)
	if err != nil {
		link, err := os.Readlink(source)
		s.files = append(s.files, File{Path: name, Source: source, Mode: fs.ModeIrregular, Link: link})
		return err
	}
	if Within(s.root, target) {
		// Spelled afresh, so that a copy of the link cannot lead anywhere else.
		link, err := filepath.Rel(filepath.Join(s.root, path.Dir(name)), target)
		s.files = append(s.files, File{Path: name, Source: source, Mode: fs.ModeSymlink, Link: filepath.ToSlash(link)})
		return err
	}
	if s.boundary != "" && (!Within(s.boundary, target) || Within(filepath.Join(s.boundary, ".git"), target)) {
		return fmt.Errorf("the link %s leads out of the source, to %s", name, target)
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	return s.entry(target, name, info.Mode().Type())
}

func (s *scanner) file(source, name string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if s.bytes += info.Size(); s.bytes > MaxBytes {
		return fmt.Errorf("a skill may hold at most %d MiB", MaxBytes>>20)
	}
	f := File{Path: name, Source: source, Mode: 0o644, Size: info.Size()}
	if info.Mode()&0o100 != 0 {
		f.Mode = 0o755
	}
	s.files = append(s.files, f)
	return nil
}

// Within reports whether path is dir or lies below it, judging by the names alone.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
