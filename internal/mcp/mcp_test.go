package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"skillz/store"
	indexsync "skillz/sync"
)

func TestCursorsVisitEveryItemOnce(t *testing.T) {
	items := []string{"a", "a b", "a%20b", "a+b", "b/c", "\xff"}
	var seen []string
	for page, cursor := after("", items, 1, strings.Clone); ; page, cursor = after(cursor, items, 1, strings.Clone) {
		if seen = append(seen, page...); cursor == "" {
			break
		}
	}
	if !slices.Equal(seen, items) {
		t.Errorf("got %q", seen)
	}
}

func TestNamesFollowTheFiles(t *testing.T) {
	s := store.New(t.TempDir())
	names := newNames(s)
	for _, key := range []store.Key{"a/x", "a-b/x", "a.txt", "a/y/z", "a/y.md", "a/y0", "a/y/a"} {
		path := s.Path(key)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
		// At once, and when the stamps have settled and are remembered.
		for _, wait := range []time.Duration{0, store.Tick + 10*time.Millisecond, 0} {
			time.Sleep(wait)
			if got, err := names.under(""); err != nil || !slices.Equal(got, s.Walk("").Files) {
				t.Fatalf("after %s: got %q, %v", key, got, err)
			}
		}
	}
}

func TestRankedPagesGiveEveryFileOnce(t *testing.T) {
	s := &server{store: store.New(t.TempDir())}
	s.index = indexsync.New(s.store)
	defer s.index.Close()
	// The index proposes the shorter text first, and the scorer prefers the words that stand together.
	texts := []string{"pool x x x leak", "pool leak x x x x", "other", "other", "other"}
	const copies = 40
	for i := range copies * len(texts) {
		if err := os.WriteFile(s.store.Path(store.Key(fmt.Sprint(i))), []byte(texts[i%len(texts)]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	time.Sleep(2 * store.Tick) // Until its stamp settles, a file is read whatever the index says.
	for _, limit := range []int{0, 7, 60} {
		var slugs []string
		for more := (More{Truncated: true}); more.Truncated; {
			list, err := s.searchFiles(t.Context(), searchFilesInput{Query: "pool leak", Mode: rankMode, Window: Window{limit, int(more.NextOffset)}})
			if more = list.More; err != nil {
				t.Fatal(err)
			}
			for _, hit := range list.Hits {
				slugs = append(slugs, hit.Slug)
			}
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(slugs))); len(slugs) != 2*copies || len(distinct) != len(slugs) {
			t.Errorf("limit %d: %d hits of %d files", limit, len(slugs), len(distinct))
		}
	}
}

func TestTextThatIsNotUTF8IsNoted(t *testing.T) {
	for text, want := range map[string]bool{"\xc4\xe3\xba\xc3": true, strings.Repeat("好", MaxResult): false} {
		if _, more, _ := clipFrom(text, 0); strings.Contains(more.Note, "not UTF-8") != want {
			t.Errorf("%.4q: the note is %q", text, more.Note)
		}
	}
}

func TestOversizedMessageIsSkipped(t *testing.T) {
	var out bytes.Buffer
	in := io.MultiReader(bytes.NewReader(make([]byte, MaxMessage+1)), strings.NewReader("\n"+`{"jsonrpc":"2.0","method":"next"}`))
	connection, _ := newStdio(in, &out).Connect(t.Context())
	if _, err := connection.Read(t.Context()); err != nil || !strings.Contains(out.String(), "larger than 64 MiB") {
		t.Errorf("got %v after %q", err, out.String())
	}
}

// FuzzDecode checks that a line is either passed on or answered, in valid JSON.
func FuzzDecode(f *testing.F) {
	for _, line := range []string{`{"jsonrpc":"2.0","id":1,"method":"ping"}`, `{"id":{}}`, `[1]`, `null`, `{"id":"a"`} {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		var out bytes.Buffer
		passed := newStdio(nil, &out).decode(line) != nil
		if answered := json.Valid(out.Bytes()); passed == answered && len(bytes.TrimSpace(line)) > 0 {
			t.Errorf("passed on: %t; answer: %q", passed, out.String())
		}
	})
}
