package plan

import (
	"cmp"
	"slices"
	"strings"

	"skillz/internal/parallel"
	"skillz/internal/rank"
	"skillz/internal/text"
	"skillz/store"
)

// document is one file of a live or an archived plan.
type document struct {
	Memory
	key  store.Key // Of an archived one.
	file string    // PlanFile, FindingsFile or ProgressFile; "" for a plan that was saved by hand.
	body []byte
}

// documents lists the files of all plans, unread. Those of live plans need not exist.
func (p *Project) documents() ([]document, error) {
	files := []string{FindingsFile, PlanFile, ProgressFile}
	var documents []document
	for _, id := range p.IDs() {
		for _, file := range files {
			documents = append(documents, document{Memory: Memory{Plan: id, Path: p.plan(id).Path(file)}, file: file})
		}
	}
	shelf := p.store()
	folder, err := shelf.OpenFolder(archiveType)
	if err != nil {
		return documents, ignoreMissing(err)
	}
	defer folder.Close()
	var names []string
	err = folder.List(func(name string, kind store.Kind) {
		if kind == store.File && !strings.HasSuffix(name, ".jsonl") {
			names = append(names, name)
		}
	})
	slices.Sort(names)
	documents = slices.Grow(documents, len(names))
	for _, name := range names {
		key := folder.Key.Join(name)
		d := document{Memory: Memory{Plan: name, Archived: true, Path: shelf.Path(key)}, key: key}
		for _, file := range files {
			if id, ok := strings.CutSuffix(name, "."+file); ok {
				d.Plan, d.file = id, file
			}
		}
		documents = append(documents, d)
	}
	return documents, err
}

// read fills in the documents in parallel, and has prepare trim each. It returns the first error.
func (p *Project) read(documents []document, prepare func(*document)) error {
	shelf, errs := p.store(), make([]error, len(documents))
	parallel.Spans(len(documents), 128, func(from, to int) {
		cursor := shelf.Cursor()
		defer cursor.Close()
		for i := from; i < to; i++ {
			d := &documents[i]
			var raw []byte
			if !d.Archived {
				raw, errs[i] = readOptional(d.Path, maxNotesSize)
			} else if raw, errs[i] = readStored(cursor, d.key); errs[i] != nil {
				errs[i] = shelf.Failure(d.key, errs[i])
			}
			d.body = text.Decode(raw)
			d.title = rank.Title(d.body)
			prepare(d)
		}
	})
	return cmp.Or(errs...)
}

// readStored returns nil for a file that is not there, and reads just enough of a huge one to tell.
func readStored(cursor *store.Cursor, key store.Key) ([]byte, error) {
	info, err := cursor.Stat(key)
	if err != nil || info.Kind == store.Missing {
		return nil, err
	}
	return cursor.Read(key, min(info.Size, maxNotesSize+1))
}
