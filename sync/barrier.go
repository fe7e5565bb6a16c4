package indexsync

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"time"

	"skillz/fts"
	"skillz/store"
	"skillz/sync/socket"
)

// barrierWait is the most that a stopped or busy watcher costs a barrier.
const barrierWait = 60 * time.Millisecond

// watchReport says that an index that includes version is right about all but the dirty keys.
type watchReport struct {
	version fts.Version
	// dirty maps to true for a folder, under which anything may have changed.
	dirty map[store.Key]bool
	// sweep means that the watcher cannot vouch for anything.
	sweep bool
}

// encode writes fields that each end in a NUL. An empty one is last, so a cut report shows.
func (r *watchReport) encode() []byte {
	message := fmt.Appendf(nil, "%t %d %d\x00", r.sweep, r.version.Generation, r.version.Serial)
	for key, isFolder := range r.dirty {
		if message = append(message, key...); isFolder {
			message = append(message, '/')
		}
		message = append(message, 0)
	}
	return append(message, 0)
}

func decodeReport(message []byte) *watchReport {
	message, whole := bytes.CutSuffix(message, []byte{0, 0})
	fields := strings.Split(string(message), "\x00")
	r := &watchReport{dirty: map[store.Key]bool{}}
	if _, err := fmt.Sscan(fields[0], &r.sweep, &r.version.Generation, &r.version.Serial); err != nil || !whole {
		return nil
	}
	for _, field := range fields[1:] {
		key, isFolder := strings.CutSuffix(field, "/")
		r.dirty[store.Key(key)] = isFolder
	}
	return r
}

// request is one kind of those in package socket. Its answer must not block.
type request struct {
	kind   byte
	answer func(*watchReport)
}

// askWatcher asks for a barrier, and returns a function that waits for the report, or nil.
func (x *Index) askWatcher() (answer func() *watchReport) {
	if requests := x.ownWatcher.Load(); requests != nil {
		return func() *watchReport { return askOwn(*requests) }
	}
	conn, err := socket.Ask(x.Store.Root(), []byte{socket.Barrier}, barrierWait)
	return func() *watchReport {
		if err != nil {
			return nil
		}
		defer conn.Close()
		message, _ := io.ReadAll(conn)
		return decodeReport(message)
	}
}

// askOwn spares a watcher in this process the way round by its socket.
func askOwn(requests chan<- request) *watchReport {
	reports, late := make(chan *watchReport, 1), time.After(barrierWait)
	for {
		select {
		case requests <- request{socket.Barrier, func(report *watchReport) { reports <- report }}:
			requests = nil
		case report := <-reports:
			return report
		case <-late:
			return nil
		}
	}
}

func (x *Index) wakeWatcher() {
	if conn, err := socket.Ask(x.Store.Root(), []byte{socket.Sweep}, barrierWait); err == nil {
		_ = conn.Close()
	}
}
