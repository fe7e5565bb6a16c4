//go:build !linux || !(amd64 || arm64)

package store

import (
	"errors"
	"io/fs"
	"os"
)

type (
	folderHandle struct{ root *os.Root }
	fileHandle   struct{ *os.File }
)

const statsPaths = false

func openRootHandle(path string) (folderHandle, error) {
	root, err := os.OpenRoot(path)
	return folderHandle{root}, err
}

func (h folderHandle) openFolder(name string) (folderHandle, error) {
	if info, err := h.root.Lstat(name); err == nil && kindOf(info.Mode()) != Dir {
		return folderHandle{}, fs.ErrNotExist
	}
	root, err := h.root.OpenRoot(name)
	return folderHandle{root}, err
}

func (h folderHandle) reopen() (folderHandle, error) { return h.openFolder(".") }

func (h folderHandle) openFile(name string) (fileHandle, error) {
	file, _, err := openRegular(h.root, name, os.O_RDONLY)
	if errors.Is(err, errNotRegular) {
		err = fs.ErrNotExist
	}
	return fileHandle{file}, err
}

func (h fileHandle) Size() (int64, error) {
	info, err := h.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (h folderHandle) stat(name string) (Info, error) {
	stat, err := h.root.Lstat(name)
	if err != nil {
		return Info{}, err
	}
	info := Info{Kind: kindOf(stat.Mode()), Size: stat.Size(), modified: stat.ModTime().UnixNano()}
	h.identify(name, stat, &info)
	return info, nil
}

func (h folderHandle) list(each func(name string, kind Kind)) error {
	entries, err := fs.ReadDir(h.root.FS(), ".")
	for _, entry := range entries {
		each(entry.Name(), kindOf(entry.Type()))
	}
	return err
}

func (h folderHandle) close() { _ = h.root.Close() }

func kindOf(mode fs.FileMode) Kind {
	switch mode.Type() {
	case 0:
		return File
	case fs.ModeDir:
		return Dir
	}
	return Other
}
