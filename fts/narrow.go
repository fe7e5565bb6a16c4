package fts

import (
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"skillz/store"
)

// Narrow returns the ids of the files that pass a filter, in order. It must not be the one that passes all.
// Files that the index has not read always pass.
func (s *Snapshot) Narrow(filter Filter) ([]int64, error) {
	return s.withGrams(filter.query + " OR " + unreadToken)
}

// Unread returns the ids of the files whose text the index does not have.
func (s *Snapshot) Unread() ([]int64, error) { return s.withGrams(unreadToken) }

func (s *Snapshot) withGrams(query string) ([]int64, error) {
	return s.ids("SELECT group_concat(rowid) FROM grams WHERE grams MATCH ?", query)
}

// ids returns, in order, the list that a query selects.
func (s *Snapshot) ids(query string, args ...any) ([]int64, error) {
	// One row for all: the driver spends more on a row than FTS5 does.
	var list sql.NullString
	if s.scan(&list, query, args...); s.err != nil || !list.Valid {
		return nil, s.err
	}
	ids := make([]int64, 0, 1+strings.Count(list.String, ","))
	for digits := range strings.SplitSeq(list.String, ",") {
		id, _ := strconv.ParseInt(digits, 10, 64) // SQLite has spelled it.
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return ids, nil
}

// Keys returns the keys of the files with these ids, in no order.
func (s *Snapshot) Keys(ids []int64) ([]store.Key, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	keys, err := s.keys("SELECT files.path FROM json_each(?) CROSS JOIN files INDEXED BY files_by_id ON files.id = value", jsonList(ids))
	if err == nil && len(keys) != len(ids) {
		err = corrupt("some rows are gone")
	}
	return keys, err
}

// jsonList spells at least one id.
func jsonList(ids []int64) string {
	list := []byte{'['}
	for _, id := range ids {
		list = append(strconv.AppendInt(list, id, 10), ',')
	}
	list[len(list)-1] = ']'
	return string(list)
}

// AllKeys returns the key of every file, in no order.
func (s *Snapshot) AllKeys() ([]store.Key, error) {
	return s.keys("SELECT path FROM files INDEXED BY files_by_id")
}

// keys returns the paths that a query selects.
func (s *Snapshot) keys(query string, args ...any) ([]store.Key, error) {
	var list sql.NullString
	if err := s.tx.Get(&list, "SELECT group_concat(path, '//') FROM ("+query+")", args...); err != nil || !list.Valid {
		return nil, err
	}
	var keys []store.Key
	for path := range strings.SplitSeq(list.String, "//") {
		if path == "" || path[0] == '.' || path[0] == '/' || strings.Contains(path, "/.") {
			return nil, corrupt("%q is no path in a store", path)
		}
		keys = append(keys, store.Key(path))
	}
	return keys, nil
}
