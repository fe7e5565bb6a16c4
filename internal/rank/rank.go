// Package rank orders texts by how well they answer a query: BM25 with names
// and titles weighted up, plus a reward for terms that stand close together.
// A text's score depends only on itself and on the Corpus, wherever those came from.
package rank

import (
	"cmp"
	"slices"
	"sync"

	"skillz/internal/parallel"
)

// Doc is a text to rank.
type Doc struct {
	Name, Title string
	Body        []byte
	// Size and Lines are for a Body that is only some lines of a text: its full size, and their numbers.
	Size  int64
	Lines []int
	// found spares a second reading of such a Body.
	found []occurrence
}

// Hit is a document that matched.
type Hit struct {
	Doc   int // Its position among those given.
	Score float64
	Line  int    // The number of its best line.
	Text  string // That line, shortened around the match.
}

// Corpus describes the collection in which documents compete.
type Corpus struct {
	Docs  int
	Bytes int64
	// Frequency holds, for each term of the query, how many documents have it.
	Frequency []int
}

// AtLeast returns the corpus corrected by a part of it that it may not have counted.
func (c Corpus) AtLeast(part Corpus) Corpus {
	c.Docs, c.Frequency = max(c.Docs, part.Docs), slices.Clone(c.Frequency)
	for i, have := range part.Frequency {
		c.Frequency[i] = max(c.Frequency[i], have)
	}
	if c.Bytes == 0 {
		c.Bytes = part.Bytes
	}
	return c
}

// Search returns the best of docs, best first, and all that match if limit is 0.
func Search(query string, docs []Doc, limit int) []Hit {
	reading := Parse(query).Read(len(docs), func(i int) Doc { return docs[i] })
	return reading.Best(reading.Corpus(), limit)
}

// Reading is what a query found in some documents.
type Reading struct {
	query *Query
	load  func(i int) Doc
	docs  []findings
}

// findings are a query's in one document.
type findings struct {
	head, text []occurrence
	size       int64
	// matching reports that the document has a term and all required phrases.
	matching bool
	doc      *Doc // Nil unless it was worth keeping.
}

type occurrence struct {
	term, position, offset int32
}

// keptDocs is the most documents whose text is held, rather than loaded again for the best few.
const keptDocs = 256

// Read reads count documents in parallel.
func (q *Query) Read(count int, load func(i int) Doc) *Reading {
	docs := make([]findings, count)
	readers := sync.Pool{New: func() any { return new(q.newReader()) }}
	parallel.Spans(count, 1+count/64, func(from, to int) {
		r := readers.Get().(*reader)
		defer readers.Put(r)
		for i := from; i < to; i++ {
			if docs[i] = r.read(load(i)); count > keptDocs {
				docs[i].doc = nil
			}
		}
	})
	return &Reading{q, load, docs}
}

// Corpus describes the documents that were read.
func (r *Reading) Corpus() Corpus {
	corpus := Corpus{Docs: len(r.docs), Frequency: make([]int, len(r.query.Terms))}
	for _, doc := range r.docs {
		corpus.Bytes += doc.size
		var counted [MaxTerms]bool
		for _, o := range slices.Concat(doc.head, doc.text) {
			if !counted[o.term] {
				counted[o.term] = true
				corpus.Frequency[o.term]++
			}
		}
	}
	return corpus
}

// Best returns the best documents, best first, and all that match if limit is 0.
// Of two with one score, the earlier comes first.
func (r *Reading) Best(corpus Corpus, limit int) []Hit {
	scorer := r.query.scorer(corpus)
	var hits []Hit
	for i, doc := range r.docs {
		if doc.matching {
			hits = append(hits, Hit{Doc: i, Score: scorer.score(doc)})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	if limit > 0 && len(hits) > limit {
		hits = hits[:limit]
	}
	again := r.query.newReader()
	for i, hit := range hits {
		doc := r.docs[hit.Doc]
		if doc.doc == nil {
			doc = again.read(r.load(hit.Doc))
		}
		hits[i].Line, hits[i].Text = r.query.bestLine(doc, scorer.weights)
	}
	return hits
}
