package search

import (
	"maps"
	"slices"
	"strings"

	"skillz/fts"
	"skillz/internal/match"
	"skillz/internal/rank"
	"skillz/store"
)

const (
	// longFile is the size from which cutting a whole file into words takes too long.
	longFile = 256 << 10
	// linesPerPass is how many lines one scan of a large file collects.
	linesPerPass = 1000
	// maxLineBytes is how much of a long line, around its match, is ranked.
	maxLineBytes = 4 << 10
)

// abridge stands a long file in by its lines that hold the
// query's terms. Common terms fill a pass early, and the next looks only for the rest.
func abridge(cursor *store.Cursor, key store.Key, size int64, query *rank.Query) (rank.Doc, error) {
	content, err := cursor.Open(key)
	if err != nil {
		return rank.Doc{}, err
	}
	defer content.Close()
	lines := map[int]string{}
	for sought, full := roots(query), true; full && len(sought) > 0; {
		choices := strings.Join(sought, "\n")
		pattern, err := match.Compile(choices, match.Options{IgnoreCase: choices != strings.ToUpper(choices)})
		if err != nil {
			return rank.Doc{}, err
		}
		count, before := 0, len(sought)
		scanner := &match.Scanner{Matcher: pattern.NewMatcher(), MaxPerFile: linesPerPass, Batch: &match.Batch{}}
		scanner.Flush = func() bool {
			for _, line := range scanner.Batch.Lines {
				text := around(line.Text, pattern)
				lines[line.Number], count = text, count+1
				small := strings.ToLower(text)
				sought = slices.DeleteFunc(sought, func(root string) bool { return strings.Contains(small, root) })
			}
			scanner.Batch.Reset()
			return true
		}
		if err := scanner.Scan(0, content); err != nil {
			return rank.Doc{}, err
		}
		scanner.Flush()
		full = count == linesPerPass && len(sought) < before
	}
	head, err := cursor.Read(key, rank.TitleWindow)
	head, _ = fts.Text(head)
	doc := rank.Doc{Name: key.Slug(), Title: rank.Title(head), Size: size, Lines: slices.Sorted(maps.Keys(lines))}
	for _, number := range doc.Lines {
		doc.Body = append(append(doc.Body, lines[number]...), '\n')
	}
	return doc, err
}

// roots returns, for each term, the start that its forms share. Pairs of characters stand for both.
func roots(query *rank.Query) (all []string) {
	for _, term := range query.Terms {
		isPair := func(other rank.Term) bool {
			first, second, _ := strings.Cut(other.Text, " ")
			return second == term.Text || second != "" && first == term.Text
		}
		if slices.ContainsFunc(query.Terms, isPair) {
			continue
		}
		root := term.Stem
		for !strings.HasPrefix(strings.ReplaceAll(term.Text, " ", ""), root) {
			root = root[:len(root)-1]
		}
		all = append(all, root)
	}
	for _, phrase := range query.Phrases() {
		all = append(all, string(phrase))
	}
	return all
}

func around(line []byte, pattern *match.Pattern) string {
	if len(line) > maxLineBytes {
		start := max(0, pattern.First(line)-maxLineBytes/2)
		line = line[start:min(start+maxLineBytes, len(line))]
	}
	return string(line)
}
