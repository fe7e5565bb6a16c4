package db

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"skillz/internal/fault"
)

// Query runs a user's SQL on a connection that can write neither this database nor any other.
// First, check may refuse the snapshot that it will see.
func (d *DB) Query(ctx context.Context, check func(*sqlx.Tx) error, query string, read func(*sql.Rows) error) error {
	pool := d.pool
	if d.path != "" {
		var err error
		if pool, err = connect(d.path, "ro"); err != nil {
			return err
		}
		defer pool.Close()
	}
	conn, err := pool.Connx(ctx)
	if err != nil {
		return classify(err)
	}
	defer conn.Close()
	// ATTACH and VACUUM INTO both need room for a second database.
	if _, err := sqlite.Limit(conn.Conn, sqlite3.SQLITE_LIMIT_ATTACHED, 0); err != nil {
		return err
	}
	if _, err := conn.ExecContext(ctx, "PRAGMA query_only = ON; PRAGMA busy_timeout = 10000"); err != nil {
		return classify(err)
	}
	tx, err := conn.BeginTxx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return classify(err)
	}
	defer tx.Rollback() //nolint:errcheck // Nothing was written.
	if err := check(tx); err != nil {
		return err
	}
	rows, err := tx.QueryContext(ctx, query)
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
		return err
	}
	switch code := failure.Code() & 0xff; {
	case code == sqlite3.SQLITE_READONLY, strings.Contains(failure.Error(), "too many attached"):
		return fault.Usagef("bad query: it may only read the index; to change a file, use 'skillz save'")
	case code == sqlite3.SQLITE_ERROR:
		return fault.Usagef("bad query: %s", strings.TrimSuffix(strings.TrimPrefix(failure.Error(), "SQL logic error: "), " (1)"))
	}
	return classify(err)
}
