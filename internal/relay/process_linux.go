package relay

import (
	"strconv"
	"syscall"
	"unsafe"
)

// identity names the running program and the store at root by their inodes, or is empty.
func identity(root string) string {
	var inodes []byte
	for _, path := range [...]string{root, "/proc/self/exe"} {
		var stat syscall.Stat_t
		if syscall.Stat(path, &stat) != nil {
			return ""
		}
		for _, number := range [...]uint64{uint64(stat.Dev), stat.Ino} { //nolint:unconvert // Its type varies by processor.
			inodes = append(strconv.AppendUint(inodes, number, 10), ' ')
		}
	}
	return string(inodes)
}

func stdoutIsTerminal() bool {
	var settings syscall.Termios
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(syscall.Stdout), syscall.TCGETS, uintptr(unsafe.Pointer(&settings)))
	return errno == 0
}
