package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"

	"golang.org/x/sys/unix"
)

// These handles are bare descriptors: an os.File costs more calls than reading a note does.
type (
	folderHandle int
	fileHandle   int
)

const readFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK

func openRootHandle(path string) (folderHandle, error) {
	fd, err := openAt(unix.AT_FDCWD, path, readFlags|unix.O_DIRECTORY)
	return folderHandle(fd), err
}

func (h folderHandle) openFolder(name string) (folderHandle, error) {
	fd, err := openAt(int(h), name, readFlags|unix.O_DIRECTORY|unix.O_NOFOLLOW)
	return folderHandle(fd), orGone(err)
}

func (h folderHandle) openFile(name string) (fileHandle, error) {
	fd, err := openAt(int(h), name, readFlags|unix.O_NOFOLLOW)
	return fileHandle(fd), orGone(err)
}

func openAt(dir int, name string, flags int) (int, error) {
	for {
		if fd, err := unix.Openat(dir, name, flags, 0); err != unix.EINTR { //nolint:errorlint // A bare errno, on the hot path.
			return fd, err
		}
	}
}

// orGone treats what has turned into a link or another kind of thing as missing.
func orGone(err error) error {
	for _, gone := range [...]unix.Errno{unix.ELOOP, unix.ENOTDIR, unix.EISDIR, unix.ENXIO, unix.ESPIPE} {
		if err != nil && errors.Is(err, gone) {
			return fs.ErrNotExist
		}
	}
	return err
}

func (h folderHandle) stat(name string) (Info, error) {
	var stat unix.Stat_t
	if err := unix.Fstatat(int(h), name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return Info{}, err
	}
	info := Info{Kind: Other, Size: stat.Size, modified: stat.Mtim.Nano(), changed: stat.Ctim.Nano(), inode: stat.Ino}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		info.Kind, info.Linked = File, stat.Nlink > 1
	case unix.S_IFDIR:
		info.Kind = Dir
	}
	return info, nil
}

func (h folderHandle) close() { _ = unix.Close(int(h)) }

// list calls each for every name, with Missing where the file system does not tell the kind.
func (h folderHandle) list(each func(name string, kind Kind)) error {
	const lengthAt, kindAt, nameAt = 16, 18, 19 // In a linux_dirent64.
	buffer := make([]byte, 32<<10)
	for {
		n, err := unix.Getdents(int(h), buffer)
		if n <= 0 {
			return err
		}
		for records := buffer[:n]; len(records) > 0; records = records[binary.NativeEndian.Uint16(records[lengthAt:]):] {
			name, kind := records[nameAt:], Other
			switch records[kindAt] {
			case unix.DT_REG:
				kind = File
			case unix.DT_DIR:
				kind = Dir
			case unix.DT_UNKNOWN:
				kind = Missing
			}
			each(string(name[:bytes.IndexByte(name, 0)]), kind)
		}
	}
}

// ReadAt reads a small file in one system call: a read that stops short in
// the middle of a page has met the end of the file.
func (h fileHandle) ReadAt(p []byte, offset int64) (total int, _ error) {
	const page = 4096
	for total < len(p) {
		n, err := unix.Pread(int(h), p[total:], offset+int64(total))
		if err != nil {
			if errors.Is(err, unix.EINTR) {
				continue
			}
			return total, orGone(err)
		}
		if total += n; total < len(p) && (n == 0 || (offset+int64(total))%page != 0) {
			return total, io.EOF
		}
	}
	return total, nil
}

func (h fileHandle) Close() error { return unix.Close(int(h)) }
