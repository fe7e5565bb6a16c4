package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillz/internal/fault"
	"skillz/internal/skill"
	"skillz/internal/text"
)

// The Skills extension, and its limits for one skill.
const (
	skillsExtension = "io.modelcontextprotocol/skills"
	skillScheme     = "skill://"
	maxSkillFiles   = 512
	maxSkillBytes   = 16 << 20
	skillsPageSize  = 200
)

type skillEntry struct {
	URI         string          `json:"uri"`
	Frontmatter map[string]any  `json:"frontmatter"`
	Resources   []skillResource `json:"resources"`
}

type skillResource struct {
	URI    string `json:"uri"`
	Digest string `json:"digest"`
	Size   int64  `json:"size"`
	source string
}

// extensionResult is what the extension's results have in common.
type extensionResult struct {
	sdk.ResultBase
	sdk.Cacheable
	ResultType string `json:"resultType"`
}

func complete() extensionResult {
	return extensionResult{Cacheable: uncached(), ResultType: "complete"}
}

type listSkillsParams struct {
	sdk.ParamsBase
	Cursor string `json:"cursor"`
}

type listSkillsResult struct {
	extensionResult
	Skills     []skillEntry `json:"skills"`
	NextCursor string       `json:"nextCursor,omitempty"`
}

type getSkillParams struct {
	sdk.ParamsBase
	URI string `json:"uri"`
}

type getSkillResult struct {
	extensionResult
	Skill skillEntry `json:"skill"`
}

func (s *server) addSkillsExtension() error {
	return errors.Join(
		sdk.AddReceivingCustomMethod(s.sdk, "skills/list", s.listSkills),
		sdk.AddReceivingCustomMethod(s.sdk, "skills/get", s.getSkill))
}

func (s *server) listSkills(_ context.Context, _ *sdk.ServerSession, params *listSkillsParams) (*listSkillsResult, error) {
	result := &listSkillsResult{extensionResult: complete(), Skills: []skillEntry{}}
	var skills []*skill.Skill
	skills, result.NextCursor = after(orZero(params).Cursor, s.skills.List().Skills, skillsPageSize, skillName)
	for _, candidate := range skills {
		// One that the extension cannot carry is still there for load_skill.
		if entry, err := s.entryOf(candidate); err == nil {
			result.Skills = append(result.Skills, entry)
		}
	}
	return result, nil
}

func (s *server) getSkill(_ context.Context, _ *sdk.ServerSession, params *getSkillParams) (*getSkillResult, error) {
	params = orZero(params)
	entry, resource, err := s.resolveSkillURI(params.URI)
	if err == nil && resource.URI != entry.URI {
		err = fault.Missf("%s is not a skill's %s", params.URI, skill.FileName)
	}
	return &getSkillResult{complete(), entry}, err
}

func (s *server) resolveSkillURI(uri string) (skillEntry, skillResource, error) {
	path := unescapePath(strings.TrimPrefix(uri, skillScheme))
	name, _, _ := strings.Cut(path, "/")
	found, err := s.skills.Find(name)
	if err != nil {
		return skillEntry{}, skillResource{}, fault.Missf("%s: %w", uri, err)
	}
	entry, err := s.entryOf(found)
	if err != nil {
		return skillEntry{}, skillResource{}, fault.Missf("%s is not served: %w", uri, err)
	}
	i := slices.IndexFunc(entry.Resources, func(r skillResource) bool { return r.URI == skillScheme+escapePath(path) })
	if i < 0 || !strings.HasPrefix(uri, skillScheme) {
		return skillEntry{}, skillResource{}, fault.Missf("%s not found", uri)
	}
	return entry, entry.Resources[i], nil
}

func (s *server) readSkillURI(uri string) ([]byte, error) {
	_, resource, err := s.resolveSkillURI(uri)
	if err != nil {
		return nil, err
	}
	return text.ReadRegular(resource.source, maxSkillBytes)
}

// entryOf describes a skill, or says why the extension cannot carry it.
func (s *server) entryOf(found *skill.Skill) (skillEntry, error) {
	if err := errors.Join(found.Admits(skill.ByModel), skill.CheckName(found.Label)); err != nil {
		return skillEntry{}, err
	}
	// A URI's last folder must be the name field, so a folder that differs goes before it.
	base := found.Name
	if found.Label != found.Name {
		base += "/" + found.Label
	}
	base = skillScheme + escapePath(base) + "/"
	entry := skillEntry{URI: base + skill.FileName, Frontmatter: map[string]any{}}
	for _, field := range found.Fields {
		entry.Frontmatter[field.Key] = field.Value(field.Key != "name")
	}
	if description, _ := entry.Frontmatter["description"].(string); description == "" || entry.Frontmatter["name"] != found.Label {
		return skillEntry{}, errors.New("its frontmatter needs a name and a description")
	}
	files, err := s.skills.SharedFiles(found)
	if err != nil {
		return skillEntry{}, err
	}
	var total int64
	for _, f := range files {
		if total += f.Size; total > maxSkillBytes || len(files) > maxSkillFiles {
			return skillEntry{}, fmt.Errorf("it has more than %d files or %d MiB", maxSkillFiles, maxSkillBytes>>20)
		}
		if strings.EqualFold(f.Path, skill.FileName) {
			f.Path = skill.FileName
		}
		entry.Resources = append(entry.Resources, skillResource{base + escapePath(f.Path), fmt.Sprintf("sha256:%x", f.SHA256), f.Size, f.Source})
	}
	return entry, nil
}
