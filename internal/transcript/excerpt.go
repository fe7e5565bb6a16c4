package transcript

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"skillz/internal/secret"
	"skillz/internal/text"
	"skillz/internal/toolcall"
)

const (
	maxTextRunes    = 300
	maxCommandRunes = 80
	maxCalls        = 4
	// redactionWindow is how much is kept until redaction, which must see a secret whole.
	redactionWindow = 4 << 10
)

// editorContext matches what an editor puts before a request, which would fill its excerpt.
var editorContext = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^\s*(?:<ide_.*</ide_\w+>|# .*?\n## My request(?: for Codex)?:)`)
})

// say adds what was said, unless the host wrote it rather than a person or the model.
func (e *entry) say(said string) {
	said = strings.TrimSpace(said[len(editorContext().FindString(said)):])
	hostTags := []string{
		"<local-command", "<command-", "<task-notification", "<system-reminder", "[skillz]",
		"<environment_context", "<user_instructions", "<skill>", "<subagent_notification", "# AGENTS.md instructions",
	}
	if len(e.text) < redactionWindow && !slices.ContainsFunc(hostTags, func(tag string) bool { return strings.HasPrefix(said, tag) }) {
		e.text = strings.TrimSpace(e.text + "\n" + said)
	}
}

// bounded returns a copy that holds on to little of the record.
func (e entry) bounded() entry {
	window := func(s string) string { return strings.Clone(text.Clip(s, redactionWindow)) }
	kept := entry{role: e.role, text: window(e.text)}
	for _, call := range e.calls[:min(len(e.calls), maxCalls)] {
		subject := cmp.Or(call.Command, strings.Join(call.Paths, " "))
		kept.calls = append(kept.calls, toolcall.Call{Name: window(call.Name), Command: window(subject)})
	}
	return kept
}

func (e entry) excerpt() string {
	shorten := func(s string, n int) string { return text.Clip(strings.Join(strings.Fields(secret.Redact(s)), " "), n) }
	var lines []string
	if e.text != "" {
		lines = append(lines, e.role+": "+shorten(e.text, maxTextRunes))
	}
	for _, call := range e.calls {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("tool %s: %s", shorten(call.Name, maxCommandRunes), shorten(call.Command, maxCommandRunes))))
	}
	return strings.Join(lines, "\n")
}
