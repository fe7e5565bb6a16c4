package fts

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"skillz/internal/rank"
	"skillz/internal/token"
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

// pairCost is how much more it costs to score a pair of characters than a word.
const pairCost = 3

// phrase quotes a term, which holds no quote, so that it is never syntax.
func phrase(term rank.Term) string {
	// FTS5's older stemmer parts status from statuses, which the ranker takes for one word.
	if strings.HasSuffix(term.Stem, "us") && !strings.HasSuffix(term.Stem, "ous") && !strings.HasSuffix(term.Text, "ly") {
		return `("` + term.Stem + `" OR "` + term.Stem + `es")`
	}
	return `"` + term.Text + `"`
}

// Ranker counts a query's terms, to rank the files under a folder that were modified since a time.
func (s *Snapshot) Ranker(query *rank.Query, under store.Key, since time.Time) (*Ranker, error) {
	r := &Ranker{
		Corpus:   rank.Corpus{Docs: s.Files, Bytes: s.Bytes, Frequency: make([]int, len(query.Terms))},
		snapshot: s, query: query, under: under, since: since, budget: max(2000, s.Files/20),
	}
	for i, term := range query.Terms {
		frequency := &r.Corpus.Frequency[i]
		// The grams count characters and their pairs without reading any positions.
		if first, _ := utf8.DecodeRuneInString(term.Text); token.IsCharacter(first) {
			s.scan(frequency, "SELECT count(*) FROM grams WHERE grams MATCH ?", spreadGrams(term.Stem, 3))
		}
		if *frequency == 0 {
			s.scan(frequency, "SELECT count(*) FROM files_fts WHERE files_fts MATCH ?", phrase(term))
		}
	}
	return r, s.err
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

// expression asks for any term. Scoring a file costs twenty times what counting it does,
// so in a long question only the rarest terms propose files. The rest count in the reranking.
func (r *Ranker) expression(wanted int) (expression string, partial bool) {
	frequency := r.Corpus.Frequency
	order := make([]int, len(frequency))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return frequency[a] - frequency[b] })
	var required, proposing []string
	files := 0
	for _, i := range order {
		term := r.query.Terms[i]
		if term.Required && len(required) < 32 {
			required = append(required, phrase(term))
		}
		cost := frequency[i]
		if strings.Contains(term.Text, " ") {
			cost *= pairCost
		}
		if partial = partial || files >= 4*wanted && files+cost > r.budget; cost > 0 && !partial {
			proposing, files = append(proposing, phrase(term)), files+cost
		}
	}
	if len(proposing) == 0 {
		return "", false
	}
	expression = strings.Join(proposing, " OR ")
	if len(required) > 0 {
		return strings.Join(required, " AND ") + " AND (" + expression + " OR " + required[0] + ")", false
	}
	return expression, partial
}
