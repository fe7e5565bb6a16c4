package host

import "skillz/internal/hook"

func codex() Host {
	return Host{
		Name: "codex", Title: "Codex",
		Events: []Event{
			{hook.SessionStart, "SessionStart", ""},
			{hook.Prompt, "UserPromptSubmit", ""},
			{hook.PreTool, "PreToolUse", "Bash|Edit|Write"},
			{hook.PostTool, "PostToolUse", ""},
			{hook.PreCompact, "PreCompact", ""},
			{hook.Stop, "Stop", ""},
		},
		heard:  []hook.Kind{hook.SessionStart, hook.Prompt, hook.PreTool, hook.PostTool},
		encode: enveloped("block"),
		Hooks: Hooks{
			File: Location{".codex/hooks.json", ".codex/hooks.json", "CODEX_HOME", ".codex"},
			Entry: func(event Event, command Command) HookEntry {
				entry := HookEntry{Command: command.POSIX, Timeout: timeoutSeconds}
				if command.Windows && command.PowerShell != command.POSIX {
					entry.CommandWindows = command.PowerShell
				}
				return grouped(event, entry)
			},
		},
		MCP:        MCP{File: Location{".codex/config.toml", ".codex/config.toml", "CODEX_HOME", ".codex"}, Key: "mcp_servers"},
		Afterwards: "Start Codex, trust the project if it asks, and run /hooks: it skips new hooks until you trust them.",
	}
}
