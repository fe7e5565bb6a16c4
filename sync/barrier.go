package indexsync

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"skillz/fts"
	"skillz/store"
)

// A search sends the watcher one byte over a Unix socket in the index's folder.
const (
	// askBarrier is answered once the watcher has seen every change made before it.
	askBarrier = 'B'
	// askSweep says that the index is not the one that the watcher last wrote.
	askSweep = 'S'

	// barrierWait is the most that a stopped or busy watcher costs a search.
	barrierWait = 60 * time.Millisecond
	watchFolder = "watch"
	socketName  = "socket"
)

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

// tellWatcher returns the connection on which it sent the request, or nil if no watcher listens.
func (x *Index) tellWatcher(request byte) *net.UnixConn {
	conn, err := dialWatcher(x.folder() + "/" + watchFolder)
	if err != nil {
		return nil
	}
	_ = conn.SetDeadline(time.Now().Add(barrierWait))
	_, _ = conn.Write([]byte{request}) // A failure shows as no answer.
	return conn
}

// askWatcher asks for a barrier, and returns a function that waits for the report, or nil.
func (x *Index) askWatcher() (answer func() *watchReport) {
	conn := x.tellWatcher(askBarrier)
	return func() *watchReport {
		if conn == nil {
			return nil
		}
		defer conn.Close()
		message, _ := io.ReadAll(conn)
		return decodeReport(message)
	}
}

func (x *Index) wakeWatcher() {
	if conn := x.tellWatcher(askSweep); conn != nil {
		_ = conn.Close()
	}
}
