package plan

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"skillz/internal/plan/outline"
	"skillz/internal/rank"
	"skillz/internal/text"
	"skillz/store"
)

// Memory is a line of some plan that bears on a question.
type Memory struct {
	Plan     string  `json:"plan"`
	Archived bool    `json:"archived"`
	Path     string  `json:"path"`
	Line     int     `json:"line"`
	Text     string  `json:"text"`
	Score    float64 `json:"score"`
}

// document is one file of a plan.
type document struct {
	Memory
	file  string // PlanFile, FindingsFile or ProgressFile; "" for a plan that was saved by hand.
	title string
	body  []byte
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
	documents, err := p.documents(func(d document) bool { return only == "" || d.Plan == only })
	for i, d := range documents {
		documents[i].body = withoutTemplate(d.body)
	}
	return search(query, documents, limit), err
}

// related returns what other plans found, or failed at, about a subject. It is a courtesy, and never fails.
func (p *Plan) related(subject string) []Memory {
	if strings.TrimSpace(subject) == "" {
		return nil
	}
	documents, _ := p.project.documents(func(d document) bool {
		return (d.Archived || d.Plan != p.ID) && (d.file == FindingsFile || d.file == PlanFile)
	})
	for i, d := range documents {
		lessons := func(_ int, line []byte) bool { return !bytes.HasPrefix(line, []byte("#")) }
		if d.file == PlanFile {
			// A plan on the same subject makes its findings relevant, but not its every error.
			lessons, documents[i].title = failureLines(d.body), ""
		}
		documents[i].body = keepLines(d.body, lessons)
	}
	documents = slices.DeleteFunc(documents, func(d document) bool { return len(bytes.TrimSpace(d.body)) == 0 })
	// An error's quotation marks are not meant to require a phrase.
	return search(strings.NewReplacer(`"`, " ", "“", " ", "”", " ").Replace(subject), documents, 3)
}

func failureLines(plan []byte) func(int, []byte) bool {
	failed := map[int]bool{}
	if o, err := outline.Parse(plan); err == nil {
		for _, failure := range o.Failures() {
			failed[failure.Line] = true
		}
	}
	return func(number int, _ []byte) bool { return failed[number] }
}

// withoutTemplate blanks the hints that every plan starts with, which would match in all of them.
func withoutTemplate(body []byte) []byte {
	templates := []byte(englishPlan + chinesePlan)
	return keepLines(body, func(_ int, line []byte) bool {
		return !bytes.HasPrefix(line, []byte("<!--")) || !bytes.Contains(templates, bytes.TrimSpace(line))
	})
}

// keepLines empties the other lines, so that the kept ones keep their numbers.
func keepLines(body []byte, keep func(number int, line []byte) bool) []byte {
	kept := make([]byte, 0, len(body))
	number := 0
	for line := range bytes.Lines(body) {
		if number++; !keep(number, line) {
			line = []byte("\n")
		}
		kept = append(kept, line...)
	}
	return kept
}

func search(query string, documents []document, limit int) []Memory {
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

// documents reads the wanted files of all plans, and returns the first error beside those that it could read.
func (p *Project) documents(wanted func(document) bool) (documents []document, first error) {
	add := func(d document, read func() ([]byte, error)) {
		if !wanted(d) {
			return
		}
		raw, err := read()
		if err == nil && len(raw) > 0 {
			d.body = text.Decode(raw)
			d.title = rank.Title(d.body)
			documents = append(documents, d)
		}
		if first == nil {
			first = err
		}
	}
	files := []string{FindingsFile, PlanFile, ProgressFile}
	for _, id := range p.IDs() {
		for _, file := range files {
			path := p.plan(id).Path(file)
			add(document{Memory: Memory{Plan: id, Path: path}, file: file}, func() ([]byte, error) { return readOptional(path, maxNotesSize) })
		}
	}
	shelf := p.store()
	entries, err := os.ReadDir(shelf.Path(archiveType))
	if first == nil {
		first = ignoreMissing(err)
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !store.Visible(entry.Name()) || strings.HasSuffix(entry.Name(), ".jsonl") {
			continue
		}
		key := store.Key(archiveType).Join(entry.Name())
		d := document{Memory: Memory{Plan: entry.Name(), Archived: true, Path: shelf.Path(key)}}
		for _, file := range files {
			if id, ok := strings.CutSuffix(entry.Name(), "."+file); ok {
				d.Plan, d.file = id, file
			}
		}
		add(d, func() ([]byte, error) { return readStored(shelf, key) })
	}
	return documents, first
}
