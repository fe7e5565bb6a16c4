package skill

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"skillz/internal/home"
	"skillz/internal/text"
)

// Library is the skills that can be seen from one working directory.
type Library struct {
	dir, home string
	getenv    func(string) string
}

// NewLibrary returns the library of the absolute working directory dir.
func NewLibrary(dir string, getenv func(string) string) *Library {
	return &Library{dir: dir, home: home.Folder(getenv), getenv: getenv}
}

// Dir returns the working directory.
func (l *Library) Dir() string { return l.dir }

var errNoHome = errors.New("the home folder is unknown; set HOME")

// levels returns the working directory and its parents up to the repository's
// root. Outside a repository, or in one that is the home folder, it stands alone.
func (l *Library) levels() []string {
	var levels []string
	for dir := l.dir; !slices.Contains(levels, dir) && dir != filepath.Clean(l.home); dir = filepath.Dir(dir) {
		levels = append(levels, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return levels
		}
	}
	return []string{l.dir}
}

// ProjectDir returns the repository's root, or outside one the working directory.
func (l *Library) ProjectDir() string {
	levels := l.levels()
	return levels[len(levels)-1]
}

// Folder returns where a host keeps the project's skills, or the user's.
func (l *Library) Folder(hostName string, user bool) (string, error) {
	host, err := HostNamed(hostName)
	switch {
	case err != nil:
		return "", err
	case !user:
		return filepath.Join(l.ProjectDir(), host.Project), nil
	case l.home == "":
		return "", errNoHome
	}
	return host.userFolder(l.getenv), nil
}

// Folders lists the project's and the user's skill folders, which need not exist.
func (l *Library) Folders() []string {
	var folders []string
	for _, r := range l.roots() {
		folders = append(folders, r.dir)
	}
	return folders
}

// root is a folder that may hold skills.
type root struct {
	dir    string
	scope  Scope
	plugin *plugin
}

// roots lists the project's and the user's folders, in order of precedence.
func (l *Library) roots() []root {
	var roots []root
	hosts := searchedHosts()
	for _, level := range l.levels() {
		if text.SameFile(level, l.home) {
			continue
		}
		for _, host := range hosts {
			roots = append(roots, root{dir: filepath.Join(level, host.Project), scope: Project})
		}
	}
	if l.home != "" {
		for _, host := range hosts {
			roots = append(roots, root{dir: host.userFolder(l.getenv), scope: User})
		}
	}
	return roots
}
