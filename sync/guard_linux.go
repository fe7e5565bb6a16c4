package indexsync

import (
	"encoding/binary"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"skillz/store"
)

// fileGuard watches the files themselves, for the two changes that raise no
// event on their folder: a new hard link, and a write through a memory map.
// Its queue is read only at a barrier, which fsnotify has no way to do.
type fileGuard struct {
	store *store.Store
	queue int
	// room is how many watches it may take: a quarter of what the user has in all.
	room int

	mutex sync.Mutex
	keys  map[uint32]store.Key // By watch descriptor.
}

func newFileGuard(s *store.Store) *fileGuard {
	g := &fileGuard{store: s, keys: map[uint32]store.Key{}}
	limit, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	allowed, _ := strconv.Atoi(strings.TrimSpace(string(limit)))
	var err error
	if g.queue, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err == nil {
		g.room = min(allowed/4, 100_000)
	}
	return g
}

func (g *fileGuard) close() { _ = unix.Close(g.queue) }

// cover watches the files of a backlog, or all of them if it is nil. It comes
// before the stat that would show a link made earlier.
func (g *fileGuard) cover(backlog *Backlog) (complete bool) {
	var keys []store.Key
	if backlog != nil {
		keys = keysOf(backlog.Items)
	} else if keys = g.store.Walk("").Files; len(keys) > g.room {
		return false
	}
	complete = true
	for _, key := range keys {
		g.mutex.Lock()
		if complete = complete && len(g.keys) < g.room; complete {
			watch, err := unix.InotifyAddWatch(g.queue, g.store.Path(key), unix.IN_ATTRIB|unix.IN_CLOSE_WRITE|unix.IN_DONT_FOLLOW)
			if err == nil {
				g.keys[uint32(watch)] = key
			}
		}
		g.mutex.Unlock()
	}
	return complete
}

// touched returns the keys of the files that have had events, with the root if some were lost.
func (g *fileGuard) touched() (keys []store.Key) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	var buffer [4 << 10]byte
	for {
		n, _ := unix.Read(g.queue, buffer[:])
		if n <= 0 {
			return keys
		}
		for event := buffer[:n]; len(event) > 0; event = event[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(event[12:]):] {
			watch, mask := binary.NativeEndian.Uint32(event), binary.NativeEndian.Uint32(event[4:])
			keys = append(keys, g.keys[watch]) // An overflow has no watch, and so the root's key.
			if mask&unix.IN_IGNORED != 0 {
				delete(g.keys, watch)
			}
		}
	}
}
