package durable

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

func lockFile(file *os.File, wait bool) (locked bool, err error) {
	flags := uint32(windows.LOCKFILE_EXCLUSIVE_LOCK)
	if !wait {
		flags |= windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	// Windows locks keep readers out, so lock a byte that no file reaches.
	far := &windows.Overlapped{OffsetHigh: math.MaxInt32}
	err = windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, far)
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, os.NewSyscallError("LockFileEx", err)
}

// SyncFolder does nothing: Windows has no way to sync a folder, and NTFS journals it.
func SyncFolder(*os.Root) error { return nil }
