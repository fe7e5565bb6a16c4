package search

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"skillz/fts"
	"skillz/internal/match"
	"skillz/internal/parallel"
	"skillz/store"
)

// found is some of a scan's lines, with what it took to find them.
type found struct {
	*match.Batch
	read       int
	unreadable error
}

// scan reads the files in parallel, and gives their lines in order.
func (s *search) scan(ctx context.Context, pattern *match.Pattern, keys []store.Key, sections map[store.Key]fts.Passed, give func(Hit) error) error {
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
	// A few files may all be long, and then one must be read while the one before is printed.
	span := min(1+len(keys)/(32*runtime.GOMAXPROCS(0)), 256)
	job := func(i int, emit func(found) bool) {
		cursor, scanner := s.cursors.take(), scanners.Get().(*match.Scanner)
		defer s.cursors.put(cursor)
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
				// A whole file is read by all cores, and its lines need not be held.
				if passed := sections[keys[file]]; !passed.IsMost() {
					err = scanner.ScanSections(file, content, passed.Sections)
				} else {
					err = scanner.Scan(file, content)
				}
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
