package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"skillz/internal/frame"
	"skillz/internal/plan"
	"skillz/internal/transcript"
)

func (a *app) planCatchupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "catchup [FOLDER]",
		Short: "Show where the work stands; with a flag, what an earlier session did after that",
		Long: `Show where the work stands, from the plan's files.

With --metadata or --replay, read this project's records of Claude Code, Codex and
OpenCode instead, for what an earlier session did after it last wrote to the plan.
No record is opened without one of those flags.`,
		Example: "  skillz plan catchup\n  skillz plan catchup --metadata\n  skillz plan catchup --replay --host codex",
		Args:    cobra.MaximumNArgs(1),
	}
	var query transcript.Query
	flags, asJSON := cmd.Flags(), jsonFlag(cmd)
	metadata := flags.Bool("metadata", false, "count the entries that the plan does not know of")
	flags.BoolVar(&query.Replay, "replay", false, "print the last of those entries, shortened and with secrets redacted")
	flags.Bool("no-history", false, "open no record (the default)")
	flags.StringVar(&query.Host, "host", "", "read only the records of claude, codex or opencode")
	flags.StringVar(&query.Session, "session", "", "the `ID` of the current session, to leave out")
	cmd.MarkFlagsMutuallyExclusive("metadata", "replay", "no-history")
	completeWords(cmd, "host", transcript.Hosts())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		there := *a
		if len(args) > 0 {
			there.Getwd = func() (string, error) { return a.existingFolder(args[0]) }
		}
		return there.inProject(func(project *plan.Project, id string, _ []string) error {
			p, err := project.ForReading(id)
			if err != nil {
				return err
			}
			if !*metadata && !query.Replay {
				return a.printStanding(*asJSON, p)
			}
			query.Project, query.Plan = project, p.ID
			result, err := transcript.Unsynced(cmd.Context(), query)
			if err != nil {
				return err
			}
			return printReport(a, *asJSON, result, func(out *printer) { printUnsynced(out, result) })
		})(cmd, args)
	}
	return cmd
}

func (a *app) existingFolder(path string) (string, error) {
	dir, err := a.Getwd()
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.EvalSymlinks(path)
}

func (a *app) printStanding(asJSON bool, p *plan.Plan) error {
	if asJSON {
		report, err := p.Report()
		if err != nil {
			return err
		}
		return printJSON(a, report)
	}
	snapshot, err := p.Read()
	if err != nil {
		return err
	}
	view, err := snapshot.View()
	if err != nil {
		return err
	}
	out := a.printer()
	out.linef("%s\n%s", view, snapshot.Recent())
	return out.Flush()
}

func printUnsynced(out *printer, result transcript.Result) {
	if result.Unsynced == 0 {
		out.linef("%s", result.Explanation)
		return
	}
	out.linef("An earlier %s session has unsynced entries: %d", result.Host, result.Unsynced)
	if result.Excerpts == nil {
		out.linef("With the user's consent, 'skillz plan catchup --replay' shows the last of them.")
		return
	}
	out.linef("Session %s last wrote to the plan at record %d (%s). The last %d entries follow.\n%s",
		result.Session, result.Position, result.Anchor, len(result.Excerpts), frame.Notice)
	for _, excerpt := range result.Excerpts {
		out.linef("%s", excerpt)
	}
}
