package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"skillz/internal/fault"
	"skillz/store"
	indexsync "skillz/sync"
)

func (a *app) storeCommands() []*cobra.Command {
	return []*cobra.Command{
		a.saveCommand(), a.getCommand(), a.listCommand(), a.removeCommand(), a.moveCommand(),
		scriptVerb("save_file TYPE SLUG [CONTENT]", a.saveCommand()), scriptVerb("get_file TYPE SLUG", a.getCommand()),
	}
}

// scriptVerb turns a command into the verb of skillz.sh, which takes no flags.
func scriptVerb(use string, cmd *cobra.Command) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: "The same as " + cmd.Name() + ", with no flags", Hidden: true, DisableFlagParsing: true,
		RunE: func(verb *cobra.Command, args []string) error {
			if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
				return verb.Help()
			}
			if err := cmd.Args(verb, args); err != nil {
				return fault.Usagef("%w", err)
			}
			return cmd.RunE(verb, args)
		},
	}
}

// takes accepts between least and most arguments, and otherwise shows which they are.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("too few arguments for '%s'", cmd.Use)
		case len(args) > most:
			return fmt.Errorf("too many arguments for '%s' (quote text that has spaces)", cmd.Use)
		}
		return nil
	}
}

func (a *app) locateStore() (*store.Store, error) {
	project, err := a.Getwd()
	if err != nil && a.Getenv("SKILLZ_DIR") == "" {
		return nil, fmt.Errorf("find the store: %w", err)
	}
	return store.Locate(a.Getenv, project), nil
}

// onStore adapts a command that works on the store and its index.
func (a *app) onStore(run func(*cobra.Command, []string, *indexsync.Index) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		s, err := a.locateStore()
		if err != nil {
			return err
		}
		index := indexsync.New(s)
		index.Warn = func(err error) { a.warnf("%v", err) }
		defer index.Close()
		if err = run(cmd, args, index); err != nil && fault.KindOf(err) == fault.Miss {
			a.pointToParentStore(s)
		}
		return err
	}
}

func (a *app) pointToParentStore(s *store.Store) {
	if s.Exists() || a.Getenv("SKILLZ_DIR") != "" {
		return
	}
	for folder := filepath.Dir(s.Root()); folder != filepath.Dir(folder); {
		folder = filepath.Dir(folder)
		root := filepath.Join(folder, store.FolderName)
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			a.warnf("there is no store here, but there is one at %s; go to %s, or set SKILLZ_DIR", root, folder)
			return
		}
	}
}

// printPath reports the file that a command has written.
func (a *app) printPath(s *store.Store, key store.Key, asJSON bool) error {
	if asJSON {
		return printJSON(a, struct {
			Type string `json:"type"`
			Slug string `json:"slug"`
			Path string `json:"path"`
		}{key.Type(), key.Slug(), s.Path(key)})
	}
	_, err := fmt.Fprintln(a.Stdout, s.Path(key))
	return err
}

func (a *app) saveCommand() *cobra.Command {
	cmd := takesText(&cobra.Command{
		Use:   "save TYPE SLUG [CONTENT]",
		Short: "Write CONTENT, or else stdin, to .skillz/TYPE/SLUG",
		Example: `  skillz save note todo "cut the release"
  go test ./... 2>&1 | skillz save log tests
  skillz save --append note todo $'\n- tag it'`,
		Args: takes(2, 3), ValidArgsFunction: a.completeKeys(1),
	})
	var options store.SaveOptions
	cmd.Flags().BoolVar(&options.Append, "append", false, "add to the end of the file")
	cmd.Flags().BoolVar(&options.New, "new", false, "write only if the file does not exist")
	cmd.Flags().StringVar(&options.IfMatch, "if-match", "", "write only if the file still has this `SHA256`")
	cmd.MarkFlagsMutuallyExclusive("new", "if-match")
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.onStore(func(cmd *cobra.Command, args []string, index *indexsync.Index) error {
		key, err := store.NewKey(args[0], args[1])
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("if-match") && options.IfMatch == "" {
			return fault.Usagef("--if-match must not be empty")
		}
		content := a.Stdin
		if len(args) == 3 {
			content = strings.NewReader(args[2])
		}
		if err := index.Save(cmd.Context(), key, content, options); err != nil {
			return err
		}
		return a.printPath(index.Store, key, *asJSON)
	})
	return cmd
}

