//go:build !(amd64 || arm64)

package store

import (
	"io/fs"
	"syscall"
)

// identify adds what fs.FileInfo leaves out.
func (folderHandle) identify(_ string, stat fs.FileInfo, info *Info) {
	if sys, ok := stat.Sys().(*syscall.Stat_t); ok {
		info.changed, info.inode, info.Linked = sys.Ctim.Nano(), sys.Ino, info.Kind == File && sys.Nlink > 1
	}
}
