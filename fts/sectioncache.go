package fts

import (
	"bytes"
	"database/sql"
	"iter"
	"sync"

	"skillz/store"
)

// maxCachedBytes holds the sections of some hundred megabytes of long files.
const maxCachedBytes = 16 << 20

// SectionCache keeps the sections that one version of an index has given, for any number
// of goroutines. The longest files pass nearly every filter, and to load their sections
// again was a third of a watched search.
type SectionCache struct {
	mutex   sync.Mutex
	version Version
	files   map[int64]longFile // By id.
	bytes   int
	// uses tells a process that searches again from one that would copy for nothing.
	uses int
}

// longFile has its sections packed, without their checksum.
type longFile struct {
	key    store.Key
	packed []byte
}

// each yields those of the files that have sections.
func (c *SectionCache) each(s *Snapshot, ids []int64) iter.Seq2[longFile, error] {
	return func(yield func(longFile, error) bool) {
		known, others := c.lookUp(s.Version, ids)
		for _, file := range known {
			if !yield(file, nil) {
				return
			}
		}
		if err := s.eachLong(others, func(id int64, file longFile) bool {
			c.keep(s.Version, id, file)
			return yield(file, nil)
		}); err != nil {
			yield(longFile{}, err)
		}
	}
}

func (c *SectionCache) lookUp(version Version, ids []int64) (known []longFile, others []int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.uses++; c.files == nil || c.version != version {
		c.version, c.files, c.bytes = version, map[int64]longFile{}, 0
	}
	for _, id := range ids {
		if file, isKnown := c.files[id]; isKnown {
			known = append(known, file)
		} else {
			others = append(others, id)
		}
	}
	return known, others
}

func (c *SectionCache) keep(version Version, id int64, file longFile) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.uses > 1 && c.version == version && c.bytes+len(file.packed) <= maxCachedBytes {
		c.files[id], c.bytes = longFile{file.key, bytes.Clone(file.packed)}, c.bytes+len(file.packed)
	}
}

// eachLong visits those of the files that have sections, until visit returns false. It must copy what it keeps.
func (s *Snapshot) eachLong(ids []int64, visit func(id int64, file longFile) bool) error {
	if len(ids) == 0 {
		return nil
	}
	rows, err := s.tx.Query(`SELECT value, files.path, packed FROM json_each(?) CROSS JOIN sections ON sections.id = value
		CROSS JOIN files INDEXED BY files_by_id ON files.id = value`, jsonList(ids))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		var key store.Key
		var blob sql.RawBytes
		if err := rows.Scan(&id, &key, &blob); err != nil {
			return corrupt("%v", err)
		}
		packed, _, intact := unseal(blob)
		if !intact {
			return corrupt("the sections of %q fail their checksum", key)
		}
		if !visit(id, longFile{key, packed}) {
			return nil
		}
	}
	return rows.Err()
}
