package skill

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillz/internal/skill/tree"
	"skillz/internal/text"
)

const maxSettingsSize = 16 << 20

// plugin is a bundle whose skills are called "name:skill".
type plugin struct {
	name, dir string
	// data is the folder in which its host lets it keep state.
	data string
	// boundary is what its links may not leave: its marketplace, or else itself.
	boundary string
}

// pluginRoots lists the skill folders of the plugins that Claude Code has
// installed and enabled, and of those placed in a host's plugins folder.
func (l *Library) pluginRoots() (roots []root, problems []Problem) {
	hosts := []string{filepath.Join(l.ProjectDir(), ".hcode"), filepath.Join(l.ProjectDir(), ".claude")}
	var plugins []*plugin
	if claudeSkills, err := l.Folder("claude", true); err == nil {
		claude := filepath.Dir(claudeSkills)
		hosts = append(hosts, filepath.Join(l.home, ".hcode"), claude)
		plugins, problems = l.installedPlugins(claude)
	}
	for _, host := range hosts {
		folder := filepath.Join(host, "plugins")
		entries, _ := os.ReadDir(folder) // Most hosts have none.
		for _, entry := range entries {
			dir := filepath.Join(folder, entry.Name())
			plugins = append(plugins, &plugin{entry.Name(), dir, filepath.Join(folder, "data", entry.Name()), dir})
		}
	}
	for _, p := range plugins {
		roots = append(roots, root{filepath.Join(p.dir, "skills"), Plugin, p})
	}
	return roots, problems
}

type installation struct {
	InstallPath string `json:"installPath"`
	ProjectPath string `json:"projectPath"`
}

// installations is a list, or in the registry's first version a single object.
type installations []installation

func (list *installations) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]installation)(list))
}

func (l *Library) installedPlugins(claude string) (plugins []*plugin, problems []Problem) {
	read := func(path string, into any) {
		data, err := text.ReadRegular(path, maxSettingsSize)
		if err == nil {
			err = json.Unmarshal(text.Decode(data), into)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, problemAt(path, err))
		}
	}
	var registry struct {
		Plugins map[string]installations `json:"plugins"`
	}
	read(filepath.Join(claude, "plugins", "installed_plugins.json"), &registry)
	if len(registry.Plugins) == 0 {
		return nil, problems
	}
	var settings struct {
		Enabled map[string]json.RawMessage `json:"enabledPlugins"`
	}
	// Each file overrides the entries of the one before.
	read(filepath.Join(claude, "settings.json"), &settings)
	read(filepath.Join(l.ProjectDir(), ".claude", "settings.json"), &settings)
	read(filepath.Join(l.ProjectDir(), ".claude", "settings.local.json"), &settings)

	for _, id := range slices.Sorted(maps.Keys(registry.Plugins)) {
		name, marketplace, _ := strings.Cut(id, "@")
		for _, at := range registry.Plugins[id] {
			elsewhere := at.ProjectPath != "" && !tree.Within(at.ProjectPath, l.dir)
			if elsewhere || !filepath.IsAbs(at.InstallPath) || string(settings.Enabled[id]) == "false" {
				continue
			}
			p := &plugin{name, at.InstallPath, filepath.Join(claude, "plugins", "data", name+"-"+marketplace), at.InstallPath}
			for _, shelf := range []string{"cache", "marketplaces"} {
				if dir := filepath.Join(claude, "plugins", shelf, marketplace); tree.Within(dir, p.dir) {
					p.boundary = dir
				}
			}
			plugins = append(plugins, p)
		}
	}
	return plugins, problems
}

// holds reports whether the real path lies within the plugin's boundary.
func (p *plugin) holds(path string) bool {
	boundary, err := filepath.EvalSymlinks(p.boundary)
	return err == nil && tree.Within(boundary, path)
}
