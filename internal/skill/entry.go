package skill

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"

	"skillz/internal/parallel"
	"skillz/internal/skill/frontmatter"
	"skillz/internal/skill/prompt"
	"skillz/internal/text"
)

// Entry is a skill as JSON: where it is, then its frontmatter. The fields that
// skillz knows have snake_case names and their meaning's type; the others keep
// their names, and their numbers stay text.
type Entry struct {
	Name                   string   `json:"name"`
	Description            string   `json:"description"`
	Path                   string   `json:"path"`
	Scope                  Scope    `json:"scope"`
	Label                  string   `json:"label,omitempty"`
	WhenToUse              string   `json:"when_to_use,omitempty"`
	AllowedTools           []string `json:"allowed_tools,omitempty"`
	DisallowedTools        []string `json:"disallowed_tools,omitempty"`
	Context                string   `json:"context"`
	Agent                  string   `json:"agent,omitempty"`
	DisableModelInvocation bool     `json:"disable_model_invocation"`
	UserInvocable          bool     `json:"user_invocable"`
	ArgumentHint           string   `json:"argument_hint,omitempty"`
	Arguments              []string `json:"arguments,omitempty"`
	Shell                  string   `json:"shell,omitempty"`
	Model                  string   `json:"model,omitempty"`
	Effort                 string   `json:"effort,omitempty"`
	Background             *bool    `json:"background,omitempty"`
	Paths                  []string `json:"paths,omitempty"`
	Shadows                []string `json:"shadows,omitempty"`
	ShadowedBy             string   `json:"shadowed_by,omitempty"`
	*Details

	fields []frontmatter.Field
}

// taken holds Entry's own keys, folded, which no other field may pose as.
const taken = " name description path scope label whentouse allowedtools disallowedtools context agent" +
	" disablemodelinvocation userinvocable argumenthint arguments shell model effort background paths" +
	" shadows shadowedby trust origin commands files body "

// Details is what it takes a skill's whole folder to tell.
type Details struct {
	Trust    Trust            `json:"trust"`
	Origin   *Origin          `json:"origin,omitempty"`
	Commands []prompt.Command `json:"commands"`
	// Files are relative to the skill's folder.
	Files []string `json:"files"`
	Body  string   `json:"body"`
}

// Entry describes the skill.
func (s *Skill) Entry() Entry {
	e := Entry{
		Name: s.Name, Description: s.Description, Path: s.Path, Scope: s.Scope, Label: s.Label, WhenToUse: s.WhenToUse,
		AllowedTools: s.AllowedTools, DisallowedTools: s.DisallowedTools, Context: s.Context, Agent: s.Agent,
		DisableModelInvocation: s.DisableModelInvocation, UserInvocable: s.UserInvocable,
		ArgumentHint: s.ArgumentHint, Arguments: s.Arguments, Shell: s.Shell, Model: s.Model, Effort: s.Effort,
		Paths: s.Paths, Shadows: s.Shadows, ShadowedBy: s.ShadowedBy, fields: s.Fields,
	}
	if s.Context == "fork" || !s.Background {
		e.Background = &s.Background
	}
	return e
}

// Describe is Entry with Details.
func (l *Library) Describe(s *Skill) (Entry, error) {
	e := s.Entry()
	files, err := s.Files()
	if err != nil {
		return e, err
	}
	e.Details = &Details{Commands: append([]prompt.Command{}, s.Template().Commands()...), Body: s.Body}
	for _, f := range files {
		if f.Mode.IsRegular() || f.Mode&fs.ModeSymlink != 0 {
			e.Files = append(e.Files, f.Path)
		}
	}
	if origin, err := ReadOrigin(s.Dir()); err == nil {
		e.Origin = &origin
	}
	e.Trust, err = l.TrustOf(s)
	return e, err
}

// MarshalJSON adds the frontmatter's other fields to the object.
func (e Entry) MarshalJSON() ([]byte, error) {
	type fixed Entry
	var out bytes.Buffer
	encoder := text.NewJSONEncoder(&out)
	if err := encoder.Encode(fixed(e)); err != nil {
		return nil, err
	}
	out.Truncate(out.Len() - len("\n"))
	others := map[string]any{}
	for _, field := range e.fields {
		if !strings.Contains(taken, " "+frontmatter.Fold(field.Key)+" ") {
			others[field.Key] = field.Value(false)
		}
	}
	if len(others) == 0 {
		return out.Bytes(), nil
	}
	out.Truncate(out.Len() - len("}"))
	joint := out.Len()
	err := encoder.Encode(others)
	out.Bytes()[joint] = ','
	return bytes.TrimSpace(out.Bytes()), err
}

// JSONLines returns each skill's Entry, one to a line. A json.Encoder would use
// one core, and parse each line again.
func JSONLines(skills []*Skill) ([]byte, error) {
	lines, failures := make([][]byte, len(skills)+1), make([]error, len(skills))
	parallel.Spans(len(skills), 16, func(from, to int) {
		for i := from; i < to; i++ {
			lines[i], failures[i] = skills[i].Entry().MarshalJSON()
		}
	})
	return bytes.Join(lines, []byte("\n")), errors.Join(failures...)
}
