package cli

import (
	"context"
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"skillz/internal/fault"
	"skillz/internal/match"
	"skillz/internal/search"
	"skillz/internal/text"
	"skillz/store"
	indexsync "skillz/sync"
)

func (a *app) searchCommands() []*cobra.Command {
	cmd := &cobra.Command{
		Use:     "search QUERY",
		Aliases: []string{"search_files"},
		Short:   "Find files by name and by text, or rank them for a question",
		Long: `Find files by name and by text, as they are now.

Names match in any letter case, with * ? and [...] as wildcards. Text matches
literally, line by line. Exit code 1 means no match.`,
		Example: `  skillz search release
  skillz search -i --type log -C 2 timeout
  skillz search --regex 'v[0-9]+\.[0-9]+' --since 7d
  skillz search --rank "how did we fix the connection pool leak"
  skillz search --rank 连接池泄漏
  skillz search -- --force`,
		Args: takes(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	options := newSearchOptions(cmd.Flags())
	_ = cmd.RegisterFlagCompletionFunc("type", func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		return a.completeKeys(0)(cmd, nil, prefix)
	})
	cmd.RunE = a.onStore(func(cmd *cobra.Command, args []string, index *indexsync.Index) error {
		debug.SetGCPercent(400) // What a search holds stays live to its end, so collecting gains little.
		options.Query, options.Progress = args[0], a.progress()
		return a.search(cmd.Context(), index, options, index.Store, a.printer())
	})
	return []*cobra.Command{cmd}
}

// searchOptions are what a search's flags say, once they are parsed.
type searchOptions struct {
	search.Request
	flags         *pflag.FlagSet
	since         string
	stats, asJSON bool
}

func newSearchOptions(flags *pflag.FlagSet) *searchOptions {
	o := &searchOptions{flags: flags}
	flags.StringVar(&o.Type, "type", "", "search only files of this `TYPE`")
	flags.BoolVarP(&o.IgnoreCase, "ignore-case", "i", false, "match text in any letter case")
	flags.BoolVarP(&o.Regex, "regex", "E", false, "read QUERY as a Go regular expression")
	flags.BoolVar(&o.Rank, "rank", false, `best files first, for words or a question; "a phrase" is required`)
	flags.BoolVarP(&o.PathsOnly, "files-with-matches", "l", false, "print only paths")
	flags.IntVarP(&o.Context, "context", "C", 0, "print `N` lines around each match")
	flags.IntVar(&o.Limit, "limit", 0, "stop after `N` hits (10 with --rank)")
	flags.BoolVar(&o.NoIndex, "no-index", false, "scan the files")
	flags.StringVar(&o.since, "since", "", "search only files modified since `WHEN`: 7d, 12h or a date")
	flags.BoolVar(&o.stats, "stats", false, "say on stderr how the search was answered")
	flags.BoolVar(&o.asJSON, "json", false, jsonUsage)
	return o
}

// search prints the hits, with their paths under the root as shown spells it.
func (a *app) search(ctx context.Context, index *indexsync.Index, o *searchOptions, shown *store.Store, out *printer) (err error) {
	switch {
	case o.flags.Changed("type") && o.Type == "":
		return store.CheckName("type", "")
	case o.flags.Changed("limit") && o.Limit < 1:
		return fault.Usagef("--limit must be at least 1")
	case o.flags.Changed("since"):
		if o.Since, err = search.ParseSince(o.since, a.Now()); err != nil {
			return err
		}
	}
	result, err := search.Run(ctx, index, o.Request, hitPrinter(out, shown, o.Request, o.asJSON))
	if flushErr := out.Flush(); flushErr != nil {
		return flushErr
	}
	// Ten files are what a ranked search promises, so only a limit that was asked for is a cut.
	result.Cut = result.Cut && o.flags.Changed("limit")
	a.reportSearch(result, o.stats && (err == nil || fault.KindOf(err) != fault.Usage))
	if err == nil && result.Hits == 0 {
		return fault.ErrSilentMiss
	}
	return err
}

func (a *app) reportSearch(result search.Stats, stats bool) {
	if result.Cut {
		a.warnf("cut at %d hits; a higher --limit shows more", result.Hits)
	}
	if result.Unindexed {
		a.warnf("many files are not in the index; 'skillz reindex' makes searches faster")
	}
	if stats {
		fmt.Fprintf(a.Stderr, "source=%s files=%d changed=%d read=%d\n", result.Source, result.Files, result.Changed, result.Read)
	}
}

func hitPrinter(out *printer, s *store.Store, request search.Request, asJSON bool) func(search.Hit) error {
	if asJSON {
		encoder := text.NewJSONEncoder(out)
		return func(hit search.Hit) error { return encoder.Encode(hit.Record(s)) }
	}
	p := &hitWriter{printer: out, store: s, request: request}
	if out.colour {
		p.pattern, _ = request.Highlight() // The search reports a bad query.
	}
	return p.write
}

// hitWriter prints hits as grep does, under a heading for each kind.
type hitWriter struct {
	*printer
	store   *store.Store
	request search.Request
	pattern *match.Pattern
	last    search.Hit
	path    string // Of the last hit, ready to print.
}

func (w *hitWriter) write(hit search.Hit) error {
	if hit.Key != w.last.Key || hit.Kind != w.last.Kind || w.request.Context > 0 {
		w.separate(hit)
		if hit.Key != w.last.Key {
			w.path = w.paint("35", w.safeLine(w.store.Path(hit.Key)))
		}
		w.last = hit
	}
	line := append(w.AvailableBuffer(), w.path...)
	if hit.Line > 0 {
		separator := byte(':')
		if hit.Kind == search.Context {
			separator = '-'
		}
		line = append(strconv.AppendInt(append(line, separator), int64(hit.Line), 10), separator)
		line = w.appendText(line, hit.Text)
	}
	_, err := w.Write(append(line, '\n'))
	return err
}

func (w *hitWriter) separate(hit search.Hit) {
	switch {
	case w.request.PathsOnly || w.request.Rank:
	case hit.Kind == search.Title && w.last.Kind == "":
		w.WriteString("## titles\n")
	case hit.Kind != search.Title && w.last.Kind == search.Title:
		w.WriteString("\n## bodies\n")
	case w.last.Kind == "":
		w.WriteString("## bodies\n")
	case w.request.Context > 0 && hit.Line > 0 && (hit.Key != w.last.Key || hit.Line > w.last.Line+1):
		w.WriteString("--\n")
	}
}

func (w *hitWriter) appendText(line, text []byte) []byte {
	if !w.terminal {
		return append(line, text...)
	}
	done := 0
	if w.pattern != nil {
		for _, span := range w.pattern.Spans(text, -1) {
			line = append(line, w.safe(string(text[done:span[0]]))...)
			line = append(line, w.paint("1;31", w.safe(string(text[span[0]:span[1]])))...)
			done = span[1]
		}
	}
	return append(line, w.safe(strings.TrimSuffix(string(text[done:]), "\r"))...)
}
