package indexsync

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"skillz/fts"
	"skillz/store"
	"skillz/sync/socket"
)

const (
	// burst is how long changes gather before they are synced. It is longer than
	// the clock's tick, so that most of their stamps have settled.
	burst = 2 * store.Tick
	// maxDirty is where a sweep becomes cheaper than a list of keys.
	maxDirty = 2000
)

// watcher is one unbroken watch. Its invariant: every change whose event it has
// handled is either in the index as of version, or under a dirty key. One
// goroutine owns it, and syncs run beside that, so that barriers never wait for one.
type watcher struct {
	index    *Index
	notifier *fsnotify.Watcher
	files    *fileGuard
	root     string // As fsnotify spells it.
	markers  string // The folder of the barriers' markers.
	folders  map[store.Key]bool
	ready    func(files int)

	version fts.Version
	// dirty and syncing map to true for a folder. The root stands for everything.
	dirty, syncing map[store.Key]bool
	// doubtful means that some file can change, or fail, without an event.
	doubtful bool
	// broken is when the kernel's watches stopped matching the tree.
	broken time.Time

	requests chan request
	waiting  map[string]request // By their markers' paths.
	barriers int
	timer    *time.Timer
	armed    bool
	synced   chan syncResult
}

func newWatcher(x *Index, notifier *fsnotify.Watcher, ready func(int)) *watcher {
	root := x.Store.Root()
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(root) {
		root = here + "/" + root // Not cleaned, since a link may come before a "..".
	}
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	return &watcher{
		index: x, notifier: notifier, files: newFileGuard(x.Store), ready: ready,
		root: root, markers: filepath.Join(root, ".index", socket.Folder),
		folders: map[store.Key]bool{}, dirty: map[store.Key]bool{"": true}, waiting: map[string]request{},
		requests: make(chan request), synced: make(chan syncResult), timer: time.NewTimer(0), armed: true,
	}
}

func (w *watcher) run(ctx context.Context) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer func() {
		w.refuseWaiting()
		if stop(); w.syncing != nil {
			<-w.synced
		}
	}()
	err = errors.Join(w.notifier.Add(w.markers), w.watchTree(""))
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case event := <-w.notifier.Events:
			err = w.handle(event)
		case <-w.notifier.Errors: // The queue has overflowed, perhaps with a folder's event.
			w.giveUp()
		case request := <-w.requests:
			w.serve(request)
		case <-w.timer.C:
			if w.armed = false; !w.broken.IsZero() {
				return errRestart
			}
			w.startSync(ctx)
		case result := <-w.synced:
			err = w.finishSync(result)
		}
	}
	return err
}

// watchTree watches each folder before it lists it, so that no name falls between the two.
func (w *watcher) watchTree(key store.Key) error {
	path := filepath.Join(w.root, string(key))
	if onSharedDisk(path) {
		return errSharedDisk(path)
	}
	w.folders[key] = true
	err := w.notifier.Add(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil // An event, or the sweep, tells the rest.
	}
	if err != nil {
		return fmt.Errorf("%w: %s: %w (see fs.inotify.max_user_watches)", ErrCannotWatch, path, err)
	}
	w.files.coverFolder(key)
	folder, err := w.index.Store.OpenFolder(key)
	if err != nil {
		w.giveUp()
		return nil
	}
	defer folder.Close()
	var failure error
	if folder.List(func(name string, kind store.Kind) {
		if kind == store.Dir && failure == nil {
			failure = w.watchTree(key.Join(name))
		}
	}) != nil {
		w.giveUp()
	}
	return failure
}

