package fts

import (
	"slices"
	"strings"
	"time"

	"skillz/internal/rank"
	"skillz/store"
)

// Ranker proposes the files that a query may rank highest, by FTS5's BM25.
type Ranker struct {
	// Corpus is the whole store, as the query sees it.
	Corpus   rank.Corpus
	snapshot *Snapshot
	query    *rank.Query
	under    store.Key
	since    time.Time
	// budget is how many files the next call may score.
	budget int
}

// phrase quotes a term, which holds no quote, so that it is never syntax.
func phrase(term rank.Term) string { return `"` + term.Text + `"` }

// Ranker counts a query's terms, to rank the files under a folder that were modified since a time.
func (s *Snapshot) Ranker(query *rank.Query, under store.Key, since time.Time) (*Ranker, error) {
	r := &Ranker{
		Corpus:   rank.Corpus{Docs: s.Files, Bytes: s.Bytes, Frequency: make([]int, len(query.Terms))},
		snapshot: s, query: query, under: under, since: since, budget: max(2500, s.Files/16),
	}
	count, err := s.tx.Prepare("SELECT count(*) FROM files_fts WHERE files_fts MATCH ?")
	if err != nil {
		return nil, err
	}
	defer count.Close()
	for i, term := range query.Terms {
		if err := count.QueryRow(phrase(term)).Scan(&r.Corpus.Frequency[i]); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Candidates returns the best files, and whether a call that wants more may find more.
func (r *Ranker) Candidates(wanted int) (keys []store.Key, more bool, err error) {
	expression, partial := r.expression(wanted)
	if r.budget *= 16; expression == "" {
		return nil, false, nil
	}
	filter := ""
	if r.under != "" || !r.since.IsZero() {
		filter = `AND EXISTS (SELECT 1 FROM files INDEXED BY files_by_id
			WHERE id = files_fts.rowid AND ` + within("path") + ` AND mtime >= ?2)`
	}
	keys, err = r.snapshot.keys(`SELECT path FROM (
			SELECT rowid AS hit FROM files_fts WHERE files_fts MATCH ?3 `+filter+`
			ORDER BY bm25(files_fts, 3, 3, 1, 3, 1) LIMIT ?4
		) CROSS JOIN files INDEXED BY files_by_id ON id = hit`, r.under, r.since.Unix(), expression, wanted)
	return keys, partial || len(keys) == wanted, err
}

// expression asks for any term. Scoring a file costs twenty times what counting
// it does, so in a long question only the rarest terms may propose files, the
// next rarest only add to their scores, and the commonest wait for the reranking.
func (r *Ranker) expression(wanted int) (expression string, partial bool) {
	frequency := r.Corpus.Frequency
	order := make([]int, len(frequency))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return frequency[a] - frequency[b] })
	var required, proposing, scoring []string
	files := 0
	for _, i := range order {
		term := phrase(r.query.Terms[i])
		if r.query.Terms[i].Required {
			required = append(required, term)
		}
		if frequency[i] == 0 {
			continue
		}
		enough := files >= 4*wanted
		if files += frequency[i]; !enough || files <= r.budget {
			proposing = append(proposing, term)
		} else {
			partial = true
		}
		if !partial || files <= 4*r.budget {
			scoring = append(scoring, term)
		}
	}
	anyOf := func(terms []string) string { return "(" + strings.Join(terms, " OR ") + ")" }
	switch {
	case len(scoring) == 0:
		return "", false
	case len(required) > 0:
		return strings.Join(append(required[:min(len(required), 32)], anyOf(scoring)), " AND "), false
	case len(scoring) > len(proposing):
		return anyOf(proposing) + " AND " + anyOf(scoring), true
	}
	return anyOf(proposing), partial
}
