package fts

import (
	"slices"
	"strings"
	"time"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/porter"

	"skillz/db"
	"skillz/internal/rank"
	"skillz/store"
)

// Ranker proposes the files that a query may rank highest.
type Ranker struct {
	// Corpus is the whole store, as the query sees it.
	Corpus    rank.Corpus
	snapshot  *Snapshot
	estimates *rank.Estimates
	under     store.Key
	since     time.Time
}

// Ranker looks up a query's terms, of which it must have one, to rank the files under a folder that were modified since a time.
func (s *Snapshot) Ranker(query *rank.Query, under store.Key, since time.Time) (*Ranker, error) {
	corpus := rank.Corpus{Docs: s.Files, Bytes: s.Bytes, Frequency: make([]int, len(query.Terms))}
	postings, byText := make([]*rank.Postings, len(query.Terms)), map[string]*rank.Postings{}
	for i, term := range query.Terms {
		// A pair comes after its characters, whose places tell its own.
		if first, second, _ := strings.Cut(term.Text, " "); byText[first] != nil && byText[second] != nil {
			postings[i] = byText[first].Then(byText[second])
		} else {
			postings[i] = s.postingsOf(term)
		}
		byText[term.Text], corpus.Frequency[i] = postings[i], postings[i].Docs()
	}
	estimates := query.Estimate(corpus, postings, s.sizeOf)
	return &Ranker{corpus, s, estimates, under, since}, s.err
}

// postingsOf keeps an error for later, as exec does.
func (s *Snapshot) postingsOf(term rank.Term) *rank.Postings {
	const headColumns = 0b01011 // Of files_fts: slug, title and title_words.
	all := &rank.Postings{}
	var inFile []rank.Place
	for _, form := range formsOf(term) {
		some := &rank.Postings{}
		if s.err == nil {
			// A form holds no quote, so in quotes it is never syntax.
			s.err = s.tx.Postings("files_fts", `"`+form+`"`, func(id int64, places []db.Place) {
				inFile = inFile[:0]
				for _, at := range places {
					inFile = append(inFile, rank.PlaceOf(at.Column, at.Token, headColumns>>uint32(at.Column)&1 == 1))
				}
				some.Add(id, inFile)
			})
		}
		if all.Docs() == 0 {
			all = some
		} else if some.Docs() > 0 {
			all = all.Or(some)
		}
	}
	return all
}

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

// Candidates returns the best files, and whether a call that wants more may find more.
func (r *Ranker) Candidates(wanted int) (keys []store.Key, more bool, err error) {
	var some []rank.Estimate
	enough := 100 + 2*wanted // How close the terms stand is worked out for no more.
	for count := enough; ; count *= 8 {
		if some, err = r.inScope(r.estimates.Best(count)); err != nil {
			return nil, false, err
		}
		if len(some) >= enough || count >= r.estimates.Docs() {
			break
		}
	}
	keys, err = r.snapshot.Keys(idsOf(r.estimates.Refine(some[:min(enough, len(some))], wanted)))
	return keys, len(some) > wanted, err
}

func (r *Ranker) inScope(some []rank.Estimate) ([]rank.Estimate, error) {
	if len(some) == 0 || r.under == "" && r.since.IsZero() {
		return some, nil
	}
	ids, err := r.snapshot.ids(`SELECT group_concat(files.id) FROM json_each(?3) CROSS JOIN files INDEXED BY files_by_id ON files.id = value
		WHERE `+within("files.path")+` AND mtime >= ?2`, r.under, r.since.Unix(), jsonList(idsOf(some)))
	return slices.DeleteFunc(some, func(estimate rank.Estimate) bool {
		_, found := slices.BinarySearch(ids, estimate.ID)
		return !found
	}), err
}

func idsOf(estimates []rank.Estimate) (ids []int64) {
	for _, estimate := range estimates {
		ids = append(ids, estimate.ID)
	}
	return ids
}
