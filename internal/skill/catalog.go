package skill

import (
	"sort"
	"strings"
	"unicode/utf8"

	"skillz/internal/fault"
	"skillz/internal/text"
)

// maxCatalogDescription bounds one description in a catalogue, in characters.
const maxCatalogDescription = 1536

// CatalogEntry is what a model is told of one skill.
type CatalogEntry struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Location    string `json:"location"`
}

// Catalog is the listing for a model.
type Catalog struct {
	Entries []CatalogEntry
	// Shortened and Omitted count the skills that a budget cut.
	Shortened, Omitted int
}

// NewCatalog lists the skills that a model may call. With a budget other than
// 0, its text has at most that many characters: the longest descriptions are
// shortened first, and skills are left out only when names alone do not fit.
func NewCatalog(skills []*Skill, budget int) (Catalog, error) {
	if budget < 0 {
		return Catalog{}, fault.Usagef("the budget must not be negative")
	}
	var entries []CatalogEntry
	for _, s := range skills {
		if s.Admits(ByModel) == nil {
			entries = append(entries, CatalogEntry{s.Name, Shorten(s.Summary(), maxCatalogDescription), s.Path})
		}
	}
	build := func(count, length int) Catalog {
		c := Catalog{Omitted: len(entries) - count}
		for _, entry := range entries[:count] {
			if short := Shorten(entry.Description, length); short != entry.Description {
				entry.Description = short
				c.Shortened++
			}
			c.Entries = append(c.Entries, entry)
		}
		return c
	}
	overflows := func(c Catalog) bool { return budget > 0 && utf8.RuneCountInString(c.String()) > budget }
	if whole := (Catalog{Entries: entries}); !overflows(whole) {
		return whole, nil
	}
	count := sort.Search(len(entries), func(n int) bool { return overflows(build(n+1, 0)) })
	length := sort.Search(maxCatalogDescription, func(n int) bool { return overflows(build(count, n+1)) })
	return build(count, length), nil
}

// String returns the <available_skills> block, or nothing when there are no skills.
func (c Catalog) String() string {
	if len(c.Entries) == 0 {
		return ""
	}
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	var b strings.Builder
	b.WriteString("<available_skills>\n")
	for _, e := range c.Entries {
		b.WriteString("<skill>\n<name>" + escape(e.Name) + "</name>\n<description>" + escape(e.Description) +
			"</description>\n<location>" + escape(e.Location) + "</location>\n</skill>\n")
	}
	b.WriteString("</available_skills>\n")
	return b.String()
}

// Shorten returns a description on one line of at most limit characters.
func Shorten(description string, limit int) string {
	if strings.ContainsAny(description, "\n\r\t") {
		description = strings.Join(strings.Fields(description), " ")
	}
	switch {
	case len(description) <= limit:
		return description
	case limit == 0:
		return ""
	}
	return text.Clip(description, limit)
}
