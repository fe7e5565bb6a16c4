package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// watch starts a watcher, and returns once it answers.
func (d *desk) watch() *exec.Cmd {
	d.Helper()
	cmd := d.command(d.program, "watch")
	stderr, err := cmd.StderrPipe()
	d.check(err)
	d.check(cmd.Start())
	d.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	d.expect("the watcher", line, "watching")
	return cmd
}

// awaitWatcher searches until a watcher that has caught up answers. Every answer must be right.
func (d *desk) awaitWatcher(query string) {
	d.Helper()
	for range 500 {
		if stats := d.searchEqualsScan(query); strings.Contains(stats, "source=watch") && strings.Contains(stats, "changed=0") {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	d.Fatal("the watcher does not catch up")
}

func TestTheWatcherFollowsTheStore(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.skillz("save", "note", "a", "kiwi")
	watcher := d.watch()
	d.expect("the status", d.skillz("status", "--json"), `"watching":true`)
	if _, stderr, code := d.try("watch"); code != 1 || !strings.Contains(stderr, "already watching") {
		t.Errorf("a second watcher: exit %d, %s", code, stderr)
	}
	for _, script := range []string{
		"cd note; mv a a~; echo kiwi again > a; rm a~",
		"mkdir -p new/deep; echo kiwi > new/deep/a",
		"mv new old; echo kiwi > old/deep/b",
		"echo kiwi >> old/deep/a",
		"rm -r old",
		"rm .index/index.db*; echo kiwi > note/b",
		"rm -r .index; echo kiwi > note/c",
		`cd ..; "$0" reindex --full`,
		"ln note/a ../link; echo kiwi through a link >> ../link; rm ../link",
		"for i in $(seq 3000); do echo kiwi > note/many-$i; done",
		"rm note/many-*",
	} {
		cmd := d.command("sh", "-ec", script, d.program)
		cmd.Dir = d.storePath("")
		d.output(cmd, "")
		d.awaitWatcher("kiwi")
	}
	d.write(d.storePath("note/e"), "an otter")
	d.expect("the ranked search", d.skillz("search", "--rank", "otters"), "note/e:1:")

	d.check(os.RemoveAll(d.storePath("")))
	d.check(watcher.Wait())
	if _, err := os.Stat(d.storePath("")); err == nil {
		t.Error("the watcher brought the store back")
	}
}

func TestEditsThatRaiseNoEventOnTheirFolderAreSeen(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.skillz("save", "note", "a", "heron")
	d.watch()
	file, err := os.OpenFile(d.storePath("note/a"), os.O_RDWR, 0)
	d.check(err)
	mapped, err := syscall.Mmap(int(file.Fd()), 0, len("heron"), syscall.PROT_WRITE, syscall.MAP_SHARED)
	d.check(err)
	copy(mapped, "otter")
	d.check(syscall.Munmap(mapped))
	d.check(file.Close())
	d.awaitWatcher("otter")

	link := filepath.Join(d.project, "link")
	d.check(os.Link(d.storePath("note/a"), link))
	log, err := os.OpenFile(link, os.O_WRONLY|os.O_APPEND, 0) // Held open, it raises no event at all.
	d.check(err)
	defer log.Close()
	for i := range 15 {
		_, err := fmt.Fprintln(log, "ibis", i)
		d.check(err)
		d.expect("the search", d.searchEqualsScan(fmt.Sprint("ibis ", i)), "source=index")
		time.Sleep(30 * time.Millisecond)
	}
}

func TestAWriteThroughALinkThatIsGoneIsSeen(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.skillz("save", "note", "a", "heron")
	d.watch()
	link := filepath.Join(d.project, "link")
	d.check(os.Link(d.storePath("note/a"), link))
	log, err := os.OpenFile(link, os.O_WRONLY|os.O_APPEND, 0)
	d.check(err)
	defer log.Close()
	d.check(os.Remove(link))
	d.awaitWatcher("heron")
	_, err = fmt.Fprintln(log, "ibis")
	d.check(err)
	d.awaitWatcher("ibis")
}

func TestTheWatcherDoesNotHideAFolderThatCannotBeEntered(t *testing.T) {
	t.Parallel()
	owner := newDesk(t)
	owner.skillz("save", "vault", "a", "kiwi")
	d := owner.asStranger()
	d.check(os.Chmod(d.storePath("vault"), 0o600))
	defer os.Chmod(d.storePath("vault"), 0o700) //nolint:errcheck // Only for the clean-up.
	d.watch()
	if _, stderr, code := d.try("search", "kiwi"); code != 3 || !strings.Contains(stderr, "permission denied") {
		t.Errorf("exit %d, %s", code, stderr)
	}
	d.check(os.Chmod(d.storePath("vault"), 0o700))
	d.awaitWatcher("kiwi")
}

func TestAStoppedWatcherOverflowsAndRecovers(t *testing.T) {
	t.Parallel()
	limit, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	var queue int
	if _, scanErr := fmt.Sscan(string(limit), &queue); err != nil || scanErr != nil || queue > 100_000 {
		t.Skip("the event queue is too long to fill")
	}
	d := newDesk(t)
	d.skillz("save", "note", "a", "heron")
	d.skillz("save", "note", "b", "heron")
	watcher := d.watch()
	d.check(watcher.Process.Signal(syscall.SIGSTOP))
	for i := range queue + 1 {
		d.check(os.Chmod(d.storePath("note/"+"ab"[i%2:][:1]), 0o600))
	}
	d.write(d.storePath("unseen/a"), "otter")
	d.expect("the search", d.searchEqualsScan("otter"), "source=index")
	d.write(d.storePath("unseen/b"), "otter")
	d.check(watcher.Process.Signal(syscall.SIGCONT))
	d.awaitWatcher("otter")
	d.write(d.storePath("unseen/c"), "otter")
	d.awaitWatcher("otter")
	d.check(watcher.Process.Signal(syscall.SIGTERM))
	d.check(watcher.Wait())
}

func TestAKilledOrStoppedWatcherChangesNoAnswer(t *testing.T) {
	t.Parallel()
	d, random := newDesk(t), rand.New(rand.NewPCG(3, 4))
	d.skillz("save", "note", "a", "kiwi")
	for round := range kills() {
		watcher := d.watch()
		for step := range 4 {
			text := fmt.Sprintf("kiwi %d.%d;", round, step)
			d.write(d.storePath(fmt.Sprintf("type-%d/%d", random.IntN(3), random.IntN(3))), text)
			// A sync starts a tenth of a second after an edit.
			time.Sleep(time.Duration(random.IntN(2)*(95_000+random.IntN(15_000))) * time.Microsecond)
			_ = watcher.Process.Signal([]syscall.Signal{syscall.SIGSTOP, syscall.SIGCONT, syscall.SIGCONT, syscall.SIGKILL}[random.IntN(4)])
			d.searchEqualsScan(text)
		}
		_, _ = watcher.Process.Kill(), watcher.Wait()
		d.searchEqualsScan("kiwi")
	}
	d.skillz("doctor")
	if debris, _ := os.ReadDir(d.storePath(".index/watch")); len(debris) > 5 {
		t.Errorf("debris piles up: %v", debris)
	}
}
