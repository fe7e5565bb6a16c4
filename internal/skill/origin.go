package skill

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"skillz/internal/skill/tree"
	"skillz/internal/text"
)

const maxOriginSize = 64 << 10

// Origin is where an installed skill came from. It is kept in the skill's
// folder, so that one rename installs both.
type Origin struct {
	// Source is a git URL when there is a Commit, and otherwise a folder.
	Source string `json:"source"`
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Path is the skill's folder within Source.
	Path string `json:"path"`
	// Digest is the tree as installed; a folder that differs has been edited.
	Digest string `json:"digest"`
	// FromGit stays set through copies, so a stranger's skill never becomes one's own.
	FromGit bool `json:"from_git,omitempty"`
}

// ReadOrigin reads the record in a skill's folder. A skill that was not
// installed gives fs.ErrNotExist.
func ReadOrigin(dir string) (Origin, error) {
	var origin Origin
	path := filepath.Join(dir, tree.OriginName)
	data, err := text.ReadRegular(path, maxOriginSize)
	if err != nil {
		return origin, err
	}
	if err := json.Unmarshal(text.Decode(data), &origin); err != nil {
		return Origin{}, fmt.Errorf("read %s: %w", path, err)
	}
	return origin, nil
}

// CameFromGit reports whether the skill in dir is a stranger's. A record that
// cannot be read is taken to say so.
func CameFromGit(dir string) bool {
	origin, err := ReadOrigin(dir)
	return origin.FromGit || err != nil && !errors.Is(err, fs.ErrNotExist)
}
