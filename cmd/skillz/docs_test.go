//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestDocs runs each page's console blocks, in order, in one shell and a scratch project.
// What follows a "$ " line is its output, in which "..." stands for anything and /p for the project.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	readmes, _ := filepath.Glob("../../README*.md")
	for _, page := range append(pages, readmes...) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		if commands, outputs := examples(string(text)); len(commands) > 0 {
			t.Run(filepath.Base(page), func(t *testing.T) {
				t.Parallel()
				if _, err := exec.LookPath("sqlite3"); err != nil && strings.Contains(strings.Join(commands, "\n"), "sqlite3") {
					t.Skip(err)
				}
				runExamples(t, commands, outputs)
			})
		}
	}
}

// examples returns a page's commands and their outputs. A line that starts with "> " continues a command.
func examples(page string) (commands, outputs []string) {
	for _, block := range regexp.MustCompile("(?ms)^```console\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			last := len(commands) - 1
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				commands, outputs = append(commands, command), append(outputs, "")
			} else if more, ok := strings.CutPrefix(line, "> "); ok && outputs[last] == "" {
				commands[last] += more
			} else {
				outputs[last] += line
			}
		}
	}
	return commands, outputs
}

func runExamples(t *testing.T, commands, outputs []string) {
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	project := filepath.Join(scratch, "p")
	if err := os.MkdirAll(filepath.Join(project, ".git"), 0o700); err != nil {
		t.Fatal(err)
	}
	const separator = "\x1e"
	shell := exec.Command("bash", "-c", strings.Join(commands, "printf "+separator+"\n"))
	shell.Dir, shell.Env = project, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TZ=UTC"}
	printed, _ := shell.CombinedOutput() // An example may show a failure.
	got := strings.Split(strings.ReplaceAll(string(printed), project, "/p"), separator)
	if len(got) != len(commands) {
		t.Fatalf("the shell stopped early:\n%s", printed)
	}
	for i, want := range outputs {
		pattern := strings.NewReplacer(`\.\.\.`+"\n", `(?s:.*)`, `\.\.\.`, `(?s:.*)`).Replace(regexp.QuoteMeta(strings.TrimSpace(want)))
		if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString(strings.TrimSpace(got[i])) {
			t.Errorf("$ %s got:\n%s\nwant:\n%s", commands[i], got[i], want)
		}
	}
}
