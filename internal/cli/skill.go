package cli

import "github.com/spf13/cobra"

func (a *app) skillCommands() []*cobra.Command { return nil }
