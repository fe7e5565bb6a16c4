package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"

	"github.com/spf13/pflag"

	"skillz/internal/fault"
	"skillz/internal/relay"
	"skillz/store"
	indexsync "skillz/sync"
)

// A watcher keeps its memory small by leaving what goes past these to the process that asks.
const (
	maxRelayedSearches = 3
	maxRelayedBytes    = 4 << 20
)

// serveSearches returns what a watcher does with the searches that are relayed to it.
func (a *app) serveSearches(index *indexsync.Index) func(context.Context, io.ReadWriter) {
	running := make(chan struct{}, maxRelayedSearches)
	// A heap this small would be collected in every third search. Never touched, the ballast takes no memory itself.
	ballast := make([]byte, 16<<20)
	return func(ctx context.Context, conn io.ReadWriter) {
		defer runtime.KeepAlive(ballast)
		select {
		case running <- struct{}{}:
			defer func() { <-running }()
		default:
			return
		}
		relay.Serve(ctx, conn, index.Store.Root(), func(ctx context.Context, request relay.Request) (relay.Reply, bool) {
			return a.searchFor(ctx, index, request)
		})
	}
}

// searchFor runs another process's search. It declines whatever fails, for that process to explain.
func (a *app) searchFor(ctx context.Context, index *indexsync.Index, request relay.Request) (_ relay.Reply, answered bool) {
	flags := pflag.NewFlagSet("search", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	options := newSearchOptions(flags)
	// A date is in the time zone of the process that asks.
	if flags.Parse(request.Args) != nil || flags.NArg() != 1 || flags.Changed("since") {
		return relay.Reply{}, false
	}
	var stdout, stderr boundedBuffer
	guest := &app{Env{Stderr: &stderr, Getenv: request.Getenv, Now: a.Now}}
	options.Query, options.QuickOnly = flags.Arg(0), true
	err := guest.search(ctx, index, options, store.Locate(request.Getenv, request.Folder), guest.printerOn(&stdout, request.Terminal))
	miss := errors.Is(err, fault.ErrSilentMiss)
	return relay.Reply{Stdout: stdout.data.Bytes(), Stderr: stderr.data.Bytes(), Miss: miss}, err == nil || miss
}

// boundedBuffer holds up to maxRelayedBytes.
type boundedBuffer struct{ data bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > maxRelayedBytes {
		return 0, bytes.ErrTooLarge
	}
	return b.data.Write(p)
}
