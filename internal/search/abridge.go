package search

import (
	"maps"
	"slices"
	"strings"

	"skillz/internal/match"
	"skillz/internal/rank"
	"skillz/store"
)

const (
	// linesPerPass is how many lines one scan of a large file collects.
	linesPerPass = 1000
	// maxLineBytes is how much of a long line, around its match, is ranked.
	maxLineBytes = 4 << 10
)

// abridge stands a file that is too large to index in by its lines that hold the
// query's terms. Common terms fill a pass early, and the next looks only for the rest.
func abridge(cursor *store.Cursor, key store.Key, size int64, query *rank.Query) (rank.Doc, error) {
	content, err := cursor.Open(key)
	if err != nil {
		return rank.Doc{}, err
	}
	defer content.Close()
	lines := map[int]string{}
	for sought, full := roots(query), true; full && len(sought) > 0; {
		pattern, err := match.Compile(strings.Join(sought, "\n"), match.Options{IgnoreCase: true})
		if err != nil {
			return rank.Doc{}, err
		}
		count, before := 0, len(sought)
		scanner := &match.Scanner{Matcher: pattern.NewMatcher(), MaxPerFile: linesPerPass, Batch: &match.Batch{}}
		scanner.Flush = func() bool {
			for _, line := range scanner.Batch.Lines {
				text := around(line.Text, pattern)
				lines[line.Number], count = text, count+1
				sought = slices.DeleteFunc(sought, func(root string) bool { return strings.Contains(strings.ToLower(text), root) })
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
	doc := rank.Doc{Name: key.Slug(), Size: size, Lines: slices.Sorted(maps.Keys(lines))}
	for _, number := range doc.Lines {
		doc.Body = append(append(doc.Body, lines[number]...), '\n')
	}
	return doc, nil
}

// roots returns, for each term, the start that its forms share.
func roots(query *rank.Query) (all []string) {
	for _, term := range query.Terms {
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
