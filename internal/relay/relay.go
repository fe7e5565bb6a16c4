// Package relay lets a store's watcher run a search for a process that has only
// just started. The watcher has the program loaded and the index open, which is
// most of what a quick search costs. Its reply is whole or counts for nothing:
// on any doubt, the process runs the search itself.
//
// Nothing here may import unicode, as fmt, strings and bytes do. See package early.
package relay

import (
	"context"
	"io"
	"os"
	"time"

	"skillz/sync/socket"
)

const (
	// pulse is how often a watcher that is still searching says so.
	pulse = 8 * time.Millisecond
	// patience is the most that a stopped watcher costs.
	patience = 30 * time.Millisecond
	// maxRequestBytes leaves room for the longest query.
	maxRequestBytes = 128 << 10
)

// Request is all that a search's output depends on, besides the store.
type Request struct {
	// Args follow the word "search".
	Args []string
	// Folder is the working directory.
	Folder string
	// Terminal reports that stdout is one.
	Terminal bool
	env      map[string]string
}

// variables are those of the environment that a request carries.
var variables = [...]string{"SKILLZ_DIR", "NO_COLOR", "TERM"}

// Getenv returns a variable of the process that asks.
func (r Request) Getenv(key string) string { return r.env[key] }

// Reply is what the process is to print, and whether there was no match.
type Reply struct {
	Stdout, Stderr []byte
	Miss           bool
}

// Ask offers a search to the watcher of this process's store.
func Ask(args []string) (_ Reply, answered bool) {
	root := os.Getenv("SKILLZ_DIR")
	if root == "" {
		root = ".skillz"
	}
	folder, err := os.Getwd()
	if err != nil {
		return Reply{}, false
	}
	request := message{socket.Search}.add(identity(root)).add(folder).addBool(stdoutIsTerminal())
	for _, key := range variables {
		request = request.add(os.Getenv(key))
	}
	for _, arg := range args {
		request = request.add(arg)
	}
	conn, err := socket.Ask(root, request.add(end), patience)
	if err != nil {
		return Reply{}, false
	}
	defer conn.Close()
	reply, _ := io.ReadAll(conn)
	fields := message(reply).fields()
	if len(fields) < 3 {
		return Reply{}, false
	}
	fields = fields[len(fields)-3:] // Pulses come first.
	return Reply{Stdout: fields[0], Stderr: fields[1], Miss: len(fields[2]) > 0}, true
}

// Serve reads one request for the store at root, and replies with what search
// returns, unless that declines. A process that stops waiting ends the context.
func Serve(ctx context.Context, conn io.ReadWriter, root string, search func(context.Context, Request) (_ Reply, answered bool)) {
	request, understood := read(conn, root)
	if !understood {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	silent := make(chan struct{})
	pulses := time.AfterFunc(pulse, func() {
		defer close(silent)
		for ctx.Err() == nil {
			if _, err := conn.Write(message{}.add("")); err != nil {
				stop()
			}
			select {
			case <-ctx.Done():
			case <-time.After(pulse):
			}
		}
	})
	reply, answered := search(ctx, request)
	if stop(); !pulses.Stop() {
		<-silent
	}
	if answered {
		_, _ = conn.Write(message{}.add(string(reply.Stdout)).add(string(reply.Stderr)).addBool(reply.Miss).add(end)) // A cut reply shows.
	}
}

// read understands only this very program, which prints as it would itself, asking of this very store.
func read(conn io.Reader, root string) (_ Request, understood bool) {
	data, _ := io.ReadAll(io.LimitReader(conn, maxRequestBytes))
	fields := message(data).fields()
	if own := identity(root); len(fields) < 3+len(variables) || own == "" || string(fields[0]) != own {
		return Request{}, false
	}
	request := Request{Folder: string(fields[1]), Terminal: len(fields[2]) > 0, env: map[string]string{}}
	for i, field := range fields[3:] {
		if i < len(variables) {
			request.env[variables[i]] = string(field)
		} else {
			request.Args = append(request.Args, string(field))
		}
	}
	return request, true
}
