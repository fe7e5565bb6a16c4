package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"skillz/internal/hook"
	"skillz/internal/text"
	"skillz/internal/toolcall"
)

const maxPayloadSize = 64 << 20

// payload holds the fields of every host's input. No two hosts use one name for different things.
type payload struct {
	SessionID      string   `json:"session_id"`
	SessionIDCamel string   `json:"sessionId"`
	ConversationID string   `json:"conversation_id"`
	AgentID        string   `json:"agent_id"`
	Cwd            string   `json:"cwd"`
	WorkspaceRoots []string `json:"workspace_roots"`

	ToolName        string          `json:"tool_name"`
	ToolNameCamel   string          `json:"toolName"`
	ToolInput       json.RawMessage `json:"tool_input"`
	ToolArgs        json.RawMessage `json:"toolArgs"`
	ToolResponse    json.RawMessage `json:"tool_response"`
	ToolOutput      json.RawMessage `json:"tool_output"`
	ToolResultCamel json.RawMessage `json:"toolResult"`

	StopHookActive  bool   `json:"stop_hook_active"`
	LoopCount       int    `json:"loop_count"`
	Status          string `json:"status"`
	StopReasonCamel string `json:"stopReason"`

	BackgroundTasks []backgroundTask `json:"background_tasks"`
}

type backgroundTask struct{ Type string }

// willReport is false for a shell or a monitor, which may run for ever, as a server does.
func (t backgroundTask) willReport() bool { return t.Type == "subagent" || t.Type == "workflow" }

// Decode reads one payload, and does not wait for the input to end. No input is an empty payload.
func (h Host) Decode(kind hook.Kind, input io.Reader) (hook.Event, error) {
	var p payload
	err := json.NewDecoder(text.NewReader(io.LimitReader(input, maxPayloadSize))).Decode(&p)
	// A field of an unexpected type spoils only itself.
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !errors.Is(err, io.EOF) && (!ok || mistyped.Field == "") {
		return hook.Event{}, fmt.Errorf("the input is not a JSON object of at most %d MiB: %w", maxPayloadSize>>20, err)
	}
	event := hook.Event{
		Kind: kind, Host: h.Name, Heard: h.heard,
		Session:   cmp.Or(p.ConversationID, p.SessionID, p.SessionIDCamel),
		Agent:     text.Clip(p.AgentID, 80),
		Dir:       p.dir(),
		Continued: p.StopHookActive || p.LoopCount > 0,
		Waiting:   slices.ContainsFunc(p.BackgroundTasks, backgroundTask.willReport),
		Aborted:   !slices.Contains([]string{"", "completed", "end_turn"}, cmp.Or(p.Status, p.StopReasonCamel)),
	}
	if kind == hook.PostTool {
		event.Tool = toolcall.Parse(cmp.Or(p.ToolName, p.ToolNameCamel), firstOf(p.ToolInput, p.ToolArgs))
		event.ToolOutput = firstOf(p.ToolResponse, p.ToolOutput, p.ToolResultCamel)
	}
	return event, nil
}

func (p payload) dir() string {
	for _, dir := range append([]string{p.Cwd}, p.WorkspaceRoots...) {
		if filepath.IsAbs(dir) {
			return dir
		}
		// Cursor spells a Windows root as /c:/project.
		if dir = strings.TrimPrefix(dir, "/"); filepath.IsAbs(dir) {
			return dir
		}
	}
	return ""
}

func firstOf(values ...json.RawMessage) json.RawMessage {
	for _, value := range values {
		if len(value) > 0 {
			return value
		}
	}
	return nil
}

// output holds the fields of every host's output.
type output struct {
	Envelope      envelope `json:"hookSpecificOutput,omitzero"`
	SystemMessage string   `json:"systemMessage,omitempty"`
	Decision      string   `json:"decision,omitempty"`
	OK            *bool    `json:"ok,omitempty"`
	Reason        string   `json:"reason,omitempty"`

	Context      string `json:"additional_context,omitempty"`
	ContextCamel string `json:"additionalContext,omitempty"`
	UserMessage  string `json:"user_message,omitempty"`
	Followup     string `json:"followup_message,omitempty"`
}

type envelope struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

// Encode writes a reply as one line of JSON, or nothing if the host has no use for it.
func (h Host) Encode(w io.Writer, kind hook.Kind, reply hook.Reply) error {
	i := slices.IndexFunc(h.Events, func(e Event) bool { return e.Kind == kind })
	if i < 0 {
		return nil
	}
	out := h.encode(h.Events[i].Name, reply)
	if out == (output{}) {
		return nil
	}
	return text.NewJSONEncoder(w).Encode(out)
}

// enveloped is Claude Code's protocol, which others have adopted with their own word for refusing a stop.
func enveloped(refusal string) func(string, hook.Reply) output {
	return func(event string, reply hook.Reply) output {
		switch {
		case reply.Continue != "":
			return output{Decision: refusal, Reason: reply.Continue}
		case reply.Context != "":
			return output{Envelope: envelope{Event: event, Context: reply.Context}}
		}
		return output{SystemMessage: reply.Notice}
	}
}

// flat is that protocol without the envelope, and with no way to reach the user.
func flat(_ string, reply hook.Reply) output {
	if reply.Continue != "" {
		return output{Decision: "block", Reason: reply.Continue}
	}
	return output{ContextCamel: reply.Context}
}

// grouped puts a command into a group with the event's matcher, as Claude Code's settings do.
func grouped(event Event, command HookEntry) HookEntry {
	command.Type = "command"
	return HookEntry{Matcher: event.Matcher, Hooks: []HookEntry{command}}
}
