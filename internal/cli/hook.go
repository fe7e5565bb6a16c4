package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"skillz/internal/hook"
	"skillz/internal/host"
)

// payloadWait is how long a hook waits on an input that stays open without a whole payload.
const payloadWait = time.Second

func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook EVENT",
		Short: "Answer an agent host's hook: its JSON on stdin, its JSON on stdout",
		Long: `Answer an agent host's hook. 'skillz setup HOST' installs these commands.

EVENT is session-start, prompt, pre-tool, post-tool, pre-compact or stop.
The exit code is always 0, because hosts take others as a veto.`,
		Example: `  echo '{"session_id":"s1"}' | skillz hook prompt
  skillz hook stop --host codex < payload.json`,
		// Cobra would fail on a bad flag before the command could stop it.
		DisableFlagParsing: true,
	}
	cmd.ValidArgsFunction = completeHook
	hostName := cmd.Flags().String("host", "claude", "claude, codex, cursor, copilot, gemini, opencode or hcode")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		defer func() {
			if crash := recover(); crash != nil {
				a.warnf("hook: %v", crash)
			}
		}()
		err := cmd.Flags().Parse(args)
		if help, _ := cmd.Flags().GetBool("help"); help {
			return cmd.Help()
		}
		if err == nil {
			err = a.runHook(cmd.Flags().Args(), *hostName)
		}
		if err != nil {
			a.warnf("hook: %v", err)
		}
		return nil
	}
	return cmd
}

// completeHook is given the flags too, as they are not parsed.
func completeHook(_ *cobra.Command, args []string, _ string) (words []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 && args[len(args)-1] == "--host" {
		return host.Names(), cobra.ShellCompDirectiveNoFileComp
	}
	for _, kind := range hook.Kinds() {
		words = append(words, string(kind))
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) runHook(args []string, hostName string) error {
	if len(args) != 1 || !slices.Contains(hook.Kinds(), hook.Kind(args[0])) {
		return fmt.Errorf("give one event of %v", hook.Kinds())
	}
	adapter, err := host.Named(hostName)
	if err != nil {
		return err
	}
	event, err := a.readEvent(adapter, hook.Kind(args[0]))
	if err != nil {
		return err
	}
	env, err := a.planEnv()
	if err != nil && event.Dir == "" {
		return err
	}
	return adapter.Encode(a.Stdout, event.Kind, hook.Handle(env, event))
}

// readEvent takes an input that gives no payload in time for an empty one.
func (a *app) readEvent(adapter host.Host, kind hook.Kind) (hook.Event, error) {
	var event hook.Event
	done := make(chan error, 1)
	go func() {
		var err error
		event, err = adapter.Decode(kind, a.Stdin)
		done <- err
	}()
	select {
	case err := <-done:
		return event, err
	case <-time.After(payloadWait):
		event, err := adapter.Decode(kind, strings.NewReader(""))
		event.Aborted = true // What did not arrive may have said so.
		return event, err
	}
}
