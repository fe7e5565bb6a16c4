package transcript

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"skillz/internal/toolcall"
)

type codexRecord struct {
	Type    string
	Payload struct {
		Type, Role, Name, Cwd    string
		Source, Arguments, Input json.RawMessage
		Content                  []struct{ Text string }
		Success                  bool
		Changes                  map[string]struct{}
		Item                     codexItem
	}
}

// codexItem is how newer versions report a patch or a command that has run.
type codexItem struct {
	Type, Status string
	Changes      map[string]struct{}
	Command      json.RawMessage
}

func (item codexItem) entry() entry {
	switch {
	case item.Status != "completed":
	case item.Type == "FileChange":
		return entry{written: slices.Sorted(maps.Keys(item.Changes))}
	case item.Type == "CommandExecution" && item.Command != nil:
		// The model's own call may be a program, in which the command cannot be seen.
		call := toolcall.Parse("shell", slices.Concat([]byte(`{"command":`), item.Command, []byte("}")))
		return entry{written: call.Paths, ran: call.Plans}
	}
	return entry{}
}

func (q Query) codexSessions() []session {
	root := q.Project.Env.Getenv("CODEX_SESSIONS_DIR")
	if home := q.homePath("CODEX_HOME", ".codex"); root == "" && home != "" {
		root = filepath.Join(home, "sessions")
	}
	if root == "" {
		return nil
	}
	var sessions []session
	// The final separator has a root that is a link followed. What cannot be listed has no sessions.
	_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, file fs.DirEntry, err error) error {
		if err != nil || !file.Type().IsRegular() || !strings.HasPrefix(file.Name(), "rollout-") || filepath.Ext(path) != ".jsonl" {
			return nil
		}
		if info, err := file.Info(); err == nil {
			s := fileSession("codex", path, info, parseCodex)
			s.folder = func() string {
				meta := firstOf(path, func(r codexRecord) bool { return r.Type == "session_meta" }).Payload
				var source struct{ Subagent json.RawMessage }
				_ = json.Unmarshal(meta.Source, &source) // A person's session has a string here.
				if source.Subagent != nil {
					return ""
				}
				return meta.Cwd
			}
			sessions = append(sessions, s)
		}
		return nil
	})
	return sessions
}

func parseCodex(record []byte) entry {
	var r codexRecord
	_ = json.Unmarshal(record, &r) // What is malformed stays empty.
	switch p := r.Payload; r.Type + "/" + p.Type {
	case "event_msg/patch_apply_end":
		if p.Success {
			return entry{written: slices.Sorted(maps.Keys(p.Changes))}
		}
	case "event_msg/item_completed":
		return p.Item.entry()
	case "response_item/function_call", "response_item/custom_tool_call":
		call := toolcall.Parse(p.Name, append(p.Arguments, p.Input...))
		if call.Kind == toolcall.Edit {
			call.Kind = toolcall.Other // A later record says whether the patch applied.
		}
		return entry{role: "assistant", calls: []toolcall.Call{call}}
	case "response_item/message":
		e := entry{role: p.Role}
		for _, part := range p.Content {
			if p.Role == "user" || p.Role == "assistant" {
				e.say(part.Text)
			}
		}
		return e
	}
	return entry{}
}
