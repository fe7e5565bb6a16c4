package fts

import (
	"cmp"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"skillz/internal/match"
	"skillz/internal/token"
	"skillz/store"
)

// Filter is a query on the grams. The empty one passes every file.
type Filter string

// gramsPerLiteral is where one more gram costs more than reading the files it would rule out.
const gramsPerLiteral = 10

// FilterFor returns a filter that passes every file whose name or text may meet the needs.
func FilterFor(needs match.Needs) Filter {
	var all []string
	for _, literals := range needs[:min(len(needs), 16)] {
		choices := make([]string, len(literals))
		for i, literal := range literals {
			choices[i] = rarestGrams(literal, max(3, gramsPerLiteral/len(literals)))
		}
		if !slices.Contains(choices, "") && len(choices) <= 200 {
			all = append(all, "("+strings.Join(choices, " OR ")+")")
		}
	}
	return Filter(strings.Join(all, " AND "))
}

func rarestGrams(literal string, count int) string {
	type rated struct {
		gram   token.Gram
		rarity int
	}
	var grams []rated
	for gram, window := range token.Grams(literal) {
		rarity := 0
		for _, b := range window {
			rarity += token.Rarity(b)
		}
		grams = append(grams, rated{gram, rarity})
	}
	slices.SortFunc(grams, func(a, b rated) int { return cmp.Or(b.rarity-a.rarity, cmp.Compare(a.gram, b.gram)) })
	grams = slices.Compact(grams)
	var tokens []byte
	for _, g := range grams[:min(len(grams), count)] {
		tokens = append(g.gram.Append(tokens), ' ')
	}
	return string(tokens)
}

// Narrow returns the ids of the files that pass a filter, in order. Files that the index has not read always do.
func (s *Snapshot) Narrow(filter Filter) ([]int64, error) {
	query := unreadToken
	if filter != "" {
		query = string(filter) + " OR " + unreadToken
	}
	// One row for all: the driver spends more on a row than FTS5 does.
	var list sql.NullString
	if err := s.tx.Get(&list, "SELECT group_concat(rowid) FROM grams WHERE grams MATCH ?", query); err != nil || !list.Valid {
		return nil, err
	}
	var ids []int64
	for digits := range strings.SplitSeq(list.String, ",") {
		ids = append(ids, integer(digits))
	}
	slices.Sort(ids)
	return ids, nil
}

// Keys returns the keys of the files with these ids, in no order.
func (s *Snapshot) Keys(ids []int64) ([]store.Key, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	list := []byte{'['}
	for _, id := range ids {
		list = append(strconv.AppendInt(list, id, 10), ',')
	}
	list[len(list)-1] = ']'
	keys, err := s.keys("SELECT files.path FROM json_each(?) CROSS JOIN files INDEXED BY files_by_id ON files.id = value", string(list))
	if err == nil && len(keys) != len(ids) {
		err = corrupt("some rows are gone")
	}
	return keys, err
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
