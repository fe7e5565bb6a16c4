package setup

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"skillz/internal/host"
	"skillz/internal/setup/jsonc"
	"skillz/internal/toolcall"
)

// registration is one hook command in a host's settings.
type registration struct {
	event string
	path  []string
	entry host.HookEntry
}

func (r registration) command() string {
	return cmp.Or(r.entry.Command, r.entry.Bash, r.entry.PowerShell)
}

// isCompound reports whether someone has joined several commands, which makes the entry theirs.
func (r registration) isCompound() bool { return len(toolcall.Commands(r.command())) > 1 }

// hookProgram returns the program with which the command runs one of skillz's hooks, if it does.
func (e Env) hookProgram(r registration) string {
	for _, words := range toolcall.Commands(r.command()) {
		if len(words) > 2 && e.isUs(words[0]) && words[1] == "hook" {
			return words[0]
		}
	}
	return ""
}

func registrations(d *jsonc.Document) []registration {
	var all []registration
	events := jsonc.Get[map[string][]host.HookEntry](d, "hooks")
	for _, event := range slices.Sorted(maps.Keys(events)) {
		for i, entry := range events[event] {
			path := []string{"hooks", event, strconv.Itoa(i)}
			switch len(entry.Hooks) {
			case 0:
				all = append(all, registration{event, path, entry})
			case 1: // The group goes with its only command.
				all = append(all, registration{event, path, entry.Hooks[0]})
			default:
				for k, inner := range entry.Hooks {
					all = append(all, registration{event, slices.Concat(path, []string{"hooks", strconv.Itoa(k)}), inner})
				}
			}
		}
	}
	return all
}

func (j *job) hooks() error {
	path := j.path(j.host.Hooks.File)
	if plugin := j.host.Hooks.Plugin; plugin != nil {
		return j.own(ownFile{path, plugin(j.program), 0o666})
	}
	return j.editJSON(path, func(d *jsonc.Document) error {
		if j.host.Hooks.Versioned && !j.remove && !d.Has("version") {
			if err := jsonc.Set(d, 1, "version"); err != nil {
				return err
			}
		}
		if err := j.removeStaleHooks(d); err != nil || j.remove {
			return err
		}
		for _, event := range j.host.Events {
			if slices.ContainsFunc(registrations(d), func(r registration) bool { return r.event == event.Name && j.isCurrent(r) }) {
				continue // With any timeout or matcher that the user has given it.
			}
			if err := jsonc.Append(d, j.host.Hooks.Entry(event, j.command(event.Kind)), "hooks", event.Name); err != nil {
				return err
			}
		}
		return nil
	})
}

// isCurrent reports whether an entry needs no change: it has the command that
// setup would write for its event, perhaps with the user's variables, or is compound.
func (j *job) isCurrent(r registration) bool {
	program := j.hookProgram(r)
	return slices.ContainsFunc(j.host.Events, func(event host.Event) bool {
		command := j.command(event.Kind)
		return event.Name == r.event && (r.command() == command.PowerShell ||
			program == j.program && strings.Contains(r.command(), command.POSIX) || program != "" && r.isCompound())
	})
}

func (j *job) removeStaleHooks(d *jsonc.Document) error {
	for {
		all := registrations(d)
		i := slices.IndexFunc(all, func(r registration) bool {
			return j.hookProgram(r) != "" && !r.isCompound() && (j.remove || !j.isCurrent(r))
		})
		if i < 0 {
			if j.remove && slices.ContainsFunc(all, func(r registration) bool { return j.hookProgram(r) != "" }) {
				j.notef("%s has a hook that runs skillz together with other commands, and it was left alone", j.path(j.host.Hooks.File))
			}
			return nil
		}
		if err := d.Remove(all[i].path...); err != nil {
			return err
		}
	}
}

// editJSON plans an edit of settings. A file that is left with nothing of anyone's is removed.
func (j *job) editJSON(path string, change func(*jsonc.Document) error) error {
	return j.edit(path, j.settingsMode(), func(current []byte) ([]byte, error) {
		d, err := jsonc.Parse(current)
		if err != nil {
			return nil, err
		}
		before := string(d.Bytes())
		if err := change(d); err != nil || string(d.Bytes()) == before {
			return current, err
		}
		if isBlank(d.Bytes()) && !isLink(path) {
			return nil, nil
		}
		return d.Bytes(), nil
	})
}
