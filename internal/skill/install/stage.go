package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"skillz/internal/skill/tree"
	"skillz/store/durable"
)

const stageName = tree.OwnPrefix + "stage"

// stage is a skill folder under its lock, with scratch space on the same file
// system. What is built there goes into place by renaming alone.
type stage struct {
	folder string
	root   *os.Root
	unlock func()
	// work is this process's own: the git of a killed one may still be writing to its.
	work string
	// created lists the folders made on the way to this one, innermost first.
	created []string
	ready   []string
}

func openStage(folder string) (*stage, error) {
	s := &stage{folder: folder}
	for dir := folder; !exists(dir); dir = filepath.Dir(dir) {
		s.created = append(s.created, dir)
	}
	err := s.lock()
	for tries := 0; errors.Is(err, fs.ErrNotExist) && tries < 10; tries++ {
		err = s.lock() // Another installer gave up, and took the empty folder away.
	}
	if err != nil {
		return nil, err
	}
	if err := s.begin(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stage) lock() (err error) {
	if err := os.MkdirAll(s.folder, 0o777); err != nil {
		return err
	}
	if s.root, err = os.OpenRoot(s.folder); err != nil {
		return err
	}
	if s.unlock, err = durable.Lock(s.root); err != nil {
		_ = s.root.Close()
	}
	return err
}

func (s *stage) begin() (err error) {
	if err := s.clear(); err != nil {
		return err
	}
	if err := s.root.MkdirAll(stageName, 0o777); err != nil {
		return err
	}
	if err := s.root.WriteFile(filepath.Join(stageName, ".gitignore"), []byte("*\n"), 0o666); err != nil {
		return err
	}
	if s.work, err = os.MkdirTemp(filepath.Join(s.folder, stageName), ""); err != nil {
		return err
	}
	return errors.Join(os.Mkdir(s.path("new"), 0o777), os.Mkdir(s.path("old"), 0o777))
}

func (s *stage) path(parts ...string) string {
	return filepath.Join(s.work, filepath.Join(parts...))
}

// clear removes the scratch space, once any skill that a killed swap had moved
// aside is back, and any killed commit is complete.
func (s *stage) clear() error {
	if info, err := s.root.Lstat(stageName); err == nil && info.IsDir() {
		aside, _ := fs.Glob(s.root.FS(), stageName+"/*/old/*") // The pattern is valid.
		for _, old := range aside {
			if name := filepath.Base(old); !exists(filepath.Join(s.folder, name)) {
				if err := s.root.Rename(old, name); err != nil {
					return err
				}
			}
		}
		if err := s.finishIntents(); err != nil {
			return err
		}
	}
	_ = s.root.RemoveAll(stageName) // What is still in use goes next time.
	return nil
}

func (s *stage) close() {
	_ = s.clear() // The next installer tries again.
	s.unlock()
	_ = s.root.Close()
	for _, dir := range s.created {
		_ = os.Remove(dir) // Only if it is still empty.
	}
}

// commit puts every ready skill in place, or on an error none.
func (s *stage) commit() error {
	if len(s.ready) > 1 {
		defer func() { _ = os.Remove(s.path(intentName)) }() // Done or undone, nothing is left to finish.
		if err := s.intend(); err != nil {
			return err
		}
	}
	for i, name := range s.ready {
		if err := s.swap(name); err != nil {
			for _, done := range slices.Backward(s.ready[:i]) {
				err = errors.Join(err, s.swap(done))
			}
			return err
		}
	}
	return durable.SyncFolder(s.root)
}

// swap trades the staged skill for the one in place. Either may be absent, so it is its own undoing.
func (s *stage) swap(name string) error {
	staged, placed, aside := s.path("new", name), filepath.Join(s.folder, name), s.path("old", name)
	switch {
	case !exists(placed):
		return os.Rename(staged, placed)
	case !exists(staged):
		return os.Rename(placed, staged)
	case exchange(staged, placed) == nil:
		return nil
	}
	if err := os.Rename(placed, aside); err != nil {
		return err
	}
	if err := os.Rename(staged, placed); err != nil {
		return err // close brings the old one back.
	}
	return os.Rename(aside, staged)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
