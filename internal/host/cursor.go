package host

import "skillz/internal/hook"

func cursor() Host {
	return Host{
		Name: "cursor", Title: "Cursor",
		Events: []Event{
			{hook.SessionStart, "sessionStart", ""},
			{hook.Prompt, "beforeSubmitPrompt", ""},
			{hook.PostTool, "postToolUse", ""},
			{hook.PreCompact, "preCompact", ""},
			{hook.Stop, "stop", ""},
		},
		heard: []hook.Kind{hook.SessionStart, hook.PostTool},
		encode: func(event string, reply hook.Reply) output {
			if event == "preCompact" {
				return output{UserMessage: reply.Notice}
			}
			return output{Context: reply.Context, Followup: reply.Continue}
		},
		Hooks: Hooks{
			File:      Location{Project: ".cursor/hooks.json", User: ".cursor/hooks.json"},
			Versioned: true,
			Entry: func(_ Event, command Command) HookEntry {
				return HookEntry{Command: command.native(), Timeout: timeoutSeconds}
			},
		},
		MCP:        MCP{File: Location{Project: ".cursor/mcp.json", User: ".cursor/mcp.json"}, Key: "mcpServers", Type: "stdio"},
		Afterwards: "Open a new chat in Cursor, and enable the skillz server if it asks.",
	}
}
