package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"skillz/db"
	"skillz/fts"
	"skillz/internal/rank"
	"skillz/store"
	indexsync "skillz/sync"
)

// ranked runs a ranked search. The index proposes candidates; the files' own text then decides.
func (s *search) ranked(ctx context.Context) error {
	query := rank.Parse(s.Query)
	s.Limit = cmp.Or(s.Limit, RankedLimit)
	var hits []Hit
	err := db.ErrMissing
	// The index has no words for a query of symbols.
	if !s.NoIndex && len(query.Terms) > 0 && s.store.Exists() {
		hits, err = s.rankIndexed(ctx, query)
	}
	if err != nil && s.QuickOnly {
		return errNotQuick
	}
	s.index.Report(err)
	if err != nil && ctx.Err() == nil {
		keys := s.recent(s.walk())
		reading := s.read(query, keys)
		hits = s.best(reading, keys, reading.Corpus())
	}
	for _, hit := range hits {
		if s.PathsOnly {
			hit.Line, hit.Text = 0, nil
		}
		if err := s.give(hit); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// rankIndexed syncs first. If the index cannot be written, stale files are ranked beside its candidates.
func (s *search) rankIndexed(ctx context.Context, query *rank.Query) (hits []Hit, err error) {
	var backlog *indexsync.Backlog
	err = s.index.View(ctx, s.under(), func(v *indexsync.View) (err error) {
		var proposed proposal
		if err := s.survey(v, func() error { return s.propose(&proposed, query, v) }); err != nil {
			return err
		}
		if s.account(v); !v.Watched && (len(v.Items) > 0 || !v.IsEmpty()) {
			backlog = v.Backlog
			return nil
		}
		hits, err = s.rankView(query, v, proposed)
		return err
	})
	unusable := errors.Is(err, db.ErrMissing) || errors.Is(err, db.ErrOutdated)
	if backlog == nil && !unusable || s.QuickOnly {
		return hits, err
	}
	version, unsynced := s.index.Sync(ctx, backlog, s.Progress)
	err = s.index.View(ctx, s.under(), func(v *indexsync.View) (err error) {
		if unusable || unsynced != nil || !v.Includes(version) {
			if err := v.Survey(); err != nil {
				return err
			}
			s.account(v)
		}
		var proposed proposal
		if err = s.propose(&proposed, query, v); err == nil {
			hits, err = s.rankView(query, v, proposed)
		}
		return err
	})
	s.Unindexed = false
	return hits, err
}

// proposal is the files that the index has proposed so far.
type proposal struct {
	*fts.Ranker
	keys   []store.Key
	wanted int
	more   bool
}

func (s *search) propose(p *proposal, query *rank.Query, v *indexsync.View) (err error) {
	// Half as many again make up for what the index's estimates get wrong.
	wanted := max(RankedLimit, min(s.Limit, v.Snapshot.Files)) * 3 / 2
	if p.Ranker, err = v.Ranker(query, s.under(), s.Since); err == nil {
		err = s.want(p, wanted)
	}
	return err
}

func (s *search) want(p *proposal, count int) (err error) {
	if p.wanted = count; s.QuickOnly && count > manyFiles {
		return errNotQuick
	}
	p.keys, p.more, err = p.Candidates(count)
	return err
}

func (s *search) rankView(query *rank.Query, v *indexsync.View, proposed proposal) ([]Hit, error) {
	unread, err := v.Unread()
	if err != nil {
		return nil, err
	}
	unindexed, err := v.Candidates(unread)
	if err != nil {
		return nil, err
	}
	// Required phrases, which only the text can confirm, may turn most candidates down.
	for ; err == nil; err = s.want(&proposed, 8*proposed.wanted) {
		keys := append(v.Vouched(proposed.keys), unindexed...)
		slices.Sort(keys)
		keys = s.recent(slices.Compact(keys))
		reading, corpus := s.read(query, keys), proposed.Corpus
		if len(unindexed) > 0 {
			corpus = corpus.AtLeast(reading.Corpus())
		}
		if hits := s.best(reading, keys, corpus); len(hits) > s.Limit || !proposed.more {
			return hits, nil
		}
	}
	return nil, err
}

// best returns one hit more than the limit, if there is one, to show that it cut.
func (s *search) best(reading *rank.Reading, keys []store.Key, corpus rank.Corpus) (hits []Hit) {
	for _, hit := range reading.Best(corpus, min(s.Limit, len(keys))+1) {
		hits = append(hits, Hit{Rank, keys[hit.Doc], hit.Line, []byte(hit.Text), hit.Score})
	}
	return hits
}

func (s *search) read(query *rank.Query, keys []store.Key) *rank.Reading {
	s.Read += len(keys)
	var mutex sync.Mutex
	return query.Read(len(keys), func(i int) rank.Doc {
		cursor := s.cursors.take()
		defer s.cursors.put(cursor)
		doc, err := load(cursor, keys[i], query)
		if err != nil {
			mutex.Lock()
			defer mutex.Unlock()
			s.unreadable = errors.Join(s.unreadable, s.store.Failure(keys[i], err))
		}
		return doc
	})
}

func load(cursor *store.Cursor, key store.Key, query *rank.Query) (rank.Doc, error) {
	info, err := cursor.Stat(key)
	if err != nil || info.Kind != store.File {
		return rank.Doc{}, err
	}
	// A long file that the index has is read whole only for what a scan cannot see: folded forms and phrases.
	if tooLarge := info.Size > fts.MaxFileBytes; tooLarge || info.Size > longFile && !query.NeedsPhrases() {
		if doc, err := abridge(cursor, key, info.Size, query); err != nil || tooLarge || doc.Lines != nil {
			return doc, err
		}
	}
	content, err := cursor.Read(key, info.Size)
	if err != nil {
		return rank.Doc{}, err
	}
	body, _ := fts.Text(content)
	return rank.Doc{Name: key.Slug(), Title: rank.Title(body), Body: body}, nil
}
