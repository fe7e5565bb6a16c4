package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const textAnnotation = "takes-text"

// takesText marks a command whose arguments may be prose that starts with a
// dash, such as "- buy milk" or "---".
func takesText(cmd *cobra.Command) *cobra.Command {
	cmd.Annotations = map[string]string{textAnnotation: "true"}
	return cmd
}

// protectText moves the arguments of a takesText command behind "--". Known
// flags stay flags, and so does an unknown --word, for cobra to refuse.
func protectText(root *cobra.Command, args []string) []string {
	cmd, rest, err := root.Find(args)
	if err != nil || cmd.Annotations[textAnnotation] == "" {
		return append([]string{}, args...) // Cobra reads os.Args in place of nil.
	}
	cmd.InitDefaultHelpFlag()
	var flags, text []string
	for i := 0; i < len(rest); i++ {
		arg := rest[i]
		name, _, hasValue := strings.Cut(arg, "=")
		flag := lookupFlag(cmd, name)
		switch {
		case arg == "--":
			text = append(text, rest[i+1:]...)
			i = len(rest)
		case flag != nil && flag.NoOptDefVal == "" && !hasValue:
			if i+1 == len(rest) {
				return args // Cobra reports the missing value.
			}
			flags = append(flags, arg, rest[i+1])
			i++
		case flag != nil || isLongFlag(name):
			flags = append(flags, arg)
		default:
			text = append(text, arg)
		}
	}
	return slices.Concat(strings.Fields(cmd.CommandPath())[1:], flags, []string{"--"}, text)
}

func lookupFlag(cmd *cobra.Command, arg string) *pflag.Flag {
	if name, ok := strings.CutPrefix(arg, "--"); ok {
		return cmd.Flag(name)
	}
	if len(arg) == 2 && arg[0] == '-' {
		return cmd.Flags().ShorthandLookup(arg[1:])
	}
	return nil
}

func isLongFlag(arg string) bool {
	word, ok := strings.CutPrefix(strings.ToLower(arg), "--")
	return ok && word != "" && word[0] >= 'a' && word[0] <= 'z' &&
		strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}
