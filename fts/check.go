package fts

import (
	"bytes"
	"database/sql"
	"hash/maphash"
	"strings"

	"skillz/store"
)

// Probe reads the root of both tables' postings, where damage shows at once.
func (s *Snapshot) Probe() error {
	if _, err := s.Unread(); err != nil {
		return err
	}
	var count int
	return s.tx.Get(&count, "SELECT count(*) FROM files_fts WHERE files_fts MATCH 'zzzzzz'")
}

// Verify checks that SQLite finds no damage, and that the rows and postings are
// what the files' content gives. Postings have no checksum, so it cuts every
// file anew. Content returns what a key holds, unless its file has changed.
func (s *Snapshot) Verify(content func(store.Key, Entry) (data []byte, hash string, known bool)) error {
	// A query makes FTS5 drop what it cached in an earlier snapshot. Its integrity check does not.
	if err := s.Probe(); err != nil {
		return err
	}
	var verdict string
	if err := s.tx.Get(&verdict, "PRAGMA integrity_check(1)"); err != nil {
		return err
	}
	if verdict != "ok" {
		return corrupt("%s", strings.ReplaceAll(verdict, "\n", " "))
	}
	err := s.tx.Exec(`
		CREATE VIRTUAL TABLE temp.due_grams USING fts5(tokens, content = '', detail = none, columnsize = 0, tokenize = ascii);
		CREATE VIRTUAL TABLE temp.due_files_fts USING fts5(a, b, c, d, e, content = '', columnsize = 0, tokenize = 'porter unicode61');
		INSERT INTO due_grams (due_grams, rank) VALUES ('hashsize', 33554432);
		INSERT INTO due_files_fts (due_files_fts, rank) VALUES ('hashsize', 33554432)`)
	if err != nil {
		return err
	}
	if err := s.verifyRows(content); err != nil {
		return err
	}
	seed := maphash.MakeSeed()
	for _, table := range []string{"grams", "files_fts"} {
		have, err := s.digest(seed, "main", table)
		if err != nil {
			return err
		}
		due, err := s.digest(seed, "temp", "due_"+table)
		if err != nil {
			return err
		}
		if have != due {
			return corrupt("the postings in %s do not match the files", table)
		}
	}
	return nil
}

func (s *Snapshot) verifyRows(content func(store.Key, Entry) ([]byte, string, bool)) error {
	rows, err := s.tx.Query("SELECT id, path, title, sha256, body, packed FROM files LEFT JOIN sections USING (id) ORDER BY id")
	if err != nil {
		return err
	}
	defer rows.Close()
	cutter, count := &Cutter{}, 0
	for ; rows.Next() && s.err == nil; count++ {
		var id int64
		d := &Document{}
		if err := rows.Scan(&id, &d.Key, &d.title, &d.sha256, &d.body, &d.sections); err != nil {
			return corrupt("%v", err)
		}
		entry, err := s.Entry(d.Key)
		if err != nil {
			return err
		}
		if entry.ID != id {
			return corrupt("the row of %q has no stamp", d.Key)
		}
		if data, hash, known := content(d.Key, entry); known {
			if body, _ := Text(data); hash != d.sha256.String || string(body) != d.body.String {
				return corrupt("the row of %q does not match its file", d.Key)
			}
		}
		body := []byte(d.body.String)
		if !bytes.Equal(d.sections, cutter.sections(body)) {
			return corrupt("the sections of %q do not match its row", d.Key)
		}
		cutter.tokenize(d, body)
		s.exec("INSERT INTO due_grams (rowid, tokens) VALUES (?, ?)", id, d.grams)
		s.exec("INSERT INTO due_files_fts (rowid, a, b, c, d, e) VALUES (?, ?, ?, ?, ?, ?)",
			id, d.columns[0], d.columns[1], d.columns[2], d.columns[3], d.columns[4])
	}
	switch {
	case s.err != nil:
		return s.err
	case rows.Err() == nil && count != s.Files:
		return corrupt("it has %d rows for %d files", count, s.Files)
	}
	return rows.Err()
}

// digest sums a table's postings, in a way that does not depend on its segments.
func (s *Snapshot) digest(seed maphash.Seed, schema, table string) (digest uint64, err error) {
	vocabulary := "temp." + table + "_postings"
	if err := s.tx.Exec("CREATE VIRTUAL TABLE " + vocabulary + " USING fts5vocab(" + schema + ", " + table + ", instance)"); err != nil {
		return 0, err
	}
	rows, err := s.tx.Query("SELECT term, sum((doc * 8191 + coalesce(offset, 0)) % 1000003 + 1) FROM " + vocabulary + " GROUP BY term")
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	for rows.Next() {
		var term sql.RawBytes
		var sum int64
		if err := rows.Scan(&term, &sum); err != nil {
			return 0, corrupt("%v", err)
		}
		digest += maphash.Bytes(seed, term) * uint64(sum)
	}
	return digest, rows.Err()
}
