package install

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"skillz/internal/skill"
	"skillz/internal/skill/tree"
	"skillz/internal/text"
	"skillz/store/durable"
)

// syncers is how many files are written at once: each waits on the disk, not on a core.
const syncers = 16

// put builds a skill in the stage, durably, ready for commit.
func (s *stage) put(name string, files tree.Tree, origin skill.Origin) error {
	record, err := json.MarshalIndent(origin, "", "  ")
	if err != nil {
		return err
	}
	return s.build(name, func(dir *os.Root) error {
		var group errgroup.Group
		group.SetLimit(syncers)
		group.Go(func() error { return create(dir, tree.OriginName, 0o644, bytes.NewReader(append(record, '\n'))) })
		for _, f := range files {
			group.Go(func() error { return copyFile(dir, f) })
		}
		return group.Wait()
	})
}

func (s *stage) build(name string, fill func(dir *os.Root) error) error {
	if err := os.Mkdir(s.path("new", name), 0o777); err != nil {
		return err
	}
	dir, err := os.OpenRoot(s.path("new", name))
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := fill(dir); err != nil {
		return fmt.Errorf("copy %s: %w", name, err)
	}
	s.ready = append(s.ready, name)
	return fs.WalkDir(dir.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		folder, err := dir.OpenRoot(name)
		if err != nil {
			return err
		}
		defer folder.Close()
		return durable.SyncFolder(folder)
	})
}

func copyFile(dir *os.Root, f tree.File) error {
	if err := dir.MkdirAll(path.Dir(f.Path), 0o777); err != nil {
		return err
	}
	switch {
	case f.Mode == fs.ModeSymlink:
		return dir.Symlink(filepath.FromSlash(f.Link), f.Path)
	case f.Link != "":
		return fmt.Errorf("the link %s leads nowhere", f.Path)
	}
	source, _, err := text.OpenRegular(f.Source)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	hash, mode := sha256.New(), f.Mode&(info.Mode()|0o700) // A private file stays private.
	if err := create(dir, f.Path, mode, io.TeeReader(io.LimitReader(source, f.Size), hash)); err != nil {
		return err
	}
	if [sha256.Size]byte(hash.Sum(nil)) != f.SHA256 {
		return fmt.Errorf("%s changed while it was being copied", f.Source)
	}
	return nil
}

func create(dir *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
