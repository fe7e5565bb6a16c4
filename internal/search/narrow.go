package search

import (
	"context"
	"errors"
	"slices"

	"skillz/db"
	"skillz/fts"
	"skillz/store"
	indexsync "skillz/sync"
)

// candidates are the files whose names may match, and those whose text may.
type candidates struct {
	named, written []store.Key
	// sections has all that may match of some of the written files.
	sections map[store.Key]fts.Passed
	// view is nil if the index had no part in it.
	view *indexsync.View
}

// errDense gives up on an index that rules out too few files to repay a sweep.
var errDense = errors.New("most files may match")

// narrow asks the index, and failing that takes every file.
func (s *search) narrow(ctx context.Context, names, lines fts.Filter) (may candidates, err error) {
	if err = errDense; !s.NoIndex && !lines.PassesAll() {
		err = s.index.View(ctx, s.under(), func(v *indexsync.View) (err error) {
			may, err = s.narrowView(v, names, lines)
			return err
		})
	}
	switch {
	case err == nil:
		s.account(may.view)
		return may, nil
	case s.QuickOnly:
		return candidates{}, errNotQuick
	}
	s.index.Report(err)
	files := s.walk()
	s.Unindexed = errors.Is(err, db.ErrMissing) && len(files) > indexsync.LargeBacklog
	return candidates{named: files, written: files}, nil
}

func (s *search) narrowView(v *indexsync.View, names, lines fts.Filter) (may candidates, err error) {
	err = s.survey(v, func() error {
		ids, err := v.Narrow(lines)
		if err != nil {
			return err
		}
		if len(ids) > manyFiles && (s.QuickOnly || len(ids) > v.Snapshot.Files/2) {
			return errDense
		}
		if may.named, err = v.Keys(ids); err == nil {
			may.sections, err = v.Sections(ids, lines, manyBytes)
		}
		return err
	})
	if err != nil {
		return may, err
	}
	may.view, may.named = v, v.Correct(may.named)
	for _, stale := range v.Items {
		delete(may.sections, stale.Key)
	}
	due := 0
	for _, passed := range may.sections {
		due += passed.Bytes
	}
	if s.QuickOnly && due > manyBytes {
		return may, errNotQuick
	}
	may.written = slices.DeleteFunc(slices.Clone(may.named), func(key store.Key) bool {
		passed, isLong := may.sections[key]
		return isLong && passed.Bytes == 0
	})
	if names.PassesAll() {
		may.named, err = v.All()
	} else if !names.SameFiles(lines) {
		var ids []int64
		if ids, err = v.Narrow(names); err == nil {
			may.named, err = v.Candidates(ids)
		}
	}
	return may, err
}
