package rank

import (
	"cmp"
	"math"
	"slices"
)

// Estimates are scores from an index's postings alone, to choose the texts
// worth reading. An index cuts words a little differently, and knows no phrases.
type Estimates struct {
	scorer
	postings []*Postings // Of each term.
	all      []Estimate
}

// Estimate is one document's.
type Estimate struct {
	ID    int64
	size  int32
	score float32
}

// Estimate scores, by its counts alone, each document that has a term and all required ones.
// It asks for their sizes in the order of their ids.
func (q *Query) Estimate(corpus Corpus, postings []*Postings, sizeOf func(id int64) int64) *Estimates {
	e := &Estimates{scorer: q.scorer(corpus), postings: postings}
	e.all = make([]Estimate, 0, slices.Max(corpus.Frequency))
	// Each term's next document, and its id.
	next, ids := make([]int, len(postings)), make([]int64, len(postings))
	for term, p := range postings {
		ids[term] = p.idAt(0)
	}
	for id := slices.Min(ids); id < math.MaxInt64; id = slices.Min(ids) {
		size, score, complete := sizeOf(id), 0.0, true
		length := e.length(size)
		for term, p := range postings {
			if ids[term] != id {
				complete = complete && !q.Terms[term].Required
				continue
			}
			head := int(p.docs[next[term]].head)
			score += e.forCounts(term, head, len(p.placesAt(next[term]))-head, length)
			next[term]++
			ids[term] = p.idAt(next[term])
		}
		if complete {
			e.all = append(e.all, Estimate{id, int32(size), float32(score)})
		}
	}
	return e
}

// Docs counts the documents that have an estimate.
func (e *Estimates) Docs() int { return len(e.all) }

// Best returns up to count estimates, best first.
func (e *Estimates) Best(count int) (best []Estimate) {
	least := float32(math.Inf(-1))
	for _, estimate := range e.all {
		if estimate.score <= least {
			continue
		}
		if best = append(best, estimate); len(best) == 2*count {
			best = highest(best, count)
			least = best[count-1].score
		}
	}
	return highest(best, count)
}

func highest(estimates []Estimate, count int) []Estimate {
	slices.SortFunc(estimates, func(a, b Estimate) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.ID, b.ID)) })
	return estimates[:min(count, len(estimates))]
}

// Refine adds how close together the terms stand to some estimates, and returns the best count of those.
func (e *Estimates) Refine(some []Estimate, count int) []Estimate {
	var ordered []int64
	var text []occurrence
	for i := 0; i < len(some) && len(e.postings) > 1; i++ {
		ordered, text = ordered[:0], text[:0]
		for term, p := range e.postings {
			n, found := slices.BinarySearchFunc(p.docs, some[i].ID, func(doc posting, id int64) int { return cmp.Compare(doc.id, id) })
			if !found {
				continue
			}
			for _, place := range p.placesAt(n) {
				if place&inHead == 0 {
					ordered = append(ordered, int64(place/nextWord)*MaxTerms+int64(term))
				}
			}
		}
		slices.Sort(ordered)
		for _, o := range ordered {
			text = append(text, occurrence{term: int32(o % MaxTerms), position: int32(o / MaxTerms)})
		}
		some[i].score += float32(e.forCloseness(text, e.length(int64(some[i].size))))
	}
	return highest(some, count)
}
