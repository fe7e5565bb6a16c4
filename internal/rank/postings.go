package rank

import (
	"math"
	"slices"
)

// Postings are where an index has one term. The zero value has none.
type Postings struct {
	docs   []posting
	places []Place
}

// posting is a document's share: the places up to end, of which some are in its head.
type posting struct {
	id        int64
	end, head int32
}

// Place is a word's in a document. Places are in the order of fields and then of words.
type Place int32

const (
	inHead    Place = 1
	nextWord  Place = 2
	nextField Place = 1 << 27
)

// PlaceOf returns the place of a word in one of up to 16 fields. A head is a name or a title.
func PlaceOf(field, word int32, isHead bool) Place {
	place := Place(field)*nextField | Place(word)*nextWord&(nextField-1)
	if isHead {
		place |= inHead
	}
	return place
}

// Add takes documents in the order of their ids, and each one's places in order.
func (p *Postings) Add(id int64, places []Place) {
	if len(places) == 0 {
		return
	}
	var head Place
	for _, place := range places {
		head += place & inHead
	}
	p.places = append(withRoom(p.places, len(places)), places...)
	p.docs = append(withRoom(p.docs, 1), posting{id, int32(len(p.places)), int32(head)})
}

// withRoom grows a slice in fewer steps than append does, whose copying took a tenth of a search.
func withRoom[T any](s []T, more int) []T {
	if len(s)+more <= cap(s) {
		return s
	}
	return slices.Grow(s, 2*len(s)+more)
}

// Docs counts the documents.
func (p *Postings) Docs() int { return len(p.docs) }

// idAt returns the id of the nth document, or one beyond all.
func (p *Postings) idAt(n int) int64 {
	if n < len(p.docs) {
		return p.docs[n].id
	}
	return math.MaxInt64
}

func (p *Postings) placesAt(n int) []Place {
	if n == 0 {
		return p.places[:p.docs[0].end]
	}
	return p.places[p.docs[n-1].end:p.docs[n].end]
}

// combine gives each document of either the places that join appends from its own in a and b.
func combine(a, b *Postings, join func(to, inA, inB []Place) []Place) *Postings {
	combined := &Postings{}
	var joined []Place
	for i, j := 0, 0; i < a.Docs() || j < b.Docs(); {
		var inA, inB []Place
		id := min(a.idAt(i), b.idAt(j))
		if i < a.Docs() && a.idAt(i) == id {
			inA, i = a.placesAt(i), i+1
		}
		if j < b.Docs() && b.idAt(j) == id {
			inB, j = b.placesAt(j), j+1
		}
		joined = join(joined[:0], inA, inB)
		combined.Add(id, joined)
	}
	return combined
}

// Or returns the places of both.
func (p *Postings) Or(other *Postings) *Postings {
	return combine(p, other, func(either, a, b []Place) []Place {
		if either = append(append(either, a...), b...); len(a) > 0 && len(b) > 0 {
			slices.Sort(either)
			return slices.Compact(either)
		}
		return either
	})
}

// Then returns the places of the second term that come right after one of the first.
func (p *Postings) Then(second *Postings) *Postings {
	return combine(p, second, func(pairs, before, after []Place) []Place {
		for _, place := range after {
			for len(before) > 0 && before[0]+nextWord < place {
				before = before[1:]
			}
			if len(before) == 0 {
				break
			}
			if before[0]+nextWord == place {
				pairs = append(pairs, place)
			}
		}
		return pairs
	})
}
