package db

import (
	"fmt"
	"strings"
	"testing"
)

// No compiler checks the calls in postings.go, so this must pass with each new driver.
func TestPostingsGiveEachPlaceOfAPhrase(t *testing.T) {
	database, err := Memory()
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	err = database.Write(t.Context(), 0, func(tx *Tx) error {
		const insert = "INSERT INTO files_fts (rowid, slug, body) VALUES (7, 'pool', 'a pool leak, pools'), (9, '', 'leak'), (5000000000, '', ?)"
		if err := tx.Exec(insert, strings.Repeat("x ", 70_000)+"pool leak"); err != nil {
			return err
		}
		for phrase, want := range map[string]string{
			`"pool"`:      "7[{0 0} {2 1} {2 3}] 5000000000[{2 70000}] ",
			`"pool leak"`: "7[{2 1}] 5000000000[{2 70000}] ",
			`"walrus"`:    "",
			`"-"`:         "",
		} {
			got := ""
			err := tx.Postings("files_fts", phrase, func(row int64, places []Place) { got += fmt.Sprintf("%d%v ", row, places) })
			if err != nil || got != want {
				t.Errorf("%s: got %q, %v; want %q", phrase, got, err, want)
			}
		}
		// A user's SQL can name the function too.
		for _, arguments := range []string{"", ", 1", ", 'x'", ", 1, 2"} {
			if tx.Exec("SELECT "+visitFunction+"(files_fts"+arguments+") FROM files_fts('pool')") == nil {
				t.Errorf("it took the arguments %q", arguments)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
