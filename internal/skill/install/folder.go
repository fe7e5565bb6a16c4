package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"skillz/internal/fault"
	"skillz/internal/skill"
)

// New starts a skill, and returns the path of its SKILL.md.
func (f Folder) New(name, description string) (string, error) {
	if err := cmp.Or(skill.CheckName(name), checkFolderName(name)); err != nil {
		return "", err
	}
	header, err := yaml.Marshal(struct{ Name, Description string }{
		name, cmp.Or(description, "Say what this skill does, and when to use it."),
	})
	if err != nil {
		return "", err
	}
	content := fmt.Sprintf("---\n%s---\n\n# %s\n\nWrite the steps for the agent to follow here.\n", header, name)
	s, err := openStage(f.Path)
	if err != nil {
		return "", err
	}
	defer s.close()
	dir := f.pathOf(name)
	if exists(dir) {
		return "", fault.Missf("%s already exists", dir)
	}
	err = s.build(name, func(dir *os.Root) error { return create(dir, skill.FileName, 0o666, strings.NewReader(content)) })
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, skill.FileName), s.commit()
}

// Remove deletes a skill, and returns its folder. Of a linked skill, only the link goes.
func (f Folder) Remove(name string) (string, error) {
	if f.Has(name) != nil {
		f = f.categoryOf(name)
	}
	if err := f.Has(name); err != nil {
		return "", err
	}
	s, err := openStage(f.Path)
	if err != nil {
		return "", err
	}
	defer s.close()
	dir := f.pathOf(name)
	s.ready = []string{filepath.Base(dir)} // Swapped for nothing.
	return dir, s.commit()
}

// categoryOf returns the folder below f that holds the named skill, or else f.
// It passes over a linked category, whose skills are in use somewhere else.
func (f Folder) categoryOf(name string) Folder {
	found, _ := skill.Below(f.Path) // What cannot be read is not found.
	top, _ := filepath.EvalSymlinks(f.Path)
	for _, s := range found {
		category := filepath.Dir(s.Dir())
		within, below := strings.CutPrefix(category, f.Path)
		if !below || norm.NFC.String(s.Name) != norm.NFC.String(name) {
			continue
		}
		if resolved, err := filepath.EvalSymlinks(category); err == nil && resolved == top+within {
			return Folder{Path: category}
		}
	}
	return f
}

// Has returns a Miss unless name is a skill, or a link, directly in the folder.
func (f Folder) Has(name string) error {
	if err := checkFolderName(name); err != nil {
		return err
	}
	dir := f.pathOf(name)
	if _, err := os.Readlink(dir); err != nil && !skill.IsFolder(dir) {
		return fault.Missf("skill %q not found in %s", name, f.Path)
	}
	return nil
}
