package indexsync

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	"skillz/db"
	"skillz/fts"
)

var errTooManyToGuard = errors.New("there are too many files to watch one by one: after an edit through a new hard link from outside the store, run 'skillz reindex'")

// syncResult is what a watcher learns from one sync.
type syncResult struct {
	version  fts.Version
	files    int
	doubtful bool
	// swept means that it looked at every file, which alone can lift a doubt.
	swept bool
	// untidy means that the index has segments yet to merge.
	untidy bool
	took   time.Duration
	err    error
	// fatal marks an error that waiting will not mend.
	fatal bool
}

// syncReported syncs what a watcher has seen, and keeps the index compact.
func (x *Index) syncReported(ctx context.Context, report *watchReport, guard *fileGuard) syncResult {
	start := time.Now()
	s := &syncer{manner: manner{time.Second, thorough().maxWaste}}
	var backlog *Backlog
	database, err := x.open(false)
	if err == nil && !report.sweep {
		err = x.view(ctx, database, "", report, func(v *View) error {
			err := v.Survey()
			if backlog, s.Files = v.Backlog, v.Files; !v.Watched {
				backlog = nil
			}
			return err
		})
	}
	if x.isMarkedDamaged() || needsRebuild(err) {
		backlog, err = nil, x.reset(ctx, s.patience)
	}
	swept := backlog == nil
	if err == nil || errors.Is(err, db.ErrMissing) {
		if !guard.cover(backlog) {
			x.warnOfLinks.Do(func() { x.Warn(errTooManyToGuard) })
		}
		backlog, err = x.sync(ctx, backlog, s)
	}
	if needsRebuild(err) {
		x.markDamaged()
	}
	if err != nil {
		return syncResult{err: err, fatal: errors.Is(err, db.ErrNewer) || errors.Is(err, db.ErrReadOnly)}
	}
	untidy, _ := fts.Tidy(ctx, s.database) // What fails here, the next sync meets too.
	if swept || time.Since(start) > time.Second {
		_ = s.database.Checkpoint(ctx, 0) // The next one will do.
		s.database.Shrink()
		debug.FreeOSMemory()
	}
	return syncResult{
		version: s.version, files: s.Files, took: time.Since(start), untidy: untidy, swept: swept,
		doubtful: backlog.linked || s.doubtful || backlog.Err != nil,
	}
}
