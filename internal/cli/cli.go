// Package cli is the command line: a thin front end that parses arguments,
// calls one operation and prints its result. Only this package knows cobra.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"skillz/internal/fault"
)

// version is set by the release build.
var version = "0.1.0-dev"

// Env is everything that a command knows of its process.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(key string) string
	Environ        func() []string
	Getwd          func() (string, error)
	Now            func() time.Time
}

// app is what the commands share.
type app struct {
	Env
}

// Run runs the command that args name, and returns the exit code.
func Run(ctx context.Context, args []string, env Env) int {
	a := &app{env}
	root := a.rootCommand(args)
	// Whatever fails before a command starts is a mistake in the arguments.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	root.SetArgs(protectText(root, args))
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = fault.Usagef("%w; see '%s --help'", err, cmd.CommandPath())
	}
	return a.report(err)
}

// rootCommand returns the tree of commands. Where args name one, it may lack others, which take time to build.
func (a *app) rootCommand(args []string) *cobra.Command {
	root := a.group("skillz", "The working memory of AI coding agents: files, search, plans and skills")
	for _, commands := range []func() []*cobra.Command{
		a.searchCommands, a.storeCommands, a.planCommands, a.skillCommands, a.indexCommands, a.setupCommands, a.mcpCommands,
	} {
		root.AddCommand(commands()...)
		if named, _, _ := root.Find(args[:min(1, len(args))]); named != root {
			break
		}
	}
	root.Example = `  skillz save note todo "cut the release"
  skillz search release
  skillz search --rank "how do we cut a release"
  skillz setup claude`
	root.Version = version
	root.SetVersionTemplate("skillz " + version + "\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	return root
}

// group returns a command that only holds others.
func (a *app) group(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use:                        name,
		Short:                      short,
		Args:                       cobra.ArbitraryArgs,
		SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				fmt.Fprintln(a.Stderr, cmd.UsageString())
				return fault.Usagef("no command given")
			}
			err := fault.Usagef("unknown command %q", args[0])
			if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
				return fault.Hintf(err, "did you mean '%s %s'?", cmd.CommandPath(), similar[0])
			}
			return fault.Hintf(err, "see '%s --help'", cmd.CommandPath())
		},
	}
	group.AddCommand(commands...)
	return group
}

// untilSignal returns a context that an interrupt or termination cancels. Only
// commands with something to clean up ask for one: it costs start-up time.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
