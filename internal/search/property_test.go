package search_test

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"skillz/internal/search"
	"skillz/internal/token"
	"skillz/store"
	indexsync "skillz/sync"
)

// world is a store that is changed at random, through skillz and behind its back.
type world struct {
	*testing.T
	random  *rand.Rand
	root    string
	index   *indexsync.Index
	sources map[search.Source]int
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{T: t, random: rand.New(rand.NewPCG(seed, 0)), root: filepath.Join(t.TempDir(), "store"), sources: map[search.Source]int{}}
	w.index = indexsync.New(store.New(w.root))
	w.index.Warn = func(err error) { t.Errorf("warning: %v", err) }
	t.Cleanup(w.index.Close)
	w.must(w.index.Save(t.Context(), "note/first", strings.NewReader("first"), store.SaveOptions{}))
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) pick(choices ...string) string { return choices[w.random.IntN(len(choices))] }

func (w *world) word() string {
	return w.pick("walrus", "Walrus", "KISS", "\u212aiſs", "回滚", "滚动", "支付服务", "école", "ÉCOLE", "Привет", "привет",
		"σας", "ΣΑΣ", "데이터", "🦀", "a-b", `"q"`, "\xb2\xbf", "x", "42", "note")
}

func (w *world) text() (text string) {
	for range w.random.IntN(6) {
		text += w.word() + w.pick(" ", "", "\n", "\n", "\r\n")
	}
	return text + w.pick("", "", "", "", "", "", "", "", "", "\x00")
}

func (w *world) key() store.Key {
	return store.Key(w.pick("note", "log", "note.x") + "/" + w.pick("a", "b", "Walrus", "kiss-42"))
}

func (w *world) folder() string {
	return filepath.Join(w.root, w.pick("note", "log", "note.x"), w.pick("", "", "a", "deep", "deep/er"))
}

func (w *world) path() string {
	return filepath.Join(w.folder(), w.pick("a", "b", "Walrus", "回滚 note"))
}

// change does one thing. Many cannot be done to the store as it stands, which is as good.
func (w *world) change() {
	ctx, path := w.Context(), w.path()
	switch w.random.IntN(14) {
	case 0, 1:
		_ = w.index.Save(ctx, w.key(), strings.NewReader(w.text()), store.SaveOptions{Append: w.random.IntN(2) == 0})
	case 2:
		_ = w.index.Remove(ctx, w.key())
	case 3:
		_ = w.index.Move(ctx, w.key(), w.key(), true)
	case 4, 5, 6:
		_ = os.MkdirAll(filepath.Dir(path), 0o777)
		_ = os.WriteFile(path, []byte(w.text()), 0o666)
	case 7, 8:
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			same := (w.text() + strings.Repeat(" ", int(info.Size())))[:info.Size()]
			w.must(os.WriteFile(path, []byte(same), 0o666))
			w.must(os.Chtimes(path, info.ModTime(), info.ModTime()))
		}
	case 9:
		_ = os.Rename(path, w.path())
	case 10:
		_ = os.Remove(path)
	case 11:
		draft := filepath.Join(filepath.Dir(path), ".swap")
		_ = os.WriteFile(draft, []byte(w.text()), 0o666)
		_ = os.Rename(draft, path)
	default:
		w.upheave()
	}
}

func (w *world) upheave() {
	switch w.random.IntN(16) {
	case 0:
		_ = os.Rename(w.folder(), w.folder())
	case 1:
		_ = os.RemoveAll(w.folder())
	case 2:
		_, err := w.index.Reindex(w.Context(), w.random.IntN(2) == 0, nil)
		w.must(err)
	case 3, 4, 5:
		time.Sleep(store.Tick) // Lets stamps settle, so that the index is trusted.
	}
}

func (w *world) request() (request search.Request, line, name *regexp.Regexp) {
	word := w.word()
	start := w.random.IntN(len(word))
	request = search.Request{Query: word, Type: w.pick("", "", "", "note", "log")}
	if word != strings.ToValidUTF8(word, "") {
		return request, nil, nil
	}
	switch quoted := regexp.QuoteMeta(word); w.random.IntN(5) {
	case 0:
		request.Query = word[start : start+1+w.random.IntN(len(word)-start)]
	case 1:
		request.IgnoreCase, line = true, regexp.MustCompile("(?i)"+quoted)
	case 2:
		other := regexp.QuoteMeta(strings.ToValidUTF8(w.word(), "y"))
		request.Regex, request.Query = true, fmt.Sprintf(w.pick("%s|%s", "%s ?%s", "^%s(%s)*", "(?i)%s.*%s", `(%s)+\b|%s.`), quoted, other)
		line, name = regexp.MustCompile(request.Query), regexp.MustCompile("(?i)"+request.Query)
	}
	return request, line, name
}

