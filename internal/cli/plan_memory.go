package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"skillz/internal/fault"
	"skillz/internal/plan"
)

func (a *app) planArchiveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "archive [ID]",
		Short:             "Move a plan into the store, where later plans can find it",
		Example:           "  skillz plan archive\n  skillz plan archive 2027-01-04-fix-login",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completePlans,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.inProject(func(project *plan.Project, id string, args []string) error {
		id, err := onePlanID(id, args)
		if err != nil {
			return err
		}
		p, err := project.ForEditing(id)
		if err != nil {
			return err
		}
		archived, err := p.Archive(cmd.Context(), func(err error) { a.warnf("%v", err) })
		if err != nil {
			return err
		}
		if archived.Left != "" {
			a.warnf("%s holds other files, and was left in place", archived.Left)
		}
		return printReport(a, *asJSON, archived, func(out *printer) { out.linef("%s", strings.Join(archived.Files, "\n")) })
	})
	return cmd
}

func (a *app) planRecallCommand() *cobra.Command {
	cmd := takesText(&cobra.Command{
		Use:               "recall QUERY",
		Short:             "Search archived and live plans, best first",
		Example:           "  skillz plan recall \"why did we drop Redis\"\n  skillz plan recall 登录超时",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	limit, asJSON := cmd.Flags().Uint16("limit", 10, "the most files to list, or 0 for all"), jsonFlag(cmd)
	cmd.RunE = a.inProject(func(project *plan.Project, id string, args []string) error {
		memories, unread := project.Recall(strings.Join(args, " "), id, int(*limit))
		switch err := printEach(a, *asJSON, memories, printMemory); {
		case err != nil:
			return err
		case unread == nil && len(memories) == 0:
			return fault.ErrSilentMiss
		}
		return unread
	})
	return cmd
}

func printMemory(out *printer, memory plan.Memory) {
	out.linef("%s:%d:%s", memory.Path, memory.Line, memory.Text)
}

func printRelated(out *printer, memories []plan.Memory) {
	if len(memories) > 0 {
		out.linef("\nOther plans noted:")
	}
	for _, memory := range memories {
		printMemory(out, memory)
	}
}
