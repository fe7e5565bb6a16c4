package search

import (
	"errors"
	"math"
	"strings"

	"skillz/fts"
	"skillz/internal/match"
	"skillz/internal/rank"
	"skillz/store"
)

// longFile is the size from which cutting a whole file into words takes too long.
const longFile = 256 << 10

// abridge stands a long file in by its lines that hold the query's terms.
func abridge(cursor *store.Cursor, key store.Key, size int64, query *rank.Query) (rank.Doc, error) {
	content, err := cursor.Open(key)
	if err != nil {
		return rank.Doc{}, err
	}
	defer content.Close()
	doc, err := query.Abridge(func(clues []string, offer func(int, []byte) bool) error {
		return scanFor(strings.Join(clues, "\n"), content, offer)
	})
	if err != nil {
		return rank.Doc{}, err
	}
	head, err := cursor.Read(key, rank.TitleWindow)
	head, _ = fts.Text(head)
	doc.Name, doc.Title, doc.Size = key.Slug(), rank.Title(head), size
	return doc, err
}

func scanFor(choices string, content match.Content, offer func(int, []byte) bool) error {
	pattern, err := match.Compile(choices, match.Options{IgnoreCase: choices != strings.ToUpper(choices)})
	if err != nil {
		return err
	}
	// With no cap at all, it would collect megabytes of lines before it gave the first.
	scanner := &match.Scanner{Matcher: pattern.NewMatcher(), MaxPerFile: math.MaxInt, Batch: &match.Batch{}}
	scanner.Flush = func() bool {
		defer scanner.Batch.Reset()
		for _, line := range scanner.Batch.Lines {
			if !offer(line.Number, line.Text) {
				return false
			}
		}
		return true
	}
	if err = scanner.Scan(0, content); err == nil {
		scanner.Flush()
	} else if errors.Is(err, match.ErrStopped) {
		return nil
	}
	return err
}
