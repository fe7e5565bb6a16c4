package install

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"skillz/internal/fault"
	"skillz/internal/skill"
	"skillz/internal/skill/tree"
)

// candidate is a skill within a source, and the name that it is to have.
type candidate struct {
	name, dir string
	files     tree.Tree
	origin    skill.Origin
	commands  int
}

// choose reads the skills of the source that the request asks for.
func (from source) choose(r Request) ([]candidate, error) {
	found, problems := skill.Below(from.dir)
	// "All of them" must not quietly come to mean those that could be read.
	if i := slices.IndexFunc(problems, func(p skill.Problem) bool { return p.Severity == skill.Error }); i >= 0 && len(r.Only) == 0 {
		return nil, fault.Hintf(fmt.Errorf("read %s: %s", problems[i].Path, problems[i].Message), "choose skills with --skill")
	}
	if len(found) == 0 {
		return nil, fault.Missf("%s holds no %s", from.address, skill.FileName)
	}
	var chosen []candidate
	var offered []string
	byName := map[string]skill.Origin{}
	missing := slices.Clone(r.Only)
	for _, s := range found {
		within, err := filepath.Rel(from.dir, s.Dir())
		if err != nil {
			return nil, err
		}
		within = filepath.ToSlash(within)
		name := from.nameOf(s, within)
		offered = append(offered, name)
		asks := func(want string) bool {
			return fold(want) == fold(name) || tree.Within(strings.TrimLeft(want, "/"), within)
		}
		if len(r.Only) > 0 && !slices.ContainsFunc(r.Only, asks) {
			continue
		}
		missing = slices.DeleteFunc(missing, asks)
		c, err := from.read(within, name)
		if err != nil {
			return nil, err
		}
		// Repositories often keep one copy for each host.
		if twin, taken := byName[fold(name)]; !taken {
			chosen, byName[fold(name)] = append(chosen, c), c.origin
		} else if twin.Digest != c.origin.Digest {
			return nil, fault.Hintf(fault.Missf("%s and %s are different skills with one name", twin.Path, within),
				"choose one with --skill PATH")
		}
	}
	if len(missing) > 0 {
		return nil, fault.Missf("%s has no skill %q; it has %s", from.address, missing[0], strings.Join(offered, ", "))
	}
	if r.Name != "" {
		if len(chosen) > 1 {
			return nil, fault.Usagef("--name needs a single skill, and %s has %d; choose one with --skill", from.address, len(chosen))
		}
		chosen[0].name = r.Name
	}
	return chosen, nil
}

// nameOf is the skill's folder. A skill at the top of a clone has none, so it goes by its name field.
func (from source) nameOf(s *skill.Skill, within string) string {
	if within != "." || from.commit == "" {
		return s.Name
	}
	if loaded, err := skill.Load(s.Dir()); err == nil && checkFolderName(loaded.Label) == nil && !strings.Contains(loaded.Label, " ") {
		return loaded.Label
	}
	return repositoryName(from.address)
}

func (from source) read(within, name string) (candidate, error) {
	dir := filepath.Join(from.dir, within)
	if exists(dir) && !holds(from.dir, dir) {
		return candidate{}, fmt.Errorf("the link %s leads out of %s; install what it points to instead", within, from.address)
	}
	var s *skill.Skill
	files, err := tree.Scan(dir, from.dir)
	if err == nil {
		s, err = skill.Load(dir)
	}
	if err != nil {
		// The clone is about to vanish, so its path would help nobody.
		return candidate{}, errors.New(strings.ReplaceAll(err.Error(), from.dir, from.address))
	}
	origin := skill.Origin{Source: from.address, Ref: from.ref, Commit: from.commit, Path: within, Digest: files.Digest()}
	origin.FromGit = from.commit != "" || skill.CameFromGit(dir)
	return candidate{name, dir, files, origin, len(s.Template().Commands())}, nil
}

// holds reports whether path lies in dir once the links of both are resolved.
func holds(dir, path string) bool {
	dir, dirErr := filepath.EvalSymlinks(dir)
	path, pathErr := filepath.EvalSymlinks(path)
	return dirErr == nil && pathErr == nil && tree.Within(dir, path)
}
