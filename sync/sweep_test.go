package indexsync

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"skillz/store"
)

// The sweep takes each known folder on its own, so none may outlive one above it.
func TestASweepEqualsAWalkOfManyFolders(t *testing.T) {
	for name, change := range map[string]func(folder, outside string) error{
		"a folder goes":       func(folder, _ string) error { return os.RemoveAll(folder) },
		"a folder is renamed": func(folder, _ string) error { return os.Rename(folder, folder+"-2") },
		"a folder becomes a file": func(folder, outside string) error {
			return errors.Join(os.Rename(folder, outside), os.WriteFile(folder, nil, 0o666))
		},
		"a folder becomes a link to itself": func(folder, outside string) error {
			return errors.Join(os.Rename(folder, outside), os.Symlink(outside, folder))
		},
		"a file becomes a folder": func(folder, _ string) error {
			file := filepath.Join(folder, "0", "file")
			return errors.Join(os.Remove(file), os.Mkdir(file, 0o777), os.WriteFile(filepath.Join(file, "new"), nil, 0o666))
		},
	} {
		t.Run(name, func(t *testing.T) {
			var keys []store.Key
			for i := range taskStats {
				keys = append(keys, store.Key(fmt.Sprintf("note/%d/%d/file", i/16, i%16)))
			}
			x := newIndex(t, keys...)
			must(t, change(x.Store.Path("note/7"), filepath.Join(t.TempDir(), "outside")))
			time.Sleep(store.Tick + time.Millisecond)
			want := x.Store.Walk("").Files
			if view, files := survey(t, x); !slices.Equal(files, want) || view.Files != len(want) {
				t.Errorf("%d files are in view, and %d counted, of %d", len(files), view.Files, len(want))
			}
			_, err := x.Reindex(t.Context(), false, nil)
			must(t, err)
			if view, files := survey(t, x); !slices.Equal(files, want) || !view.IsEmpty() {
				t.Errorf("after a reindex, %d of %d files are in view, with %+v", len(files), len(want), view.Backlog)
			}
		})
	}
}
