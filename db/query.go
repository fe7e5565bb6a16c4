package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"skillz/internal/fault"
)

// Query runs a user's SQL on a connection that can write neither this database nor any other.
// First, check may refuse the snapshot that it will see. Read gets the rows of each statement in turn.
func (d *DB) Query(ctx context.Context, check func(*Tx) error, query string, read func(*sql.Rows) error) error {
	if d.path != "" {
		var err error
		if d, err = open(d.path, "ro", d.file); err != nil {
			return err
		}
		defer d.Close()
	}
	return d.withTx(ctx, readPatience, func(tx *Tx) error {
		// ATTACH and VACUUM INTO both need room for a second database.
		if _, err := sqlite.Limit(tx.conn.Conn.Conn, sqlite3.SQLITE_LIMIT_ATTACHED, 0); err != nil {
			return err
		}
		if _, err := tx.conn.ExecContext(ctx, "PRAGMA query_only = ON; PRAGMA busy_timeout = 10000; BEGIN"); err != nil {
			return err
		}
		if err := check(tx); err != nil {
			return err
		}
		for _, statement := range statements(query) {
			if err := tx.runForUser(statement, read); err != nil {
				return err
			}
		}
		return nil
	})
}

// statements cuts SQL at each semicolon outside quotes and comments.
// Given several statements at once, the driver drops the rows of all but one.
func statements(query string) []string {
	return regexp.MustCompile(`(?s)(?:'[^']*'?|"[^"]*"?|\x60[^\x60]*\x60?|\[[^\]]*\]?|--[^\n]*|/\*.*?(?:\*/|$)|[^;])+`).FindAllString(query, -1)
}

func (t *Tx) runForUser(statement string, read func(*sql.Rows) error) error {
	rows, err := t.conn.QueryContext(t.ctx, statement)
	if err != nil {
		return blame(err)
	}
	defer rows.Close()
	if err := read(rows); err != nil {
		return err
	}
	return blame(rows.Err())
}

// blame tells a mistake in the user's query from a failure of the database.
func blame(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		// The driver has no type for a parameter without a value.
		if err != nil && strings.HasPrefix(err.Error(), "missing ") {
			return fault.Usagef("bad query: it takes no parameters; write the values into it")
		}
		return err
	}
	switch code := failure.Code() & 0xff; {
	case code == sqlite3.SQLITE_READONLY, strings.Contains(failure.Error(), "too many attached"):
		return fault.Usagef("bad query: it may only read the index; to change a file, use 'skillz save'")
	case code == sqlite3.SQLITE_ERROR, code == sqlite3.SQLITE_MISMATCH, code == sqlite3.SQLITE_TOOBIG:
		reason := strings.TrimSuffix(failure.Error(), fmt.Sprintf(" (%d)", failure.Code()))
		return fault.Usagef("bad query: %s", strings.TrimPrefix(reason, "SQL logic error: "))
	}
	return err
}
