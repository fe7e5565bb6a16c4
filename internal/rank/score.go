package rank

import "math"

// These did best on an English and a Chinese ranking set together.
const (
	saturation      = 1.2  // BM25's k1
	lengthPenalty   = 0.85 // BM25's b
	headWeight      = 2.0  // of a term in the name or title
	pairWeight      = 0.3  // of two adjacent CJK characters, which also count singly
	partWeight      = 0.5  // of a part of a camelCase word in the query
	proximityWeight = 0.5
)

// scorer scores documents for one query in one corpus.
type scorer struct {
	// weights say how much each term counts: the rarer, the more.
	weights     []float64
	averageSize float64
}

func (q *Query) scorer(corpus Corpus) scorer {
	s := scorer{make([]float64, len(q.Terms)), float64(max(corpus.Bytes, 1)) / float64(max(corpus.Docs, 1))}
	for i, term := range q.Terms {
		have := float64(min(corpus.Frequency[i], corpus.Docs))
		s.weights[i] = term.weight * math.Log(1+(float64(corpus.Docs)-have+0.5)/(have+0.5))
	}
	return s
}

func (s scorer) score(found findings) float64 {
	counts := make([]struct{ head, text int }, len(s.weights))
	for _, o := range found.head {
		counts[o.term].head++
	}
	for _, o := range found.text {
		counts[o.term].text++
	}
	length := s.length(found.size)
	score := s.forCloseness(found.text, length)
	for term, count := range counts {
		score += s.forCounts(term, count.head, count.text, length)
	}
	return score
}

// length is 1 for a text of average size.
func (s scorer) length(size int64) float64 {
	return 1 - lengthPenalty + lengthPenalty*float64(size)/s.averageSize
}

func (s scorer) forCounts(term, inHead, inText int, length float64) float64 {
	return s.weights[term] * saturate(headWeight*float64(inHead)+float64(inText)/length)
}

func (s scorer) forCloseness(text []occurrence, length float64) (score float64) {
	closeness := make([]float64, len(s.weights))
	for i, o := range text {
		if before := text[max(i-1, 0)]; before.term != o.term && before.position != o.position {
			distance := float64(o.position - before.position)
			share := 1 / (distance * distance * length)
			closeness[o.term] += s.weights[before.term] * share
			closeness[before.term] += s.weights[o.term] * share
		}
	}
	for term, sum := range closeness {
		score += proximityWeight * min(1, s.weights[term]) * saturate(sum)
	}
	return score
}

func saturate(x float64) float64 { return x * (saturation + 1) / (x + saturation) }
