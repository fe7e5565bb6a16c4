package indexsync

import (
	"errors"
	"time"

	"skillz/fts"
	"skillz/store"
)

// State is how a key differs from its entry in the index.
type State uint8

const (
	fresh State = iota
	// Added is a file that the index does not have.
	Added
	// Changed is a file whose stamp has moved.
	Changed
	// Unsettled is a file whose stamp proves nothing, and is too young to.
	Unsettled
	// Settling is such a file whose stamp would prove something if it were read now.
	Settling
	addedFolder
	// Gone is an entry whose file is no more.
	Gone
	goneFolder
)

// Item is a key for which the index cannot vouch.
type Item struct {
	Key   store.Key
	State State
	Size  int64
	// alias marks a name that is in no listing, though a stat finds something under it.
	alias bool
}

// IsFile reports whether there is a file under the key, which a search must read itself.
func (i Item) IsFile() bool {
	return i.State == Added || i.State == Changed || i.State == Unsettled || i.State == Settling
}

func keysOf(items []Item) []store.Key {
	keys := make([]store.Key, len(items))
	for i, item := range items {
		keys[i] = item.Key
	}
	return keys
}

// Backlog is all in which the index differs, or may differ, from the files.
type Backlog struct {
	Items []Item
	// Err joins the failures to read folders.
	Err error
	// listed holds the stamps to record for folders once their new names are in.
	listed map[store.Key]store.Stamp
	basis  fts.Version
	// linked reports a file with several names, whose edits a watcher may not see.
	linked bool
	// youngFolders reports a listing too soon after its folder's last change to be recorded.
	youngFolders bool
}

// Count returns how many items are in one of the states.
func (b *Backlog) Count(states ...State) (count int) {
	for _, item := range b.Items {
		for _, state := range states {
			if item.State == state {
				count++
			}
		}
	}
	return count
}

// Stale returns how many files have been added, changed or removed.
func (b *Backlog) Stale() int { return b.Count(Added, Changed, Gone) }

// IsEmpty reports that a sync would have nothing to record.
func (b *Backlog) IsEmpty() bool { return len(b.Items) == b.Count(Unsettled) && len(b.listed) == 0 }

// isBlank reports that merging the backlog would change nothing.
func (b *Backlog) isBlank() bool {
	return b.Items == nil && b.Err == nil && b.listed == nil && !b.linked && !b.youngFolders
}

func (b *Backlog) merge(other *Backlog) {
	b.Items = append(b.Items, other.Items...)
	b.Err = errors.Join(b.Err, other.Err)
	b.linked, b.youngFolders = b.linked || other.linked, b.youngFolders || other.youngFolders
	for key, stamp := range other.listed {
		b.setListed(key, stamp)
	}
}

func (b *Backlog) setListed(folder store.Key, stamp store.Stamp) {
	if b.listed == nil {
		b.listed = map[store.Key]store.Stamp{}
	}
	b.listed[folder] = stamp
}

// compare judges an entry by a stat taken after now.
func compare(entry fts.Entry, info store.Info, now time.Time) State {
	switch {
	case info.Kind != store.File && entry.Kind == store.File:
		return Gone
	case info.Kind != store.File:
		return fresh
	case entry.Kind != store.File:
		return Added
	case entry.Stamp != info.Stamp():
		return Changed
	case entry.Settled:
		return fresh
	case info.Settled(now):
		return Settling
	}
	return Unsettled
}
