package search

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"

	"skillz/db"
	"skillz/fts"
	"skillz/internal/match"
	"skillz/internal/parallel"
	"skillz/internal/rank"
	"skillz/store"
	indexsync "skillz/sync"
)

// Highlight returns the pattern of what matches within a hit's text.
func (r Request) Highlight() (*match.Pattern, error) {
	if r.Rank {
		return match.Compile(strings.Join(roots(rank.Parse(r.Query)), "\n"), match.Options{IgnoreCase: true})
	}
	return r.pattern()
}

func (r Request) pattern() (*match.Pattern, error) {
	return match.Compile(r.Query, match.Options{IgnoreCase: r.IgnoreCase, Regex: r.Regex})
}

// exact runs a literal or regex search.
func (s *search) exact(ctx context.Context) error {
	lines, err := s.pattern()
	if err != nil {
		return err
	}
	names, err := match.CompileName(s.Query, s.Regex)
	if err != nil {
		return err
	}
	named, written, view := s.narrow(ctx, fts.FilterFor(names.Needs), fts.FilterFor(lines.Needs))
	switch {
	case view != nil:
		defer s.index.SyncSome(ctx, view)
	case s.QuickOnly:
		return errNotQuick
	}
	var titles []store.Key
	matcher := names.NewMatcher()
	for _, key := range named {
		if matcher.MatchName(key.Name()) {
			titles = append(titles, key)
		}
	}
	titles = s.recent(titles)
	// Paths alone are one list, in which titles wait for their place.
	giveTitles := func(before store.Key) error {
		for ; len(titles) > 0 && (before == "" || titles[0] <= before); titles = titles[1:] {
			if titles[0] != before {
				if err := s.give(Hit{Kind: Title, Key: titles[0]}); err != nil {
					return err
				}
			}
		}
		return nil
	}
	give := s.withinLimit()
	if s.PathsOnly {
		give = func(hit Hit) error {
			if err := giveTitles(hit.Key); err != nil {
				return err
			}
			return s.give(Hit{Kind: Body, Key: hit.Key})
		}
	} else if err := giveTitles(""); err != nil {
		return err
	}
	if err := s.scan(ctx, lines, s.recent(written), give); err != nil {
		return err
	}
	return giveTitles("")
}

// withinLimit returns give, less the lines that would lead up to a hit past the limit.
func (s *search) withinLimit() func(Hit) error {
	var last Hit
	return func(hit Hit) error {
		if hit.Kind == Body {
			last = hit
		} else if s.Limit > 0 && s.Hits == s.Limit && (hit.Key != last.Key || hit.Line > last.Line+s.Context) {
			return nil
		}
		return s.give(hit)
	}
}

// errDense gives up on an index that rules out too few files to repay a sweep.
var errDense = errors.New("most files may match")

// narrow returns the files whose names may match, and those whose text may.
func (s *search) narrow(ctx context.Context, names, lines fts.Filter) (named, written []store.Key, view *indexsync.View) {
	var err error
	if !s.NoIndex && lines != "" {
		err = s.index.View(ctx, s.under(), func(v *indexsync.View) error {
			ids, err := v.Narrow(lines)
			if err != nil {
				return err
			}
			if len(ids) > manyFiles && (s.QuickOnly || len(ids) > v.Snapshot.Files/2) {
				return errDense
			}
			if err := s.survey(v); err != nil {
				return err
			}
			if written, err = v.Candidates(ids); err != nil {
				return err
			}
			if named = written; names == "" {
				named, err = v.All()
			} else if names != lines {
				if ids, err = v.Narrow(names); err == nil {
					named, err = v.Candidates(ids)
				}
			}
			view = v
			return err
		})
		if err == nil {
			s.account(view)
			return named, written, view
		}
	}
	if s.QuickOnly {
		return nil, nil, nil
	}
	s.index.Report(err)
	files := s.walk()
	s.Unindexed = errors.Is(err, db.ErrMissing) && len(files) > indexsync.LargeBacklog
	return files, files, nil
}

// found is some of a scan's lines, with what it took to find them.
type found struct {
	*match.Batch
	read       int
	unreadable error
}

// scan reads the files in parallel, and gives their lines in order.
func (s *search) scan(ctx context.Context, pattern *match.Pattern, keys []store.Key, give func(Hit) error) error {
	batches := sync.Pool{New: func() any { return &match.Batch{} }}
	scanners := sync.Pool{New: func() any {
		scanner := &match.Scanner{Matcher: pattern.NewMatcher(), Context: s.Context}
		if s.PathsOnly {
			scanner.Context, scanner.MaxPerFile = 0, 1
		} else if s.Limit > 0 {
			scanner.MaxPerFile = s.Limit + 1
		}
		return scanner
	}}
	span := min(1+len(keys)/64, 256)
	job := func(i int, emit func(found) bool) {
		cursor, scanner := s.store.Cursor(), scanners.Get().(*match.Scanner)
		defer cursor.Close()
		defer scanners.Put(scanner)
		var result found
		scanner.Batch = batches.Get().(*match.Batch)
		scanner.Flush = func() bool {
			full := found{Batch: scanner.Batch}
			scanner.Batch = batches.Get().(*match.Batch)
			return emit(full)
		}
		for file := i * span; file < min((i+1)*span, len(keys)); file++ {
			content, err := cursor.Open(keys[file])
			if err == nil {
				result.read++
				err = scanner.Scan(file, content)
				_ = content.Close()
			}
			if err != nil {
				if errors.Is(err, match.ErrStopped) {
					return
				}
				result.unreadable = errors.Join(result.unreadable, s.store.Failure(keys[file], err))
			}
		}
		result.Batch = scanner.Batch
		emit(result)
	}
	cores := runtime.GOMAXPROCS(0)
	for result := range parallel.Ordered((len(keys)+span-1)/span, cores, 4*cores, job) {
		if s.Read += result.read; result.unreadable != nil {
			s.unreadable = errors.Join(s.unreadable, result.unreadable)
		}
		for _, line := range result.Lines {
			hit := Hit{Kind: Body, Key: keys[line.File], Line: line.Number, Text: line.Text}
			if line.Context {
				hit.Kind = Context
			}
			if err := give(hit); err != nil {
				return err
			}
		}
		result.Reset()
		if batches.Put(result.Batch); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
