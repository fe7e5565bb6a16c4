package cli

import "github.com/spf13/cobra"

// printReport prints value as JSON, or else as lines does.
func printReport[T any](a *app, asJSON bool, value T, lines func(out *printer)) error {
	if asJSON {
		return printJSON(a, value)
	}
	out := a.printer()
	lines(out)
	return out.Flush()
}

// printEach prints each value as a line of JSON, or else as line does.
func printEach[T any](a *app, asJSON bool, values []T, line func(out *printer, value T)) error {
	if asJSON {
		return printJSON(a, values...)
	}
	out := a.printer()
	for _, value := range values {
		line(out, value)
	}
	return out.Flush()
}

// completeWords offers fixed words as the values of a flag.
func completeWords(cmd *cobra.Command, flag string, words []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
