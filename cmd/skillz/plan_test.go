//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestAHookDoesNotWaitForItsInputToEnd(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.skillz("plan", "init", "Open input")
	for _, payload := range []string{`{"session_id":"s"}`, ""} {
		input, open, err := os.Pipe()
		d.check(err)
		_, err = open.WriteString(payload)
		d.check(err)
		cmd := d.command(d.program, "hook", "prompt")
		cmd.Stdin = input
		out, err := cmd.Output()
		d.check(err)
		d.expect("the answer", string(out), "# Open input")
		d.check(open.Close())
		d.check(input.Close())
	}
}

func TestParallelPlanEditsLoseNothing(t *testing.T) {
	t.Parallel()
	const agents = 32
	d := newDesk(t)
	arguments := []string{"plan", "init", "--autonomous"}
	for range agents {
		arguments = append(arguments, "--phase", "Work")
	}
	d.skillz(arguments...)
	var group sync.WaitGroup
	for i := range agents {
		group.Go(func() {
			n := strconv.Itoa(i + 1)
			for _, args := range [][]string{
				{"plan", "phase", n, "complete"}, {"plan", "finding", "fact " + n}, {"hook", "prompt"},
				{"plan", "error", "same"}, {"plan", "ledger", "note", "x", "--agent", "a" + n},
			} {
				if out, err := d.command(d.program, args...).CombinedOutput(); err != nil || strings.Contains(string(out), "TAMPERED") {
					t.Errorf("%q: %v\n%s", args, err, out)
				}
			}
		})
	}
	group.Wait()
	d.skillz("plan", "check")
	d.skillz("plan", "attest", "--show")
	files, ledger := d.files(d.project), "\n"+d.skillz("plan", "ledger")
	for n := 1; n <= agents; n++ {
		d.expect("the findings", files["findings.md"], fmt.Sprintf("- fact %d\n", n))
		d.expect("the errors", files["task_plan.md"], fmt.Sprintf("| same | %d |", n))
		d.expect("the ledger", ledger, fmt.Sprintf("\n%d ", n))
	}
	if want := agents + 5; len(files) != want {
		t.Errorf("there are %d files, want %d", len(files), want)
	}
}

// killer starts commands and kills them at a random point of the time that they take.
type killer struct {
	*desk
	random *rand.Rand
	span   time.Duration
}

func newKiller(t *testing.T) *killer {
	t.Parallel()
	return &killer{desk: newDesk(t), random: rand.New(rand.NewPCG(1, 2)), span: 20 * time.Millisecond}
}

func (k *killer) kill(args ...string) (finished bool) {
	cmd := k.command(k.program, args...)
	k.check(cmd.Start())
	timer := time.AfterFunc(k.span/2+time.Duration(k.random.Int64N(int64(k.span/2))), func() { _ = cmd.Process.Kill() })
	defer timer.Stop()
	// The span settles where about half the runs finish, so that the others die near their writes.
	if finished = cmd.Wait() == nil; finished {
		k.span = k.span * 3 / 4
	} else {
		k.span = k.span * 5 / 4
	}
	return finished
}

func TestAKilledPlanEditIsWholeAndStillAttested(t *testing.T) {
	k := newKiller(t)
	k.skillz("plan", "init", "--gated")
	k.skillz("plan", "next", "step -1")
	for i := range kills() {
		before := k.files(k.project)["task_plan.md"]
		k.kill("plan", "next", fmt.Sprint("step ", i))
		k.skillz("plan", "attest", "--show")
		head, rest, _ := strings.Cut(before, "\nstep ")
		_, rest, _ = strings.Cut(rest, "\n")
		if after := k.files(k.project)["task_plan.md"]; after != before && after != fmt.Sprintf("%s\nstep %d\n%s", head, i, rest) {
			t.Fatalf("the plan is now %q", after)
		}
	}
	k.skillz("plan", "next", "the end")
	if files := k.files(k.project); len(files) != 5 {
		t.Errorf("there is debris among %q", files)
	}
}

func TestAKilledArchiveLosesNothing(t *testing.T) {
	k := newKiller(t)
	want := map[string]string{}
	for i := range kills() {
		id := fmt.Sprint("p", i)
		dir := filepath.Join(k.project, ".planning", id)
		for _, name := range []string{"task_plan.md", "findings.md", "progress.md", "ledger-main.jsonl"} {
			want[".skillz/plan/"+id+"."+name] = id + name
			k.write(filepath.Join(dir, name), id+name)
		}
		k.kill("plan", "archive", id)
		if _, err := os.Stat(filepath.Join(dir, "task_plan.md")); err == nil {
			k.skillz("plan", "archive", id)
		}
	}
	got := k.files(k.project)
	delete(got, ".planning/.skillz-lock") // The next edit would clear it.
	maps.DeleteFunc(got, func(path, _ string) bool { return strings.HasPrefix(path, ".skillz/.index/") })
	if !maps.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestAKilledSetupLosesNothing(t *testing.T) {
	k := newKiller(t)
	k.write(filepath.Join(k.project, ".claude/settings.json"), "{\n  // mine\n  \"model\": \"m\"\n}\n")
	before := k.files(k.project)
	k.skillz("setup", "claude")
	after := k.files(k.project)
	for range kills() {
		k.skillz("setup", "claude", "--remove")
		k.kill("setup", "claude")
		killed := k.files(k.project)
		for path := range after {
			if killed[path] != before[path] && killed[path] != after[path] {
				t.Fatalf("%s is now %q", path, killed[path])
			}
		}
		k.skillz("setup", "claude")
		if got := k.files(k.project); !maps.Equal(got, after) {
			t.Fatalf("a second run gave %q", got)
		}
	}
}

// The fixture was written by the first release. It must never be regenerated.
func TestAPlanInTheFirstFormatStillOpens(t *testing.T) {
	d := newDesk(t)
	d.check(os.CopyFS(d.project, os.DirFS("testdata/plan-v1")))
	var status struct {
		Title, Goal, Next, Attestation string
		Total, Complete                int
		Gated                          bool
	}
	d.check(json.Unmarshal([]byte(d.skillz("plan", "status", "--json")), &status))
	d.expect("the status", fmt.Sprint(status), "{Fix login Sessions survive a restart Set Max-Age valid 2 1 true}")
	d.expect("the gate", d.skillz("hook", "stop"), "no progress")
	d.expect("an error", d.skillz("plan", "error", "TestLogin times out", "--tried", "a retry"), "attempt 2", "repeats attempt 1")
	d.expect("the ledger", d.skillz("plan", "ledger", "note", "x", "--json"), `"tick":2`)
	d.expect("the gate", d.skillz("hook", "stop"), "block 2 of 20")
	d.expect("recall", d.skillz("plan", "recall", "cookie"), "findings.md:3:- The cookie has no expiry")
}
