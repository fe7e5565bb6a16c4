package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"skillz/internal/secret"
	"skillz/internal/text"
	"skillz/store/durable"
)

const maxFileSize = 64 << 20

// file is one that is being changed.
type file struct {
	path     string
	raw      []byte // As it is on disk, or nil.
	old, new []byte // Its text; nil where there is no file.
	mode     fs.FileMode
}

func readText(path string) (raw, decoded []byte, err error) {
	raw, err = text.ReadRegular(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if decoded = text.Decode(raw); decoded == nil {
		decoded = []byte{}
	}
	return raw, decoded, err
}

// edit plans a change to a file's text. Nil stands for no file.
func (j *job) edit(path string, mode fs.FileMode, change func(current []byte) ([]byte, error)) error {
	i := slices.IndexFunc(j.files, func(f *file) bool { return f.path == path })
	if i < 0 {
		raw, decoded, err := readText(path)
		if err != nil {
			return err
		}
		i, j.files = len(j.files), append(j.files, &file{path: path, raw: raw, old: decoded, new: decoded, mode: mode})
	}
	changed, err := change(j.files[i].new)
	if err != nil {
		return fmt.Errorf("cannot edit %s: %w", path, err)
	}
	j.files[i].new = changed
	return nil
}

// settingsMode keeps a user's new settings private, as hosts later put keys in them.
func (j *job) settingsMode() fs.FileMode {
	if j.user {
		return 0o600
	}
	return 0o666
}

func (j *job) commit(dryRun bool) ([]Change, error) {
	changes := []Change{}
	for _, f := range j.files {
		if bytes.Equal(f.old, f.new) {
			continue
		}
		j.keepBlank(f, dryRun)
		change := Change{Path: f.path, Action: "updated"}
		if f.old == nil {
			change.Action = "created"
		} else if f.new == nil {
			change.Action = "removed"
		}
		if dryRun {
			change.Diff = f.diff()
		} else if err := j.write(f); err != nil {
			return changes, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// diff hides the keys of other servers, which often stand right beside the change.
func (f *file) diff() string {
	const header = 3
	lines := strings.SplitAfter(string(diff.Diff(f.path, f.old, f.path, f.new)), "\n")
	for i := header; i < len(lines) && f.old != nil && f.new != nil; i++ {
		lines[i] = secret.Redact(lines[i])
	}
	return strings.Join(lines, "")
}

func (j *job) write(f *file) error {
	// The host itself may have written to its settings in the meantime.
	if now, _, err := readText(f.path); err != nil || !bytes.Equal(now, f.raw) {
		return errors.Join(err, fmt.Errorf("%s changed while setup ran; run it again", f.path))
	}
	if f.new == nil {
		if err := os.Remove(f.path); err != nil {
			return err
		}
		for dir := filepath.Dir(f.path); strings.HasPrefix(dir, j.base()+string(filepath.Separator)) && !isLink(dir) && os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
		return nil
	}
	encoded, err := text.EncodeLike(f.raw, f.new)
	if err != nil {
		return fmt.Errorf("cannot edit %s: %w", f.path, err)
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
		return err
	}
	return durable.WriteFile(f.path, encoded, f.mode)
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
