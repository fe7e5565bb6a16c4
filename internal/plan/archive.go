package plan

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillz/internal/fault"
	"skillz/store"
	indexsync "skillz/sync"
)

// archiveType is the store's type for archived plans.
const archiveType = "plan"

func (p *Project) store() *store.Store { return store.Locate(p.Env.Getenv, p.Root) }

func archiveKey(id, name string) store.Key { return store.Key(archiveType).Join(id + "." + name) }

func (p *Project) archived(id string) bool { return exists(p.store().Path(archiveKey(id, PlanFile))) }

// Succession changes when the root plan may have been archived, and so replaced
// by another of the same id. Named plans never share an id.
func (p *Plan) Succession() int64 {
	if p.ID != RootID {
		return 0
	}
	info, err := os.Stat(p.project.store().Path(archiveType))
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// Archived is what Archive did.
type Archived struct {
	ID    string   `json:"id"`
	Files []string `json:"files"`
	// Left is the plan's folder, if it held other files and so remains.
	Left string `json:"left,omitempty"`
}

// Archive moves the plan's files and ledgers into the store, replacing nothing.
// All are copied before any is removed, and task_plan.md goes last, so running
// it again finishes an archive that was interrupted. An index that needs mending is told to warn.
func (p *Plan) Archive(ctx context.Context, warn func(error)) (archived Archived, err error) {
	shelf := p.project.store()
	index := indexsync.New(shelf)
	index.Warn = warn
	defer index.Close()
	err = p.locked(func() error {
		names := []string{ProgressFile, FindingsFile}
		for _, agent := range p.agents() {
			names = append(names, ledgerFile(agent))
		}
		names = slices.DeleteFunc(append(names, PlanFile), func(name string) bool { return !exists(p.Dir, name) })
		contents := map[string][]byte{}
		for _, name := range names {
			if contents[name], err = readOptional(p.Path(name), maxNotesSize); err != nil {
				return err
			}
		}
		if archived.ID, err = p.archiveID(contents); err != nil {
			return err
		}
		for _, name := range slices.Backward(names) {
			key := archiveKey(archived.ID, name)
			if !exists(shelf.Path(key)) {
				if err := index.Save(ctx, key, bytes.NewReader(contents[name]), store.SaveOptions{New: true}); err != nil {
					return err
				}
			}
			archived.Files = append(archived.Files, shelf.Path(key))
		}
		if err := p.dissolve(names); err != nil {
			return err
		}
		if p.ID != RootID && os.Remove(p.Dir) != nil {
			archived.Left = p.Dir
		}
		return nil
	})
	return archived, err
}

// archiveID returns the plan's id or, for the root plan, the first that is free for its date and title.
func (p *Plan) archiveID(contents map[string][]byte) (string, error) {
	if p.ID != RootID {
		return p.ID, p.project.checkFree(p.ID, contents)
	}
	title := "plan"
	if _, o, err := p.readOutline(); err == nil && o.Title != "" {
		title = strings.TrimPrefix(o.Title, "Task Plan: ")
	}
	for n := 1; ; n++ {
		id := p.project.datedID(title, n)
		if err := p.project.checkFree(id, contents); err == nil || fault.KindOf(err) != fault.Miss {
			return id, err
		}
	}
}

// checkFree is a fault.Miss if the store has other content under one of the names.
func (p *Project) checkFree(id string, contents map[string][]byte) error {
	shelf := p.store()
	cursor := shelf.Cursor()
	defer cursor.Close()
	for name, content := range contents {
		key, err := store.NewKey(archiveType, id+"."+name)
		if err != nil {
			return fault.Hintf(err, "rename the plan's folder")
		}
		stored, err := readStored(cursor, key)
		if err != nil {
			return fmt.Errorf("read %s: %w", shelf.Path(key), err)
		}
		if stored != nil && !bytes.Equal(stored, content) {
			return fault.Missf("%s already exists with other content, so nothing was archived; rename it with 'skillz mv', or the plan's folder", shelf.Path(key))
		}
	}
	return nil
}

// dissolve removes the plan's settings, and then the named files.
func (p *Plan) dissolve(names []string) error {
	settings := []string{gateFile, ".stop_blocks", ".gate_last_ledger", ".nonce"}
	// The root's mode binds named plans too.
	if p.ID != RootID || p.project.namedPlans(1) == nil {
		settings = append(settings, modeFile)
	}
	entries, _ := os.ReadDir(p.Dir)
	for _, entry := range entries {
		if p.ID != RootID && strings.HasPrefix(entry.Name(), ".skillz-draft-") {
			settings = append(settings, entry.Name())
		}
	}
	for _, name := range slices.Concat(settings, []string{p.attestationFile()}, names) {
		if err := remove(p.Dir, name); err != nil {
			return err
		}
	}
	if p.project.pointer() == p.ID {
		return remove(filepath.Join(p.project.Root, plansFolder), pointerFile)
	}
	return nil
}
