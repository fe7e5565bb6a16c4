package plan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"skillz/internal/text"
	"skillz/store/durable"
)

const (
	maxPlanSize    = 4 << 20
	maxNotesSize   = 64 << 20 // Of findings, progress and each ledger.
	maxSettingSize = 4 << 10
	// MaxTextSize bounds the text of one finding, progress note, error or next step.
	MaxTextSize = 1 << 20
)

// refuseLink keeps a cloned project from showing a model, or overwriting, a file outside it.
func refuseLink(path string) error {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return err
	}
	return fmt.Errorf("%s is a symbolic link, which is not followed", path)
}

// readOptional returns nil for a file that does not exist.
func readOptional(path string, limit int64) ([]byte, error) {
	if err := refuseLink(path); err != nil {
		return nil, ignoreMissing(err)
	}
	data, err := text.ReadRegular(path, limit)
	return data, ignoreMissing(err)
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func readSetting(path string) (string, error) {
	data, err := readOptional(path, maxSettingSize)
	return strings.TrimSpace(string(text.Decode(data))), err
}

// readTail returns a file's last few kilobytes of whole lines, so that a long log costs no more than a short one.
func readTail(path string) string {
	if refuseLink(path) != nil {
		return ""
	}
	file, size, err := text.OpenRegular(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	tail := linesWithin(file, size, 8<<10)
	if strings.TrimSpace(tail) == "" {
		tail = linesWithin(file, size, 4*MaxTextSize) // The last line is longer.
	}
	return tail
}

func linesWithin(file io.ReaderAt, size, window int64) string {
	// The first four bytes hold any byte-order mark; an even offset keeps UTF-16 aligned.
	from := max(4, size-window) &^ 1
	data, _ := io.ReadAll(io.MultiReader(io.NewSectionReader(file, 0, 4), io.NewSectionReader(file, from, window+1)))
	tail := string(text.Decode(data))
	if from > 4 {
		_, tail, _ = strings.Cut(tail[min(len(tail), 4):], "\n")
	}
	return tail
}

func locked(dir string, change func() error) error {
	unlock, err := durable.LockPath(dir)
	if err != nil {
		return err
	}
	defer unlock()
	return change()
}

func replace(dir, name string, data []byte) error {
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := durable.Replace(folder, name, bytes.NewReader(data), 0o666); err != nil {
		return fmt.Errorf("write %s: %w", filepath.Join(dir, name), err)
	}
	return nil
}

func remove(dir, name string) error { return ignoreMissing(os.Remove(filepath.Join(dir, name))) }

// appendLines adds what lines returns, given the file's text, in the file's own
// encoding and line ending. The caller holds the lock.
func (p *Plan) appendLines(name string, lines func(old []byte) string) error {
	path := filepath.Join(p.Dir, name)
	raw, err := readOptional(path, maxNotesSize)
	if err != nil {
		return err
	}
	old := text.Decode(raw)
	addition := lines(old) + "\n"
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		addition = "\n" + addition
	}
	addition = strings.ReplaceAll(strings.ReplaceAll(addition, "\r\n", "\n"), "\n", text.LineEnding(old))
	updated, err := encodeWithin(path, raw, append(old[:len(old):len(old)], addition...), maxNotesSize)
	if err != nil {
		return err
	}
	return replace(p.Dir, name, updated)
}

// encodeWithin refuses an edit after which the file could not be read back.
func encodeWithin(path string, raw, edited []byte, limit int) ([]byte, error) {
	encoded, err := text.EncodeLike(raw, edited)
	if err == nil && len(encoded) > limit {
		err = fmt.Errorf("it would pass the limit of %d KiB", limit>>10)
	}
	if err != nil {
		return nil, fmt.Errorf("edit %s: %w", path, err)
	}
	return encoded, nil
}
