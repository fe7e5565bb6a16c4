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

// fileGuard sees the two changes that fsnotify does not: a write through a memory
// map, by the close that its folder reports, and all that happens under another
// name, which only a watch on the file itself does. Its queue is read only at a
// barrier, which fsnotify has no way to do.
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
		complete = complete && g.hasRoom()
		if complete {
			g.watch(key, unix.IN_ATTRIB|unix.IN_MODIFY|unix.IN_CLOSE_WRITE|unix.IN_DONT_FOLLOW)
		}
	}
	return complete
}

// coverFolder takes no heed of the room, since a store has far fewer folders than files.
func (g *fileGuard) coverFolder(key store.Key) { g.watch(key, unix.IN_CLOSE_WRITE) }

func (g *fileGuard) hasRoom() bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return len(g.keys) < g.room
}

func (g *fileGuard) watch(key store.Key, events uint32) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if watch, err := unix.InotifyAddWatch(g.queue, g.store.Path(key), events|unix.IN_MASK_ADD); err == nil {
		g.keys[uint32(watch)] = key
	}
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
		for events := buffer[:n]; len(events) > 0; {
			watch, mask := binary.NativeEndian.Uint32(events), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			key, name := g.keys[watch], unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end])
			if events = events[end:]; name == "" {
				keys = append(keys, key) // An overflow has no watch, and so the root's key.
			} else if store.Visible(name) {
				keys = append(keys, key.Join(name))
			}
			if mask&unix.IN_IGNORED != 0 {
				delete(g.keys, watch)
			}
		}
	}
}
