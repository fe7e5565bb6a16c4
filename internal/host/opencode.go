package host

import (
	_ "embed" // For the plugin.
	"encoding/json"
	"strings"

	"skillz/internal/hook"
)

//go:embed opencode.js
var opencodePlugin string

const pluginProgram = "const program = "

// PluginProgram returns the program that a plugin of ours runs, or "".
func PluginProgram(plugin string) (program string) {
	_, rest, _ := strings.Cut(plugin, pluginProgram)
	_ = json.NewDecoder(strings.NewReader(rest)).Decode(&program)
	return program
}

// OpenCode runs no commands, so the protocol is between skillz and its own plugin.
func opencode() Host {
	return Host{
		Name: "opencode", Title: "OpenCode",
		Events: []Event{
			{hook.SessionStart, "session.created", ""},
			{hook.Prompt, "chat.message", ""},
			{hook.PostTool, "tool.execute.after", ""},
			{hook.PreCompact, "experimental.session.compacting", ""},
			{hook.Stop, "session.idle", ""},
		},
		heard:  []hook.Kind{hook.SessionStart, hook.Prompt, hook.PostTool, hook.PreCompact},
		encode: flat,
		Hooks: Hooks{
			File: Location{".opencode/plugins/skillz.js", ".config/opencode/plugins/skillz.js", "XDG_CONFIG_HOME", ".config"},
			Plugin: func(program string) string {
				quoted, _ := json.Marshal(program) // A string always has a JSON form.
				return strings.Replace(opencodePlugin, pluginProgram+`"skillz"`, pluginProgram+string(quoted), 1)
			},
		},
		MCP:        MCP{File: Location{"opencode.json", ".config/opencode/opencode.json", "XDG_CONFIG_HOME", ".config"}, Key: "mcp", Type: "local", Argv: true, AlsoJSONC: true},
		Afterwards: "Restart OpenCode.",
	}
}
