package indexsync

import (
	"errors"
	"testing"

	"skillz/db"
	"skillz/sync/socket"
)

func TestOnlyAFaultOfTheIndexMakesTheWatcherSweep(t *testing.T) {
	x := newIndex(t, "note/a")
	listener, err := x.listen(t.Context())
	must(t, err)
	defer listener.Close()
	heard := make(chan byte, 8)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			var kind [1]byte
			_, _ = conn.Read(kind[:]) // A failure shows as the wrong byte.
			heard <- kind[0]
			reply(conn, &watchReport{sweep: true})
		}
	}()
	// A search whose report comes too late wakes no one, so this asks until one has come.
	view := func(failure error) (requests string) {
		for attended := false; !attended; {
			_ = x.View(t.Context(), "", func(v *View) error { attended = v.Attended; return failure })
			last, err := socket.Ask(x.Store.Root(), []byte("."), barrierWait)
			must(t, err)
			must(t, last.Close())
			requests = ""
			for kind := <-heard; kind != '.'; kind = <-heard {
				requests += string(kind)
			}
		}
		return requests
	}
	if got := view(errors.New("the search prefers to scan")); got != "B" {
		t.Errorf("after a search's own stop, the watcher heard %q", got)
	}
	if got := view(db.ErrCorrupt); got != "BS" {
		t.Errorf("after damage, the watcher heard %q", got)
	}
}
