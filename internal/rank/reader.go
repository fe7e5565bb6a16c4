package rank

import "skillz/internal/token"

// reader remembers the term of each word that it has stemmed, or -1.
type reader struct {
	*Query
	known map[string]int
}

func (q *Query) newReader() reader { return reader{q, map[string]int{}} }

func (r reader) read(doc Doc) findings {
	head := []byte(doc.Name + "\n" + doc.Title)
	f := findings{size: max(doc.Size, int64(len(doc.Body))), head: r.find(head), text: doc.found, doc: &doc}
	if doc.Lines == nil {
		f.text = r.find(doc.Body)
	}
	found := len(f.head)+len(f.text) > 0 || len(r.Terms) == 0 && len(r.phrases) > 0
	f.matching = found && r.hasPhrases(head, doc.Body)
	return f
}

func (r reader) find(text []byte) []occurrence {
	var found []occurrence
	var position int32
	var pair []byte // Starts with the word before, if that was a character of the query.
	next := func(from int) (int, int) {
		start, end, passed := r.sieve.next(text, from)
		position += int32(passed)
		return start, end
	}
	for word := range token.WordsIn(text, next) {
		position++
		term := -1
		if r.starts[startOf(word.Text)] {
			term = r.termOf(word.Text)
		}
		if term < 0 {
			pair = pair[:0]
			continue
		}
		found = append(found, occurrence{int32(term), position, int32(word.Offset)})
		if len(pair) > 0 && word.Joined {
			if term, ok := r.byStem[string(append(pair, word.Text...))]; ok && word.Kind == token.Character {
				found = append(found, occurrence{int32(term), position, int32(word.Offset)})
			}
		}
		if pair = pair[:0]; word.Kind == token.Character {
			pair = append(pair, word.Text...)
		}
	}
	return found
}

func (r reader) termOf(word []byte) int {
	term, ok := r.known[string(word)]
	if !ok {
		if term, ok = r.byStem[stem(string(word))]; !ok {
			term = -1
		}
		r.known[string(word)] = term
	}
	return term
}
