package indexsync

import (
	"os"
	"path/filepath"
	"testing"

	"skillz/store"
)

func TestTheWatcherFindsARelativeRootFromALinkedFolder(t *testing.T) {
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.MkdirAll(base+"/real/project", 0o777))
	must(t, os.Mkdir(base+"/real/notes", 0o777))
	must(t, os.Symlink("real/project", base+"/project"))
	t.Chdir(base + "/project")
	w := newWatcher(New(store.New("../notes")), nil, nil)
	defer w.files.close()
	if w.root != base+"/real/notes" {
		t.Errorf("it watches %s", w.root)
	}
}
