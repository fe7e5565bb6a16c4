package mcp

import (
	"context"
	"errors"
	"sync"
	"time"

	"skillz/internal/rank"
	"skillz/internal/search"
	"skillz/store"
	indexsync "skillz/sync"
)

const (
	literalMode = "literal"
	regexMode   = "regex"
	rankMode    = "rank"

	// maxLine is the longest line that a hit gives whole.
	maxLine = 1 << 10
	// watchRetry is how often the server sees whether a store has appeared, or its watcher has gone.
	watchRetry = 2 * time.Second
)

type searchFilesInput struct {
	Query      string `json:"query"`
	Mode       string `json:"mode,omitempty" jsonschema:"literal (default) and regex give every matching line; rank takes words or a question and gives the best files"`
	Type       string `json:"type,omitempty"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Since      string `json:"since,omitempty" jsonschema:"only files changed since, such as 7d or a date"`
	Window
}

type fileHit struct {
	Kind search.Kind `json:"kind"`
	Type string      `json:"type"`
	Slug string      `json:"slug"`
	Line int         `json:"line,omitempty"`
	Text string      `json:"text,omitempty"`
	// Shortened says that Text is an excerpt of a long line, which get_file gives whole.
	Shortened bool `json:"shortened,omitempty"`
}

type hitList struct {
	Root string    `json:"root"`
	Hits []fileHit `json:"hits"`
	More
}

var errPageFull = errors.New("page full")

func (s *server) searchFiles(ctx context.Context, in searchFilesInput) (hitList, error) {
	request := search.Request{Query: in.Query, Type: in.Type, IgnoreCase: in.IgnoreCase, Regex: in.Mode == regexMode, Rank: in.Mode == rankMode}
	found, run := newPage[fileHit](in.Window, 50), search.Run
	if request.Rank {
		found, run = newPage[fileHit](in.Window, search.RankedLimit), rankInRounds
	}
	request.Limit = found.end()
	if in.Since != "" {
		var err error
		if request.Since, err = search.ParseSince(in.Since, s.Now()); err != nil {
			return hitList{}, err
		}
	}
	focus := focusOf(request)
	_, err := run(ctx, s.index, request, func(hit search.Hit) error {
		item := fileHit{Kind: hit.Kind, Type: hit.Key.Type(), Slug: hit.Key.Slug(), Line: hit.Line, Shortened: len(hit.Text) > maxLine}
		if item.Shortened {
			item.Text = rank.Excerpt(hit.Text, focus(hit.Text))
		} else {
			item.Text = string(hit.Text)
		}
		if !found.add(item) {
			return errPageFull
		}
		return nil
	})
	if errors.Is(err, errPageFull) {
		err = nil
	}
	// A file that cannot be read must neither hide the hits nor pass for no match.
	if len(found.items) > 0 && ctx.Err() == nil {
		found.more.noteUnread(err)
		err = nil
	}
	return hitList{s.store.Root(), found.items, found.more}, err
}

// rankInRounds gives ranked hits in one order, until emit has had enough. A search
// with a higher limit may find better files, which would shift the pages already given.
func rankInRounds(ctx context.Context, index *indexsync.Index, request search.Request, emit func(search.Hit) error) (search.Stats, error) {
	given := map[store.Key]bool{}
	for request.Limit = search.RankedLimit + 1; ; request.Limit *= 4 {
		stats, err := search.Run(ctx, index, request, func(hit search.Hit) error {
			if given[hit.Key] {
				return nil
			}
			given[hit.Key] = true
			return emit(hit)
		})
		if errors.Is(err, errPageFull) || !stats.Cut {
			return stats, err
		}
	}
}

// focusOf returns a function that says where in a line the request matches.
func focusOf(request search.Request) func(line []byte) int {
	compile := sync.OnceValues(request.Highlight)
	return func(line []byte) int {
		if pattern, err := compile(); err == nil {
			if spans := pattern.Spans(line, 1); spans != nil {
				return spans[0][0]
			}
		}
		return 0
	}
}

// watch makes the server the store's watcher whenever there is a store without one.
func (s *server) watch(ctx context.Context) {
	var reported string
	for {
		var err error
		if s.store.Exists() {
			err = s.index.Watch(ctx, indexsync.Attendant{Ready: func(int) {}, Search: s.ServeSearches(s.index)})
		}
		if errors.Is(err, indexsync.ErrCannotWatch) {
			return // Searches are as right without it.
		}
		if err != nil && !errors.Is(err, indexsync.ErrWatched) && err.Error() != reported {
			reported = err.Error()
			s.Warnf("%v", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchRetry):
		}
	}
}
