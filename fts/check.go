package fts

import (
	"bytes"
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

// VerifyRows checks that SQLite finds no damage, and that the rows, their sections and
// their grams are what the files' content gives. Postings have no checksum, so it cuts
// every file anew. Content returns what a key holds, unless its file has changed.
func (s *Snapshot) VerifyRows(content func(store.Key, Entry) (data []byte, hash string, known bool)) error {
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
	cutter, due, count := &Cutter{}, newDigest(), 0
	err := s.eachRow(func(id int64, d *Document) error {
		count++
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
		if s.sizeOf(id) != int64(len(body)) {
			return corrupt("the size of %q does not match its row", d.Key)
		}
		for gram := range strings.FieldsSeq(cutter.spellGrams(d, body)) {
			due.add(gram, id*placesPerFile%places+1)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if count != s.Files {
		return corrupt("it has %d rows for %d files", count, s.Files)
	}
	return s.expectPostings("grams", due)
}

// VerifyWords checks the postings of the words against the rows. It takes about as long as VerifyRows.
func (s *Snapshot) VerifyWords() error {
	s.exec(`CREATE VIRTUAL TABLE temp.due USING fts5(a, b, c, d, e, content = '', columnsize = 0, tokenize = 'porter unicode61');
		INSERT INTO due (due, rank) VALUES ('hashsize', 33554432)`)
	cutter, due := &Cutter{}, newDigest()
	err := s.eachRow(func(id int64, d *Document) error {
		c := cutter.columns(d, []byte(d.body.String))
		s.exec("INSERT INTO due (rowid, a, b, c, d, e) VALUES (?, ?, ?, ?, ?, ?)", id, c[0], c[1], c[2], c[3], c[4])
		return s.err
	})
	if err == nil {
		err = s.addPostings(due, "temp", "due")
	}
	if err != nil {
		return err
	}
	return s.expectPostings("files_fts", due)
}

// digest sums postings, in a way that does not depend on their order or their segments.
type digest struct {
	seed maphash.Seed
	sum  uint64
}

// A posting's place is a number from 1 to places, from its file's id and its offset there.
const places, placesPerFile = 1000003, 8191

func newDigest() *digest { return &digest{seed: maphash.MakeSeed()} }

func (d *digest) add(term string, sumOfPlaces int64) {
	d.sum += maphash.String(d.seed, term) * uint64(sumOfPlaces)
}

func (s *Snapshot) expectPostings(table string, due *digest) error {
	have := &digest{seed: due.seed}
	err := s.addPostings(have, "main", table)
	if err == nil && have.sum != due.sum {
		return corrupt("the postings in %s do not match the files", table)
	}
	return err
}

func (s *Snapshot) addPostings(to *digest, schema, table string) error {
	vocabulary := "temp." + table + "_postings"
	if err := s.tx.Exec("CREATE VIRTUAL TABLE " + vocabulary + " USING fts5vocab(" + schema + ", " + table + ", instance)"); err != nil {
		return err
	}
	rows, err := s.tx.Query("SELECT term, sum((doc * ? + coalesce(offset, 0)) % ? + 1) FROM "+vocabulary+" GROUP BY term", placesPerFile, places)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var term string
		var sum int64
		if err := rows.Scan(&term, &sum); err != nil {
			return corrupt("%v", err)
		}
		to.add(term, sum)
	}
	return rows.Err()
}
