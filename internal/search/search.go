// Package search answers for the files as they are now. The index only spares
// it from reading some of them, so a literal or regex search gives the same hits
// whether the index is fresh, stale, missing, locked or damaged.
package search

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"skillz/fts"
	"skillz/internal/fault"
	"skillz/internal/text"
	"skillz/store"
	indexsync "skillz/sync"
)

const (
	// MaxQueryBytes is the longest query.
	MaxQueryBytes = 64 << 10
	// RankedLimit is how many files a ranked search gives unless asked for more.
	RankedLimit = 10
	// Reading manyFiles, or manyBytes, outweighs all else that a search does.
	manyFiles = 5000
	manyBytes = 16 << 20
)

// Request is a query, and how to answer it.
type Request struct {
	Query string
	// Type keeps to one type's folder.
	Type string
	// Since keeps to the files modified from then on.
	Since time.Time
	// Limit caps the hits; 0 is the default.
	Limit int

	Rank, Regex, IgnoreCase bool
	// PathsOnly gives each matching file once, without a line.
	PathsOnly bool
	// Context is how many lines to give around each matching one.
	Context int
	NoIndex bool
	// QuickOnly has the search fail, before any hit, rather than sweep, scan or read a great deal.
	QuickOnly bool
	// Progress follows a ranked search that must first index many files.
	Progress indexsync.Progress
}

// Kind says why a hit is one.
type Kind string

// The kinds of hit. A Context line is near a Body hit, and is not one itself.
const (
	Title   Kind = "title"
	Body    Kind = "body"
	Context Kind = "context"
	Rank    Kind = "rank"
)

// Hit is a file or one of its lines.
type Hit struct {
	Kind  Kind
	Key   store.Key
	Line  int    // 0 for a file as a whole.
	Text  []byte // Valid only during the call that receives it.
	Score float64
}

// Record is a hit as JSON shows it.
type Record struct {
	Kind  Kind    `json:"kind"`
	Type  string  `json:"type"`
	Slug  string  `json:"slug"`
	Path  string  `json:"path"`
	Line  int     `json:"line,omitempty"`
	Text  *string `json:"text,omitempty"`
	Score float64 `json:"score,omitempty"`
}

// Record returns the hit as JSON shows it.
func (h Hit) Record(s *store.Store) Record {
	record := Record{h.Kind, h.Key.Type(), h.Key.Slug(), s.Path(h.Key), h.Line, nil, h.Score}
	if h.Line > 0 {
		record.Text = new(string(h.Text))
	}
	return record
}

// Source says how a search knew which files to read.
type Source string

// The sources, fastest first.
const (
	Watch Source = "watch"
	Index Source = "index"
	Scan  Source = "scan"
)

// Stats is a search's account of its own work.
type Stats struct {
	Source Source
	// Files counts those in scope, Changed those on which the index was stale, Read those opened.
	Files, Changed, Read int
	Hits                 int
	// Cut reports that there were more hits than the limit.
	Cut bool
	// Unindexed reports so many files missing from the index that a reindex would pay.
	Unindexed bool
}

// search is one run.
type search struct {
	Request
	Stats
	index   *indexsync.Index
	store   *store.Store
	emit    func(Hit) error
	cursors *cursorPool
	// unreadable joins the failures to read files, which do not stop the search.
	unreadable error
}

// Run hands each hit to emit, in order: titles, then bodies, each by path and line;
// or the best files first. If some files cannot be read, it searches the rest and then fails.
func Run(ctx context.Context, index *indexsync.Index, request Request, emit func(Hit) error) (Stats, error) {
	if err := request.check(); err != nil {
		return Stats{}, err
	}
	s := &search{Request: request, Stats: Stats{Source: Scan}, index: index, store: index.Store, emit: emit}
	s.cursors = &cursorPool{store: s.store}
	defer s.cursors.close()
	var err error
	if request.Rank {
		err = s.ranked(ctx)
	} else {
		err = s.exact(ctx)
	}
	if err == nil || errors.Is(err, errCut) {
		err = s.unreadable
	}
	return s.Stats, err
}

func (r Request) check() error {
	switch {
	case r.Query == "", r.Rank && strings.TrimSpace(r.Query) == "":
		return fault.Usagef("the query must not be empty")
	case len(r.Query) > MaxQueryBytes:
		return fault.Usagef("the query must not be longer than %d bytes", MaxQueryBytes)
	case r.Limit < 0 || r.Context < 0:
		return fault.Usagef("the limit and the context must not be negative")
	case r.Rank && (r.Regex || r.Context > 0):
		return fault.Usagef("a ranked search takes words and gives one line a file, so it takes no regex or context")
	case r.Type != "":
		return store.CheckName("type", r.Type)
	}
	return nil
}

var errCut = errors.New("limit reached")

// give hands on a hit that is within the limit.
func (s *search) give(hit Hit) error {
	if hit.Kind != Context {
		if s.Cut = s.Limit > 0 && s.Hits == s.Limit; s.Cut {
			return errCut
		}
		s.Hits++
	}
	return s.emit(hit)
}

func (s *search) under() store.Key { return store.Key(s.Type) }

// walk lists the files in scope without the index.
func (s *search) walk() []store.Key {
	listing := s.store.Walk(s.under())
	s.Source, s.Files, s.Changed, s.unreadable = Scan, len(listing.Files), 0, listing.Err
	return listing.Files
}

var errNotQuick = errors.New("the search would not be quick")

// survey finds out what has changed. It calls meanwhile, which has a core to itself for part of a sweep.
func (s *search) survey(v *indexsync.View, meanwhile func() error) error {
	if !s.QuickOnly {
		return v.SurveyWhile(meanwhile)
	}
	if err := v.SurveyWatched(); err != nil {
		return err
	}
	ids, err := v.Unread()
	if err != nil {
		return err
	}
	unread, err := v.Keys(ids)
	if err != nil {
		return err
	}
	for _, item := range v.Items {
		if item.Size > fts.MaxFileBytes {
			unread = append(unread, item.Key)
		}
	}
	if slices.ContainsFunc(unread, s.mayBeText) {
		return errNotQuick
	}
	return meanwhile()
}

// mayBeText is false for a file of which a search reads only the start, however large it is.
func (s *search) mayBeText(key store.Key) bool {
	cursor := s.cursors.take()
	defer s.cursors.put(cursor)
	head, _ := cursor.Read(key, text.HeadBytes) // Without one, it may be.
	return !text.StartsBinary(head)
}

// account notes what a view has found.
func (s *search) account(v *indexsync.View) {
	s.Source, s.Files, s.Changed, s.unreadable = Index, v.Files, v.Stale(), v.Err
	if s.Unindexed = s.Changed > indexsync.LargeBacklog && !v.Attended; v.Watched {
		s.Source = Watch
	}
}

// recent applies Since. A file that cannot be looked at stays, for its read to fail.
func (s *search) recent(keys []store.Key) []store.Key {
	if s.Since.IsZero() {
		return keys
	}
	infos, _ := s.store.StatAll(keys)
	kept := slices.Clone(keys)[:0]
	for i, info := range infos {
		if info.Kind != store.File || !info.ModTime().Before(s.Since) {
			kept = append(kept, keys[i])
		}
	}
	return kept
}
