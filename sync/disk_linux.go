package indexsync

import (
	"net"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// onSharedDisk reports whether path may be on a file system that another kernel
// also writes. There, changes raise no events and shared memory does not work.
func onSharedDisk(path string) bool {
	const zfs, ntfs3 = 0x2fc12fc1, 0x7366746e
	var disk unix.Statfs_t
	if unix.Statfs(path, &disk) != nil {
		return false
	}
	switch uint32(disk.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.RAMFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC,
		unix.ECRYPTFS_SUPER_MAGIC, unix.EXFAT_SUPER_MAGIC, unix.MSDOS_SUPER_MAGIC, zfs, ntfs3:
		return false
	}
	return true
}

// atSocket calls use with the address of the socket in folder. An address holds
// about 100 bytes, so it names the folder by a descriptor.
func atSocket[T any](folder string, use func(*net.UnixAddr) (T, error)) (result T, err error) {
	fd, err := unix.Open(folder, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return result, &os.PathError{Op: "open", Path: folder, Err: err}
	}
	defer unix.Close(fd)
	return use(&net.UnixAddr{Net: "unix", Name: "/proc/self/fd/" + strconv.Itoa(fd) + "/" + socketName})
}

func dialWatcher(folder string) (*net.UnixConn, error) {
	return atSocket(folder, func(address *net.UnixAddr) (*net.UnixConn, error) { return net.DialUnix("unix", nil, address) })
}
