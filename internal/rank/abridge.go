package rank

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	// linesPerPass is how many lines one scan of a long text collects.
	linesPerPass = 1000
	// reach is how much of a long line is ranked on either side of a term.
	reach = 2 << 10
)

// Scan offers a text's lines that have one of the clues in any letter case, until offer returns false.
type Scan func(clues []string, offer func(number int, line []byte) bool) error

// keptLine is a line, or some parts of a long one, and the terms in that text.
type keptLine struct {
	text  []byte
	found []occurrence
}

// Abridge stands a long text in by its lines that hold the query's terms. Common
// terms fill a pass early, and the next looks only for the rest.
func (q *Query) Abridge(scan Scan) (Doc, error) {
	r, lines := q.newReader(), map[int]keptLine{}
	for unseen, kept := q.clues(), linesPerPass; kept == linesPerPass && len(unseen) > 0; {
		sought := maps.Clone(unseen)
		kept = 0
		err := scan(slices.Sorted(maps.Values(sought)), func(number int, text []byte) bool {
			if line, ok := r.keep(text[:min(len(text), math.MaxInt32)], sought, unseen); ok {
				lines[number], kept = line, kept+1
			}
			return kept < linesPerPass
		})
		if err != nil {
			return Doc{}, err
		}
	}
	doc := Doc{Lines: slices.Sorted(maps.Keys(lines))}
	for _, number := range doc.Lines {
		// Counting bytes for words sets the lines apart, as they are in the text.
		start, line := int32(len(doc.Body)), lines[number]
		for _, o := range line.found {
			doc.found = append(doc.found, occurrence{o.term, start + o.position, start + o.offset})
		}
		doc.Body = append(append(doc.Body, line.text...), '\n')
	}
	return doc, nil
}

// keep takes a line that has a sought term, and not just its clue, as report
// has that of port. The line's terms are then no longer unseen.
func (r reader) keep(text []byte, sought, unseen map[int32]string) (line keptLine, ok bool) {
	found := r.find(text)
	var offsets []int32
	for _, o := range append(r.findPhrases(text), found...) {
		if unseen[o.term] != "" || offsets == nil && sought[o.term] != "" {
			offsets = append(offsets, o.offset)
			delete(unseen, o.term)
		}
	}
	switch {
	case offsets == nil:
		return keptLine{}, false
	case len(text) <= 2*reach:
		return keptLine{bytes.Clone(text), found}, true
	}
	text = around(text, offsets)
	return keptLine{text, r.find(text)}, true
}

// Clues returns texts of which one stands wherever a term or phrase does.
func (q *Query) Clues() []string { return slices.Sorted(maps.Values(q.clues())) }

// clues returns, for each term, the start that its forms share. Pairs of
// characters stand for both. Phrases are numbered on from the terms.
func (q *Query) clues() map[int32]string {
	clues := map[int32]string{}
	for i, term := range q.Terms {
		isPair := func(other Term) bool {
			first, second, _ := strings.Cut(other.Text, " ")
			return second == term.Text || second != "" && first == term.Text
		}
		if slices.ContainsFunc(q.Terms, isPair) {
			continue
		}
		root := term.Stem
		for !strings.HasPrefix(strings.ReplaceAll(term.Text, " ", ""), root) {
			root = root[:len(root)-1]
		}
		clues[int32(i)] = root
	}
	for i, phrase := range q.phrases {
		clues[int32(len(q.Terms)+i)] = string(phrase)
	}
	return clues
}

func (q *Query) findPhrases(text []byte) (found []occurrence) {
	for i, phrase := range q.phrases {
		if at := indexPhrase(bytes.ToLower(text), phrase); at >= 0 {
			found = append(found, occurrence{term: int32(len(q.Terms) + i), offset: int32(min(at, len(text)))})
		}
	}
	return found
}

// around copies what is within reach of some offsets in a line.
func around(line []byte, offsets []int32) (kept []byte) {
	slices.Sort(offsets)
	end := 0
	for _, at := range offsets {
		start := max(end, int(at)-reach)
		if start > end && end > 0 {
			kept = append(kept, " … "...)
		}
		end = min(int(at)+reach, len(line))
		kept = append(kept, line[start:end]...)
	}
	return kept
}
