package indexsync

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"skillz/db"
	"skillz/fts"
)

// Query syncs, then runs a user's SQL, which cannot write. Where the index
// cannot be brought up to date, it answers from one built in memory.
func (x *Index) Query(ctx context.Context, query string, progress Progress, read func(*sql.Rows) error) error {
	if err := x.expectStore(); err != nil {
		return err
	}
	s := &syncer{manner: manner{time.Second, thorough().maxWaste}, progress: progress}
	backlog, err := x.sync(ctx, nil, s)
	if err == nil {
		if err = fts.Query(ctx, s.database, s.version, query, read); errors.Is(err, db.ErrCorrupt) {
			x.markDamaged()
		}
		if !errors.Is(err, fts.ErrRebuilt) {
			return errors.Join(withRemedy(err), backlog.Err)
		}
	}
	x.Report(err)
	s = &syncer{manner: thorough(), progress: progress}
	if s.database, err = db.Memory(); err != nil {
		return err
	}
	defer s.database.Close()
	if backlog, err = x.sync(ctx, nil, s); err != nil {
		return err
	}
	return errors.Join(fts.Query(ctx, s.database, s.version, query, read), backlog.Err)
}
