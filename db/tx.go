package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"

	"skillz/migrations"
)

// readPatience outlasts another process's recovery or closing checkpoint, which alone keep readers out.
const readPatience = 100 * time.Millisecond

// Tx is a transaction, for one goroutine. Once its context has ended, its statements fail.
type Tx struct {
	ctx  context.Context
	conn *connection
}

// statement is run without the context, for which the driver would start a goroutine.
func (t *Tx) statement(query string) (*sqlx.Stmt, error) {
	if err := t.ctx.Err(); err != nil {
		return nil, err
	}
	return t.conn.prepare(query)
}

// Get reads the one row that a query selects into a value or a struct.
func (t *Tx) Get(into any, query string, args ...any) error {
	statement, err := t.statement(query)
	if err != nil {
		return err
	}
	return statement.Get(into, args...)
}

// Query returns rows, which must be closed before the same query runs again.
func (t *Tx) Query(query string, args ...any) (*sql.Rows, error) {
	statement, err := t.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.Query(args...)
}

// Exec runs statements that select nothing.
func (t *Tx) Exec(query string, args ...any) error {
	statement, err := t.statement(query)
	if err == nil {
		_, err = statement.Exec(args...)
	}
	return err
}

// rollBack does nothing after a commit.
func (t *Tx) rollBack() {
	_ = (&Tx{context.Background(), t.conn}).Exec("ROLLBACK")
}

func (d *DB) withTx(ctx context.Context, patience time.Duration, use func(*Tx) error) error {
	return d.withConnection(ctx, patience, func(conn *connection) error {
		tx := &Tx{ctx, conn}
		defer tx.rollBack()
		return use(tx)
	})
}

// Read runs read on one snapshot of the database.
func (d *DB) Read(ctx context.Context, read func(*Tx) error) error {
	return d.withTx(ctx, readPatience, func(tx *Tx) error {
		var version int
		err := tx.Exec("BEGIN")
		if err == nil {
			err = retry(ctx, readPatience, func() (err error) {
				version, err = tx.version()
				return err
			})
		}
		switch {
		case err != nil:
			return err
		case version == 0:
			return ErrMissing
		case version < migrations.Latest:
			return ErrOutdated
		}
		return read(tx)
	})
}

// Write runs write under the database's one write lock, on the latest schema.
// It waits its turn behind others while they keep committing, and gives up with
// ErrBusy when one has held the lock for longer than patience.
func (d *DB) Write(ctx context.Context, patience time.Duration, write func(*Tx) error) error {
	return d.withTx(ctx, patience, func(tx *Tx) error {
		if err := tx.lock(patience); err != nil {
			return err
		}
		if err := tx.migrate(); err != nil {
			return err
		}
		if err := write(tx); err != nil {
			return err
		}
		return tx.Exec("COMMIT")
	})
}

func (t *Tx) lock(patience time.Duration) error {
	for seen, turns := int64(-1), 0; ; turns++ {
		err := retry(t.ctx, patience/2, func() error { return t.Exec("BEGIN IMMEDIATE") })
		before := seen
		if !errors.Is(err, ErrBusy) || patience == 0 || turns == 50 || t.Get(&seen, "PRAGMA data_version") != nil || seen == before {
			return err
		}
	}
}

func (t *Tx) version() (version int, err error) {
	if err = t.Get(&version, "PRAGMA user_version"); err == nil && version > migrations.Latest {
		err = ErrNewer
	}
	return version, err
}

func (t *Tx) migrate() error {
	version, err := t.version()
	for ; err == nil && version < migrations.Latest; version++ {
		var step string
		if step, err = migrations.Step(version + 1); err == nil {
			// Not prepared: it would be parsed against the schema that it is to change.
			_, err = t.conn.ExecContext(t.ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", step, version+1))
		}
	}
	return err
}

// retry repeats an attempt while it finds the database busy.
func retry(ctx context.Context, patience time.Duration, attempt func() error) error {
	for start := time.Now(); ; time.Sleep(min(time.Since(start)/8+time.Millisecond, 20*time.Millisecond)) {
		if err := classify(attempt()); !errors.Is(err, ErrBusy) || time.Since(start) >= patience || ctx.Err() != nil {
			return err
		}
	}
}
