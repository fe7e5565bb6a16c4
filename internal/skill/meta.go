package skill

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"skillz/internal/skill/frontmatter"
)

// Meta is what a skill's frontmatter says.
type Meta struct {
	// Label is the name field. The folder, not this, is what one calls.
	Label       string
	Description string
	WhenToUse   string

	AllowedTools, DisallowedTools []string
	// Context is "fork" or "inline". Only a fork has an Agent.
	Context, Agent string

	DisableModelInvocation bool
	UserInvocable          bool

	ArgumentHint string
	Arguments    []string
	Shell        string
	Model        string
	Effort       string
	Background   bool
	Paths        []string

	// Fields are all the keys as written, known or not.
	Fields []frontmatter.Field
}

// DefaultAgent is the agent type of a fork that names none.
const DefaultAgent = "general-purpose"

// readMeta fills in the skill's Meta, and notes the values that make no sense.
func (s *Skill) readMeta(fields []frontmatter.Field) {
	s.Meta = Meta{Context: "inline", UserInvocable: true, Background: true, Fields: fields}
	firstLine := make(map[string]int, len(fields))
	for _, field := range fields {
		key := frontmatter.Fold(field.Key)
		if line, repeated := firstLine[key]; repeated {
			s.note(field.Line, Warning, "%s repeats the key of line %d", field.Key, line)
		} else {
			firstLine[key] = field.Line
		}
		s.readField(key, field)
	}
	if s.Context != "fork" {
		s.Agent = ""
	} else if s.Agent == "" {
		s.Agent = DefaultAgent
	}
}

func (s *Skill) readField(key string, field frontmatter.Field) {
	switch key {
	case "name":
		s.Label = field.Text()
	case "description":
		s.Description = field.Text()
	case "whentouse":
		s.WhenToUse = field.Text()
	case "allowedtools":
		s.AllowedTools = splitList(field, isCommaOrSpace)
	case "disallowedtools":
		s.DisallowedTools = splitList(field, isCommaOrSpace)
	case "context":
		s.Context = s.choice(field, "inline", "fork", "inline")
	case "agent":
		s.Agent = field.Text()
	case "disablemodelinvocation":
		// A doubtful or contradicted restriction still restricts.
		s.DisableModelInvocation = s.flag(field, true) || s.DisableModelInvocation
	case "userinvocable":
		s.UserInvocable = s.flag(field, true) && s.UserInvocable
	case "argumenthint":
		s.ArgumentHint = field.Text()
	case "arguments":
		s.Arguments = splitList(field, isCommaOrSpace)
	case "shell":
		s.Shell = s.choice(field, "", "bash", "powershell")
	case "model":
		s.Model = field.Text()
	case "effort":
		s.Effort = s.choice(field, "", "low", "medium", "high", "xhigh", "max")
	case "background":
		s.Background = s.flag(field, true)
	case "paths":
		s.Paths = splitList(field, isComma)
	}
}

func (s *Skill) flag(field frontmatter.Field, doubt bool) bool {
	value, ok := field.Bool()
	if !ok {
		s.note(field.Line, Error, "%s must be true or false, not %q; read as %t", field.Key, field.Text(), doubt)
		return doubt
	}
	return value
}

func (s *Skill) choice(field frontmatter.Field, fallback string, choices ...string) string {
	value := strings.ToLower(field.Text())
	if slices.Contains(choices, value) {
		return value
	}
	if value != "" {
		s.note(field.Line, Error, "%s must be one of %s, not %q; ignored", field.Key, strings.Join(choices, ", "), field.Text())
	}
	return fallback
}

func (s *Skill) note(line int, severity Severity, format string, args ...any) {
	s.Problems = append(s.Problems, Problem{s.Path, line, severity, fmt.Sprintf(format, args...)})
}

func isComma(r rune) bool        { return r == ',' || r == '，' || r == '、' }
func isCommaOrSpace(r rune) bool { return isComma(r) || unicode.IsSpace(r) }

// splitList splits a string or list at separators outside brackets, so that
// Bash(cut -d, *) and *.{c,h} stay whole.
func splitList(field frontmatter.Field, separates func(rune) bool) []string {
	var items []string
	depth := 0
	// YAML itself splits a [flow list] at every comma, so the items are joined first.
	for _, item := range strings.FieldsFunc(strings.Join(field.List(), ", "), func(r rune) bool {
		switch r {
		case '(', '{', '（':
			depth++
		case ')', '}', '）':
			depth = max(depth-1, 0)
		}
		return depth == 0 && separates(r)
	}) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Summary is the description with its when_to_use: what a model chooses by.
func (m *Meta) Summary() string {
	return strings.TrimSpace(m.Description + " " + m.WhenToUse)
}

// field returns the last field with that key, in any spelling.
func (m *Meta) field(key string) (frontmatter.Field, bool) {
	for _, field := range slices.Backward(m.Fields) {
		if frontmatter.Fold(field.Key) == key {
			return field, true
		}
	}
	return frontmatter.Field{}, false
}
