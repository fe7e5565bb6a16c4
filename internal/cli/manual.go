package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// ManPages returns a man page for each command, by file name. Only the release
// build calls it, so the linker leaves it out of skillz itself.
func ManPages(version, date string) map[string]string {
	root := (&app{}).rootCommand(nil)
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	pages := map[string]string{}
	for queue := []*cobra.Command{root}; len(queue) > 0; queue = queue[1:] {
		pages[pageName(queue[0])+".1"] = manPage(queue[0], version, date)
		queue = append(queue, documented(queue[0])...)
	}
	return pages
}

func pageName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

func documented(parent *cobra.Command) (commands []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			commands = append(commands, cmd)
		}
	}
	return commands
}

func manPage(cmd *cobra.Command, version, date string) string {
	var page strings.Builder
	// Each %s is text, never markup.
	write := func(format string, texts ...string) {
		args := make([]any, len(texts))
		for i, text := range texts {
			args[i] = roff(text)
		}
		fmt.Fprintf(&page, format+"\n", args...)
	}
	fmt.Fprintf(&page, ".TH %s 1 %s \"skillz %s\"\n", strings.ToUpper(pageName(cmd)), date, version)
	write(".SH NAME\n%s \\- %s", pageName(cmd), cmd.Short)
	synopsis := cmd.UseLine()
	if cmd.HasAvailableSubCommands() {
		synopsis = cmd.CommandPath() + " COMMAND"
	}
	write(".SH SYNOPSIS\n\\fB%s\\fR\n.SH DESCRIPTION", synopsis)
	for paragraph := range strings.SplitSeq(strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short+".")), "\n\n") {
		write("%s\n.sp", paragraph)
	}
	if cmd.HasAvailableSubCommands() {
		write(".SH COMMANDS")
	}
	for _, sub := range documented(cmd) {
		write(".TP\n\\fB%s\\fR(1)\n%s", pageName(sub), sub.Short)
	}
	cmd.InitDefaultHelpFlag()
	write(".SH OPTIONS")
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		name := "--" + flag.Name
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if value, usage := pflag.UnquoteUsage(flag); !flag.Hidden {
			write(".TP\n\\fB%s\\fR \\fI%s\\fR\n%s", name, value, usage)
		}
	})
	if cmd.Example != "" {
		write(".SH EXAMPLES\n.EX\n%s\n.EE", cmd.Example)
	}
	if cmd.HasParent() {
		write(".SH SEE ALSO\n\\fB%s\\fR(1)", pageName(cmd.Parent()))
	} else {
		write(".SH EXIT STATUS\n0: done. 1: not found, no match, or a check that did not pass. 2: bad arguments. 3: any other failure.")
	}
	return page.String()
}

// roff escapes text, and keeps its dashes and quotes the ASCII that one types.
func roff(text string) string {
	escaped := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n.", "\n\\&.").Replace("\n" + text)
	return escaped[1:]
}
