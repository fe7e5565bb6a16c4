package indexsync

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"

	"skillz/store"
	"skillz/sync/socket"
)

// Watch keeps the index current, and tells searches what has changed, until the
// context ends or the store is removed.
func (x *Index) Watch(ctx context.Context, attendant Attendant) error {
	if err := x.expectStore(); err != nil {
		return err
	}
	ready := attendant.Ready
	attendant.Ready = func(files int) {
		ready(files)
		ready = func(int) {}
	}
	for {
		err := x.watchOnce(ctx, attendant)
		if ctx.Err() != nil || !x.Store.Exists() {
			return nil
		}
		if !errors.Is(err, errRestart) {
			return fmt.Errorf("watch %s: %w", x.Store.Root(), withRemedy(err))
		}
	}
}

// errRestart ends a watch whose kernel watches no longer match the tree. Setting
// them all anew is the one repair that is right after any sequence of renames.
var errRestart = errors.New("the tree has changed shape")

func (x *Index) watchOnce(ctx context.Context, attendant Attendant) error {
	// The lock is on the root itself, so it outlives a deleted index.
	root, err := os.Open(x.Store.Root())
	if err != nil {
		return err
	}
	defer root.Close()
	if err := unix.Flock(int(root.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return ErrWatched
	}
	if onSharedDisk(x.Store.Root()) {
		return errSharedDisk(x.Store.Root())
	}
	listener, err := x.listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCannotWatch, err)
	}
	defer notifier.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w := newWatcher(x, notifier, attendant.Ready)
	defer w.files.close()
	x.ownWatcher.Store(&w.requests)
	defer x.ownWatcher.Store(nil)
	go accept(ctx, listener, w.requests, attendant.Search)
	return w.run(ctx)
}

func errSharedDisk(path string) error {
	return fmt.Errorf("%w: %s is on a network or virtual file system", ErrCannotWatch, path)
}

func (x *Index) listen(ctx context.Context) (*net.UnixListener, error) {
	_, err := x.open(true)
	if needsRebuild(err) {
		if err = x.reset(ctx, thorough().patience); err == nil {
			_, err = x.open(true)
		}
	}
	if err != nil {
		return nil, err
	}
	folder := x.folder() + "/" + socket.Folder
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)); err != nil {
		return nil, err
	}
	fd, err := unix.Open(folder, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: folder, Err: err}
	}
	defer unix.Close(fd)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: socket.Address(fd) + "/" + socket.Name})
	if err == nil {
		listener.SetUnlinkOnClose(false) // Its address named a descriptor that will be closed by then.
	}
	return listener, err
}

// reply answers a request that came by the socket.
func reply(conn net.Conn, report *watchReport) {
	_, _ = conn.Write(report.encode()) // A search that has stopped waiting sweeps.
	_ = conn.Close()
}

func accept(ctx context.Context, listener net.Listener, requests chan<- request, search func(context.Context, io.ReadWriter)) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(store.Tick) // Out of descriptors, for now.
			continue
		}
		go func() {
			_ = conn.SetDeadline(time.Now().Add(time.Second))
			var kind [1]byte
			if _, err := conn.Read(kind[:]); kind[0] == socket.Search {
				search(ctx, conn)
			} else if err == nil {
				select {
				case requests <- request{kind[0], func(report *watchReport) { go reply(conn, report) }}:
					return
				case <-ctx.Done():
				}
			}
			_ = conn.Close()
		}()
	}
}
