// Package host knows each agent host's hook protocol and configuration files.
// It only translates: what to say is decided in package hook, and a reply that
// a host has no way to deliver is dropped rather than sent in a form it rejects.
package host

import (
	"slices"
	"strings"

	"skillz/internal/fault"
	"skillz/internal/home"
	"skillz/internal/hook"
)

// Host is one agent program.
type Host struct {
	Name, Title string
	// Events are those to register, under the host's names for them.
	Events []Event
	Hooks  Hooks
	MCP    MCP
	// Afterwards is what the user has left to do after setup.
	Afterwards string

	heard  []hook.Kind // Where it passes context on to the model.
	encode func(event string, reply hook.Reply) output
}

// Event is a host's name for a point in the agent's work.
type Event struct {
	Kind    hook.Kind
	Name    string
	Matcher string // Which tools it is for; empty for all.
}

// Hooks says how a host is told which commands to run.
type Hooks struct {
	File Location
	// Others are files of the host's that may hold hooks too, and are only read.
	Others []Location
	// Entry returns the element of an event's array that runs a command.
	Entry func(event Event, command Command) HookEntry
	// Versioned files start with "version": 1.
	Versioned bool
	// Plugin returns the whole file, for a host that takes code in place of entries.
	Plugin func(program string) string
}

// HookEntry is an element of an event's array: a command, or a group of them.
type HookEntry struct {
	Matcher        string      `json:"matcher,omitempty"`
	Hooks          []HookEntry `json:"hooks,omitempty"`
	Type           string      `json:"type,omitempty"`
	Command        string      `json:"command,omitempty"`
	CommandWindows string      `json:"commandWindows,omitempty"`
	Bash           string      `json:"bash,omitempty"`
	PowerShell     string      `json:"powershell,omitempty"`
	Timeout        int         `json:"timeout,omitempty"`
	TimeoutSec     int         `json:"timeoutSec,omitempty"`
}

const timeoutSeconds = 10

// Command is one command line in both shells' spelling.
type Command struct {
	POSIX, PowerShell string
	Windows           bool // Whether setup is running there.
}

// native is the spelling for a host that uses PowerShell on Windows.
func (c Command) native() string {
	if c.Windows {
		return c.PowerShell
	}
	return c.POSIX
}

// MCP says how a host is told of a server.
type MCP struct {
	File Location
	// Key is the member, or the TOML table, that holds the servers.
	Key string
	// Type is the host's name for a server on stdio, if it needs one.
	Type string
	// Argv puts the program and its arguments in one array.
	Argv bool
	// Tools is for a host where a server must name those that it may offer.
	Tools []string
	// AlsoJSONC says that the file may end in .jsonc instead.
	AlsoJSONC bool
}

// Location is a file's path in a project and in the home folder. Either may be empty.
type Location struct {
	Project, User string
	// Where moveVar is set, its value stands for the folder moved, at the start of User.
	moveVar, moved string
}

// UserPath returns the user's file, or "".
func (l Location) UserPath(getenv func(string) string) string {
	return home.Path(getenv, l.User, l.moveVar, l.moved)
}

// All lists the hosts.
func All() []Host {
	return []Host{claude(), codex(), cursor(), copilot(), gemini(), opencode(), hcode()}
}

// Names lists the names that Named knows.
func Names() []string {
	var names []string
	for _, host := range All() {
		names = append(names, host.Name)
	}
	return names
}

// Named returns one host.
func Named(name string) (Host, error) {
	hosts := All()
	i := slices.IndexFunc(hosts, func(h Host) bool { return strings.EqualFold(h.Name, name) })
	if i < 0 {
		return Host{}, fault.Usagef("unknown host %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	return hosts[i], nil
}