func (a *app) getCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get TYPE SLUG",
		Short:   "Print a file's exact bytes",
		Example: "  skillz get note todo\n  skillz get log tests --lines 120:160",
		Args:    takes(2, 2), ValidArgsFunction: a.completeKeys(1),
	}
	spec := cmd.Flags().String("lines", "", "print only lines `A:B`, counted from 1")
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.onStore(func(cmd *cobra.Command, args []string, index *indexsync.Index) error {
		key, err := store.NewKey(args[0], args[1])
		var lines store.Lines
		if err == nil && cmd.Flags().Changed("lines") {
			lines, err = store.ParseLines(*spec)
		}
		if err != nil {
			return err
		}
		if *asJSON {
			document, err := index.Store.Document(key, lines)
			if err != nil {
				return err
			}
			return printJSON(a, document)
		}
		file, err := index.Store.Open(key)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		// Output that is appended to this very file would never let it end. Hiding the file's
		// type also keeps the kernel from lending its pages to a pipe, where an edit would show.
		return lines.Copy(a.Stdout, io.NewSectionReader(file, 0, info.Size()))
	})
	return cmd
}

func (a *app) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ls [TYPE]",
		Short:   "List files, with size and modification time",
		Example: "  skillz ls\n  skillz ls note --json",
		Args:    takes(0, 1), ValidArgsFunction: a.completeKeys(0),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.onStore(func(_ *cobra.Command, args []string, index *indexsync.Index) error {
		var under store.Key
		if len(args) == 1 {
			if err := store.CheckName("type", args[0]); err != nil {
				return err
			}
			under = store.Key(args[0])
		}
		entries, unreadable := index.Store.List(under)
		if len(entries) == 0 && unreadable == nil {
			if under != "" {
				return fault.Missf("%s: %w", index.Store.Path(under), store.ErrNotFound)
			}
			a.pointToParentStore(index.Store)
		}
		if err := a.printEntries(entries, *asJSON); err != nil {
			return err
		}
		return unreadable
	})
	return cmd
}

func (a *app) printEntries(entries []store.Entry, asJSON bool) error {
	zone := a.Now().Location()
	return printEach(a, asJSON, entries, func(out *printer, entry store.Entry) {
		fmt.Fprintf(out, "%9d  %s  %s\n", entry.Size, entry.ModTime.In(zone).Format("2006-01-02 15:04"), out.safeLine(entry.Path))
	})
}

func (a *app) removeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rm TYPE SLUG",
		Short:   "Delete a file",
		Example: "  skillz rm note todo",
		Args:    takes(2, 2), ValidArgsFunction: a.completeKeys(1),
		RunE: a.onStore(func(cmd *cobra.Command, args []string, index *indexsync.Index) error {
			key, err := store.NewKey(args[0], args[1])
			if err != nil {
				return err
			}
			return index.Remove(cmd.Context(), key)
		}),
	}
}

func (a *app) moveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mv TYPE SLUG TYPE SLUG",
		Short:   "Rename a file, never over another unless forced",
		Example: "  skillz mv draft release-notes note release-notes",
		Args:    takes(4, 4), ValidArgsFunction: a.completeKeys(2),
	}
	force := cmd.Flags().Bool("force", false, "replace the file that has the new name")
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.onStore(func(cmd *cobra.Command, args []string, index *indexsync.Index) error {
		from, err := store.NewKey(args[0], args[1])
		if err != nil {
			return err
		}
		to, err := store.NewKey(args[2], args[3])
		if err == nil {
			err = index.Move(cmd.Context(), from, to, *force)
		}
		if err != nil {
			return err
		}
		return a.printPath(index.Store, to, *asJSON)
	})
	return cmd
}

// completeKeys completes so many TYPE SLUG pairs, or with 0 a lone TYPE.
func (a *app) completeKeys(pairs int) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, prefix string) (names []string, _ cobra.ShellCompDirective) {
		s, err := a.locateStore()
		if err != nil || len(args) >= max(1, 2*pairs) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		under, wanted := store.Key(""), store.Dir
		if len(args)%2 == 1 {
			under, wanted = store.Key(args[len(args)-1]), store.File
		}
		if folder, err := s.OpenFolder(under); err == nil {
			defer folder.Close()
			_ = folder.List(func(name string, kind store.Kind) { // A completion has no way to fail.
				if kind == wanted && strings.HasPrefix(name, prefix) && store.CheckName("", name) == nil {
					names = append(names, name)
				}
			})
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
