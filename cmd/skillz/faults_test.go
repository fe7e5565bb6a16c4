//go:build unix

package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func (d *desk) storePath(key string) string { return filepath.Join(d.project, ".skillz", key) }

// try runs skillz, whatever its exit code.
func (d *desk) try(args ...string) (stdout, stderr string, code int) {
	return outcome(d.command(d.program, args...))
}

func outcome(cmd *exec.Cmd) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &errs
	_ = cmd.Run() // The code tells.
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// searchEqualsScan returns what --stats said.
func (d *desk) searchEqualsScan(query string) (stats string) {
	d.Helper()
	got, stats, code := d.try("search", "--stats", query)
	want, _, wantCode := d.try("search", "--no-index", query)
	if got != want || code != wantCode || code > 1 || !strings.HasPrefix(stats, "source=") {
		d.Fatalf("search %q: exit %d, %s%.500s\na scan: exit %d\n%.500s", query, code, stats, got, wantCode, want)
	}
	return stats
}

func TestManyProcessesLoseNothing(t *testing.T) {
	t.Parallel()
	const processes = 32
	d := newDesk(t)
	d.skillz("plan", "init")
	var group sync.WaitGroup
	for i := range processes {
		group.Go(func() {
			line := fmt.Sprintf("kiwi %d %s\n", i, strings.Repeat("x", 20_000))
			reindex := []string{"reindex", "--full"}[:1+min(1, i%8/7)]
			for _, args := range [][]string{
				{"save", "note", fmt.Sprint(i), "kiwi"}, {"save", "--append", "log", "shared", line}, {"search", "kiwi"}, reindex,
				{"plan", "progress", fmt.Sprint("step ", i, ".")}, {"search", "--rank", "kiwi"}, {"sql", "SELECT count(*) FROM files"},
			} {
				if _, stderr, code := d.try(args...); code != 0 || stderr != "" {
					t.Errorf("%.60q: exit %d, %s", args, code, stderr)
				}
			}
		})
	}
	group.Wait()
	files := d.files(d.project)
	for i := range processes {
		d.expect("the log", files[".skillz/log/shared"], fmt.Sprintf("kiwi %d %s\n", i, strings.Repeat("x", 20_000)))
		d.expect("the progress", files["progress.md"], fmt.Sprint("step ", i, "."))
	}
	if hits := strings.Count(d.skillz("search", "kiwi"), ":kiwi"); hits != 2*processes {
		t.Errorf("%d hits, want %d", hits, 2*processes)
	}
	d.skillz("doctor")
}

func TestOnlyOneConditionalSaveWins(t *testing.T) {
	t.Parallel()
	const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	d := newDesk(t)
	d.skillz("save", "note", "old", "abc")
	for _, args := range [][]string{{"new", "--new"}, {"old", "--if-match", abc}} {
		codes := make([]int, 8)
		var group sync.WaitGroup
		for i := range codes {
			group.Go(func() {
				_, _, codes[i] = d.try(slices.Concat([]string{"save", "note"}, args, []string{fmt.Sprint(i)})...)
			})
		}
		group.Wait()
		winner := slices.Index(codes, 0)
		if slices.Sort(codes); codes[1] != 1 || codes[7] != 1 || d.skillz("get", "note", args[0]) != fmt.Sprint(winner) {
			t.Errorf("%q: exit codes %v", args, codes)
		}
	}
}

func TestAKilledWriteIsWhole(t *testing.T) {
	k := newKiller(t)
	version := func(i int) string { return strings.Repeat(fmt.Sprintf("version %d.\n", i), 5000) }
	k.skillz("save", "note", "a", version(0))
	k.skillz("save", "log", "a", "")
	read := func(key string) string {
		content, _ := os.ReadFile(k.storePath(key))
		return string(content)
	}
	spans := [4]time.Duration{k.span, k.span, k.span, k.span}
	for i := 1; i <= 4*kills(); i++ {
		note, log := read("note/a"), read("log/a")
		wantNote, wantLog, finished := note, log, false
		switch k.span = spans[i%4]; i % 4 {
		case 0:
			wantNote, finished = version(i), k.kill("save", "note", "a", version(i))
		case 1:
			wantLog, finished = log+version(i)[:3000], k.kill("save", "--append", "log", "a", version(i)[:3000])
		case 2:
			k.kill("mv", "note", "a", "moved", "a")
			if read("note/a")+read("moved/a") != note {
				t.Fatal("a move lost or doubled its file")
			}
			k.searchEqualsScan("version")
			k.try("mv", "moved", "a", "note", "a")
		case 3:
			k.kill("reindex", "--full")
		}
		spans[i%4] = k.span
		for key, versions := range map[string][2]string{"note/a": {note, wantNote}, "log/a": {log, wantLog}} {
			if got := read(key); got != versions[1] && (finished || got != versions[0]) {
				t.Fatalf("step %d: %s is neither old nor new", i, key)
			}
		}
		k.searchEqualsScan(fmt.Sprintf("version %d.", i-i%4))
	}
	for _, fileType := range []string{"note", "log", "moved"} {
		k.skillz("save", "--append", fileType, "a", "end")
	}
	k.skillz("reindex")
	k.skillz("doctor")
	if wal := read(".index/index.db-wal"); wal != "" {
		t.Errorf("the last process has left %d bytes in the index's log", len(wal))
	}
	want := []string{".index/.gitignore", ".index/index.db", ".index/index.db-shm", ".index/index.db-wal", "log/a", "moved/a", "note/a"}
	if got := slices.Sorted(maps.Keys(k.files(k.storePath("")))); !slices.Equal(got, want) {
		t.Errorf("there is debris among %q", got)
	}
}

func TestALockedIndexFailsNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.skillz("save", "note", "a", "heron")
	index, err := sql.Open("sqlite", d.storePath(".index/index.db"))
	d.check(err)
	defer index.Close()
	holder, err := index.Conn(t.Context())
	d.check(err)
	_, err = holder.ExecContext(t.Context(), "BEGIN IMMEDIATE")
	d.check(err)

	d.skillz("save", "note", "a", "otter")
	d.expect("the search", d.searchEqualsScan("otter"), "source=index files=1 changed=1")
	d.expect("the ranked search", d.skillz("search", "--rank", "otters"), "note/a:1:otter")
	d.expect("the query", d.skillz("sql", "SELECT body FROM files"), "otter")

	_, err = holder.ExecContext(t.Context(), "ROLLBACK")
	d.check(err)
	d.skillz("search", "otter")
	d.expect("the status", d.skillz("status", "--json"), `"stale":0`)
}

// asStranger returns the desk of a user whom modes bind, and who owns the project.
func (d *desk) asStranger() *desk {
	if os.Getuid() != 0 {
		return d
	}
	const nobody = 65534
	for path := d.program; path != os.TempDir() && path != "/"; path = filepath.Dir(path) {
		d.check(os.Chmod(path, 0o755))
	}
	d.output(exec.Command("chown", "-R", fmt.Sprint(nobody), d.project), "")
	stranger := *d
	stranger.user = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return &stranger
}

func TestAReadOnlyStoreIsSearchedAndLeftAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.skillz("save", "note", "a", "heron")
	d.write(d.storePath("note/a"), "otter")
	skillz := d.asStranger().try
	d.output(exec.Command("chmod", "-R", "a-w", d.project), "")
	t.Cleanup(func() { d.output(exec.Command("chmod", "-R", "u+w", d.project), "") })
	before := d.files(d.project)
	for _, args := range [][]string{{"search", "otter"}, {"search", "--rank", "otter"}, {"sql", "SELECT body FROM files"}} {
		if stdout, stderr, code := skillz(args...); !strings.Contains(stdout, "otter") || stderr != "" || code != 0 {
			t.Errorf("%q: exit %d, %s%s", args, code, stdout, stderr)
		}
	}
	for _, args := range [][]string{{"save", "note", "a", "ibis"}, {"reindex", "--full"}} {
		if _, stderr, code := skillz(args...); code != 3 {
			t.Errorf("%q: exit %d, %s", args, code, stderr)
		}
	}
	if !maps.Equal(before, d.files(d.project)) {
		t.Error("the store has changed")
	}
}

func TestWhatCannotBeReadIsAFailureAndNoMiss(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, key := range []string{"note/open", "note/shut", "vault/a"} {
		d.write(d.storePath(key), "kiwi")
	}
	d.skillz("reindex")
	skillz := d.asStranger().try
	for _, key := range []string{"note/shut", "vault"} {
		d.check(os.Chmod(d.storePath(key), 0))
		defer os.Chmod(d.storePath(key), 0o700) //nolint:errcheck // Only for the clean-up.
	}
	for _, flag := range []string{"--no-index", "--stats", "--stats", "--rank"} {
		stdout, stderr, code := skillz("search", flag, "kiwi")
		d.expect("the messages", stderr, "note/shut: permission denied", "vault: permission denied")
		if strings.Count(stdout, ":1:kiwi") != 1 || code != 3 {
			t.Errorf("%s: exit %d, %s", flag, code, stdout)
		}
		skillz("reindex")
	}
	d.check(os.Chmod(d.storePath("note/shut"), 0o700))
	d.check(os.Chmod(d.storePath("vault"), 0o700))
	if stdout, stderr, _ := skillz("search", "kiwi"); strings.Count(stdout, ":1:kiwi") != 3 {
		t.Errorf("once they can be read: %s%s", stdout, stderr)
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	if exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "small", d.project).Run() != nil {
		t.Skip("this user cannot mount a small disk")
	}
	d.output(d.command("unshare", "-rm", "sh", "-exc", `
		mount -t tmpfs -o size=1m small . && cd "$PWD"
		"$0" save note a heron
		head -c 20000 /dev/zero > spare
		cat /dev/zero > filler || :
		seq 9999 | "$0" save note a && exit 1
		seq 9999 | "$0" save --append note a && exit 1
		test "$("$0" get note a)" = heron && test "$(ls -A .skillz/note)" = a
		rm spare
		"$0" save note b otter
		"$0" search otter && "$0" search --rank heron
		rm filler
		"$0" reindex && "$0" doctor`, d.program), "")
}
