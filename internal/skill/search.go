package skill

import (
	"strings"

	"skillz/internal/fault"
	"skillz/internal/rank"
	"skillz/internal/text"
)

// Hit is a skill that matches a query, with its best line.
type Hit struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Path        string  `json:"path"`
	Scope       Scope   `json:"scope"`
	Score       float64 `json:"score"`
	Line        int     `json:"line"`
	Text        string  `json:"text"`
}

// Search ranks skills from ListWhole by their names, descriptions and bodies.
// A limit of 0 returns every match.
func Search(skills []*Skill, query string, limit int) ([]Hit, error) {
	if strings.TrimSpace(query) == "" {
		return nil, fault.Usagef("the query must not be empty")
	}
	if limit < 0 {
		return nil, fault.Usagef("the limit must not be negative")
	}
	docs := make([]rank.Doc, len(skills))
	for i, s := range skills {
		// The whole file, so that a hit's line is the file's line.
		docs[i] = rank.Doc{Name: s.Name, Title: s.Summary(), Body: text.Decode(s.raw)}
	}
	var hits []Hit
	for _, hit := range rank.Search(query, docs, limit) {
		s := skills[hit.Doc]
		hits = append(hits, Hit{s.Name, s.Description, s.Path, s.Scope, hit.Score, hit.Line, hit.Text})
	}
	return hits, nil
}
