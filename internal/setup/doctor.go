package setup

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"skillz/internal/fault"
	"skillz/internal/host"
	"skillz/internal/setup/jsonc"
	"skillz/internal/text"
)

// predecessor is the tool whose hooks do the same job.
const predecessor = "planning-with-files"

// Diagnose checks the hooks of every host that has skillz's, in the project and for the user.
func Diagnose(env Env) []fault.Finding {
	var findings []fault.Finding
	for _, h := range host.All() {
		project, user := newScope(env, h, false), newScope(env, h, true)
		if user.path(h.Hooks.File) != project.path(h.Hooks.File) {
			findings = append(findings, project.diagnose()...)
		}
		findings = append(findings, user.diagnose()...)
		if project.hasHooks() || user.hasHooks() {
			findings = append(findings, doubledHooks(env, h, user.hasHooks())...)
		}
	}
	return findings
}

// installedHooks returns the programs that skillz's hooks run, by event.
func (s scope) installedHooks() (map[string]string, error) {
	path := s.path(s.host.Hooks.File)
	_, content, err := readText(path)
	if err != nil || !bytes.Contains(content, []byte(programName)) && !bytes.Contains(content, []byte(filepath.Base(s.Executable))) {
		return nil, nil // It is not ours to judge.
	}
	programs := map[string]string{}
	if s.host.Hooks.Plugin != nil {
		for _, event := range s.host.Events {
			programs[event.Name] = host.PluginProgram(string(content))
		}
		return programs, nil
	}
	d, err := jsonc.Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be parsed: %w", path, err)
	}
	for _, r := range registrations(d) {
		if program := s.hookProgram(r); program != "" {
			programs[r.event] = program
		}
	}
	return programs, nil
}

func (s scope) hasHooks() bool {
	programs, _ := s.installedHooks()
	return len(programs) > 0
}

func (s scope) diagnose() []fault.Finding {
	programs, err := s.installedHooks()
	if err != nil {
		return []fault.Finding{{Problem: err.Error(), Remedy: "mend it; until then " + s.host.Title + " runs none of its hooks", Fault: true}}
	}
	path, again := s.path(s.host.Hooks.File), "run 'skillz setup "+s.host.Name+"'"
	if s.user {
		again = "run 'skillz setup " + s.host.Name + " --user'"
	}
	var missing []string
	for _, event := range s.host.Events {
		switch program := programs[event.Name]; {
		case program == "":
			missing = append(missing, event.Name)
		case (program == programName || filepath.IsAbs(program)) && s.lookPath(program) == "":
			return []fault.Finding{{Problem: fmt.Sprintf("the hooks in %s run %s, which cannot be found", path, program), Remedy: again, Fault: true}}
		}
	}
	if len(missing) > 0 && len(missing) < len(s.host.Events) {
		return []fault.Finding{{Problem: fmt.Sprintf("%s has no skillz hook for %s", path, strings.Join(missing, ", ")), Remedy: again}}
	}
	return nil
}

// doubledHooks finds the hooks that would fire as well as those in the given scope.
func doubledHooks(env Env, h host.Host, user bool) []fault.Finding {
	var findings []fault.Finding
	here, other := newScope(env, h, user), newScope(env, h, !user)
	scopes := []scope{here}
	if here.path(h.Hooks.File) != other.path(h.Hooks.File) {
		scopes = append(scopes, other)
		if other.hasHooks() {
			findings = append(findings, fault.Finding{
				Problem: fmt.Sprintf("%s has skillz's hooks for both this project and the user, so they may fire twice", h.Title),
				Remedy:  "take one set out with 'skillz setup " + h.Name + " --remove'",
			})
		}
	}
	for _, s := range scopes {
		for _, path := range s.predecessorHooks() {
			findings = append(findings, fault.Finding{
				Problem: fmt.Sprintf("%s has hooks of %s, so the plan would be shown twice", path, predecessor),
				Remedy:  "remove those; skillz reads the same plans",
			})
		}
	}
	return findings
}

// predecessorHooks returns the settings, plugins and skills that hold them.
func (s scope) predecessorHooks() (paths []string) {
	for _, location := range append([]host.Location{s.host.Hooks.File}, s.host.Hooks.Others...) {
		_, content, _ := readText(s.path(location))
		d, err := jsonc.Parse(content)
		if err != nil {
			continue
		}
		found := slices.ContainsFunc(registrations(d), func(r registration) bool { return s.runsPredecessor(r.command()) })
		for plugin, enabled := range jsonc.Get[map[string]bool](d, "enabledPlugins") {
			found = found || enabled && strings.HasPrefix(plugin, predecessor)
		}
		if found {
			paths = append(paths, s.path(location))
		}
	}
	// Its skill carries hooks in its frontmatter, in each language's edition.
	folder, _ := s.library.Folder(s.host.Name, s.user)
	for _, edition := range []string{"", "-zh", "-zht", "-es", "-de", "-ar"} {
		path := filepath.Join(folder, predecessor+edition, "SKILL.md")
		if _, content, _ := readText(path); folder != "" && bytes.Contains(content, []byte("\nhooks:")) {
			paths = append(paths, path)
		}
	}
	return paths
}

// runsPredecessor looks at a command, and into the scripts that it names.
func (s scope) runsPredecessor(command string) bool {
	const maxScriptSize = 256 << 10
	return strings.Contains(command, predecessor) || slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		word = strings.Trim(word, `"';`)
		if strings.HasPrefix(word, "$") || strings.HasPrefix(word, "~") {
			_, word, _ = strings.Cut(word, "/")
		}
		script, _ := text.ReadRegular(filepath.Join(s.base(), word), maxScriptSize)
		return bytes.Contains(script, []byte(predecessor))
	})
}
