package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const filesPerSkill = 8

// skillSource makes a folder of skills in which every file holds the version.
func skillSource(t *testing.T, version string, names ...string) string {
	source := t.TempDir()
	for _, name := range names {
		if err := os.MkdirAll(filepath.Join(source, name, "docs"), 0o777); err != nil {
			t.Fatal(err)
		}
		for _, file := range skillFiles() {
			if err := os.WriteFile(filepath.Join(source, name, file), []byte(version), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	return source
}

func skillFiles() []string {
	files := []string{"SKILL.md"}
	for i := range filesPerSkill {
		files = append(files, fmt.Sprintf("docs/%d.md", i))
	}
	return files
}

func installCommand(project, source string) *exec.Cmd {
	cmd := exec.Command("skillz", "skill", "install", "--force", source)
	cmd.Dir, cmd.Env = project, []string{"HOME=" + filepath.Join(project, "home"), "GORACE=atexit_sleep_ms=0"}
	return cmd
}

// versionOf returns the version of an installed skill, all of whose files must have the same.
func versionOf(t *testing.T, project, name string) string {
	t.Helper()
	var version string
	for i, file := range skillFiles() {
		data, err := os.ReadFile(filepath.Join(project, ".hcode", "skills", name, file))
		if err != nil || i > 0 && string(data) != version {
			t.Fatalf("%s/%s has %q, %v; the skill has %q", name, file, data, err, version)
		}
		version = string(data)
	}
	return version
}

func TestKilledInstallLosesNothing(t *testing.T) {
	project, names := t.TempDir(), []string{"a", "周报", "c"}
	sources := []string{skillSource(t, "0", names...), skillSource(t, "1", names...)}
	finish := func(version int) {
		if out, err := installCommand(project, sources[version]).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	finish(0)
	start := time.Now()
	finish(1)
	span, random := time.Since(start), rand.New(rand.NewPCG(1, 2))
	folder := filepath.Join(project, ".hcode", "skills")
	for range kills() {
		next := 1 - strings.Index("01", versionOf(t, project, names[0]))
		cmd := installCommand(project, sources[next])
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Int64N(int64(span))))
		_ = cmd.Process.Kill()
		acknowledged := cmd.Wait() == nil
		for _, name := range names {
			if got := versionOf(t, project, name); acknowledged && got != strconv.Itoa(next) {
				t.Fatalf("%s is at version %s after an install of %d", name, got, next)
			}
		}
		if debris, _ := filepath.Glob(filepath.Join(folder, ".skillz-stage", "[0-9]*")); len(debris) > 1 {
			t.Fatalf("debris piles up: %q", debris)
		}
	}
	finish(0)
	if entries, _ := os.ReadDir(folder); len(entries) != len(names) {
		t.Errorf("left in the folder: %v", entries)
	}
}

func TestParallelInstallsAllLand(t *testing.T) {
	const count = 12
	project := t.TempDir()
	var installs sync.WaitGroup
	for i := range count {
		source := skillSource(t, strconv.Itoa(i), "shared", fmt.Sprint("own", i))
		installs.Go(func() {
			if out, err := installCommand(project, source).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	installs.Wait()
	versionOf(t, project, "shared")
	for i := range count {
		if got := versionOf(t, project, fmt.Sprint("own", i)); got != strconv.Itoa(i) {
			t.Errorf("own%d is at version %s", i, got)
		}
	}
}
