package indexsync

import (
	"os"
	"slices"
	"syscall"
	"testing"

	"skillz/store"
)

func TestAFolderReportsAMappedWriteToAnUnguardedFile(t *testing.T) {
	x := newIndex(t, "note/a")
	guard := newFileGuard(x.Store)
	defer guard.close()
	guard.coverFolder("note")
	write(t, x, "note/.draft")
	file, err := os.OpenFile(x.Store.Path("note/a"), os.O_RDWR, 0)
	must(t, err)
	mapped, err := syscall.Mmap(int(file.Fd()), 0, 1, syscall.PROT_WRITE, syscall.MAP_SHARED)
	must(t, err)
	mapped[0] = '!'
	must(t, syscall.Munmap(mapped))
	must(t, file.Close())
	if got := guard.touched(); !slices.Equal(got, []store.Key{"note/a"}) {
		t.Errorf("touched: %q", got)
	}
}
