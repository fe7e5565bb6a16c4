// Package migrations holds the index's schema as numbered steps. A released
// step never changes; a database's user_version is the number it has had.
package migrations

import (
	"embed"
	"fmt"
	"io/fs"
)

//go:embed *.sql
var files embed.FS

// Latest is the number of the last step.
const Latest = 3

// Step returns the SQL that takes a database from version number-1 to number.
func Step(number int) (string, error) {
	names, err := fs.Glob(files, fmt.Sprintf("%04d_*.sql", number))
	if err != nil || len(names) != 1 {
		return "", fmt.Errorf("no single migration %d among %v", number, names)
	}
	step, err := files.ReadFile(names[0])
	return string(step), err
}
