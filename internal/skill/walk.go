package skill

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"skillz/internal/skill/tree"
)

const (
	// FileName is the file that makes a folder a skill. Other letter cases count too.
	FileName = "SKILL.md"
	// maxDepth is how many folders below a host's folder a skill may be, and
	// maxSourceDepth how many below a folder that the user names.
	maxDepth       = 4
	maxSourceDepth = 8
)

// walker finds skills without parsing them. It visits a real folder once,
// whatever links lead to it.
type walker struct {
	// peeks has it read the start of each file, which for a listing is as a rule enough.
	peeks    bool
	visited  map[string]bool
	skills   []*Skill
	problems []Problem
}

// folder is a path as found, and with its links resolved.
type folder struct{ path, real string }

func (w *walker) firstVisit(f folder) bool {
	if w.visited[f.real] {
		return false
	}
	if w.visited == nil {
		w.visited = map[string]bool{}
	}
	w.visited[f.real] = true
	return true
}

// walk adds the skills below r, the shallowest first.
func (w *walker) walk(r root, depth int) {
	// One call rules out the many roots that do not exist.
	if _, err := os.Lstat(r.dir); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return
	}
	top, ok := w.follow(r, r.dir)
	if !ok || !w.firstVisit(top) {
		return
	}
	for level := []folder{top}; len(level) > 0 && depth > 0; depth-- {
		var next []folder
		for _, parent := range level {
			children := w.subfolders(r, parent)
			for i, file := range inParallel(children, w.look) {
				if child := children[i]; !w.addFile(r, child.path, file) {
					next = append(next, child)
				}
			}
		}
		level = next
	}
}

// subfolders lists the unvisited folders in parent. Links come last, so that a
// skill with an alias keeps its own name.
func (w *walker) subfolders(r root, parent folder) []folder {
	entries, err := os.ReadDir(parent.path)
	if err != nil {
		w.problems = append(w.problems, problemAt(parent.path, err))
	}
	var folders, links []folder
	for _, entry := range entries {
		name := entry.Name()
		if skipped(name) {
			continue
		}
		child := string(filepath.Separator) + name
		if entry.IsDir() {
			folders = append(folders, folder{parent.path + child, parent.real + child})
		} else if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			if target, ok := w.follow(r, parent.path+child); ok {
				links = append(links, target)
			}
		}
	}
	return slices.DeleteFunc(append(folders, links...), func(f folder) bool { return !w.firstVisit(f) })
}

func skipped(name string) bool {
	return name == ".git" || name == "node_modules" || strings.HasPrefix(name, tree.OwnPrefix)
}

// follow resolves path, and reports whether it is a folder that r may use.
func (w *walker) follow(r root, path string) (folder, bool) {
	info, err := os.Stat(path)
	if err != nil {
		w.problems = append(w.problems, Problem{path, 1, Warning, "the link leads nowhere: " + problemAt(path, err).Message})
		return folder{}, false
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		resolved = path // Windows cannot resolve every kind of mount.
	}
	return folder{path, resolved}, info.IsDir() && w.allowed(r, path, resolved)
}

func (w *walker) allowed(r root, path, resolved string) bool {
	if r.plugin == nil || r.plugin.holds(resolved) {
		return true
	}
	w.problems = append(w.problems, Problem{path, 1, Warning, "skipped: the link leaves its plugin's marketplace"})
	return false
}

// add notes the skill in dir, and reports whether there is one.
func (w *walker) add(r root, dir string) bool { return w.addFile(r, dir, skillFile(dir)) }

func (w *walker) addFile(r root, dir string, file entryFile) bool {
	if file.path == "" {
		return false
	}
	if file.isLink && !w.allowedFile(r, file.path) {
		return true
	}
	s := &Skill{Name: filepath.Base(dir), Path: file.path, Scope: r.scope, plugin: r.plugin, head: file.head}
	if r.plugin != nil {
		s.Name = r.plugin.name + ":" + s.Name
	}
	w.skills = append(w.skills, s)
	return true
}

// allowedFile judges a SKILL.md that is a link. One that came with a clone
// could otherwise put a key file's text into a model's catalogue.
func (w *walker) allowedFile(r root, path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return true // Loading reports it.
	}
	if r.scope != User && !strings.EqualFold(filepath.Ext(resolved), ".md") {
		w.problems = append(w.problems, Problem{path, 1, Warning, "skipped: the link does not lead to a .md file"})
		return false
	}
	return w.allowed(r, path, resolved)
}

// entryFile is a folder's SKILL.md. Its path is empty when there is none.
type entryFile struct {
	path   string
	isLink bool
	head   []byte
}

func (w *walker) look(in folder) entryFile {
	if w.peeks {
		path := in.path + string(filepath.Separator) + FileName
		if head := peek(path); head != nil {
			return entryFile{path: path, head: head}
		}
	}
	return skillFile(in.path)
}

func skillFile(dir string) entryFile {
	path := dir + string(filepath.Separator) + FileName
	if info, err := os.Lstat(path); err == nil {
		return entryFile{path: path, isLink: info.Mode()&fs.ModeSymlink != 0}
	}
	entries, _ := os.ReadDir(dir) // The walk reports a folder that it cannot read.
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), FileName) && !entry.IsDir() {
			return entryFile{path: filepath.Join(dir, entry.Name()), isLink: entry.Type()&fs.ModeSymlink != 0}
		}
	}
	return entryFile{}
}

// Below finds, without reading them, the skill that dir is or those that it holds.
func Below(dir string) ([]*Skill, []Problem) {
	var w walker
	if r := (root{dir: dir}); !w.add(r, dir) {
		w.walk(r, maxSourceDepth)
	}
	return w.skills, w.problems
}
