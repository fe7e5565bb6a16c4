package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"skillz/internal/host"
	"skillz/internal/setup"
)

func (a *app) setupCommands() []*cobra.Command {
	cmd := &cobra.Command{
		Use:   "setup HOST",
		Short: "Add the hooks, the MCP server and the bundled skills to an agent",
		Long: `Add the hooks, the MCP server and the bundled skills to an agent host's configuration.
Everything else in it stays, and running this twice is the same as once.

HOST is claude, codex, cursor, copilot, gemini, opencode or hcode.`,
		Example: "  skillz setup claude\n  skillz setup codex --user --dry-run\n  skillz setup cursor --remove",
		Args:    cobra.ExactArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return host.Names(), cobra.ShellCompDirectiveNoFileComp
		},
	}
	var options setup.Options
	flags, asJSON := cmd.Flags(), jsonFlag(cmd)
	flags.BoolVar(&options.User, "user", false, "for all your projects, not in this project's shared configuration")
	flags.BoolVar(&options.DryRun, "dry-run", false, "show the change, and make none")
	flags.BoolVar(&options.Remove, "remove", false, "take out what setup added")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		env, err := a.setupEnv()
		if err != nil {
			return err
		}
		options.Host = args[0]
		result, err := setup.Run(env, options)
		if err != nil {
			return err
		}
		for _, note := range result.Notes {
			a.warnf("%s", note)
		}
		return printReport(a, *asJSON, result, func(out *printer) { printSetup(out, result, options.DryRun) })
	}
	return []*cobra.Command{cmd}
}

func (a *app) setupEnv() (setup.Env, error) {
	dir, err := a.Getwd()
	if err != nil {
		return setup.Env{}, err
	}
	executable, err := os.Executable()
	return setup.Env{Dir: dir, Getenv: a.Getenv, Executable: executable}, err
}

func printSetup(out *printer, result setup.Result, dryRun bool) {
	for _, change := range result.Changes {
		if dryRun {
			out.linef("%s", strings.TrimSuffix(strings.ReplaceAll(change.Diff, "\r\n", "\n"), "\n"))
		} else {
			out.linef("%s %s", change.Action, change.Path)
		}
	}
	if len(result.Changes) == 0 {
		out.linef("Nothing to change.")
	} else if result.Afterwards != "" && !dryRun {
		out.linef("%s", result.Afterwards)
	}
}
