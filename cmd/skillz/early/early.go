// Package early ends the process at once if a watcher answers its search.
//
// Starting the other packages takes longer than such a search, and Go starts
// them all before main. It goes by import path, as far as imports allow, and
// every costly one waits for unicode. So this package, which does not, is ahead
// of them. In any other order it would be slower, and just as right.
package early

import (
	"errors"
	"os"
	"syscall"

	"skillz/internal/relay"
)

func init() {
	if len(os.Args) < 3 || os.Args[1] != "search" && os.Args[1] != "search_files" {
		return
	}
	if reply, answered := relay.Ask(os.Args[2:]); answered {
		os.Exit(deliver(reply))
	}
}

// deliver prints a reply, and returns the exit code.
func deliver(reply relay.Reply) int {
	if err := write(os.Stdout, reply.Stdout); errors.Is(err, syscall.EPIPE) {
		return 0
	} else if err != nil {
		_ = write(os.Stderr, []byte("skillz: "+err.Error()+"\n"))
		return 3
	}
	if _ = write(os.Stderr, reply.Stderr); reply.Miss {
		return 1
	}
	return 0
}

func write(stream *os.File, data []byte) (err error) {
	if len(data) > 0 {
		_, err = stream.Write(data)
	}
	return err
}
