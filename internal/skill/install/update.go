package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"skillz/internal/fault"
	"skillz/internal/skill"
)

// Update installs the named skills again from their sources, or with no names
// every skill that has a source. A skill with local edits is left as it is while
// its source has nothing new.
func (f Folder) Update(ctx context.Context, names []string, force bool) ([]Result, error) {
	for _, name := range names {
		if err := f.Has(name); err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		entries, err := os.ReadDir(f.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if _, err := skill.ReadOrigin(filepath.Join(f.Path, entry.Name())); entry.IsDir() && !errors.Is(err, fs.ErrNotExist) {
				names = append(names, entry.Name())
			}
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	return f.change(force, func(s *stage) ([]candidate, error) { return f.latest(ctx, s, names) })
}

func (f Folder) latest(ctx context.Context, s *stage, names []string) ([]candidate, error) {
	type version struct{ source, ref string }
	fetched := map[version]source{}
	var candidates []candidate
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		origin, err := skill.ReadOrigin(f.pathOf(name))
		if errors.Is(err, fs.ErrNotExist) || err == nil && !filepath.IsLocal(origin.Path) {
			return nil, fault.Missf("%s has no source: it was not put there by 'skillz skill install'", name)
		} else if err != nil {
			return nil, err
		}
		key := version{origin.Source, origin.Ref}
		from, ok := fetched[key]
		if !ok {
			from, err = f.fetch(ctx, s, origin.Source, origin.Ref, origin.Commit != "")
			fetched[key] = from
		}
		var c candidate
		if err == nil {
			c, err = from.read(origin.Path, name)
		}
		if err != nil {
			return nil, fault.Hintf(fmt.Errorf("update %s: %w", name, err), "nothing was changed; name the skills to update without it")
		}
		candidates = append(candidates, c)
	}
	return candidates, nil
}
