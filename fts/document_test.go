package fts

import (
	"strings"
	"testing"
	"unicode"

	"skillz/db"
	"skillz/internal/token"
	"skillz/store"
)

// Masking keeps snippets aligned only if SQLite takes each masked rune for part of a token.
func TestASnippetIsNeverMisplaced(t *testing.T) {
	var text strings.Builder
	for r := range rune(unicode.MaxRune) {
		if token.IsCharacter(r) {
			text.WriteString("a" + string(r) + "b " + string(r) + "，")
		}
	}
	text.WriteString("中\x80 ＡＢ fooBar 🦀x before walrus after")
	database, err := db.Memory()
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	var snippet string
	_, err = Write(t.Context(), database, 0, func(w *Writer) error {
		content := []byte(text.String())
		if err := w.Put(Entry{}, new(Cutter).Cut("note/a", content, Hash(content)), store.Info{}, true); err != nil {
			return err
		}
		return w.tx.Get(&snippet, "SELECT snippet(files_fts, -1, '[', ']', '', 3) FROM files_fts('walrus')")
	})
	if err != nil || snippet != "before [walrus] after" {
		t.Errorf("got %q, %v", snippet, err)
	}
}
