//go:build unix

package skill

import "syscall"

// peek reads the start of a regular file that is no link, and is small enough to
// be a skill. Otherwise it returns nil. A listing's time goes on system calls,
// and this makes four where os.Lstat and an os.File make six.
func peek(path string) []byte {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = syscall.Close(fd) }()
	var info syscall.Stat_t
	if syscall.Fstat(fd, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFREG || info.Size > MaxFileSize {
		return nil
	}
	head := make([]byte, min(info.Size, headSize))
	n, err := syscall.Read(fd, head)
	if err != nil {
		return nil
	}
	return head[:n]
}
