package search_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"skillz/internal/search"
	"skillz/store"
	indexsync "skillz/sync"
)

// longText has a few of the world's words among lines of every length.
func (w *world) longText() string {
	var text strings.Builder
	for size := 64<<10 + w.random.IntN(300<<10); text.Len() < size; {
		text.WriteString(strings.Repeat(w.pick("filler\n", "....", "a longer line of filler\n"), w.random.IntN(1<<w.random.IntN(17))))
		text.WriteString(w.word() + w.pick(" ", "\n"))
	}
	return text.String()
}

func TestLongFilesEqualAPlainScan(t *testing.T) {
	w := newWorld(t, 1)
	for range 4 {
		for range 2 {
			w.must(w.index.Save(t.Context(), w.key(), strings.NewReader(w.longText()), store.SaveOptions{}))
		}
		_, err := w.index.Reindex(t.Context(), false, nil)
		w.must(err)
		w.must(os.WriteFile(filepath.Join(w.root, "note", "a"), []byte(w.longText()), 0o666))
		for range 12 {
			w.check()
		}
	}
	for _, finding := range w.index.Diagnose(t.Context()) {
		if finding.Fault {
			t.Error(finding.Problem)
		}
	}
}

func TestALongFileIsReadOnlyIfOneSectionMayMatch(t *testing.T) {
	w, filler := newWorld(t, 1), strings.Repeat("filler\n", 10_000)
	// The file has each gram of the query, but no section has them all.
	content := "walrus\n" + filler + "rusty\n" + filler + "alrust lrusty\n"
	w.must(w.index.Save(t.Context(), "note/long", strings.NewReader("\ufeff"+content), store.SaveOptions{}))
	time.Sleep(store.Tick)
	_, err := w.index.Reindex(t.Context(), false, nil)
	w.must(err)
	run := func(query string) (lines []int, stats search.Stats) {
		stats, err := search.Run(t.Context(), w.index, search.Request{Query: query}, func(hit search.Hit) error {
			lines = append(lines, hit.Line)
			return nil
		})
		w.must(err)
		return lines, stats
	}
	if lines, stats := run("walrusty"); lines != nil || stats.Read != 0 {
		t.Errorf("lines %v, %+v", lines, stats)
	}
	// The byte-order mark has moved every section, as an edit during the search would.
	if lines, stats := run("rusty"); len(lines) != 2 || lines[0] != 10_002 || lines[1] != 20_003 || stats.Source != search.Index {
		t.Errorf("lines %v, %+v", lines, stats)
	}

	index, err := sql.Open("sqlite", w.index.Path())
	w.must(err)
	defer index.Close()
	_, err = index.Exec("UPDATE sections SET packed = zeroblob(length(packed))")
	w.must(err)
	w.index = indexsync.New(w.index.Store) // The other remembers the sections.
	defer w.index.Close()
	if lines, stats := run("rusty"); len(lines) != 2 || stats.Source != search.Scan {
		t.Errorf("after damage: lines %v, %+v", lines, stats)
	}
}
