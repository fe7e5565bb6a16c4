package search_test

import (
	"fmt"
	"os"
	"path/filepath"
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
		{"strike", "strikingly"}, {"biologic", "biology"},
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

func TestALongFileIsRankedOnItsWords(t *testing.T) {
	lookalikes := strings.Repeat("an error in the report\n", 20_000)
	for _, c := range []struct {
		name, query, text, want string
		line                    int
	}{
		{"after words that contain it", "port", lookalikes + "open the port\n", "open the port", 20_001},
		{"beside a common term", "error port", lookalikes + "port error\n", "port error", 20_001},
		{"in one long line", "port", strings.ReplaceAll(lookalikes, "\n", " ") + "open the port", "open the port", 1},
		{"far along one line", "error 端口", strings.ReplaceAll(lookalikes, "\n", " ") + "打开端口", "打开端口", 1},
		{"in a file too large to index", `"the rep"`, strings.Repeat(lookalikes, 20) + "ask the rep\n", "ask the rep", 400_001},
	} {
		w := newWorld(t, 1)
		w.must(w.index.Save(t.Context(), "log/a", strings.NewReader(c.text), store.SaveOptions{}))
		var line int
		var text string
		_, err := search.Run(t.Context(), w.index, search.Request{Query: c.query, Rank: true}, func(hit search.Hit) error {
			line, text = hit.Line, string(hit.Text)
			return nil
		})
		if w.must(err); line != c.line || !strings.HasSuffix(text, c.want) {
			t.Errorf("%s: line %d, %q", c.name, line, text)
		}
	}
}

// Few words make many near ties, which closeness, pairs of characters and sizes must break.
func TestTheIndexRanksAsAScanDoes(t *testing.T) {
	w := newWorld(t, 1)
	for i := range 1200 {
		var text strings.Builder
		for range 5 + w.random.IntN(60) {
			text.WriteString(w.pick("pool ", "leak ", "quick ", "quickly ", "other ", "filler ", "\n"))
		}
		for range w.random.IntN(40) {
			text.WriteString(w.pick("回", "滚", "支", "付"))
		}
		folder := filepath.Join(w.root, w.pick("note", "note", "note", "log"))
		w.must(os.MkdirAll(folder, 0o777))
		w.must(os.WriteFile(filepath.Join(folder, fmt.Sprint(i)), []byte(text.String()), 0o666))
	}
	scores := func(request search.Request) (scores []string) {
		_, err := search.Run(t.Context(), w.index, request, func(hit search.Hit) error {
			scores = append(scores, fmt.Sprintf("%.5g", hit.Score))
			return nil
		})
		w.must(err)
		return scores
	}
	compare := func() {
		for _, query := range []string{"pool", "quickly", "pool leak", "回滚", "回滚支付", `"quick leak" pool`} {
			indexed, scanned := scores(search.Request{Query: query, Rank: true}), scores(search.Request{Query: query, Rank: true, NoIndex: true})
			if len(indexed) != search.RankedLimit || !slices.Equal(indexed, scanned) {
				t.Errorf("%s: the index gives %v, and a scan %v", query, indexed, scanned)
			}
		}
	}
	compare()
	// A file that has shrunk keeps its id, and must not keep its size.
	w.must(w.index.Save(t.Context(), "note/first", strings.NewReader(strings.Repeat("filler ", 9000)), store.SaveOptions{}))
	w.must(w.index.Save(t.Context(), "note/first", strings.NewReader(strings.Repeat("pool ", 30)), store.SaveOptions{}))
	compare()
}
