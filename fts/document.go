package fts

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"unicode/utf8"

	"skillz/internal/rank"
	"skillz/internal/text"
	"skillz/internal/token"
	"skillz/store"
)

const (
	// MaxFileBytes is the size past which a file is scanned by every search, not indexed.
	MaxFileBytes = 8 << 20
	// unreadToken stands among the grams of a file whose text the index does not have.
	unreadToken = "unread"
	// gapWord stands where a run of CJK characters does in the text, and between
	// runs in the words columns. It is a private-use rune: part of a token, but of no query.
	gapWord = "\ue000"
)

// Document is a file's row and tokens.
type Document struct {
	Key                 store.Key
	title, sha256, body sql.NullString
	grams               string
	columns             [5]string // Those of files_fts.
	sections            []byte
}

// eachRow hands on each file's document as it is stored, without its tokens, in the order of the ids.
func (s *Snapshot) eachRow(visit func(id int64, d *Document) error) error {
	rows, err := s.tx.Query("SELECT id, path, title, sha256, body, packed FROM files LEFT JOIN sections USING (id) ORDER BY id")
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		d := &Document{}
		if err := rows.Scan(&id, &d.Key, &d.title, &d.sha256, &d.body, &d.sections); err != nil {
			return corrupt("%v", err)
		}
		if err := visit(id, d); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Cutter makes documents, for one goroutine.
type Cutter struct {
	grams  token.GramSet
	buffer []byte
}

// Hash returns the SHA-256 by which the index knows content.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Cut makes the document of a file with this content and hash. With no hash, the file was not read.
func (c *Cutter) Cut(key store.Key, content []byte, hash string) *Document {
	d := &Document{Key: key, sha256: sql.NullString{String: hash, Valid: hash != ""}}
	body, isText := Text(content)
	if isText && hash != "" {
		title := rank.Title(body)
		d.body, d.title = sql.NullString{String: string(body), Valid: true}, sql.NullString{String: title, Valid: title != ""}
	}
	c.tokenize(d, body)
	d.sections = c.sections(body)
	return d
}

// Text decodes a file's content. A binary file has no text.
func Text(content []byte) (body []byte, isText bool) {
	if body = text.Decode(content); bytes.IndexByte(body, 0) >= 0 {
		return nil, false
	}
	return body, true
}

// tokenize depends on nothing but the row, from which a delete must make the same tokens.
func (c *Cutter) tokenize(d *Document, body []byte) {
	d.grams, d.columns = c.spellGrams(d, body), c.columns(d, body)
}

func (c *Cutter) columns(d *Document, body []byte) [5]string {
	slug, title := []byte(d.Key.Slug()), []byte(d.title.String)
	return [...]string{c.masked(d.Key.Slug()), c.masked(d.title.String), c.masked(d.body.String), c.words(slug, title), c.words(body)}
}

func (c *Cutter) spellGrams(d *Document, body []byte) string {
	grams := c.grams.Spell([]byte(d.Key.Name()), body)
	if !d.sha256.Valid {
		return grams + unreadToken
	}
	return grams
}

// masked shrinks each run of CJK characters, which SQLite would index as one
// useless token. The number of tokens stays, so snippets stay aligned.
func (c *Cutter) masked(text string) string {
	c.buffer = c.buffer[:0]
	copied := 0
	for i := 0; i < len(text); i++ {
		if text[i] < 0xe1 {
			continue
		}
		end := i
		for r, size := utf8.DecodeRuneInString(text[end:]); token.IsCharacter(r); r, size = utf8.DecodeRuneInString(text[end:]) {
			end += size
		}
		// SQLite reads a stray continuation byte as part of the rune before it.
		if end > i && (end == len(text) || utf8.RuneStart(text[end])) {
			c.buffer = append(append(c.buffer, text[copied:i]...), gapWord...)
			copied = end
		}
		i = max(i, end-1)
	}
	if copied == 0 {
		return text
	}
	c.buffer = append(c.buffer, text[copied:]...)
	return string(c.buffer)
}

// words lists the words that SQLite's tokenizer would not find in the texts.
func (c *Cutter) words(texts ...[]byte) string {
	c.buffer = c.buffer[:0]
	afterCharacter := false
	for _, text := range texts {
		for word := range token.Words(text) {
			if word.Kind == token.Plain {
				continue
			}
			if afterCharacter && word.Kind == token.Character && !word.Joined {
				c.buffer = append(c.buffer, gapWord+" "...)
			}
			c.buffer = append(append(c.buffer, word.Text...), ' ')
			afterCharacter = word.Kind == token.Character
		}
	}
	return string(c.buffer)
}
