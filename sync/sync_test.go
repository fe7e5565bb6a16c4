package indexsync

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"skillz/db"
	"skillz/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newIndex(t *testing.T, keys ...store.Key) *Index {
	t.Parallel()
	x := New(store.New(t.TempDir()))
	t.Cleanup(x.Close)
	write(t, x, keys...)
	_, err := x.Reindex(t.Context(), false, nil)
	must(t, err)
	return x
}

// write puts files in the store behind the index's back, and lets their stamps settle.
func write(t *testing.T, x *Index, keys ...store.Key) {
	for _, key := range keys {
		must(t, os.MkdirAll(filepath.Dir(x.Store.Path(key)), 0o777))
		must(t, os.WriteFile(x.Store.Path(key), []byte(key), 0o666))
	}
	time.Sleep(store.Tick + time.Millisecond)
}

func survey(t *testing.T, x *Index) (view *View, files []store.Key) {
	t.Helper()
	must(t, x.sweepView(t.Context(), func(v *View) (err error) {
		view = v
		files, err = v.All()
		return err
	}))
	return view, files
}

// A listing vouches for a folder only if nothing has come between it and its commit.
func TestAStaleBacklogHidesNoFile(t *testing.T) {
	for name, between := range map[string]func(*testing.T, *Index) (undo func()){
		"the index is emptied": func(t *testing.T, x *Index) func() {
			must(t, x.reset(t.Context(), time.Second))
			return func() {}
		},
		"a parent folder is away": func(t *testing.T, x *Index) func() {
			must(t, os.Rename(x.Store.Path("note"), x.Store.Path("away")))
			return func() { must(t, os.Rename(x.Store.Path("away"), x.Store.Path("note"))) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := newIndex(t, "note/deep/old")
			write(t, x, "note/deep/new")
			view, _ := survey(t, x)
			undo := between(t, x)
			x.SyncSome(t.Context(), view)
			undo()
			if _, files := survey(t, x); !slices.Equal(files, []store.Key{"note/deep/new", "note/deep/old"}) {
				t.Errorf("the files are %q", files)
			}
		})
	}
}

func TestSearchesWorkOffABacklog(t *testing.T) {
	x := newIndex(t, "note/first")
	var keys []store.Key
	for i := range 100 {
		keys = append(keys, store.Key(fmt.Sprint("note/", i)))
	}
	write(t, x, keys...)
	for range keys { // Each takes at least one.
		view, files := survey(t, x)
		if len(files) != 101 {
			t.Fatalf("%d files are in view", len(files))
		}
		x.SyncSome(t.Context(), view)
	}
	if view, _ := survey(t, x); !view.IsEmpty() {
		t.Errorf("left over: %+v", view.Backlog)
	}
}

func TestChunksSplitAndEmpty(t *testing.T) {
	var keys []store.Key
	for i := range 1500 {
		keys = append(keys, store.Key(fmt.Sprintf("note/%04d", i)))
	}
	x := newIndex(t, keys...)
	for _, key := range keys[:1100] {
		must(t, os.Remove(x.Store.Path(key)))
	}
	summary, err := x.Reindex(t.Context(), false, nil)
	must(t, err)
	must(t, x.Save(t.Context(), keys[700], strings.NewReader("back"), store.SaveOptions{}))
	view, files := survey(t, x)
	if summary.Removed != 1100 || view.Stale() != 0 || !slices.Equal(files, append(keys[700:701:701], keys[1100:]...)) {
		t.Errorf("%+v, then %d files of which %d stale", summary, len(files), view.Stale())
	}
}

func TestOverwritesDoNotBloatTheIndex(t *testing.T) {
	x, random := newIndex(t), rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var log strings.Builder
		for log.Len() < 50_000 {
			fmt.Fprintf(&log, `{"request":"%x","took":%d}`+"\n", random.Uint64(), random.IntN(1000))
		}
		must(t, x.Save(t.Context(), "log/requests", strings.NewReader(log.String()), store.SaveOptions{}))
	}
	x.Close()
	worn := db.Size(x.folder())
	_, err := x.Reindex(t.Context(), true, nil)
	must(t, err)
	if fresh := db.Size(x.folder()); worn > fresh*3/2 {
		t.Errorf("the index takes %d bytes, and a fresh one %d", worn, fresh)
	}
}

func TestSavesLeaveABuildsPostingsInPlace(t *testing.T) {
	x, random := newIndex(t), rand.New(rand.NewPCG(1, 2))
	var log strings.Builder
	for log.Len() <= bulkBytes {
		fmt.Fprintf(&log, "request %x was served from the cache\n", random.Uint32())
	}
	write(t, x, "log/requests")
	must(t, os.WriteFile(x.Store.Path("log/requests"), []byte(log.String()), 0o666))
	_, err := x.Reindex(t.Context(), true, nil)
	must(t, err)
	database, err := x.open(false)
	must(t, err)
	// A page's id has its segment's, so a page that is merged gets another.
	pages := func() (ids []string) {
		var list string
		must(t, database.Read(t.Context(), func(tx *db.Tx) error {
			return tx.Get(&list, "SELECT group_concat(id) FROM (SELECT id FROM grams_data UNION ALL SELECT -id FROM files_fts_data)")
		}))
		return strings.Split(list, ",")
	}
	built := pages()
	for i := range 40 {
		must(t, x.Save(t.Context(), store.Key(fmt.Sprint("note/", i)), strings.NewReader("a small note"), store.SaveOptions{}))
		now := pages()
		if slices.ContainsFunc(built, func(id string) bool { return !slices.Contains(now, id) }) {
			t.Fatalf("save %d rewrote what the build wrote", i+1)
		}
	}
	must(t, database.Write(t.Context(), time.Second, func(tx *db.Tx) error {
		return tx.Exec("INSERT INTO grams (grams) VALUES ('integrity-check'); INSERT INTO files_fts (files_fts) VALUES ('integrity-check')")
	}))
}

func TestAFileIsFoundOnceWhereNamesIgnoreCase(t *testing.T) {
	x := newIndex(t, "note/a")
	if _, err := os.Stat(x.Store.Path("note/A")); err != nil {
		t.Skip("names here have case")
	}
	for _, key := range []store.Key{"note/A", "Note/b"} {
		must(t, x.Save(t.Context(), key, strings.NewReader("text"), store.SaveOptions{}))
	}
	want := x.Store.Walk("").Files
	if _, files := survey(t, x); !slices.Equal(files, want) {
		t.Errorf("the files are %q, want %q", files, want)
	}
	if summary, err := x.Reindex(t.Context(), false, nil); err != nil || summary.Files != len(want) {
		t.Errorf("%+v, %v", summary, err)
	}
}
