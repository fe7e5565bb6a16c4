package host

import "skillz/internal/hook"

func gemini() Host {
	settings := Location{Project: ".gemini/settings.json", User: ".gemini/settings.json"}
	return Host{
		Name: "gemini", Title: "Gemini CLI",
		Events: []Event{
			{hook.SessionStart, "SessionStart", ""},
			{hook.Prompt, "BeforeAgent", ""},
			{hook.PostTool, "AfterTool", ""},
			{hook.PreCompact, "PreCompress", ""},
			{hook.Stop, "AfterAgent", ""},
		},
		heard:  []hook.Kind{hook.SessionStart, hook.Prompt, hook.PostTool},
		encode: enveloped("deny"),
		Hooks: Hooks{
			File: settings,
			Entry: func(event Event, command Command) HookEntry {
				const millisecondsPerSecond = 1000
				return grouped(event, HookEntry{Command: command.native(), Timeout: timeoutSeconds * millisecondsPerSecond})
			},
		},
		MCP:        MCP{File: settings, Key: "mcpServers"},
		Afterwards: "Start a new Gemini CLI session, and trust the folder if it asks.",
	}
}
