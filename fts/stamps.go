package fts

import (
	"database/sql"
	"errors"
	"slices"
	"strings"

	"skillz/store"
)

// openFolder is a folder whose entries are being looked up or changed one by one.
type openFolder struct {
	stamp, files, checksum int64
	changed                bool
	chunks                 []*openChunk
}

type openChunk struct {
	first           string
	entries         []Entry
	checksum        uint32
	loaded, changed bool
}

// Entry looks up one key. It is of kind Missing if the index does not have it.
func (s *Snapshot) Entry(key store.Key) (Entry, error) {
	_, chunk, err := s.chunkOf(key)
	if err != nil {
		return Entry{}, err
	}
	if i, found := chunk.search(key.Name()); found {
		return chunk.entries[i], nil
	}
	return Entry{}, nil
}

func (c *openChunk) search(name string) (int, bool) {
	return slices.BinarySearchFunc(c.entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
}

func (s *Snapshot) folder(path string) (*openFolder, error) {
	if folder := s.folders[path]; folder != nil {
		return folder, nil
	}
	var row struct {
		Stamp, Files, Checksum int64
		Firsts                 sql.NullString
	}
	// No name holds a slash.
	err := s.tx.Get(&row, `SELECT stamp, files, checksum, (SELECT group_concat(first || '/', '') FROM stamps WHERE folder = path) AS firsts
		FROM folders WHERE path = ?`, path)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	folder, firsts := &openFolder{stamp: row.Stamp, files: row.Files, checksum: row.Checksum}, row.Firsts
	if !firsts.Valid || !strings.HasPrefix(firsts.String, "/") {
		folder.chunks = append(folder.chunks, &openChunk{loaded: true})
	}
	for rest := firsts.String; rest != ""; {
		chunk := &openChunk{}
		chunk.first, rest, _ = strings.Cut(rest, "/")
		folder.chunks = append(folder.chunks, chunk)
	}
	s.folders[path] = folder
	return folder, nil
}

func (s *Snapshot) chunkOf(key store.Key) (*openFolder, *openChunk, error) {
	path, name := key.Split()
	folder, err := s.folder(string(path))
	if err != nil {
		return nil, nil, err
	}
	i, exact := slices.BinarySearchFunc(folder.chunks, name, func(c *openChunk, name string) int { return strings.Compare(c.first, name) })
	if !exact {
		i--
	}
	chunk := folder.chunks[i]
	if !chunk.loaded {
		var blob string
		if err := s.tx.Get(&blob, "SELECT chunk FROM stamps WHERE folder = ? AND first = ?", path, chunk.first); err != nil {
			return nil, nil, err
		}
		var packed Chunk
		if _, packed, chunk.checksum, err = new(unpacker).unpack(blob); err != nil {
			return nil, nil, err
		}
		chunk.entries, chunk.loaded = slices.Collect(packed.Entries()), true
	}
	return folder, chunk, nil
}

// setEntry records an entry, or removes the one of that name if it is of kind Missing.
func (w *Writer) setEntry(key store.Key, entry Entry) error {
	folder, chunk, err := w.chunkOf(key)
	if err != nil {
		return err
	}
	entry.Name = key.Name()
	var old Entry
	i, found := chunk.search(entry.Name)
	if found {
		old = chunk.entries[i]
	}
	switch {
	case old == entry, !found && entry.Kind == store.Missing:
		return nil
	case entry.Kind == store.Missing:
		chunk.entries = slices.Delete(chunk.entries, i, i+1)
		folder.stamp = 0 // The name may be back before the folder's own stamp has moved.
	case found:
		chunk.entries[i] = entry
	default:
		chunk.entries = slices.Insert(chunk.entries, i, entry)
	}
	if old.Kind == store.File {
		folder.files, w.Files = folder.files-1, w.Files-1
	}
	if entry.Kind == store.File {
		folder.files, w.Files = folder.files+1, w.Files+1
	}
	folder.changed, chunk.changed = true, true
	return nil
}

// SetFolderStamp records that a listing at this stamp found just the entries the index has.
func (w *Writer) SetFolderStamp(path store.Key, stamp store.Stamp) error {
	folder, err := w.folder(string(path))
	if err == nil {
		folder.stamp, folder.changed = int64(stamp), true
	}
	return err
}

func (w *Writer) saveFolder(path string, folder *openFolder) {
	for _, chunk := range folder.chunks {
		if !chunk.changed {
			continue
		}
		folder.checksum ^= int64(chunk.checksum)
		w.exec("DELETE FROM stamps WHERE folder = ? AND first = ?", path, chunk.first)
		pieces := (len(chunk.entries) + chunkEntries - 1) / chunkEntries
		for i := range pieces {
			entries := chunk.entries[i*len(chunk.entries)/pieces : (i+1)*len(chunk.entries)/pieces]
			first := chunk.first
			if i > 0 {
				first = entries[0].Name
			}
			blob, checksum := pack(path, entries)
			folder.checksum ^= int64(checksum)
			w.exec("INSERT INTO stamps VALUES (?, ?, ?)", path, first, blob)
		}
	}
	if folder.stamp == 0 && folder.checksum == 0 && folder.files == 0 {
		w.exec("DELETE FROM folders WHERE path = ?", path)
	} else {
		w.exec("REPLACE INTO folders VALUES (?, ?, ?, ?)", path, folder.stamp, folder.files, folder.checksum)
	}
}
