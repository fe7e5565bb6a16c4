// Package scratch keeps small values whose loss does no harm, such as the counters of hooks.
// A save is one write in place: a killed process leaves the old value or the
// new, and no disk flush is waited for. After a power cut, a value may be zero.
// Callers hold a lock.
package scratch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"skillz/internal/home"
	"skillz/internal/text"
)

const maxSize = 1 << 20

// Folder returns the place for such values in the user's cache, or "".
func Folder(getenv func(string) string) string {
	for _, name := range []string{"XDG_CACHE_HOME", "LOCALAPPDATA"} {
		if dir := getenv(name); filepath.IsAbs(dir) {
			return filepath.Join(dir, "skillz")
		}
	}
	return home.Path(getenv, ".cache/skillz", "", "")
}

// Load returns the value at path, or the zero value if there is none that can be read.
func Load[T any](path string) T {
	var value, zero T
	if data, err := text.ReadRegular(path, maxSize); err != nil || json.Unmarshal(data, &value) != nil {
		return zero
	}
	return value
}

// Save replaces the value at path.
func Save[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxSize) {
		err = fmt.Errorf("%s is not a file of ours; remove it", path)
	}
	if err == nil {
		// Spaces cover the rest of a longer old value, as truncating is a second step.
		_, err = file.Write(append(data, bytes.Repeat([]byte(" "), max(0, int(info.Size())-len(data)))...))
	}
	return errors.Join(err, file.Close())
}
