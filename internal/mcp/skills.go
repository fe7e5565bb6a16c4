package mcp

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillz/internal/fault"
	"skillz/internal/skill"
	"skillz/internal/skill/prompt"
	"skillz/internal/skill/tree"
	"skillz/internal/text"
)

const (
	loadSkillTool = "load_skill"
	// maxEnum is how many skills load_skill's schema will name; beyond it, they cost more context than they save.
	maxEnum = 100
	// maxDescription bounds a description in a list, in characters.
	maxDescription = 1024
	// maxFileNames bounds the files that load_skill names.
	maxFileNames = 100
)

func (s *server) addSkillTools() {
	addTool(s.sdk, tool{name: "search_skills", effect: reads,
		description: "Find skills (instructions for a kind of task), best first. Without a query, list them."}, s.searchSkills)
	s.addLoadSkill()
}

// addLoadSkill also tells a connected client that the tools have changed.
func (s *server) addLoadSkill() {
	// It is not read-only: it runs the commands of a skill that the user has approved.
	addTool(s.sdk, tool{name: loadSkillTool, effect: adds,
		description: "Get a skill's instructions, to follow them, or one of its files."}, s.loadSkill)
}

func callableBy(caller skill.Caller, listing skill.Listing) []*skill.Skill {
	return slices.DeleteFunc(listing.Skills, func(s *skill.Skill) bool { return s.Admits(caller) != nil })
}

func skillName(s *skill.Skill) string { return s.Name }

func enumOf(skills []*skill.Skill) (names []any) {
	for _, s := range skills {
		names = append(names, s.Name)
	}
	if len(names) > maxEnum {
		return nil
	}
	return names
}

// nameSkills puts the skills of this moment into load_skill's schema. Calls are
// not checked against that, so one added later can be loaded at once.
func (s *server) nameSkills(result *sdk.ListToolsResult) {
	i := slices.IndexFunc(result.Tools, func(t *sdk.Tool) bool { return t.Name == loadSkillTool })
	if i < 0 {
		return
	}
	names := enumOf(callableBy(skill.ByModel, s.skills.List()))
	s.named.Store(&names)
	named := *result.Tools[i]
	schema := named.InputSchema.(*jsonschema.Schema).CloneSchemas()
	schema.Properties["name"].Enum = names
	named.InputSchema, result.Tools[i] = schema, &named
}

type searchSkillsInput struct {
	Query string `json:"query,omitempty"`
	Window
}

type skillSummary struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Match       string `json:"match,omitempty"`
}

type skillList struct {
	Skills []skillSummary `json:"skills"`
	More
}

func (s *server) searchSkills(_ context.Context, in searchSkillsInput) (skillList, error) {
	list, searching := s.skills.List, strings.TrimSpace(in.Query) != ""
	if searching {
		list = s.skills.ListWhole
	}
	skills := callableBy(skill.ByModel, list())
	// A client that holds the model to a stale enum could not load what is found here.
	if named := s.named.Load(); named != nil && !slices.Equal(*named, enumOf(skills)) {
		s.addLoadSkill()
	}
	found := newPage[skillSummary](in.Window, 20)
	var hits []skill.Hit
	var err error
	if searching {
		hits, err = skill.Search(skills, in.Query, found.end())
	} else {
		for _, s := range skills {
			hits = append(hits, skill.Hit{Name: s.Name, Description: s.Summary()})
		}
	}
	for _, hit := range hits {
		if !found.add(skillSummary{hit.Name, skill.Shorten(hit.Description, maxDescription), hit.Text}) {
			break
		}
	}
	return skillList{found.items, found.more}, err
}

type loadSkillInput struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitempty"`
	File      string `json:"file,omitempty" jsonschema:"one of the skill's files, to get it instead"`
	Offset    int64  `json:"offset,omitempty"`
}

type loadedSkill struct {
	Name    string `json:"name"`
	Dir     string `json:"dir"`
	Content string `json:"content"`
	Notice  string `json:"notice,omitempty"`
	Context string `json:"context,omitempty"`
	Agent   string `json:"agent,omitempty"`
	// AllowedTools is left out until the user has approved the skill.
	AllowedTools    []string `json:"allowed_tools,omitempty"`
	DisallowedTools []string `json:"disallowed_tools,omitempty"`
	Files           []string `json:"files,omitempty"`
	More
}

