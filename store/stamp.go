package store

import (
	"math/bits"
	"time"
)

// Kind is what a name in a folder stands for.
type Kind uint8

const (
	// Missing is nothing at all.
	Missing Kind = iota
	// File is a regular file.
	File
	// Dir is a folder.
	Dir
	// Other is a link, a pipe or a device, which searches skip.
	Other
)

// Tick is how long the clock of a file system with fine times may stand still.
const Tick = 50 * time.Millisecond

// Stamp is a digest of size, mtime, ctime and inode. It moves when a file is
// edited, or when a folder gains or loses a name.
type Stamp uint64

// Info is what one stat tells of a file or folder.
type Info struct {
	Kind Kind
	Size int64
	// Linked reports a file with other names, through which it can change unseen.
	Linked            bool
	modified, changed int64 // In nanoseconds.
	inode             uint64
}

// ModTime returns the time of the last modification.
func (i Info) ModTime() time.Time { return time.Unix(0, i.modified) }

// Stamp returns the stamp.
func (i Info) Stamp() Stamp {
	digest := uint64(i.Kind)
	for _, field := range [...]uint64{uint64(i.Size), uint64(i.modified), uint64(i.changed), i.inode} {
		digest = bits.RotateLeft64((digest^field)*0x9e3779b97f4a7c15, 32) * 0xbf58476d1ce4e5b9
	}
	return Stamp(digest)
}

// Settled reports whether any change after the given time, which is before the
// stat, must move the stamp. One within the tick of the last change need not.
func (i Info) Settled(at time.Time) bool {
	tick := Tick
	if i.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return at.UnixNano()-i.changed > int64(tick)
}
