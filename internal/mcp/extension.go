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
	"skillz/internal/skill/tree"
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
		served, err := s.serve(candidate)
		if err != nil {
			continue
		}
		if entry, err := served.entry(); err == nil {
			result.Skills = append(result.Skills, entry)
		}
	}
	return result, nil
}

func (s *server) getSkill(_ context.Context, _ *sdk.ServerSession, params *getSkillParams) (*getSkillResult, error) {
	uri := orZero(params).URI
	served, file, err := s.resolveSkillURI(uri)
	if err != nil {
		return nil, err
	}
	if file.Path != skill.FileName {
		return nil, fault.Missf("%s is not a skill's %s", uri, skill.FileName)
	}
	entry, err := served.entry()
	return &getSkillResult{complete(), entry}, err
}

func (s *server) readSkillURI(uri string) ([]byte, error) {
	_, file, err := s.resolveSkillURI(uri)
	if err != nil {
		return nil, err
	}
	return text.ReadRegular(file.Source, maxSkillBytes)
}

func (s *server) resolveSkillURI(uri string) (servedSkill, tree.File, error) {
	path := unescapePath(strings.TrimPrefix(uri, skillScheme))
	name, _, _ := strings.Cut(path, "/")
	found, err := s.skills.Find(name)
	if err != nil {
		return servedSkill{}, tree.File{}, fault.Missf("%s: %w", uri, err)
	}
	served, err := s.serve(found)
	if err != nil {
		return servedSkill{}, tree.File{}, fault.Missf("%s is not served: %w", uri, err)
	}
	i := slices.IndexFunc(served.files, func(f tree.File) bool { return served.base+f.Path == path })
	if i < 0 || !strings.HasPrefix(uri, skillScheme) {
		return servedSkill{}, tree.File{}, fault.Missf("%s not found", uri)
	}
	return served, served.files[i], nil
}

// servedSkill is one that the extension can carry.
type servedSkill struct {
	// base starts the path of each file's URI.
	base        string
	frontmatter map[string]any
	files       tree.Tree
}

// serve lists a skill's files, or says why the extension cannot carry it.
func (s *server) serve(found *skill.Skill) (servedSkill, error) {
	if err := errors.Join(found.Admits(skill.ByModel), skill.CheckName(found.Label)); err != nil {
		return servedSkill{}, err
	}
	served := servedSkill{base: found.Name + "/", frontmatter: map[string]any{}}
	// A URI's last folder must be the name field, so a folder that differs goes before it.
	if found.Label != found.Name {
		served.base += found.Label + "/"
	}
	for _, field := range found.Fields {
		served.frontmatter[field.Key] = field.Value(field.Key != "name")
	}
	if description, _ := served.frontmatter["description"].(string); description == "" || served.frontmatter["name"] != found.Label {
		return servedSkill{}, errors.New("its frontmatter needs a name and a description")
	}
	var err error
	served.files, err = s.skills.SharedFiles(found)
	var total int64
	for i, f := range served.files {
		if total += f.Size; total > maxSkillBytes || i >= maxSkillFiles {
			return servedSkill{}, fmt.Errorf("it has more than %d files or %d MiB", maxSkillFiles, maxSkillBytes>>20)
		}
		if strings.EqualFold(f.Path, skill.FileName) {
			served.files[i].Path = skill.FileName
		}
	}
	return served, err
}

// entry reads every file, for its digest.
func (s servedSkill) entry() (skillEntry, error) {
	if err := s.files.Hash(); err != nil {
		return skillEntry{}, err
	}
	uriOf := func(name string) string { return skillScheme + escapePath(s.base+name) }
	entry := skillEntry{URI: uriOf(skill.FileName), Frontmatter: s.frontmatter}
	for _, f := range s.files {
		entry.Resources = append(entry.Resources, skillResource{uriOf(f.Path), fmt.Sprintf("sha256:%x", f.SHA256), f.Size})
	}
	return entry, nil
}
