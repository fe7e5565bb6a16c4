//go:build linux && (amd64 || arm64)

package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These handles are bare descriptors, and the calls made for each file are raw:
// an os.File, or even a word with Go's scheduler, is a large part of reading a note.
type (
	folderHandle int
	fileHandle   int
)

// statsPaths says that a stat of a path is one call, as of a name.
const statsPaths = true

const readFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK

func openRootHandle(path string) (folderHandle, error) {
	for {
		if fd, err := unix.Open(path, readFlags|unix.O_DIRECTORY, 0); err != unix.EINTR {
			return folderHandle(fd), err
		}
	}
}

func (h folderHandle) openFolder(name string) (folderHandle, error) {
	fd, err := h.open(name, unix.O_DIRECTORY)
	return folderHandle(fd), err
}

func (h folderHandle) openFile(name string) (fileHandle, error) {
	fd, err := h.open(name, 0)
	return fileHandle(fd), err
}

func (h folderHandle) open(name string, flags uintptr) (uintptr, error) {
	var path cName
	if !path.set(name) {
		return 0, fs.ErrNotExist
	}
	for {
		fd, _, errno := syscall.RawSyscall6(unix.SYS_OPENAT, uintptr(h), uintptr(unsafe.Pointer(&path)), readFlags|unix.O_NOFOLLOW|flags, 0, 0, 0)
		if errno != unix.EINTR {
			return fd, orGone(errorOf(errno))
		}
	}
}

// cName is a file name for the kernel, which needs no allocation.
type cName [768]byte

func (c *cName) set(name string) bool {
	return copy(c[:len(c)-1], name) == len(name) && strings.IndexByte(name, 0) < 0
}

func errorOf(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

func (h folderHandle) reopen() (folderHandle, error) { return h.openFolder(".") }

// orGone treats what has turned into a link or another kind of thing as missing.
func orGone(err error) error {
	switch errno, _ := errors.AsType[unix.Errno](err); errno {
	case unix.ELOOP, unix.ENOTDIR, unix.EISDIR, unix.ENXIO, unix.ESPIPE:
		return fs.ErrNotExist
	}
	return err
}

func (h folderHandle) stat(name string) (Info, error) {
	var stat unix.Stat_t
	var path cName
	if !path.set(name) {
		return Info{}, fs.ErrNotExist
	}
	for errno := unix.EINTR; errno != 0; {
		_, _, errno = syscall.RawSyscall6(unix.SYS_NEWFSTATAT, uintptr(h), uintptr(unsafe.Pointer(&path)),
			uintptr(unsafe.Pointer(&stat)), unix.AT_SYMLINK_NOFOLLOW, 0, 0)
		if errno != 0 && errno != unix.EINTR {
			return Info{}, errno
		}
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

func (h folderHandle) close() { _ = fileHandle(h).Close() }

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
		n, _, errno := syscall.RawSyscall6(unix.SYS_PREAD64, uintptr(h), uintptr(unsafe.Pointer(&p[total])),
			uintptr(len(p)-total), uintptr(offset)+uintptr(total), 0, 0)
		if errno == unix.EINTR {
			continue
		}
		if errno != 0 {
			return total, orGone(errno)
		}
		if total += int(n); total < len(p) && (n == 0 || (offset+int64(total))%page != 0) {
			return total, io.EOF
		}
	}
	return total, nil
}

func (h fileHandle) Size() (int64, error) {
	var stat unix.Stat_t
	err := unix.Fstat(int(h), &stat)
	return stat.Size, err
}

func (h fileHandle) Close() error {
	_, _, errno := syscall.RawSyscall(unix.SYS_CLOSE, uintptr(h), 0, 0)
	return errorOf(errno)
}
