package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// relayed reports whether a search ended before the costly packages started, which only a watcher's reply lets it.
func (d *desk) relayed(cmd *exec.Cmd) (stdout, stderr string, code int, early bool) {
	cmd.Env = append(cmd.Env, "GODEBUG=inittrace=1")
	stdout, traced, code := outcome(cmd)
	for line := range strings.Lines(traced) {
		if !strings.HasPrefix(line, "init ") {
			stderr += line
		}
	}
	return stdout, stderr, code, !strings.Contains(traced, "init unicode ")
}

// otherProgram is a copy of skillz, whose searches the watcher does not take.
func (d *desk) otherProgram() string {
	path := filepath.Join(d.TempDir(), "skillz")
	d.output(exec.Command("cp", d.program, path), "")
	return path
}

func TestARelayedSearchPrintsWhatItsOwnProcessWould(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write(d.storePath("note/kiwi"), "# Fruit\nKiwi\nfig\na kiwi, 回滚 \x1b[0m\n")
	d.write(d.storePath("log/a"), "kiwi\n--force\n")
	d.write(d.storePath("log/long"), strings.Repeat("a heron "+strings.Repeat(".", 1000)+"\n", 5000))
	d.write(d.storePath("log/core"), strings.Repeat("kiwi\x00", 2<<20)) // Too large to index, and quick to pass over.
	d.watch()
	d.awaitWatcher("kiwi")
	other := d.otherProgram()
	for _, c := range []struct {
		args, storeDir string
		relayed        bool
	}{
		{"kiwi", "", true},
		{"kiwi", "./.skillz//", true},
		{"-i --json KIWI", "", true},
		{"-lE ki[vw]i", "", true},
		{"--type note -C 1 回滚", "", true},
		{"--limit=1 --stats kiwi", "", true},
		{"--rank kiwis", "", true},
		{"-- --force", "", true},
		{"absent", "", true},
		{"k", "", false},
		{"heron", "", false},
		{"--no-index kiwi", "", false},
		{"--since 2020-01-01 kiwi", "", false},
		{"-E (kiwi", "", false},
		{"--limit 0 kiwi", "", false},
		{"kiwi fig", "", false},
		{"--help", "", false},
	} {
		search := func(program string) (result string, early bool) {
			cmd := d.command(program, append([]string{"search"}, strings.Fields(c.args)...)...)
			cmd.Env = append(cmd.Env, "SKILLZ_DIR="+c.storeDir)
			stdout, stderr, code, early := d.relayed(cmd)
			return fmt.Sprint(code, stderr, stdout), early
		}
		// On a busy machine either may give up waiting for the watcher, which --stats shows.
		var got, want string
		var early, otherEarly bool
		for tries := 0; tries == 0 || tries < 50 && (got != want || early != c.relayed); tries++ {
			got, early = search(d.program)
			want, otherEarly = search(other)
		}
		if got != want || early != c.relayed || otherEarly {
			t.Errorf("%s: relayed %t, and for another program %t\n got %.300q\nwant %.300q", c.args, early, otherEarly, got, want)
		}
	}
}

func TestARelayedSearchReportsAFullOutput(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.skillz("save", "note", "a", "kiwi")
	d.watch()
	_, stderr, code := outcome(d.command("sh", "-c", `"$0" search kiwi > /dev/full`, d.program))
	if d.expect("the message", stderr, "skillz: ", "no space left"); code != 3 {
		t.Errorf("exit %d", code)
	}
}

func TestAWatcherAnswersOnlyForItsOwnStore(t *testing.T) {
	t.Parallel()
	watched := newDesk(t)
	watched.skillz("save", "note", "a", "kiwi")
	watched.watch()
	for _, c := range []struct {
		name string
		link func(from, to string) error
	}{
		{".index", os.Symlink}, {".index/watch", os.Symlink}, {".index/watch/socket", os.Symlink}, {".index/watch/socket", os.Link},
	} {
		d := newDesk(t)
		d.write(d.storePath("note/b"), "a kiwi")
		d.check(os.MkdirAll(filepath.Dir(d.storePath(c.name)), 0o700))
		d.check(c.link(watched.storePath(c.name), d.storePath(c.name)))
		if got, want := d.skillz("search", "kiwi"), "## bodies\n"+d.storePath("note/b")+":1:a kiwi\n"; got != want {
			t.Errorf("through %s: got %q, want %q", c.name, got, want)
		}
	}
}
