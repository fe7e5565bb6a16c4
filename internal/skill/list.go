package skill

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"skillz/internal/fault"
	"skillz/internal/parallel"
	"skillz/internal/text"
)

// Listing is every skill of a library, by name.
type Listing struct {
	// Skills are the ones that can be called.
	Skills []*Skill
	// Shadowed are hidden by one of the same name.
	Shadowed []*Skill
	// Problems are of every skill, listed or too broken to be.
	Problems []Problem
}

// List reads the frontmatter of every skill.
func (l *Library) List() Listing { return l.list(false) }

// ListWhole is List with the skills' bodies.
func (l *Library) ListWhole() Listing { return l.list(true) }

func (l *Library) walkAll(peeks bool) *walker {
	plugins, problems := l.pluginRoots()
	w := &walker{peeks: peeks, problems: problems}
	for _, r := range append(l.roots(), plugins...) {
		w.walk(r, maxDepth)
	}
	return w
}

// Names lists what can be called, without reading any skill.
func (l *Library) Names() []string {
	var names []string
	for _, s := range l.walkAll(false).skills {
		names = append(names, s.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *Library) list(whole bool) Listing {
	w := l.walkAll(!whole)
	listing := Listing{Problems: w.problems}
	errs := inParallel(w.skills, func(s *Skill) error { return s.load(whole) })
	// A broken skill keeps its name, or a typo would quietly call another in its place.
	winners := make(map[string]*Skill, len(w.skills))
	for i, s := range w.skills {
		key := norm.NFC.String(s.Name)
		winner, hidden := winners[key]
		if !hidden {
			winners[key] = s
		}
		if errs[i] != nil {
			listing.Problems = append(listing.Problems, problemAt(s.Path, errs[i]))
			continue
		}
		listing.Problems = append(listing.Problems, s.Problems...)
		if !hidden {
			listing.Skills = append(listing.Skills, s)
			continue
		}
		winner.Shadows, s.ShadowedBy = append(winner.Shadows, s.Path), winner.Path
		listing.Shadowed = append(listing.Shadowed, s)
		listing.Problems = append(listing.Problems, shadowing(s)...)
	}
	slices.SortStableFunc(listing.Skills, byName)
	slices.SortStableFunc(listing.Shadowed, byName)
	return listing
}

func byName(a, b *Skill) int { return cmp.Compare(a.Name, b.Name) }

// shadowing reports a hidden skill, unless it is a copy kept for another host.
func shadowing(s *Skill) []Problem {
	hidden, _ := text.ReadRegular(s.Path, MaxFileSize)
	if shown, err := text.ReadRegular(s.ShadowedBy, MaxFileSize); err == nil && bytes.Equal(hidden, shown) {
		return nil
	}
	return []Problem{{s.Path, 1, Warning, s.Name + " is shadowed by " + s.ShadowedBy}}
}

// inParallel calls do for each item on every core, and returns the results in order.
func inParallel[Item, Result any](items []Item, do func(Item) Result) []Result {
	results := make([]Result, len(items))
	parallel.Spans(len(items), 16, func(from, to int) {
		for i := from; i < to; i++ {
			results[i] = do(items[i])
		}
	})
	return results
}

// Find loads the skill that name calls: by its folder, else by the folder in
// another letter case or without its plugin, else by its name field.
func (l *Library) Find(name string) (*Skill, error) {
	s, err := l.locate(name)
	if err != nil {
		return nil, err
	}
	if err := s.load(true); err != nil {
		return nil, err
	}
	return s, nil
}

func (l *Library) locate(name string) (*Skill, error) {
	if name == "" {
		return nil, fault.Usagef("a skill's name must not be empty")
	}
	name = strings.TrimPrefix(name, "/") // As one types it to an agent.
	wanted := norm.NFC.String(name)
	exact := func(s *Skill) bool { return norm.NFC.String(s.Name) == wanted }
	var w walker
	for _, r := range l.roots() {
		seen := len(w.skills)
		// Looking in the usual place first spares the walk.
		if name != filepath.Base(name) || strings.Trim(name, ".") == "" || skipped(name) || !w.add(r, filepath.Join(r.dir, name)) {
			w.walk(r, maxDepth)
		}
		if i := slices.IndexFunc(w.skills[seen:], exact); i >= 0 {
			return w.skills[seen+i], nil
		}
	}
	plugins, _ := l.pluginRoots()
	for _, r := range plugins {
		w.walk(r, maxDepth)
	}
	alike := func(other string) bool { return strings.EqualFold(norm.NFC.String(other), wanted) }
	for _, matches := range []func(*Skill) bool{
		exact,
		func(s *Skill) bool { return alike(s.Name) || alike(filepath.Base(s.Dir())) },
		func(s *Skill) bool {
			return s.load(false) == nil && (alike(s.Label) || s.plugin != nil && alike(s.plugin.name+":"+s.Label))
		},
	} {
		if i := slices.IndexFunc(w.skills, matches); i >= 0 {
			return w.skills[i], nil
		}
	}
	return nil, fault.Hintf(fault.Missf("skill %q not found", name), "see 'skillz skill list'")
}
