package fts

import (
	"slices"
	"strings"

	"skillz/internal/match"
	"skillz/internal/token"
)

// Filter is a query on the grams. The zero one passes every file.
type Filter struct {
	// query is for FTS5, which pays for each gram. It has only some of them.
	query string
	// needs has the grams of each literal in the needs that it was made for.
	needs [][][]token.Gram
}

// FilterFor returns a filter that passes every file whose name or text may meet the needs.
func FilterFor(needs match.Needs) (f Filter) {
	var all []string
	for _, literals := range needs[:min(len(needs), 16)] {
		if len(literals) > 200 {
			continue
		}
		choices, grams := make([]string, len(literals)), make([][]token.Gram, len(literals))
		for i, literal := range literals {
			choices[i] = spreadGrams(literal, max(3, min(2+len(literal)/5, 8/len(literals))))
			for gram := range token.Grams(literal) {
				grams[i] = append(grams[i], gram)
			}
		}
		if !slices.Contains(choices, "") {
			all, f.needs = append(all, "("+strings.Join(choices, " OR ")+")"), append(f.needs, grams)
		}
	}
	f.query = strings.Join(all, " AND ")
	return f
}

// PassesAll reports that the filter has no gram to ask for.
func (f Filter) PassesAll() bool { return f.query == "" }

// SameFiles reports whether two filters are sure to pass the same files.
func (f Filter) SameFiles(other Filter) bool { return f.query == other.query }

func (f Filter) passes(s sketch) bool {
	met := func(grams []token.Gram) bool { return !slices.ContainsFunc(grams, s.lacks) }
	return !slices.ContainsFunc(f.needs, func(choices [][]token.Gram) bool { return !slices.ContainsFunc(choices, met) })
}

// spreadGrams spells the rarest gram from each of count stretches of a literal.
// Neighbours overlap, so they mostly rule out the same files.
func spreadGrams(literal string, count int) string {
	type rated struct {
		gram          token.Gram
		rarity, width int
	}
	var grams []rated
	for gram, window := range token.Grams(literal) {
		rarity := 0
		for _, b := range window {
			rarity += lengthRarity + token.Rarity(b)
		}
		grams = append(grams, rated{gram, rarity, len(window)})
	}
	count = min(count, len(grams))
	var tokens []byte
	for i := range count {
		rarest := slices.MaxFunc(grams[i*len(grams)/count:(i+1)*len(grams)/count], func(a, b rated) int { return a.rarity - b.rarity })
		tokens = append(rarest.gram.Append(tokens), ' ')
		// Only a word's last letters tell it from its commoner forms.
		if last := grams[len(grams)-1]; i == count-1 && last != rarest && last.width > 3 {
			tokens = append(last.gram.Append(tokens), ' ')
		}
	}
	return string(tokens)
}

// lengthRarity is what even the commonest byte adds to the rarity of a window.
const lengthRarity = 12
