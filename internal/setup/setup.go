// Package setup adds skillz to an agent host's configuration, and takes it out again.
//
// It changes only what is its own. Every change is worked out before the first
// is made, so a file that cannot be parsed leaves all as it was; each write is
// atomic, and running it again finishes one that was interrupted.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"skillz/internal/host"
	"skillz/internal/skill"
	"skillz/internal/text"
	"skillz/store/durable"
)

const maxFileSize = 64 << 20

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
	for _, name := range []string{"USERPROFILE", "HOME"} {
		if home := s.Getenv(name); filepath.IsAbs(home) && (name == "HOME" || onWindows) {
			return home
		}
	}
	return ""
}

// path returns "" for a file that the host does not have in this scope.
func (s scope) path(l host.Location) string {
	if s.user {
		return l.UserPath(s.base(), s.Getenv)
	}
	if l.Project == "" {
		return ""
	}
	return filepath.Join(s.base(), l.Project)
}

// file is one that is being changed.
type file struct {
	path     string
	raw      []byte // As it is on disk, or nil.
	old, new []byte // Its text; nil where there is no file.
	mode     fs.FileMode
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

func readText(path string) (raw, decoded []byte, err error) {
	raw, err = text.ReadRegular(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if decoded = text.Decode(raw); decoded == nil {
		decoded = []byte{}
	}
	return raw, decoded, err
}

// edit plans a change to a file's text. Nil stands for no file.
func (j *job) edit(path string, mode fs.FileMode, change func(current []byte) ([]byte, error)) error {
	i := slices.IndexFunc(j.files, func(f *file) bool { return f.path == path })
	if i < 0 {
		raw, decoded, err := readText(path)
		if err != nil {
			return err
		}
		i, j.files = len(j.files), append(j.files, &file{path: path, raw: raw, old: decoded, new: decoded, mode: mode})
	}
	changed, err := change(j.files[i].new)
	if err != nil {
		return fmt.Errorf("cannot edit %s: %w", path, err)
	}
	j.files[i].new = changed
	return nil
}

// settingsMode keeps a user's new settings private, as hosts later put keys in them.
func (j *job) settingsMode() fs.FileMode {
	if j.user {
		return 0o600
	}
	return 0o666
}

func (j *job) commit(dryRun bool) ([]Change, error) {
	changes := []Change{}
	for _, f := range j.files {
		if bytes.Equal(f.old, f.new) {
			continue
		}
		change := Change{Path: f.path, Action: "updated"}
		if f.old == nil {
			change.Action = "created"
		} else if f.new == nil {
			change.Action = "removed"
		}
		if dryRun {
			change.Diff = string(diff.Diff(f.path, f.old, f.path, f.new))
		} else if err := j.write(f); err != nil {
			return changes, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}

func (j *job) write(f *file) error {
	// The host itself may have written to its settings in the meantime.
	if now, _, err := readText(f.path); err != nil || !bytes.Equal(now, f.raw) {
		return errors.Join(err, fmt.Errorf("%s changed while setup ran; run it again", f.path))
	}
	if f.new == nil {
		if err := os.Remove(f.path); err != nil {
			return err
		}
		for dir := filepath.Dir(f.path); strings.HasPrefix(dir, j.base()+string(filepath.Separator)) && !isLink(dir) && os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
		return nil
	}
	encoded, err := text.EncodeLike(f.raw, f.new)
	if err != nil {
		return fmt.Errorf("cannot edit %s: %w", f.path, err)
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
		return err
	}
	return durable.WriteFile(f.path, encoded, f.mode)
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
