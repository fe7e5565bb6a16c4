package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func stageWith(t *testing.T, folder, content string, names ...string) *stage {
	s, err := openStage(folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if err := s.build(name, func(dir *os.Root) error { return create(dir, "SKILL.md", 0o644, strings.NewReader(content)) }); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func folderWithOldSkill(t *testing.T) string {
	folder := t.TempDir()
	s := stageWith(t, folder, "old", "a")
	defer s.close()
	if err := s.commit(); err != nil {
		t.Fatal(err)
	}
	return folder
}

func wantOnlyOldSkill(t *testing.T, folder string) {
	entries, _ := os.ReadDir(folder)
	if content, err := os.ReadFile(filepath.Join(folder, "a", "SKILL.md")); string(content) != "old" || len(entries) != 1 {
		t.Errorf("got %q, %v, among %v", content, err, entries)
	}
}

func TestFailedCommitIsUndone(t *testing.T) {
	folder := folderWithOldSkill(t)
	s := stageWith(t, folder, "new", "a", "b")
	s.ready = append(s.ready, "never-built")
	if err := s.commit(); err == nil {
		t.Error("no error")
	}
	s.close()
	wantOnlyOldSkill(t, folder)
}

// Where paths cannot be exchanged, a kill may come between the two renames.
func TestSkillMovedAsideComesBack(t *testing.T) {
	folder := folderWithOldSkill(t)
	killed := stageWith(t, folder, "new", "a")
	if err := os.Rename(filepath.Join(folder, "a"), killed.path("old", "a")); err != nil {
		t.Fatal(err)
	}
	killed.unlock()
	killed.root.Close()
	stageWith(t, folder, "").close()
	wantOnlyOldSkill(t, folder)
}

func TestKilledCommitIsFinished(t *testing.T) {
	names := []string{"a", "b", "edited"}
	for swapped := range len(names) + 1 {
		folder := t.TempDir()
		old := stageWith(t, folder, "old", "a", "edited")
		if err := old.commit(); err != nil {
			t.Fatal(err)
		}
		old.close()
		killed := stageWith(t, folder, "new", names...)
		err := killed.intend()
		for _, name := range names[:swapped] {
			err = errors.Join(err, killed.swap(name))
		}
		killed.unlock()
		err = errors.Join(err, killed.root.Close(), os.WriteFile(filepath.Join(folder, "edited", "SKILL.md"), []byte("mine"), 0o666))
		if err := errors.Join(err, Resume([]string{folder})); err != nil {
			t.Fatal(err)
		}
		for name, want := range map[string]string{"a": "new", "b": "new", "edited": "mine"} {
			if got, _ := os.ReadFile(filepath.Join(folder, name, "SKILL.md")); string(got) != want {
				t.Errorf("killed after %d swaps: %s is %q, want %q", swapped, name, got, want)
			}
		}
		if exists(filepath.Join(folder, stageName)) {
			t.Errorf("killed after %d swaps: the stage is left", swapped)
		}
	}
}
