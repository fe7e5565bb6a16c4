package fts

import (
	"iter"

	"skillz/store"
)

// Folder is what the index knows of a folder.
type Folder struct {
	Key store.Key
	// Stamp is the folder's when it had no names but these. 0 proves nothing.
	Stamp  store.Stamp
	Files  int
	Chunks []Chunk
}

// Entries yields the folder's entries.
func (f *Folder) Entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for _, chunk := range f.Chunks {
			for entry := range chunk.Entries() {
				if !yield(entry) {
					return
				}
			}
		}
	}
}

// within is the SQL for "the column is the folder ?1, or lies under it".
func within(column string) string {
	return "(?1 = '' OR " + column + " = ?1 OR " + column + " >= ?1 || '/' AND " + column + " < ?1 || '0')"
}

// Folders hands on a folder and all those under it, in order, each as soon as it is read.
// If it fails, those that it has handed on count for nothing.
func (s *Snapshot) Folders(under store.Key, each func(*Folder)) error {
	// Each page is read once, and fresh memory for it would cost more than the read.
	if err := s.tx.Exec("PRAGMA cache_size = 16"); err != nil {
		return err
	}
	defer s.tx.Exec("PRAGMA cache_size = -2000") //nolint:errcheck // The default. A small cache is only slower.
	rows, err := s.tx.Query(`SELECT path, stamp, files, checksum, coalesce(CAST(chunk AS TEXT), '')
		FROM folders LEFT JOIN stamps ON folder = path WHERE `+within("path")+` ORDER BY path`, under)
	if err != nil {
		return err
	}
	defer rows.Close()
	var (
		folder            *Folder
		u                 unpacker
		path, blob        string
		stamp, files, sum int64
		due, all          int64 // The checksum of the folder's chunks that are yet to come, and the files so far.
	)
	for rows.Next() {
		if err := rows.Scan(&path, &stamp, &files, &sum, &blob); err != nil {
			return corrupt("%v", err)
		}
		if due == 0 {
			folder, due, all = &Folder{Key: store.Key(path), Stamp: store.Stamp(stamp), Files: int(files)}, sum, all+files
		}
		if blob != "" {
			key, chunk, checksum, err := u.unpack(blob)
			if err != nil {
				return err
			}
			if key != folder.Key {
				return errStampsGone
			}
			folder.Chunks, due = append(folder.Chunks, chunk), due^int64(checksum)
		}
		if due == 0 {
			each(folder)
		}
	}
	if rows.Err() == nil && (due != 0 || under == "" && all != int64(s.Files)) {
		return errStampsGone
	}
	return rows.Err()
}

var errStampsGone = corrupt("some stamps are gone")

// FilesUnder counts the files under a folder.
func (s *Snapshot) FilesUnder(folder store.Key) (files int, err error) {
	if folder == "" {
		return s.Files, nil
	}
	err = s.tx.Get(&files, "SELECT coalesce(sum(files), 0) FROM folders WHERE "+within("path"), folder)
	return files, err
}
