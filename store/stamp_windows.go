package store

import (
	"io/fs"
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

// identify adds the change time, which only a handle tells. Without one, the stamp never settles.
func (h folderHandle) identify(name string, _ fs.FileInfo, info *Info) {
	info.changed = math.MaxInt64
	file, err := h.root.Open(name)
	if err != nil {
		return
	}
	defer file.Close()
	var basic struct {
		created, accessed, written, changed windows.Filetime
		attributes                          uint64
	}
	err = windows.GetFileInformationByHandleEx(windows.Handle(file.Fd()), windows.FileBasicInfo,
		(*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	if err == nil {
		info.changed, info.inode = max(basic.changed.Nanoseconds(), 0), uint64(basic.created.Nanoseconds())
	}
}