func (s *server) loadSkill(ctx context.Context, in loadSkillInput) (loadedSkill, error) {
	found, err := s.skills.Find(in.Name)
	if err == nil {
		err = found.Admits(skill.ByModel)
	}
	if err != nil {
		return loadedSkill{}, err
	}
	out := loadedSkill{Name: found.Name, Dir: found.Dir()}
	if in.File != "" {
		data, err := s.readSkillFile(found, in.File)
		if err != nil {
			return out, err
		}
		if data = text.Decode(data); slices.Contains(data, 0) {
			return out, fault.Usagef("%s is binary", in.File)
		}
		out.Content, out.More, err = clipFrom(string(data), in.Offset)
		return out, err
	}
	rendered, err := s.renderOnce(ctx, found, in)
	if err != nil {
		return out, err
	}
	out.Context, out.Agent, out.DisallowedTools, out.Notice = rendered.Context, rendered.Agent, rendered.DisallowedTools, notice(rendered)
	if rendered.Trusted {
		out.AllowedTools = rendered.AllowedTools
	}
	files, err := s.skills.SharedFiles(found)
	if err != nil {
		out.Notice = strings.TrimSpace(out.Notice + " Its files are not listed: " + err.Error() + ".")
	}
	for _, f := range files[:min(len(files), maxFileNames)] {
		out.Files = append(out.Files, f.Path)
	}
	if len(files) > maxFileNames {
		out.Notice = strings.TrimSpace(fmt.Sprintf("%s Only %d of its %d files are listed.", out.Notice, maxFileNames, len(files)))
	}
	out.Content, out.More, err = clipFrom(rendered.Prompt, in.Offset)
	return out, err
}

// cutPrompt is a prompt too long for one result, and what it was made from.
type cutPrompt struct {
	body, arguments string
	rendered        skill.Rendered
}

// renderOnce gives the later parts of a long prompt from the rendering that gave
// the first. Run again, its commands would repeat their effects and move the text.
func (s *server) renderOnce(ctx context.Context, found *skill.Skill, in loadSkillInput) (skill.Rendered, error) {
	last, _ := s.unread.Load(found.Path)
	if cut, ok := last.(cutPrompt); ok && in.Offset > 0 && cut.body == found.Body && cut.arguments == in.Arguments {
		return cut.rendered, nil
	}
	rendered, err := s.render(ctx, found, skill.ByModel, in.Arguments)
	if len(rendered.Prompt) > MaxResult {
		s.unread.Store(found.Path, cutPrompt{found.Body, in.Arguments, rendered})
	} else {
		s.unread.Delete(found.Path)
	}
	return rendered, err
}

func (s *server) readSkillFile(from *skill.Skill, name string) ([]byte, error) {
	files, err := s.skills.SharedFiles(from)
	if err != nil {
		return nil, err
	}
	// A prompt may name the file by way of the skill's folder.
	within := path.Clean(strings.TrimPrefix(filepath.ToSlash(name), filepath.ToSlash(from.Dir())+"/"))
	i := slices.IndexFunc(files, func(f tree.File) bool { return f.Path == within })
	if i < 0 {
		return nil, fault.Missf("skill %s has no file %q", from.Name, name)
	}
	return text.ReadRegular(files[i].Source, maxSkillBytes)
}

// render runs commands only for a skill that the user approved, which nothing here can do.
func (s *server) render(ctx context.Context, found *skill.Skill, as skill.Caller, arguments string) (skill.Rendered, error) {
	return s.skills.Render(ctx, found, skill.Call{
		Arguments: prompt.FromRaw(arguments), As: as, Policy: skill.IfApproved, Session: s.session, Environ: s.Environ,
	})
}

func notice(r skill.Rendered) string {
	if len(r.NotRun) == 0 {
		return ""
	}
	return "This skill's !`commands` were not run, and appear as written: the user has not approved it with 'skillz skill trust'."
}
