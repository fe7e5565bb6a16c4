package plan

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"skillz/internal/plan/outline"
	"skillz/internal/rank"
)

// Memory is a line of some plan that bears on a question.
type Memory struct {
	Plan     string  `json:"plan"`
	Archived bool    `json:"archived"`
	Path     string  `json:"path"`
	Line     int     `json:"line"`
	Text     string  `json:"text"`
	Score    float64 `json:"score"`

	title string // Of its file.
}

// Recall ranks the files of live and archived plans, or of one if only is not empty.
// The error tells of a file that could not be read; the others are still searched.
func (p *Project) Recall(query, only string, limit int) ([]Memory, error) {
	if err := checkText("the query", query); err != nil {
		return nil, err
	}
	if only != "" && !p.archived(only) {
		if _, err := p.named(only); err != nil {
			return nil, err
		}
	}
	documents, err := p.documents()
	documents = slices.DeleteFunc(documents, func(d document) bool { return only != "" && d.Plan != only })
	err = cmp.Or(err, p.read(documents, func(d *document) { d.body = withoutHints(d.body) }))
	return search(query, documents, limit), err
}

// related returns what other plans found, or failed at, about a subject. It is a courtesy, and never fails.
func (p *Plan) related(subject string) []Memory {
	const shown, considered = 3, 20
	if strings.TrimSpace(subject) == "" {
		return nil
	}
	documents, _ := p.project.documents()
	documents = slices.DeleteFunc(documents, func(d document) bool {
		return !d.Archived && d.Plan == p.ID || d.file != FindingsFile && d.file != PlanFile
	})
	_ = p.project.read(documents, (*document).keepLessons)
	// An error's quotation marks are not meant to require a phrase.
	subject = strings.NewReplacer(`"`, " ", "“", " ", "”", " ", "＂", " ").Replace(subject)
	query := rank.Parse(subject)
	memories := slices.DeleteFunc(search(subject, documents, considered), func(m Memory) bool { return !sharesWord(query, m.title+"\n"+m.Text) })
	return memories[:min(len(memories), shown)]
}

// sharesWord asks for more than single characters, some of which any two Chinese sentences share.
func sharesWord(query *rank.Query, line string) bool {
	found := query.Read(1, func(int) rank.Doc { return rank.Doc{Body: []byte(line)} }).Corpus().Frequency
	for i, term := range query.Terms {
		if found[i] > 0 && utf8.RuneCountInString(term.Text) > 1 {
			return true
		}
	}
	return false
}

// keepLessons leaves of findings all but the headings, and of a plan its errors.
func (d *document) keepLessons() {
	if d.file == FindingsFile {
		d.body = keepLines(d.body, func(_ int, line []byte) bool { return line[0] != '#' })
		return
	}
	failed := outline.FailureLines(d.body)
	// A plan on the same subject makes its findings relevant, but not its every error.
	d.title, d.body = "", keepLines(d.body, func(number int, _ []byte) bool {
		_, found := slices.BinarySearch(failed, number)
		return found
	})
}

// withoutHints blanks the comments that every plan starts with, which would match in all of them.
func withoutHints(body []byte) []byte {
	const templates = englishPlan + chinesePlan
	return keepLines(body, func(_ int, line []byte) bool {
		return !bytes.HasPrefix(line, []byte("<!--")) || !strings.Contains(templates, string(bytes.TrimSpace(line)))
	})
}

// keepLines empties the other lines in place, so that the kept ones keep their numbers.
func keepLines(body []byte, keep func(number int, line []byte) bool) []byte {
	kept, number := body[:0], 0
	for line := range bytes.Lines(body) {
		if number++; keep(number, line) {
			kept = append(kept, line...)
		} else {
			kept = append(kept, '\n')
		}
	}
	return kept
}

func search(query string, documents []document, limit int) []Memory {
	documents = slices.DeleteFunc(documents, func(d document) bool { return len(bytes.TrimSpace(d.body)) == 0 })
	docs := make([]rank.Doc, len(documents))
	for i, d := range documents {
		docs[i] = rank.Doc{Title: d.title, Body: d.body}
	}
	var memories []Memory
	for _, hit := range rank.Search(query, docs, limit) {
		memory := documents[hit.Doc].Memory
		memory.Line, memory.Text, memory.Score = hit.Line, hit.Text, hit.Score
		memories = append(memories, memory)
	}
	return memories
}