func (w *watcher) handle(event fsnotify.Event) error {
	if request, isMarker := w.waiting[event.Name]; isMarker {
		delete(w.waiting, event.Name)
		w.answer(request)
		_ = os.Remove(event.Name) // The next watcher clears the folder otherwise.
		return nil
	}
	key := store.Key(strings.TrimPrefix(strings.TrimPrefix(event.Name, w.root), "/"))
	switch gone := event.Has(fsnotify.Remove | fsnotify.Rename); {
	case gone && (key == ".index" || event.Name == w.markers || event.Name == filepath.Join(w.markers, socket.Name)):
		w.giveUp()
	case strings.HasPrefix(string(key), ".") || key != "" && !store.Visible(key.Name()):
	case !w.broken.IsZero(), w.folders[key] && (gone || event.Has(fsnotify.Chmod)):
		w.giveUp()
	case event.Has(fsnotify.Create):
		info, err := os.Lstat(event.Name)
		isFolder := err == nil && info.IsDir()
		if w.touch(key, isFolder); isFolder {
			return w.watchTree(key)
		}
	default:
		w.touch(key, false)
	}
	return nil
}

func (w *watcher) touch(key store.Key, isFolder bool) {
	if w.dirty[""] || len(w.dirty) >= maxDirty || w.doubtful {
		key, isFolder = "", true
	}
	w.dirty[key] = w.dirty[key] || isFolder
	w.arm(burst)
}

func (w *watcher) arm(delay time.Duration) {
	if !w.armed && w.syncing == nil {
		w.armed = true
		w.timer.Reset(delay)
	}
}

// giveUp has the watch start again once the tree is quiet: a store that is
// being deleted must not see its index come back.
func (w *watcher) giveUp() {
	if w.broken.IsZero() {
		w.broken = time.Now()
	}
	if time.Since(w.broken) < 10*time.Second {
		w.armed = true
		w.timer.Reset(2 * burst)
	}
	w.refuseWaiting()
}

func (w *watcher) refuseWaiting() {
	for _, request := range w.waiting {
		request.answer(&watchReport{sweep: true})
	}
	clear(w.waiting)
}

// serve starts a barrier. The kernel queues events in order, so once the
// marker's own event is handled, so is every change made before the request.
func (w *watcher) serve(r request) {
	if r.kind != socket.Barrier {
		w.touch("", true)
		r.answer(&watchReport{sweep: true})
		return
	}
	w.barriers++
	marker := filepath.Join(w.markers, strconv.Itoa(w.barriers))
	w.waiting[marker] = r
	if !w.broken.IsZero() {
		w.refuseWaiting()
	} else if os.Link(filepath.Join(w.markers, socket.Name), marker) != nil { // A link is the cheapest name to make.
		w.giveUp()
	}
}

func (w *watcher) answer(r request) {
	w.drainGuard()
	report := watchReport{version: w.version, sweep: w.doubtful || w.dirty[""] || w.syncing[""]}
	if !report.sweep {
		report.dirty = union(w.dirty, w.syncing)
	}
	r.answer(&report)
}

func (w *watcher) drainGuard() {
	for _, key := range w.files.touched() {
		w.touch(key, key == "")
	}
}

func union(a, b map[store.Key]bool) map[store.Key]bool {
	both := make(map[store.Key]bool, len(a)+len(b))
	for _, keys := range []map[store.Key]bool{a, b} {
		for key, isFolder := range keys {
			both[key] = both[key] || isFolder
		}
	}
	return both
}

func (w *watcher) startSync(ctx context.Context) {
	w.armed = true // The sync that starts here covers what the guard has seen.
	w.drainGuard()
	w.armed = false
	w.syncing, w.dirty = w.dirty, map[store.Key]bool{}
	report := &watchReport{version: w.version, dirty: w.syncing, sweep: w.syncing[""]}
	go func() { w.synced <- w.index.syncReported(ctx, report, w.files) }()
}

func (w *watcher) finishSync(result syncResult) error {
	delay := max(burst, 2*result.took) // A log that never rests gets a third of a core.
	done := w.syncing
	w.syncing = nil
	switch {
	case result.fatal:
		return result.err
	case result.err != nil:
		w.dirty, delay = union(w.dirty, done), time.Second
	default:
		w.version, w.doubtful = result.version, result.doubtful || w.doubtful && !result.swept
		w.ready(result.files)
	}
	if len(w.dirty) > 0 || result.untidy {
		w.arm(min(delay, 5*time.Second))
	}
	return nil
}
