package fts

import (
	"strings"
	"time"

	"skillz/internal/rank"
	"skillz/store"
)

type Ranker struct {
	Corpus   rank.Corpus
	snapshot *Snapshot
	query    *rank.Query
	under    store.Key
	since    time.Time
}

func phrase(term rank.Term) string { return `"` + term.Text + `"` }

func (s *Snapshot) Ranker(query *rank.Query, under store.Key, since time.Time) (*Ranker, error) {
	r := &Ranker{rank.Corpus{Docs: s.Files, Bytes: s.Bytes, Frequency: make([]int, len(query.Terms))}, s, query, under, since}
	for i, term := range query.Terms {
		if err := s.tx.Get(&r.Corpus.Frequency[i], "SELECT count(*) FROM files_fts WHERE files_fts MATCH ?", phrase(term)); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Ranker) Candidates(wanted int) (keys []store.Key, more bool, err error) {
	var all []string
	for _, term := range r.query.Terms {
		all = append(all, phrase(term))
	}
	keys, err = r.snapshot.keys("SELECT path FROM (SELECT rowid AS hit FROM files_fts WHERE files_fts MATCH ? ORDER BY bm25(files_fts,3,3,1,3,1) LIMIT ?) CROSS JOIN files INDEXED BY files_by_id ON id = hit", strings.Join(all, " OR "), wanted)
	return keys, len(keys) == wanted, err
}
