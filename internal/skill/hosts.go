package skill

import (
	"slices"
	"strings"

	"skillz/internal/fault"
	"skillz/internal/home"
)

// Host says where one agent host looks for skills.
type Host struct {
	Name string
	// Project is relative to the project and User to the home folder, with slashes.
	Project, User string
	// Where the variable moveVar is set, its value stands for the first element of User.
	moveVar string
}

// Hosts lists each host's own folders, in order of precedence. "agents" is the
// folder that several hosts share.
func Hosts() []Host {
	return []Host{
		{"hcode", ".hcode/skills", ".hcode/skills", ""},
		{"agents", ".agents/skills", ".agents/skills", ""},
		{"claude", ".claude/skills", ".claude/skills", "CLAUDE_CONFIG_DIR"},
		{"codex", ".agents/skills", ".agents/skills", ""},
		{"cursor", ".cursor/skills", ".cursor/skills", ""},
		{"copilot", ".github/skills", ".copilot/skills", "COPILOT_HOME"},
		{"gemini", ".gemini/skills", ".gemini/skills", ""},
		{"opencode", ".opencode/skills", ".config/opencode/skills", "XDG_CONFIG_HOME"},
	}
}

// searchedHosts adds the folders that Codex has left, which are read but never written.
func searchedHosts() []Host {
	return append(Hosts(), Host{"codex", ".codex/skills", ".codex/skills", "CODEX_HOME"})
}

// HostNames lists the names that HostNamed knows.
func HostNames() []string {
	var names []string
	for _, host := range Hosts() {
		names = append(names, host.Name)
	}
	return names
}

// HostNamed returns one entry of Hosts.
func HostNamed(name string) (Host, error) {
	i := slices.Index(HostNames(), strings.ToLower(name))
	if i < 0 {
		return Host{}, fault.Usagef("unknown host %q; choose from %s", name, strings.Join(HostNames(), ", "))
	}
	return Hosts()[i], nil
}

// userFolder returns the host's folder for the user's own skills.
func (h Host) userFolder(getenv func(string) string) string {
	moved, _, _ := strings.Cut(h.User, "/")
	return home.Path(getenv, h.User, h.moveVar, moved)
}