// plainScan is the oracle.
func (w *world) plainScan(request search.Request, line, name *regexp.Regexp) (want []string) {
	if name == nil {
		name = regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(request.Query, "\x00")))
	}
	var keys, bodies []string
	w.must(fs.WalkDir(os.DirFS(w.root), ".", func(key string, entry fs.DirEntry, err error) error {
		if key == ".index" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && entry.Name()[0] != '.' && store.Key(key).Within(store.Key(request.Type)) {
			keys = append(keys, key)
		}
		return err
	}))
	slices.Sort(keys)
	for _, key := range keys {
		if name.MatchString(filepath.Base(key)) {
			want = append(want, key+":0:")
		}
		content, err := os.ReadFile(filepath.Join(w.root, key))
		w.must(err)
		if slices.Contains(content, 0) {
			continue
		}
		for i, text := range slices.Collect(strings.Lines(string(content))) {
			text = strings.TrimSuffix(text, "\n")
			matches := line == nil && strings.Contains(text, request.Query) || line != nil && line.MatchString(text)
			if matches {
				bodies = append(bodies, fmt.Sprintf("%s:%d:%s", key, i+1, text))
			}
		}
	}
	return append(want, bodies...)
}

func (w *world) check() {
	request, line, name := w.request()
	var got []string
	stats, err := search.Run(w.Context(), w.index, request, func(hit search.Hit) error {
		got = append(got, fmt.Sprintf("%s:%d:%s", hit.Key, hit.Line, hit.Text))
		return nil
	})
	w.must(err)
	w.sources[stats.Source]++
	if want := w.plainScan(request, line, name); !slices.Equal(got, want) {
		w.Fatalf("%+v, %+v:\n got %q\nwant %q", request, stats, got, want)
	}
}

// watch runs a watcher until the function that it returns is called.
func (w *world) watch() (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	index, ready, done := indexsync.New(w.index.Store), make(chan struct{}), make(chan error, 1)
	go func() { done <- index.Watch(ctx, indexsync.Attendant{Ready: func(int) { close(ready) }}) }()
	select {
	case <-ready:
	case err := <-done:
		w.Fatal(err)
	}
	return func() {
		cancel()
		if err := <-done; err != nil {
			w.Error(err)
		}
		index.Close()
	}
}

func TestSearchEqualsAPlainScan(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w, watched := newWorld(t, seed), seed%2 == 1 && runtime.GOOS == "linux"
			stop, source := func() {}, search.Index
			defer func() { stop() }()
			for step := range 300 {
				if watched && step%30 == 0 {
					stop()
					stop, source = w.watch(), search.Watch
				}
				w.change()
				w.check()
				w.check()
			}
			if w.sources[source] < 50 {
				t.Errorf("few searches were answered by %s: %v", source, w.sources)
			}
			for _, finding := range w.index.Diagnose(t.Context()) {
				if finding.Fault {
					t.Error(finding.Problem)
				}
			}
		})
	}
}

// FuzzRankedQuery checks that no query is an error, and that the index finds a text by its own words.
func FuzzRankedQuery(f *testing.F) {
	for _, seed := range []string{`"a phrase" AND (`, `a"b`, "连接池\x00泄漏", "NOT *", "ﾃﾞｰﾀ ǅ ß", "\xff\xfe", "हिन्दी", "x\u0301 \u0301", "Ⅻ ㍿ ½"} {
		f.Add(seed)
	}
	index := indexsync.New(store.New(f.TempDir()))
	defer index.Close()
	f.Fuzz(func(t *testing.T, query string) {
		if strings.TrimSpace(string(token.Fold([]byte(query)))) == "" || len(query) > search.MaxQueryBytes {
			return
		}
		index.Warn = func(err error) { t.Fatal(err) }
		content := "\n" + strings.ReplaceAll(query, "\x00", " ")
		if err := index.Save(t.Context(), "note/0", strings.NewReader(content), store.SaveOptions{}); err != nil {
			t.Fatal(err)
		}
		var hits [2]int
		for i := range hits {
			stats, err := search.Run(t.Context(), index, search.Request{Query: query, Rank: true, NoIndex: i == 0}, func(search.Hit) error { return nil })
			if hits[i] = stats.Hits; err != nil {
				t.Fatal(err)
			}
		}
		if hits[0] != hits[1] || hits[0] == 0 && !strings.Contains(query, "\x00") {
			t.Fatalf("a scan has %d hits, and the index %d", hits[0], hits[1])
		}
	})
}
