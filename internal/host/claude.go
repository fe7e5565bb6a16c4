package host

import "skillz/internal/hook"

func claude() Host {
	return Host{
		Name: "claude", Title: "Claude Code",
		Events: []Event{
			{hook.SessionStart, "SessionStart", ""},
			{hook.Prompt, "UserPromptSubmit", ""},
			{hook.PreTool, "PreToolUse", "Write|Edit|Bash|Read|Glob|Grep"},
			{hook.PostTool, "PostToolUse", "Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Read|Glob|Grep|WebFetch|WebSearch|mcp__.*"},
			{hook.PreCompact, "PreCompact", ""},
			{hook.Stop, "Stop", ""},
		},
		heard:  []hook.Kind{hook.SessionStart, hook.Prompt, hook.PreTool, hook.PostTool},
		encode: enveloped("block"),
		Hooks: Hooks{
			File:   Location{".claude/settings.json", ".claude/settings.json", "CLAUDE_CONFIG_DIR", ".claude"},
			Others: []Location{{Project: ".claude/settings.local.json"}},
			Entry:  bashEntry,
		},
		MCP:        MCP{File: Location{".mcp.json", ".claude.json", "CLAUDE_CONFIG_DIR", ""}, Key: "mcpServers", Type: "stdio"},
		Afterwards: "Start a new Claude Code session, and approve the skillz server if it asks.",
	}
}

// bashEntry is for hosts that run hooks in bash on Windows too.
func bashEntry(event Event, command Command) HookEntry {
	return grouped(event, HookEntry{Command: command.POSIX, Timeout: timeoutSeconds})
}
