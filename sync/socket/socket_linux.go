package socket

import (
	"os"
	"strconv"
	"syscall"
	"time"
)

// Address names what a descriptor is open on. A path would not do: an address holds about 100 bytes.
func Address(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// find opens the socket's name through no link, since one could lead to another program.
func find(root string) (int, error) {
	const pathOnly = 0x200000 // O_PATH
	const flags = pathOnly | syscall.O_NOFOLLOW | syscall.O_CLOEXEC
	fd, err := syscall.Open(root+"/.index", flags, 0)
	for _, name := range [...]string{Folder, Name} {
		if parent := fd; err == nil {
			fd, err = syscall.Openat(parent, name, flags, 0)
			_ = syscall.Close(parent)
		}
	}
	return fd, err
}

func ask(root string, request []byte, patience time.Duration) (*os.File, error) {
	place, err := find(root)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(place)
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	conn, limit := os.NewFile(uintptr(fd), Name), syscall.NsecToTimeval(patience.Nanoseconds())
	for _, timeout := range [...]int{syscall.SO_SNDTIMEO, syscall.SO_RCVTIMEO} {
		if err == nil {
			err = syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, timeout, &limit)
		}
	}
	if err == nil {
		err = syscall.Connect(fd, &syscall.SockaddrUnix{Name: Address(place)})
	}
	if err == nil {
		_, err = conn.Write(request)
	}
	if err == nil {
		err = syscall.Shutdown(fd, syscall.SHUT_WR)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
