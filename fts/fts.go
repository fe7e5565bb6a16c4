// Package fts is the index's content: rows, stamps, grams and words. One
// transaction changes all four for a file, so a stamp always vouches for the
// postings that a snapshot shows beside it.
package fts

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jmoiron/sqlx"

	"skillz/db"
	"skillz/internal/token"
)

// Version identifies one committed state of one build of the index.
type Version struct {
	Generation, Serial int64
}

// Includes reports whether v is the other version, or a later one of the same build.
func (v Version) Includes(other Version) bool {
	return v.Generation == other.Generation && v.Serial >= other.Serial
}

// Snapshot is the index at one moment, for one goroutine.
type Snapshot struct {
	Version
	Files int
	// Bytes counts the indexed text.
	Bytes      int64
	churn      int64
	gramless   bool
	tx         *sqlx.Tx
	folders    map[string]*openFolder
	statements map[string]*sql.Stmt
	written    bool
	err        error // The first that exec or scan met.
}

// Read runs read on a snapshot.
func Read(ctx context.Context, database *db.DB, read func(*Snapshot) error) error {
	return database.Read(ctx, func(tx *sqlx.Tx) error {
		snapshot, err := snapshotOf(tx)
		if err != nil {
			return err
		}
		return read(snapshot)
	})
}

// ErrRebuilt means that another process has emptied the index since a version was seen.
var ErrRebuilt = errors.New("the index was rebuilt meanwhile")

// Query runs a user's SQL, which cannot write, on a snapshot that includes version.
func Query(ctx context.Context, database *db.DB, version Version, query string, read func(*sql.Rows) error) error {
	return database.Query(ctx, func(tx *sqlx.Tx) error {
		if snapshot, err := snapshotOf(tx); err != nil || !snapshot.Includes(version) {
			return ErrRebuilt
		}
		return nil
	}, query, read)
}

func snapshotOf(tx *sqlx.Tx) (*Snapshot, error) {
	s := &Snapshot{tx: tx, folders: map[string]*openFolder{}, statements: map[string]*sql.Stmt{}}
	var tokens string
	err := tx.QueryRow("SELECT tokens, generation, serial, files, bytes, churn, gramless IS NOT NULL FROM state").
		Scan(&tokens, &s.Generation, &s.Serial, &s.Files, &s.Bytes, &s.churn, &s.gramless)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, corrupt("its state is gone")
	case err == nil && s.Serial > 0 && tokens != token.Version:
		return nil, db.ErrOutdated
	}
	return s, err
}

// prepare returns the transaction's one statement for a query, or nil after any error.
func (s *Snapshot) prepare(query string) *sql.Stmt {
	if s.err == nil && s.statements[query] == nil {
		s.statements[query], s.err = s.tx.Prepare(query)
	}
	if s.err != nil {
		return nil
	}
	return s.statements[query]
}

// scan reads the one value that a query selects.
func (s *Snapshot) scan(into any, query string, args ...any) {
	if statement := s.prepare(query); statement != nil {
		s.err = statement.QueryRow(args...).Scan(into)
	}
}

func (s *Snapshot) exec(query string, args ...any) {
	if statement := s.prepare(query); statement != nil {
		_, s.err = statement.Exec(args...)
		s.written = true
	}
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", db.ErrCorrupt, fmt.Sprintf(format, args...))
}
