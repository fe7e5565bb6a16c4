// Package install creates, installs, updates and removes skills.
//
// Every skill is checked and built aside before any goes into place, and then
// goes there in one rename. So a refusal or an error changes nothing, and a
// kill leaves each skill wholly old or wholly new, with a record from which
// Resume makes the remaining renames. Nothing is overwritten unasked, except an
// unedited skill by a later version from the same source.
package install

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"skillz/internal/fault"
	"skillz/internal/skill"
	"skillz/internal/skill/tree"
)

// Folder is a host's folder of skills, which need not exist yet.
type Folder struct {
	Path string
	// Environ is git's environment.
	Environ []string
}

// Action is what happened to a skill.
type Action string

// The actions.
const (
	Installed Action = "installed"
	Updated   Action = "updated"
	Replaced  Action = "replaced"
	Unchanged Action = "unchanged"
)

// Result reports on one skill.
type Result struct {
	Name   string `json:"name"`
	Action Action `json:"action"`
	Path   string `json:"path"`
	Source string `json:"source"`
	Commit string `json:"commit,omitempty"`
	// Commands counts its dynamic commands.
	Commands int `json:"commands"`
}

// Request says what to install.
type Request struct {
	// Source is a git URL, or a folder, which may be relative to Dir.
	Source, Dir string
	// Ref is a branch, tag or commit.
	Ref string
	// Only chooses among the source's skills, by name or by a folder that holds them.
	Only []string
	// Name renames a single skill.
	Name  string
	Force bool
}

// Install copies the skills of a source into the folder.
func (f Folder) Install(ctx context.Context, r Request) ([]Result, error) {
	r = r.fromPage()
	address := r.Source
	if address == "" || strings.HasPrefix(address, "-") {
		return nil, fault.Usagef("%q is neither a folder nor a git URL", address)
	}
	if local := filepath.Join(r.Dir, address); !filepath.IsAbs(address) && (exists(local) || !isGit(address)) {
		address = local
	}
	if filepath.IsAbs(address) {
		address = filepath.Clean(address)
	}
	if strings.EqualFold(filepath.Base(address), skill.FileName) && exists(address) {
		address = filepath.Dir(address)
	}
	return f.change(r.Force, func(s *stage) ([]candidate, error) {
		from, err := f.fetch(ctx, s, address, r.Ref, r.Ref != "" || isGit(address))
		if err != nil {
			return nil, err
		}
		return from.choose(r)
	})
}

// change stages the candidates that gather returns, and commits them together.
func (f Folder) change(force bool, gather func(*stage) ([]candidate, error)) ([]Result, error) {
	s, err := openStage(f.Path)
	if err != nil {
		return nil, err
	}
	defer s.close()
	candidates, err := gather(s)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(candidates))
	for i, c := range candidates {
		if err := checkFolderName(c.name); err != nil {
			return nil, fault.Hintf(err, "choose another with --name")
		}
		if holds(c.dir, f.Path) {
			return nil, fault.Hintf(fault.Usagef("%s cannot be installed into itself", c.dir), "add --user, or run this in another project")
		}
		path := f.pathOf(c.name)
		candidates[i].name = filepath.Base(path)
		action, err := c.decide(path, force)
		if err != nil {
			return nil, err
		}
		results[i] = Result{c.name, action, path, c.origin.Source, c.origin.Commit, c.commands}
	}
	for i, c := range candidates {
		if results[i].Action != Unchanged {
			if err := s.put(c.name, c.files, c.origin); err != nil {
				return nil, err
			}
		}
	}
	if err := s.commit(); err != nil {
		return nil, err
	}
	return results, nil
}

// decide says what installing the candidate at path amounts to, or why it must not happen.
func (c candidate) decide(path string, force bool) (Action, error) {
	if !exists(path) {
		return Installed, nil
	}
	// Not even --force, which is consent to lose one skill.
	if held, _ := skill.Below(path); len(held) > 0 && held[0].Dir() != path && !exists(filepath.Join(path, tree.OriginName)) {
		return "", fault.Hintf(fault.Missf("%s is a folder of other skills; nothing was changed", path), "install this one with --name NEW")
	}
	var present string
	if files, err := tree.Scan(path, ""); err == nil && !holdsRepository(path) {
		present = files.Digest()
	}
	old, _ := skill.ReadOrigin(path) // Without a record it is simply another skill.
	sameSource := old.Source == c.origin.Source && old.Path == c.origin.Path
	switch {
	case old == c.origin && present == old.Digest:
		return Unchanged, nil
	case sameSource && (present == old.Digest || present == c.origin.Digest):
		return Updated, nil
	case force:
		return Replaced, nil
	case present == c.origin.Digest, sameSource && old.Digest == c.origin.Digest:
		return Unchanged, nil // There is nothing new to bring.
	case sameSource:
		return "", fault.Hintf(fault.Missf("%s has been edited since it was installed; nothing was changed", path),
			"add --force to discard the edits")
	}
	return "", fault.Hintf(fault.Missf("%s is a different skill; nothing was changed", path),
		"install this one with --name NEW, or replace that one with --force")
}

// holdsRepository reports a .git at any depth, which is someone's work though no digest covers it.
func holdsRepository(dir string) (found bool) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if found = filepath.Base(name) == ".git"; found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// pathOf returns where the skill of that name is or would be. An accent is the
// same composed, as people type it, and decomposed, as macOS may have saved it.
func (f Folder) pathOf(name string) string {
	for _, spelling := range []string{name, norm.NFC.String(name), norm.NFD.String(name)} {
		if path := filepath.Join(f.Path, spelling); exists(path) {
			return path
		}
	}
	return filepath.Join(f.Path, name)
}

// fold maps the names that some file system would take for one.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// checkFolderName accepts a name in any script that is one plain folder on every system.
func checkFolderName(name string) error {
	if name == "" || len(name) > 255 || name[0] == '.' || name[0] == '-' || name == "node_modules" || !filepath.IsLocal(name) ||
		strings.ContainsAny(name, `/\:`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Usagef("%q cannot be the name of a skill's folder", name)
	}
	return nil
}
