package indexsync

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"skillz/db"
	"skillz/fts"
	"skillz/store"
)

// View is a snapshot of the index together with all that it is wrong about.
type View struct {
	*fts.Snapshot
	*Backlog
	// Watched reports that a watcher named the changes, so that no sweep was needed.
	Watched bool
	// Attended reports that a watcher is at work on the backlog, even if it could not name it.
	Attended bool
	// Files counts the files in view as they are now.
	Files  int
	under  store.Key
	known  folders // What a sweep has loaded.
	index  *Index
	report *watchReport
}

// View runs read on the index's view of a folder, "" being the whole store.
// Until read calls Survey, the view has only its snapshot.
func (x *Index) View(ctx context.Context, under store.Key, read func(*View) error) error {
	// The watcher passes its barrier while the database opens.
	answer := x.askWatcher()
	database, err := x.open(false)
	report := answer()
	if err == nil {
		err = x.view(ctx, database, under, report, read)
	}
	// A sweep by the watcher mends an index that is gone or damaged. Read may stop for reasons of its own.
	if report != nil && (errors.Is(err, db.ErrMissing) || needsRebuild(err)) {
		x.wakeWatcher()
	}
	return err
}

func (x *Index) view(ctx context.Context, database *db.DB, under store.Key, report *watchReport, read func(*View) error) error {
	return fts.Read(ctx, database, func(snapshot *fts.Snapshot) error {
		return read(&View{Snapshot: snapshot, Backlog: &Backlog{}, Attended: report != nil, under: under, index: x, report: report})
	})
}

// Survey finds out what has changed. It is most of the cost of a search.
func (v *View) Survey() error { return v.SurveyWhile(func() error { return nil }) }

// SurveyWhile is Survey, and has meanwhile use the snapshot: beside a sweep, if it takes one, which an error ends.
func (v *View) SurveyWhile(meanwhile func() error) error {
	switch err := v.SurveyWatched(); {
	case err == nil:
		return meanwhile()
	case !errors.Is(err, ErrUnwatched):
		return err
	}
	backlog, err := sweep(v.index.Store, v.Snapshot, v.under, func(known folders) error {
		v.known = known
		return meanwhile()
	})
	if err != nil {
		return err
	}
	return v.adopt(backlog)
}

// ErrUnwatched means that only a sweep could tell what has changed.
var ErrUnwatched = errors.New("no watcher vouches for the index")

// SurveyWatched is Survey where a watcher names the changes. Elsewhere it returns ErrUnwatched.
func (v *View) SurveyWatched() error {
	if v.report == nil || v.report.sweep {
		return ErrUnwatched
	}
	if !v.Includes(v.report.version) {
		v.index.wakeWatcher()
		return ErrUnwatched
	}
	backlog, err := v.index.checkReported(v.Snapshot, v.under, v.report.dirty)
	if err != nil {
		return err
	}
	if v.Watched = !backlog.linked; !v.Watched {
		return ErrUnwatched
	}
	return v.adopt(backlog)
}

func (v *View) adopt(backlog *Backlog) error {
	files, err := v.FilesUnder(v.under)
	v.Backlog, v.Files = backlog, files+backlog.Count(Added)-backlog.Count(Gone)
	v.basis = v.Version
	return err
}

// checkReported looks at the keys that a watcher saw touched. Those that map to true are folders.
func (x *Index) checkReported(snapshot *fts.Snapshot, under store.Key, dirty map[store.Key]bool) (*Backlog, error) {
	backlog, now := &Backlog{}, time.Now()
	cursor := x.Store.Cursor()
	defer cursor.Close()
	var swept []store.Key
	for _, key := range slices.Sorted(maps.Keys(dirty)) {
		if key != under && !key.Within(under) || slices.ContainsFunc(swept, key.Within) {
			continue
		}
		if dirty[key] {
			part, err := sweep(x.Store, snapshot, key, nil)
			if err != nil {
				return nil, err
			}
			backlog.merge(part)
			swept = append(swept, key)
		}
		entry, err := snapshot.Entry(key)
		if err != nil {
			return nil, err
		}
		entry.Settled = false // The event counts for more than the stamp.
		info, err := cursor.Stat(key)
		state := compare(entry, info, now)
		if state == fresh && info.Kind == store.Dir && entry.Kind != store.Dir {
			state = addedFolder
		}
		if state != fresh && key != under {
			backlog.Items = append(backlog.Items, Item{Key: key, State: state, Size: info.Size})
		}
		// A key that cannot be looked at calls for a sweep just as a link does.
		backlog.linked = backlog.linked || info.Linked || err != nil
	}
	return backlog, nil
}

// Candidates returns, in order, the files with these ids and all for which the index cannot vouch.
func (v *View) Candidates(ids []int64) ([]store.Key, error) {
	keys, err := v.Keys(ids)
	return v.Correct(keys), err
}

// All returns every file in view, in order.
func (v *View) All() (keys []store.Key, err error) {
	if v.Watched {
		keys, err = v.AllKeys()
	} else {
		keys = v.knownKeys(func(int64) bool { return true })
	}
	return v.Correct(keys), err
}

// Keys returns the index's keys for some ids, in no order.
func (v *View) Keys(ids []int64) ([]store.Key, error) {
	if v.known == nil || len(ids) == 0 {
		return v.Snapshot.Keys(ids)
	}
	const bits = 1 << 13
	var maybe [bits]bool
	for _, id := range ids {
		maybe[id&(bits-1)] = true
	}
	return v.knownKeys(func(id int64) bool {
		if !maybe[id&(bits-1)] {
			return false
		}
		_, found := slices.BinarySearch(ids, id)
		return found
	}), nil
}

// Sections is the snapshot's, through the index's cache.
func (v *View) Sections(ids []int64, filter fts.Filter, enough int) (map[store.Key]fts.Passed, error) {
	return v.Snapshot.Sections(ids, filter, enough, &v.index.sections)
}

func (v *View) knownKeys(wanted func(id int64) bool) (keys []store.Key) {
	for key, folder := range v.known {
		for entry := range folder.Entries() {
			if entry.Kind == store.File && wanted(entry.ID) {
				keys = append(keys, key.Join(entry.Name))
			}
		}
	}
	return keys
}

// Correct turns keys from the index into keys of files as they are now.
func (v *View) Correct(keys []store.Key) []store.Key {
	keys = v.Vouched(keys)
	for _, item := range v.Items {
		if item.IsFile() {
			keys = append(keys, item.Key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Vouched keeps the keys that are in view and whose files are as the index has them.
func (v *View) Vouched(keys []store.Key) []store.Key {
	doubted := make(map[store.Key]bool, len(v.Items))
	for _, item := range v.Items {
		doubted[item.Key] = true
	}
	return slices.DeleteFunc(keys, func(key store.Key) bool { return !key.Within(v.under) || doubted[key] })
}
