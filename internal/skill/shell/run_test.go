//go:build unix

package shell

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func bash(t *testing.T, dir, script string, timeout time.Duration) (string, error) {
	runner := Runner{Dir: dir, Environ: []string{"PATH=" + os.Getenv("PATH")}, Timeout: timeout}
	return runner.Run(t.Context(), Script{Kind: Bash, Text: script})
}

func TestRun(t *testing.T) {
	for _, test := range []struct{ script, want, failure string }{
		{`printf 'a\n\n b \n\n'; cat`, "a\n\n b ", ""},
		{`echo out; echo err >&2`, "out\nerr", ""},
		{`grep x /dev/null`, "", ""},
		{`echo a | LC_ALL=C grep -c b`, "0", ""},
		{`test -f absent && echo yes`, "", ""},
		{`[ a = b ]`, "", ""},
		{`(cd . && grep x /dev/null)`, "", ""},
		{`echo a > a; diff a /dev/null`, "1d0\n< a", ""},
		{`grep x $(echo /dev/null)`, "", ""},
		{`diff <(echo a) <(true)`, "1d0\n< a", ""},
		{`(cd .; grep "a|b)" $(echo /dev/null) 2>&1)`, "", ""},
		{`(true) && test -f absent && echo $(date)`, "", ""},
		{`x=$(echo a | grep b) && echo "$x"`, "", ""},
		{`test -d .; (false)`, "", "exit status 1"},
		{`grep x absent`, "", "exit status 2: grep: absent"},
		{`grep x /dev/null; false`, "", "exit status 1"},
		{`test -d . && cat absent`, "", "exit status 1: cat: absent"},
		{`echo why; exit 1`, "", "exit status 1: why"},
	} {
		got, err := bash(t, t.TempDir(), test.script, time.Minute)
		if got != test.want || (err == nil) != (test.failure == "") || err != nil && !strings.HasPrefix(err.Error(), test.failure) {
			t.Errorf("%s: got %q, %v; want %q, %q", test.script, got, err, test.want, test.failure)
		}
	}
}

func TestAnswersNo(t *testing.T) {
	for script, want := range map[string]bool{
		`git -C dir --no-pager diff --quiet`: true,
		`git checkout diff`:                  false,
		`cd src; rg "a|b" (Get-Item x)`:      true,
		`& findstr.exe x y 2>&1`:             true,
		`rg x | node check.js`:               false,
	} {
		if command, _ := lastCommand(script); answersNo(command) != want {
			t.Errorf("%s: ends with %q; want %t", script, command, want)
		}
	}
}

func TestLongOutputIsCutBetweenCharacters(t *testing.T) {
	got, err := bash(t, t.TempDir(), `yes 字字 | head -n 20000`, time.Minute)
	if want := "字\n[output cut: 65536 of 140000 bytes shown]"; err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("got …%q, %v; want …%q", got[max(0, len(got)-60):], err, want)
	}
}

func TestChildrenEndWithTheCommand(t *testing.T) {
	for rest, failure := range map[string]string{"sleep 600": "ended after 1s", "yes": "ended after printing", "true": ""} {
		t.Run(rest, func(t *testing.T) {
			t.Parallel()
			// The pipe reaches its end only when every process that holds it is gone.
			dir := t.TempDir()
			if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			gone := make(chan error)
			go func() {
				pipe, err := os.Open(filepath.Join(dir, "pipe"))
				if err == nil {
					_, err = io.ReadAll(pipe)
					pipe.Close()
				}
				gone <- err
			}()
			timeout := time.Minute
			if rest == "sleep 600" {
				timeout = time.Second
			}
			_, err := bash(t, dir, "exec 3>pipe; sleep 600 & "+rest, timeout)
			if (err == nil) != (failure == "") || err != nil && !strings.HasPrefix(err.Error(), failure) {
				t.Errorf("got %v, want %q", err, failure)
			}
			select {
			case err := <-gone:
				if err != nil {
					t.Error(err)
				}
			case <-time.After(30 * time.Second):
				t.Error("a child outlived the command")
			}
		})
	}
}
