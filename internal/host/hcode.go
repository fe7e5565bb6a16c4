package host

import "skillz/internal/hook"

func hcode() Host {
	return Host{
		Name: "hcode", Title: "Hawa Code",
		Events: []Event{
			{hook.SessionStart, "SessionStart", ""},
			{hook.PostTool, "PostToolUse", "*"},
			{hook.Stop, "Stop", ""},
		},
		heard: []hook.Kind{hook.SessionStart, hook.PostTool},
		encode: func(event string, reply hook.Reply) output {
			if reply.Continue != "" {
				return output{OK: new(false), Reason: reply.Continue}
			}
			return enveloped("")(event, hook.Reply{Context: reply.Context})
		},
		Hooks:      Hooks{File: Location{Project: ".hcode/settings.json", User: ".hcode/settings.json"}, Entry: bashEntry},
		MCP:        MCP{File: Location{Project: ".mcp.json"}, Key: "mcpServers", Type: "stdio"},
		Afterwards: "Start a new Hawa Code session.",
	}
}
