// Package setup adds skillz to an agent host's configuration, and takes it out again.
//
// It changes only what is its own. Every change is worked out before the first
// is made, so a file that cannot be parsed leaves all as it was; each write is
// atomic, and running it again finishes one that was interrupted.
package setup

import (
	"errors"
	"fmt"
	"path/filepath"

	"skillz/internal/home"
	"skillz/internal/host"
	"skillz/internal/skill"
	"skillz/store/durable"
)

// Env is what setup needs to know of its process.
type Env struct {
	Dir    string // The working directory.
	Getenv func(key string) string
	// Executable is the path of this program.
	Executable string
}

// Options say what to do.
type Options struct {
	Host                 string
	User, Remove, DryRun bool
}

// Change is what happens to one file.
type Change struct {
	Path   string `json:"path"`
	Action string `json:"action"` // created, updated or removed.
	Diff   string `json:"diff,omitempty"`
}

// Result is what setup did, or would do.
type Result struct {
	Changes    []Change `json:"changes"`
	Notes      []string `json:"notes"`
	Afterwards string   `json:"afterwards,omitempty"`
}

// scope is one host's configuration, in the project or for the user.
type scope struct {
	Env
	host    host.Host
	user    bool
	library *skill.Library
}

func newScope(env Env, h host.Host, user bool) scope {
	return scope{Env: env, host: h, user: user, library: skill.NewLibrary(env.Dir, env.Getenv)}
}

// base is the project's root, or the home folder.
func (s scope) base() string {
	if !s.user {
		return s.library.ProjectDir()
	}
	return home.Folder(s.Getenv)
}

// path returns "" for a file that the host does not have in this scope.
func (s scope) path(l host.Location) string {
	if s.user {
		return l.UserPath(s.Getenv)
	}
	if l.Project == "" {
		return ""
	}
	return filepath.Join(s.base(), l.Project)
}

// job is one run of setup.
type job struct {
	scope
	remove  bool
	program string
	files   []*file
	notes   []string
}

// Run sets a host up, or undoes that.
func Run(env Env, options Options) (Result, error) {
	h, err := host.Named(options.Host)
	if err != nil {
		return Result{}, err
	}
	j := &job{scope: newScope(env, h, options.User), remove: options.Remove, notes: []string{}}
	if j.base() == "" {
		return Result{}, errors.New("the home folder is unknown; set HOME")
	}
	if !options.DryRun {
		unlock, err := durable.LockPath(j.base())
		if err != nil {
			return Result{}, err
		}
		defer unlock()
	}
	j.chooseProgram()
	for _, step := range []func() error{j.hooks, j.server, j.skills} {
		if err := step(); err != nil {
			return Result{}, fmt.Errorf("%w; nothing was changed", err)
		}
	}
	result := Result{}
	if !j.remove {
		for _, finding := range doubledHooks(env, h, j.user) {
			j.notef("%s; %s", finding.Problem, finding.Remedy)
		}
		result.Afterwards = h.Afterwards
	}
	result.Notes = j.notes
	result.Changes, err = j.commit(options.DryRun)
	return result, err
}

func (j *job) notef(format string, args ...any) {
	j.notes = append(j.notes, fmt.Sprintf(format, args...))
}
