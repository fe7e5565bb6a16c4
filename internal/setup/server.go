package setup

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"skillz/internal/host"
	"skillz/internal/setup/jsonc"
	"skillz/internal/text"
)

// server is an entry among a host's MCP servers.
type server[Command string | []string] struct {
	Type    string   `json:"type,omitempty" toml:"-"`
	Command Command  `json:"command" toml:"command"`
	Args    []string `json:"args,omitempty" toml:"args"`
	Tools   []string `json:"tools,omitempty" toml:"-"`
}

// serverPath prefers a file with comments, where the host has one.
func (s scope) serverPath() string {
	path := s.path(s.host.MCP.File)
	if !s.host.MCP.AlsoJSONC {
		return path
	}
	if raw, _, _ := readText(path + "c"); raw != nil {
		return path + "c"
	}
	return path
}

func (j *job) server() error {
	path := j.serverPath()
	switch {
	case path == "" && !j.remove:
		j.notef("%s documents no MCP settings for a user; run setup in a project to add the server", j.host.Title)
		return nil
	case path == "", j.remove && j.serverIsShared():
		return nil
	case strings.HasSuffix(path, ".toml"):
		return j.edit(path, j.settingsMode(), func(current []byte) ([]byte, error) { return j.editTOML(path, current) })
	}
	return j.editJSON(path, func(d *jsonc.Document) error {
		mcp := j.host.MCP
		argv := jsonc.Get[[]string](d, mcp.Key, programName, "command")
		if !mcp.Argv {
			entry := jsonc.Get[server[string]](d, mcp.Key, programName)
			argv = append([]string{entry.Command}, entry.Args...)
		}
		switch exists := d.Has(mcp.Key, programName); {
		case exists && !j.isOurServer(path, argv):
			return nil
		case j.remove:
			return d.Remove(mcp.Key, programName)
		case exists && argv[0] == j.program:
			return nil
		case exists && mcp.Argv:
			return jsonc.Set(d, j.program, mcp.Key, programName, "command", "0")
		case exists: // Only the command, as the user may have added to the entry.
			return jsonc.Set(d, j.program, mcp.Key, programName, "command")
		case mcp.Argv:
			return jsonc.Set(d, server[[]string]{Type: mcp.Type, Command: []string{j.program, "mcp"}}, mcp.Key, programName)
		}
		return jsonc.Set(d, j.serverEntry(), mcp.Key, programName)
	})
}

func (j *job) serverEntry() server[string] {
	return server[string]{Type: j.host.MCP.Type, Command: j.program, Args: []string{"mcp"}, Tools: j.host.MCP.Tools}
}

func (j *job) isOurServer(path string, argv []string) bool {
	ours := len(argv) == 2 && j.isUs(argv[0]) && argv[1] == "mcp"
	if !ours {
		j.notef("%s has a server called skillz that setup did not write, and it was left alone", path)
	}
	return ours
}

// serverIsShared reports whether another host that is set up reads the same file.
func (j *job) serverIsShared() bool {
	return slices.ContainsFunc(host.All(), func(h host.Host) bool {
		other := newScope(j.Env, h, j.user)
		return h.Name != j.host.Name && other.serverPath() == j.serverPath() && other.hasHooks()
	})
}

// editTOML appends a table, or edits the lines of the one that is there, and parses the outcome to be sure of it.
func (j *job) editTOML(path string, current []byte) ([]byte, error) {
	entry, exists, err := j.tomlServer(current)
	if err != nil || !exists && j.remove || exists && !j.isOurServer(path, append([]string{entry.Command}, entry.Args...)) ||
		!j.remove && entry.Command == j.program {
		return current, err
	}
	table, err := toml.Marshal(j.serverEntry())
	if err != nil {
		return nil, err
	}
	eol, name := text.LineEnding(current), j.host.MCP.Key+"."+programName
	var edited []byte
	if exists {
		command, _, _ := strings.Cut(string(table), "\n")
		edited = j.rewriteTable(current, name, command+eol)
	} else {
		if len(current) > 0 {
			edited = append(slices.Clip(current), eol...)
		}
		edited = append(edited, strings.ReplaceAll("["+name+"]\n"+string(table), "\n", eol)...)
	}
	if after, stays, err := j.tomlServer(edited); err != nil || stays == j.remove || stays && after.Command != j.program {
		return nil, fmt.Errorf("its %s are not written as plain tables, so edit them by hand", j.host.MCP.Key)
	}
	if len(edited) == 0 && isLink(path) {
		return []byte{}, nil
	}
	return edited, nil
}

func (j *job) tomlServer(source []byte) (entry server[string], exists bool, err error) {
	var config struct {
		Servers map[string]server[string] `toml:"mcp_servers"`
	}
	err = toml.Unmarshal(source, &config)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	entry, exists = config.Servers[programName]
	return entry, exists, err
}

// rewriteTable drops a table and those under it, but not the comments there. Unless removing, it only replaces the command.
func (j *job) rewriteTable(source []byte, name, command string) (edited []byte) {
	inside := false
	for line := range bytes.Lines(source) {
		trimmed := string(bytes.TrimSpace(line))
		if strings.HasPrefix(trimmed, "[") {
			opens := strings.HasPrefix(trimmed, "["+name+"]")
			inside = opens || j.remove && strings.HasPrefix(trimmed, "["+name+".")
			// The blank line before the table goes with it.
			if eol := text.LineEnding(source); opens && j.remove && bytes.HasSuffix(edited, []byte(eol+eol)) {
				edited = edited[:len(edited)-len(eol)]
			}
		}
		switch key, _, _ := strings.Cut(trimmed, "="); {
		case inside && !j.remove && strings.TrimSpace(key) == "command":
			edited = append(edited, command...)
		case !inside || !j.remove || trimmed == "" || trimmed[0] == '#':
			edited = append(edited, line...)
		}
	}
	return edited
}
