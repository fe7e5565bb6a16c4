package transcript

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"skillz/internal/toolcall"
)

func (q Query) claudeSessions() []session {
	config := q.homePath("CLAUDE_CONFIG_DIR", ".claude")
	if config == "" {
		return nil
	}
	var names []string
	for _, folder := range q.folders() {
		resolved, _ := filepath.EvalSymlinks(folder)
		names = append(names, skeleton(folder), skeleton(resolved))
	}
	var sessions []session
	projects, _ := os.ReadDir(filepath.Join(config, "projects"))
	for _, project := range projects {
		if !slices.ContainsFunc(names, func(name string) bool { return foldsFrom(project.Name(), name) }) {
			continue
		}
		dir := filepath.Join(config, "projects", project.Name())
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			info, err := file.Info()
			if err != nil || !info.Mode().IsRegular() || filepath.Ext(file.Name()) != ".jsonl" || strings.HasPrefix(file.Name(), "agent-") {
				continue
			}
			path := filepath.Join(dir, file.Name())
			s := fileSession("claude", path, info, parseClaude)
			// Different projects can fold to one folder's name, so the record decides.
			s.folder = func() string {
				type located struct{ Cwd string }
				return firstOf(path, func(r located) bool { return r.Cwd != "" }).Cwd
			}
			sessions = append(sessions, s)
		}
	}
	return sessions
}

// skeleton is what all of Claude Code's ways to fold a path into a folder's name have in common.
func skeleton(path string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return unicode.ToLower(r)
		}
		return -1
	}, path)
}

// foldsFrom allows for a long name having been cut short and given a suffix.
func foldsFrom(folder, pathSkeleton string) bool {
	const longest = 200
	if len(folder) > longest {
		return strings.HasPrefix(pathSkeleton, skeleton(folder[:longest]))
	}
	return skeleton(folder) == pathSkeleton
}

type claudeBlock struct {
	Type, Text, Name, ID string
	Input                json.RawMessage
	ToolUseID            string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
}

// claudeContent is a list of blocks, or a string that stands for one.
type claudeContent []claudeBlock

func (c *claudeContent) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]claudeBlock)(c))
	}
	*c = claudeContent{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

// failureClue is in each record of a call that failed, or that the user refused.
const failureClue = `"is_error":true`

func parseClaude(record []byte) entry {
	// Most of a record's bytes are tools' results, which are never shown.
	if containsAny(record, `"tool_use_id"`) && !containsAny(record, `"text"`, `"tool_use"`, failureClue) {
		return entry{}
	}
	var r struct {
		Type, Cwd                             string
		IsMeta, IsSidechain, IsCompactSummary bool
		Message                               struct{ Content claudeContent }
		Attachment                            struct {
			Type   string
			Prompt claudeContent
		}
	}
	if json.Unmarshal(record, &r) != nil || r.IsMeta || r.IsSidechain || r.IsCompactSummary {
		return entry{}
	}
	// What the user types while the agent works is recorded as an attachment.
	if r.Attachment.Type == "queued_command" {
		r.Type, r.Message.Content = "user", r.Attachment.Prompt
	}
	if r.Type != "user" && r.Type != "assistant" {
		return entry{}
	}
	e := entry{role: r.Type, dir: r.Cwd}
	for _, block := range r.Message.Content {
		switch block.Type {
		case "text":
			e.say(block.Text)
		case "tool_use":
			e.calls, e.id = append(e.calls, toolcall.Parse(block.Name, block.Input)), block.ID
		case "tool_result":
			if block.IsError && block.ToolUseID != "" {
				e.failed = append(e.failed, block.ToolUseID)
			}
		}
	}
	return e
}
