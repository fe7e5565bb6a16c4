package mcp

import (
	"context"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillz/internal/fault"
	"skillz/internal/skill"
)

// maxPromptWords is how many words a client that sends one to a parameter can pass.
const maxPromptWords = 32

// promptParameters lists the parameters whose values, in order, are a skill's
// arguments. The first can hold them all. But Claude Code gives each parameter
// one word and drops the words left over, so it is told of the others too.
func promptParameters() []string {
	names := []string{"arguments"}
	for word := 2; word <= maxPromptWords; word++ {
		names = append(names, strconv.Itoa(word))
	}
	return names
}

func (s *server) listPrompts(request *sdk.ListPromptsRequest) *sdk.ListPromptsResult {
	parameters := promptParameters()
	if orZero(request.ClientInfo()).Name != "claude-code" {
		parameters = parameters[:1]
	}
	result := &sdk.ListPromptsResult{Cacheable: uncached(), Prompts: []*sdk.Prompt{}}
	var skills []*skill.Skill
	skills, result.NextCursor = after(orZero(request.Params).Cursor, callableBy(skill.ByUser, s.skills.List()), listPageSize, skillName)
	for _, s := range skills {
		prompt := &sdk.Prompt{Name: s.Name, Description: skill.Shorten(s.Description, maxDescription)}
		for _, name := range parameters {
			prompt.Arguments = append(prompt.Arguments, &sdk.PromptArgument{Name: name})
		}
		prompt.Arguments[0].Description = s.ArgumentHint
		result.Prompts = append(result.Prompts, prompt)
	}
	return result
}

func (s *server) getPrompt(ctx context.Context, params *sdk.GetPromptParams) (*sdk.GetPromptResult, error) {
	parameters := promptParameters()
	for name := range params.Arguments {
		if !slices.Contains(parameters, name) {
			return nil, fault.Usagef("unknown argument %q; give them all as one string, %q", name, parameters[0])
		}
	}
	var words []string
	for _, name := range parameters {
		if word := params.Arguments[name]; word != "" {
			words = append(words, word)
		}
	}
	found, err := s.skills.Find(params.Name)
	if err != nil {
		return nil, err
	}
	rendered, err := s.render(ctx, found, skill.ByUser, strings.Join(words, " "))
	if err != nil {
		return nil, err
	}
	message := strings.TrimSpace(notice(rendered) + "\n\n" + rendered.Message())
	return &sdk.GetPromptResult{
		Description: skill.Shorten(found.Description, maxDescription),
		Messages:    []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: message}}},
	}, nil
}
