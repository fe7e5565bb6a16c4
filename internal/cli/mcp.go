package cli

import (
	"github.com/spf13/cobra"

	"skillz/internal/mcp"
)

func (a *app) mcpCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use:   "mcp",
		Short: "Serve the store, the plan and the skills to an MCP client, on stdio",
		Long: `Serve the store, the plan and the skills to an MCP client, on stdio.

The client starts this in the project's folder; 'skillz setup HOST' arranges that.
While it runs, it is the store's watcher if there is no other.`,
		Example: `  {"mcpServers": {"skillz": {"command": "skillz", "args": ["mcp"]}}}`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			library, err := a.library()
			if err != nil {
				return err
			}
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			config := mcp.Config{
				Version: version, Dir: library.Dir(), Getenv: a.Getenv, Environ: a.Environ(), Now: a.Now,
				Warnf: a.warnf, ServeSearches: a.serveSearches,
			}
			return mcp.Serve(ctx, config, a.Stdin, a.Stdout)
		},
	}}
}
