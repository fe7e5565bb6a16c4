package fts

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"strings"

	"skillz/store"
)

// Entry is what the index knows of one name in a folder.
type Entry struct {
	Name string
	Kind store.Kind // File or Dir.
	ID   int64      // Of a file's row.
	// Stamp is the file's when it was read. Unless Settled, it proves nothing.
	Stamp   store.Stamp
	Settled bool
}

// Chunk is a run of a folder's entries in name order, packed so that a search
// reads few rows and a save rewrites one. Each entry is the name's length (2
// bytes), the kind (1), settled (1), the id (5), the stamp (8) and the name,
// little-endian. In the database, the folder and a NUL come first, and a CRC-32 last.
type Chunk string

const (
	headBytes = 17
	// chunkEntries keeps a chunk to a few pages.
	chunkEntries = 512
)

// Entries yields the chunk's entries.
func (c Chunk) Entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for len(c) >= headBytes {
			head := []byte(c[:headBytes])
			end := min(headBytes+int(binary.LittleEndian.Uint16(head)), len(c))
			entry := Entry{
				Name:    string(c[headBytes:end]),
				Kind:    store.Kind(head[2]),
				Settled: head[3] == 1,
				ID:      int64(binary.LittleEndian.Uint64(head[1:]) >> 24),
				Stamp:   store.Stamp(binary.LittleEndian.Uint64(head[9:])),
			}
			if c = c[end:]; !yield(entry) {
				return
			}
		}
	}
}

func pack(folder string, entries []Entry) (blob []byte, checksum uint32) {
	blob = append([]byte(folder), 0)
	for _, entry := range entries {
		blob = binary.LittleEndian.AppendUint16(blob, uint16(len(entry.Name)))
		blob = append(blob, byte(entry.Kind), 0)
		if entry.Settled {
			blob[len(blob)-1] = 1
		}
		blob = append(binary.LittleEndian.AppendUint32(blob, uint32(entry.ID)), byte(entry.ID>>32))
		blob = append(binary.LittleEndian.AppendUint64(blob, uint64(entry.Stamp)), entry.Name...)
	}
	blob = seal(blob)
	return blob, binary.LittleEndian.Uint32(blob[len(blob)-crc32.Size:])
}

// unpacker checks blobs in one buffer. They come as text, which can be kept
// without a second copy: fresh memory is most of what a sweep pays to load them.
type unpacker struct{ buffer []byte }

func (u *unpacker) unpack(blob string) (folder store.Key, chunk Chunk, checksum uint32, err error) {
	u.buffer = append(u.buffer[:0], blob...)
	content, checksum, intact := unseal(u.buffer)
	if !intact {
		return "", "", 0, corrupt("some stamps fail their checksum")
	}
	path, entries, _ := strings.Cut(blob[:len(content)], "\x00")
	return store.Key(path), Chunk(entries), checksum, nil
}

// seal appends a CRC-32.
func seal(content []byte) []byte {
	return binary.LittleEndian.AppendUint32(content, crc32.ChecksumIEEE(content))
}

func unseal(blob []byte) (content []byte, checksum uint32, intact bool) {
	end := len(blob) - crc32.Size
	if end < 0 {
		return nil, 0, false
	}
	checksum = crc32.ChecksumIEEE(blob[:end])
	return blob[:end], checksum, checksum == binary.LittleEndian.Uint32(blob[end:])
}
