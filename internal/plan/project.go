// Package plan keeps an agent's task on disk, as task_plan.md, findings.md and
// progress.md in a project's root or in .planning/<id>/.
//
// A plan that was asked for is never swapped for another. Every edit is atomic
// and made under a lock, and nothing is read or written through a link.
package plan

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"skillz/internal/home"
	"skillz/internal/text"
	"skillz/store"
)

// The files of a plan.
const (
	PlanFile     = "task_plan.md"
	FindingsFile = "findings.md"
	ProgressFile = "progress.md"
)

// RootID stands for the plan in the project's root. No named plan can have it.
const RootID = "."

const (
	plansFolder    = ".planning"
	pointerFile    = ".active_plan"
	sessionsFolder = "sessions"
)

// Env is what planning needs to know of its process.
type Env struct {
	Dir    string // The working directory, absolute.
	Getenv func(key string) string
	Now    func() time.Time
}

// Project is the folder whose plans apply to a working directory. It may have none.
type Project struct {
	Root string
	Env  Env
	// inside is the named plan whose folder is the working directory, if any.
	inside string
}

// Find returns the project that $PWF_PLAN_ROOT names, else the nearest folder
// with a plan, up to the repository's root. Without one, it is where a plan would go.
func Find(env Env) (*Project, error) {
	if root := env.Getenv("PWF_PLAN_ROOT"); root != "" {
		if info, err := os.Stat(root); err != nil || !info.IsDir() || !filepath.IsAbs(root) {
			return nil, errors.New("PWF_PLAN_ROOT=" + root + " is not the absolute path of a folder; correct or unset it")
		}
		return &Project{Root: filepath.Clean(root), Env: env}, nil
	}
	folders, repository := ancestors(env)
	former := "" // The nearest folder that has had plans.
	for _, dir := range folders {
		if parent := filepath.Dir(dir); filepath.Base(parent) == plansFolder && hasPlan(dir) {
			return &Project{Root: filepath.Dir(parent), Env: env, inside: filepath.Base(dir)}, nil
		}
		project := &Project{Root: dir, Env: env}
		if project.HasPlans() {
			return project, nil
		}
		if former == "" && (exists(dir, plansFolder) || exists(dir, store.FolderName, archiveType)) {
			former = dir
		}
	}
	return &Project{Root: cmp.Or(former, repository, env.Dir), Env: env}, nil
}

// ancestors lists the working directory and the folders above it that can be its
// project, and returns the repository's root if there is one. Outside a repository
// the list ends below the home folder or a shared one such as /tmp, where a
// stray plan would otherwise claim every project.
func ancestors(env Env) (folders []string, repository string) {
	for dir := filepath.Clean(env.Dir); ; dir = filepath.Dir(dir) {
		if len(folders) > 0 && (dir == filepath.Clean(home.Folder(env.Getenv)) || dir == filepath.Dir(dir) || isShared(dir)) {
			if exists(dir, ".git") {
				folders = append(folders, dir) // Its plans count, but new things do not go there.
			}
			return folders, ""
		}
		folders = append(folders, dir)
		if exists(dir, ".git") {
			return folders, dir
		}
	}
}

func isShared(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&fs.ModeSticky != 0
}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}

func isFolder(path ...string) bool {
	info, err := os.Lstat(filepath.Join(path...))
	return err == nil && info.IsDir()
}

func hasPlan(dir string) bool { return exists(dir, PlanFile) }

// HasPlans reports whether the project has any plan.
func (p *Project) HasPlans() bool {
	return hasPlan(p.Root) || len(p.namedPlans(1)) > 0
}

// IDs lists the named plans in order, and then the root plan.
func (p *Project) IDs() []string {
	ids := p.namedPlans(-1)
	if hasPlan(p.Root) {
		ids = append(ids, RootID)
	}
	return ids
}

// namedPlans lists up to limit named plans, or all if it is negative.
func (p *Project) namedPlans(limit int) []string {
	if !isFolder(p.Root, plansFolder) {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(p.Root, plansFolder))
	var ids []string
	for _, entry := range entries {
		if len(ids) != limit && entry.IsDir() && validID(entry.Name()) && hasPlan(p.dir(entry.Name())) {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

func (p *Project) dir(id string) string {
	if id == RootID {
		return p.Root
	}
	return filepath.Join(p.Root, plansFolder, id)
}

// Has reports whether the project has the plan of that id.
func (p *Project) Has(id string) bool {
	if id != RootID && (!validID(id) || !isFolder(p.Root, plansFolder) || !isFolder(p.dir(id))) {
		return false
	}
	return hasPlan(p.dir(id))
}

// Owner returns the id of the plan, existing or not, whose file path would be.
func (p *Project) Owner(path string) (id string, ok bool) {
	if !IsPlanFile(path) {
		return "", false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Env.Dir, path)
	}
	dir := filepath.Dir(path)
	if parent := filepath.Dir(dir); filepath.Base(parent) == plansFolder {
		return filepath.Base(dir), text.SameFile(filepath.Dir(parent), p.Root)
	}
	return RootID, text.SameFile(dir, p.Root)
}

// IsPlanFile reports whether path has the name of one of a plan's three files.
func IsPlanFile(path string) bool {
	name := filepath.Base(path)
	return name == PlanFile || name == FindingsFile || name == ProgressFile
}

const idCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

func validID(id string) bool {
	return id != "" && id[0] != '.' && id[0] != '-' && strings.Trim(id, idCharacters) == ""
}
