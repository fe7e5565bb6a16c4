// Package fts is the index's content: rows, stamps, grams and words. One
// transaction changes all four for a file, so a stamp always vouches for the
// postings that a snapshot shows beside it.
package fts

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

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
	Bytes    int64
	churn    int64
	gramless bool
	tx       *db.Tx
	folders  map[string]*openFolder
	sizes    sizePage // The last that was needed.
	written  bool
	err      error // The first that exec or scan met.
}

// Read runs read on a snapshot.
func Read(ctx context.Context, database *db.DB, read func(*Snapshot) error) error {
	return database.Read(ctx, func(tx *db.Tx) error {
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
	return database.Query(ctx, func(tx *db.Tx) error {
		if snapshot, err := snapshotOf(tx); err != nil || !snapshot.Includes(version) {
			return ErrRebuilt
		}
		return nil
	}, query, read)
}

func snapshotOf(tx *db.Tx) (*Snapshot, error) {
	var state struct {
		Tokens string
		Version
		Files        int
		Bytes, Churn int64
		Gramless     bool
	}
	err := tx.Get(&state, "SELECT tokens, generation, serial, files, bytes, churn, gramless IS NOT NULL AS gramless FROM state")
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, corrupt("its state is gone")
	case err == nil && state.Serial > 0 && state.Tokens != token.Version:
		return nil, db.ErrOutdated
	}
	return &Snapshot{
		Version: state.Version, Files: state.Files, Bytes: state.Bytes, churn: state.Churn, gramless: state.Gramless,
		tx: tx, folders: map[string]*openFolder{},
	}, err
}

// scan reads the one row that a query selects. Like exec, it does nothing after an error.
func (s *Snapshot) scan(into any, query string, args ...any) {
	if s.err == nil {
		s.err = s.tx.Get(into, query, args...)
	}
}

func (s *Snapshot) exec(query string, args ...any) {
	if s.err == nil {
		s.err, s.written = s.tx.Exec(query, args...), true
	}
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", db.ErrCorrupt, fmt.Sprintf(format, args...))
}
