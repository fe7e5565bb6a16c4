package skill

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"skillz/internal/skill/tree"
)

// Files lists everything in the skill's folder, with digests.
func (s *Skill) Files() (tree.Tree, error) {
	files, err := tree.Scan(s.Dir(), "")
	if err != nil {
		return nil, err
	}
	// What is trusted must be the very text that was read.
	if s.raw != nil && !slices.ContainsFunc(files, func(f tree.File) bool { return f.SHA256 == sha256.Sum256(s.raw) }) {
		return nil, fmt.Errorf("%s changed while it was being read; try again", s.Path)
	}
	return files, nil
}

// SharedFiles lists the files whose contents may be given to a model. Links of
// a skill that nobody has vouched for may lead only within it, or its plugin.
func (l *Library) SharedFiles(s *Skill) (tree.Tree, error) {
	boundary := s.Dir()
	if s.plugin != nil {
		boundary = s.plugin.boundary
	}
	if trust, _ := l.TrustOf(s); trust == Own || trust == Approved {
		boundary = ""
	}
	all, err := tree.Scan(s.Dir(), boundary)
	byPath := make(map[string]tree.File, len(all))
	for _, f := range all {
		byPath[f.Path] = f
	}
	var files tree.Tree
	for _, f := range all {
		name, found := f.Path, true
		if f.Mode == fs.ModeSymlink {
			f, found = byPath[path.Join(path.Dir(name), f.Link)]
		}
		if f.Path = name; found && f.Mode.IsRegular() {
			files = append(files, f)
		}
	}
	return files, err
}
