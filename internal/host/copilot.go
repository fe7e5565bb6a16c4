package host

import "skillz/internal/hook"

func copilot() Host {
	return Host{
		Name: "copilot", Title: "Copilot",
		// There is no preToolUse: it carries no context, and where skillz is
		// missing, as in a cloud agent's sandbox, its failure would deny every tool.
		Events: []Event{
			{hook.SessionStart, "sessionStart", ""},
			{hook.Prompt, "userPromptSubmitted", ""},
			{hook.PostTool, "postToolUse", ""},
			{hook.PreCompact, "preCompact", ""},
			{hook.Stop, "agentStop", ""},
		},
		heard:  []hook.Kind{hook.SessionStart, hook.PostTool},
		encode: flat,
		Hooks: Hooks{
			File: Location{".github/hooks/skillz.json", ".copilot/hooks/skillz.json", "COPILOT_HOME", ".copilot"},
			Others: []Location{
				{".github/hooks/planning-with-files.json", ".copilot/hooks/planning-with-files.json", "COPILOT_HOME", ".copilot"},
			},
			Versioned: true,
			Entry: func(_ Event, command Command) HookEntry {
				return HookEntry{Type: "command", Bash: command.POSIX, PowerShell: command.PowerShell, TimeoutSec: timeoutSeconds}
			},
		},
		MCP:        MCP{File: Location{".github/mcp.json", ".copilot/mcp-config.json", "COPILOT_HOME", ".copilot"}, Key: "mcpServers", Type: "local", Tools: []string{"*"}},
		Afterwards: "Start a new Copilot session, and trust the folder if it asks.",
	}
}
