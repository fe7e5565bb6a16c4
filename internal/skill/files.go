package skill

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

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

// SharedFiles lists, without digests, the files whose contents may be given to a
// model. Links of a skill that nobody has vouched for may lead only within it,
// or its plugin.
func (l *Library) SharedFiles(s *Skill) (tree.Tree, error) {
	boundary := s.Dir()
	if s.plugin != nil {
		boundary = s.plugin.boundary
	}
	all, err := tree.List(s.Dir(), boundary)
	if err != nil {
		if trust, _ := l.TrustOf(s); trust == Own || trust == Approved {
			all, err = tree.List(s.Dir(), "")
		}
	}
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
		if found && f.Mode.IsRegular() && !holdsKeys(name) && !holdsKeys(f.Source) {
			f.Path = name
			files = append(files, f)
		}
	}
	return files, err
}

// holdsKeys reports a dotenv file, where the scripts of many skills keep their API keys.
func holdsKeys(name string) bool {
	name = strings.ToLower(filepath.Base(name))
	isExample := slices.Contains([]string{".example", ".sample", ".template"}, path.Ext(name))
	return !isExample && (strings.HasSuffix(name, ".env") || strings.HasPrefix(name, ".env.") || name == ".envrc")
}
