package fts

import (
	"slices"
	"strings"
	"time"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/porter"

	"skillz/internal/rank"
	"skillz/store"
)

// Ranker proposes the files that a query may rank highest. FTS5's BM25 costs twenty
// times as much for a file as a look at its id, so it scores only a shortlist:
// the files whose terms weigh most together.
type Ranker struct {
	// Corpus is the whole store, as the query sees it.
	Corpus   rank.Corpus
	snapshot *Snapshot
	query    *rank.Query
	phrases  []string // For FTS5, of each term.
	under    store.Key
	since    time.Time
	// promise sums the weights of a file's terms. Its place is the file's id modulo the length.
	promise []float32
	// shortlist is how many files the next call may score.
	shortlist int
}

const (
	// postingsPerScore is how many of a term's files FTS5 passes over in the time that it scores one.
	postingsPerScore = 8
	// pairCost is how much more it costs to find a pair of characters than a word.
	pairCost = 3
	// requiredWeight puts the files that have a quoted phrase's terms before all others.
	requiredWeight = 1000
)

// anyOf quotes words, which hold no quote, so that they are never syntax.
func anyOf(words ...string) string { return `("` + strings.Join(words, `" OR "`) + `")` }

// formsOf returns a term's forms that FTS5's older stemmer keeps apart, as it does quick and quickly.
func formsOf(term rank.Term) (forms []string) {
	var stems []string
	for _, form := range term.Forms() {
		word := snowballstem.NewEnv(form)
		if porter.Stem(word); !slices.Contains(stems, word.Current()) {
			forms, stems = append(forms, form), append(stems, word.Current())
		}
	}
	return forms
}

// Ranker looks up a query's terms, to rank some wanted files under a folder that were modified since a time.
func (s *Snapshot) Ranker(query *rank.Query, under store.Key, since time.Time, wanted int) (*Ranker, error) {
	inScope, err := s.FilesUnder(under)
	if err != nil {
		return nil, err
	}
	if !since.IsZero() {
		inScope /= 8 // A guess.
	}
	dilution := s.Files / max(1, inScope)
	r := &Ranker{
		Corpus:   rank.Corpus{Docs: s.Files, Bytes: s.Bytes, Frequency: make([]int, len(query.Terms))},
		snapshot: s, query: query, under: under, since: since, phrases: make([]string, len(query.Terms)),
		promise: make([]float32, 1+s.Files*5/4), shortlist: max(450, s.Files/50) * dilution,
	}
	for i, term := range query.Terms {
		phrase, ids, err := s.filesWith(term, wanted*dilution)
		if err != nil {
			return nil, err
		}
		r.phrases[i] = phrase
		weight := float32(term.Weight(len(ids), s.Files))
		if r.Corpus.Frequency[i] = len(ids); term.Required {
			weight += requiredWeight
		}
		for _, id := range ids {
			r.promise[uint64(id)%uint64(len(r.promise))] += weight
		}
	}
	return r, nil
}

// filesWith returns how to ask FTS5 for a term, and the files that have it. BM25 would
// favour a rarer form of a word, so the others count only if its own is in less than enough files.
func (s *Snapshot) filesWith(term rank.Term, enough int) (phrase string, ids []int64, err error) {
	phrase = anyOf(term.Text)
	// The grams find characters and their pairs without reading any positions.
	if term.IsCharacters() {
		if ids, err = s.matching("grams", spreadGrams(term.Stem, 3)); ids != nil || err != nil {
			return phrase, ids, err
		}
	}
	if ids, err = s.matching("files_fts", phrase); err != nil || len(ids) >= enough {
		return phrase, ids, err
	}
	if forms := formsOf(term); len(forms) > 1 {
		phrase = anyOf(forms...)
		ids, err = s.matching("files_fts", phrase)
	}
	return phrase, ids, err
}

// shortlisted returns a 1 at the place of each file to score, or nil to score all.
func (r *Ranker) shortlisted() []byte {
	var promising []float32
	for _, promise := range r.promise {
		if promise > 0 {
			promising = append(promising, promise)
		}
	}
	if len(promising) <= r.shortlist {
		return nil
	}
	slices.Sort(promising)
	least := promising[len(promising)-r.shortlist]
	if least == promising[0] {
		return nil
	}
	places := make([]byte, len(r.promise))
	for i, promise := range r.promise {
		if promise >= least {
			places[i] = 1
		}
	}
	return places
}

// Candidates returns the best files, and whether a call that wants more may find more.
func (r *Ranker) Candidates(wanted int) (keys []store.Key, more bool, err error) {
	r.shortlist = max(r.shortlist, 12*wanted)
	expression, partial := r.expression(wanted)
	places := r.shortlisted()
	if r.shortlist *= 16; expression == "" {
		return nil, false, nil
	}
	filter := ""
	if places != nil {
		filter = "AND substr(?5, files_fts.rowid % length(?5) + 1, 1) = x'01' "
	}
	if r.under != "" || !r.since.IsZero() {
		filter += `AND EXISTS (SELECT 1 FROM files INDEXED BY files_by_id
			WHERE id = files_fts.rowid AND ` + within("path") + ` AND mtime >= ?2)`
	}
	keys, err = r.snapshot.keys(`SELECT path FROM (
			SELECT rowid AS hit FROM files_fts WHERE files_fts MATCH ?3 `+filter+`
			ORDER BY bm25(files_fts, 3, 3, 1, 3, 1) LIMIT ?4
		) CROSS JOIN files INDEXED BY files_by_id ON id = hit`, r.under, r.since.Unix(), expression, wanted, places)
	return keys, partial || places != nil || len(keys) == wanted, err
}

// expression asks for any term, but in a long question for none of the commonest.
// Those have counted for the shortlist, and count again in the reranking.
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
			required = append(required, r.phrases[i])
		}
		cost := frequency[i]
		if strings.Contains(term.Text, " ") {
			cost *= pairCost
		}
		if partial = partial || files >= 4*wanted && files+cost > postingsPerScore*r.shortlist; cost > 0 && !partial {
			proposing, files = append(proposing, r.phrases[i]), files+cost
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
