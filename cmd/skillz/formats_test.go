//go:build unix

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The fixture was made by the first release. It must never be made again.
func TestAnIndexInTheFirstFormatStillOpens(t *testing.T) {
	for _, first := range []string{"reindex", "save note todo --append \n", "search --rank release", "sql SELECT(1)"} {
		t.Run(first, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			d.output(exec.Command("tar", "-xzf", filepath.Join("testdata", "store-v1.tar.gz"), "-C", d.project), "")
			d.expect("the search before", d.skillz("search", "release"), "note/todo:")
			d.expect("the doctor before", d.skillz("doctor"), "older skillz")
			if _, stderr, code := d.try(strings.Split(first, " ")...); code != 0 || stderr != "" {
				t.Fatalf("exit %d: %s", code, stderr)
			}
			// The files are as indexed, under new stamps. So the old rows stay, unless the index is rebuilt.
			d.expect("the status", d.skillz("status", "--json"), `"index":"ok"`)
			d.expect("the reindex", d.skillz("reindex"), "0 added, 0 changed, 0 removed; 3 files")
			for _, query := range []string{"回滚", "release"} {
				d.expect("the search", d.searchEqualsScan(query), "source=index files=3 changed=0 read=1")
			}
			d.expect("the query", d.skillz("sql", `SELECT slug, title FROM files WHERE id IN (SELECT rowid FROM files_fts('release'))`), "todo  Friday")
			d.skillz("doctor")
		})
	}
}

// The fixture was made by the first release with sections. It must never be made again.
func TestAnIndexInTheSecondFormatStillOpens(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.output(exec.Command("tar", "-xzf", filepath.Join("testdata", "store-v2.tar.gz"), "-C", d.project), "")
	d.expect("the reindex", d.skillz("reindex"), "0 added, 0 changed, 0 removed; 5 files")
	for _, query := range []string{"回滚", "heron", "walrus"} {
		d.expect("the search", d.searchEqualsScan(query), "source=index files=5 changed=0 read=1")
	}
	d.expect("the doctor", d.skillz("doctor"), "all is well")
}
