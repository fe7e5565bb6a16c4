package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"skillz/internal/fault"
	indexsync "skillz/sync"
)

func (a *app) indexCommands() []*cobra.Command {
	return []*cobra.Command{a.reindexCommand(), a.statusCommand(), a.watchCommand(), a.sqlCommand(), a.doctorCommand()}
}

// progress returns a bar for a long sync, if there is a terminal to show it.
func (a *app) progress() indexsync.Progress {
	var bar *progressbar.ProgressBar
	return func(done, total int) {
		if bar == nil && total > indexsync.LargeBacklog/4 && isTerminal(a.Stderr) {
			bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(a.Stderr),
				progressbar.OptionSetDescription("indexing"), progressbar.OptionShowCount(),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		if bar != nil {
			_ = bar.Set(done) // Only a courtesy.
		}
	}
}

func (a *app) reindexCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "reindex",
		Short:   "Bring the index up to date with the files",
		Example: "  skillz reindex\n  skillz reindex --full",
		Args:    takes(0, 0),
	}
	full := cmd.Flags().Bool("full", false, "trust nothing in the index, and leave no trace of removed text in it")
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.onStore(func(cmd *cobra.Command, _ []string, index *indexsync.Index) error {
		summary, err := index.Reindex(cmd.Context(), *full, a.progress())
		if err != nil {
			return err
		}
		return printReport(a, *asJSON, summary, func(out *printer) {
			out.linef("%d added, %d changed, %d removed; %d files in all", summary.Added, summary.Changed, summary.Removed, summary.Files)
		})
	})
	return cmd
}

func (a *app) statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Describe the store, its index and its watcher",
		Example: "  skillz status --json",
		Args:    takes(0, 0),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.onStore(func(cmd *cobra.Command, _ []string, index *indexsync.Index) error {
		status, unreadable := index.Status(cmd.Context())
		a.pointToParentStore(index.Store)
		return errors.Join(printReport(a, *asJSON, status, func(out *printer) { printStoreStatus(out, status) }), unreadable)
	})
	return cmd
}

func printStoreStatus(out *printer, status indexsync.Status) {
	out.linef("store     %s", status.Root)
	out.linef("files     %d (%s)", status.Files, byteSize(status.Bytes))
	out.linef("index     %s (%s)", status.Index, byteSize(status.IndexBytes))
	out.linef("stale     %d", status.Stale)
	out.linef("watching  %s", map[bool]string{true: "yes", false: "no"}[status.Watching])
	if status.Oversized > 0 {
		out.linef("scanned   %d (too large to index)", status.Oversized)
	}
	for _, path := range status.Skipped {
		out.linef("skipped   %s (a link, pipe or device)", path)
	}
}

func byteSize(bytes int64) string {
	size, units := float64(bytes), []string{"bytes", "kB", "MB", "GB", "TB"}
	if bytes < 1000 {
		return fmt.Sprint(bytes, " ", units[0])
	}
	for ; size >= 1000 && len(units) > 1; units = units[1:] {
		size /= 1000
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}

func (a *app) watchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "watch",
		Short: "Keep the index current, so that searches need not check every file",
		Long: `Stay in the foreground and keep the index current.

Searches on this store notice the watcher and ask it what has changed. They stay
right if it is stopped, killed or behind. It needs Linux and a local disk.`,
		Example: "  skillz watch &\n  skillz search --stats release",
		Args:    takes(0, 0),
		RunE: a.onStore(func(cmd *cobra.Command, _ []string, index *indexsync.Index) error {
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			err := index.Watch(ctx, indexsync.Attendant{
				Ready:  func(files int) { a.warnf("watching %d files in %s", files, index.Store.Root()) },
				Search: a.serveSearches(index),
			})
			if errors.Is(err, indexsync.ErrWatched) {
				return fault.Missf("%w", err)
			}
			return err
		}),
	}
}
