package skill

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"skillz/internal/skill/tree"
	"skillz/internal/text"
	"skillz/store/durable"
)

// Trust is whether a skill's commands may run.
type Trust string

const (
	// Own is a skill that the user put in their home folder themselves.
	Own Trust = "own"
	// Approved is a skill whose folder is as it was when the user trusted it.
	Approved Trust = "approved"
	// Changed is a skill whose folder has changed since.
	Changed Trust = "changed"
	// Untrusted is any other.
	Untrusted Trust = "untrusted"
)

// TrustOf judges a skill as it is now.
func (l *Library) TrustOf(s *Skill) (Trust, error) {
	trust, err := l.approval(s)
	if trust != Approved && s.Scope == User && !CameFromGit(s.Dir()) {
		return Own, nil
	}
	return trust, err
}

func (l *Library) approval(s *Skill) (Trust, error) {
	path, dir, err := l.approvalPath(s)
	if err != nil {
		return Untrusted, nil // With nowhere to record an approval, there is none.
	}
	recorded, err := text.ReadRegular(path, maxOriginSize)
	if errors.Is(err, fs.ErrNotExist) {
		return Untrusted, nil
	} else if err != nil {
		return Untrusted, err
	}
	files, err := s.Files()
	if err != nil {
		return Untrusted, err
	}
	if string(recorded) != approvalText(files, dir) {
		return Changed, nil
	}
	return Approved, nil
}

// Approve trusts the skill for as long as nothing in its folder changes.
func (l *Library) Approve(s *Skill) error {
	path, dir, err := l.approvalPath(s)
	if err != nil {
		return err
	}
	files, err := s.Files()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return durable.WriteFile(path, []byte(approvalText(files, dir)), 0o600)
}

// Revoke undoes Approve.
func (l *Library) Revoke(s *Skill) error {
	path, _, err := l.approvalPath(s)
	if err == nil {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func approvalText(files tree.Tree, dir string) string { return files.Digest() + "  " + dir + "\n" }

// approvalPath returns the skill's real folder, and the file that approves it.
// That file is never in the project, where a clone could bring it along.
func (l *Library) approvalPath(s *Skill) (path, dir string, err error) {
	state := l.getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		if l.home == "" {
			return "", "", errNoHome
		}
		state = filepath.Join(l.home, ".local", "state")
	}
	dir, err = filepath.EvalSymlinks(s.Dir())
	return filepath.Join(state, "skillz", "trust", fmt.Sprintf("%x", sha256.Sum256([]byte(dir)))), dir, err
}
