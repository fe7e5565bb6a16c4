package indexsync

import "golang.org/x/sys/unix"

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
