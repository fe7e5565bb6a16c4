package search_test

import (
	"slices"
	"strings"
	"testing"

	"skillz/internal/search"
	"skillz/store"
)

func TestEachFormOfAWordFindsTheOthers(t *testing.T) {
	w := newWorld(t, 1)
	families := [][]string{
		{"quick", "quickly"}, {"status", "statuses"}, {"try", "tried"}, {"repeat", "repeatedly"},
		{"force", "forcefully"}, {"compute", "computationally"}, {"leak", "leaked", "leaks"},
	}
	for i, word := range slices.Concat(families...) {
		w.must(w.index.Save(t.Context(), store.Key("note/"+string(rune('a'+i))), strings.NewReader(word), store.SaveOptions{}))
	}
	for _, family := range families {
		for _, word := range family {
			for _, noIndex := range []bool{false, true} {
				var found []string
				_, err := search.Run(t.Context(), w.index, search.Request{Query: word, Rank: true, NoIndex: noIndex}, func(hit search.Hit) error {
					found = append(found, string(hit.Text))
					return nil
				})
				if w.must(err); !slices.Equal(slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(family))) {
					t.Errorf("%s (no index: %t) finds %q", word, noIndex, found)
				}
			}
		}
	}
}
