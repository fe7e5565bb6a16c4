package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"skillz/internal/fault"
	"skillz/internal/skill"
	"skillz/internal/skill/install"
)

// inFolder gives a command the flags that choose a host's skill folder, and runs it there.
func (a *app) inFolder(cmd *cobra.Command, run func(*skill.Library, install.Folder, []string) error) *cobra.Command {
	host := "hcode"
	oneOfFlag(cmd, &host, "host", "use this host's skill folder", skill.HostNames()...)
	user := cmd.Flags().Bool("user", false, "use your home folder instead of the project")
	cmd.RunE = a.withLibrary(func(_ *cobra.Command, library *skill.Library, args []string) error {
		path, err := library.Folder(host, *user)
		if err != nil {
			return err
		}
		return run(library, install.Folder{Path: path, Environ: a.Environ()}, args)
	})
	return cmd
}

// orElsewhere adds to a miss where a named skill is, if that is in another folder.
func orElsewhere(err error, library *skill.Library, folder install.Folder, names []string) error {
	for _, name := range names {
		s, findErr := library.Find(name)
		switch {
		case findErr != nil || folder.Has(name) == nil:
		case !strings.HasPrefix(s.Dir(), folder.Path+string(filepath.Separator)):
			return fault.Hintf(err, "there is one at %s; choose the folder with --user or --host", s.Dir())
		case s.Name != name:
			return fault.Hintf(err, "did you mean %s?", s.Name)
		default:
			return fault.Hintf(err, "there is one at %s, but skillz updates nothing in a category folder, and removes nothing in a linked one", s.Dir())
		}
	}
	return err
}

// skillPlace is the JSON of new and remove.
type skillPlace struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

func (a *app) skillNewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "new NAME",
		Short:   "Start a skill, and print the path of its SKILL.md",
		Example: "  skillz skill new fix-issue --description 'Fix an issue by its number'\n  skillz skill new 周报 --user",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := jsonFlag(cmd)
	description := cmd.Flags().String("description", "", "what the skill does, and when to use it")
	return a.inFolder(cmd, func(_ *skill.Library, folder install.Folder, args []string) error {
		path, err := folder.New(args[0], *description)
		if err != nil {
			return err
		}
		return printReport(a, *asJSON, skillPlace{args[0], path}, func(out *printer) { out.linef("%s", path) })
	})
}

func (a *app) skillRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "remove NAME",
		Aliases:           []string{"rm"},
		Short:             "Delete a skill's folder",
		Example:           "  skillz skill remove review\n  skillz skill remove review --user --host claude",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeSkill,
	}
	asJSON := jsonFlag(cmd)
	return a.inFolder(cmd, func(library *skill.Library, folder install.Folder, args []string) error {
		path, err := folder.Remove(args[0])
		if err != nil {
			return orElsewhere(err, library, folder, args)
		}
		return printReport(a, *asJSON, skillPlace{args[0], path}, func(out *printer) { out.linef("removed %s", path) })
	})
}

func (a *app) skillInstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install SOURCE",
		Short: "Install the skills of a folder or a git URL",
		Long: `Install the skills of a folder or a git URL: all of them, or if any is refused, none.
A different or locally edited skill of the same name is replaced only with --force.`,
		Example: `  skillz skill install ../shared/review
  skillz skill install https://example.com/team/skills.git --skill review --ref v2
  skillz skill install ./fmt --name go-fmt --user --host claude`,
		Args: cobra.ExactArgs(1),
	}
	var request install.Request
	asJSON, flags := jsonFlag(cmd), cmd.Flags()
	flags.StringSliceVar(&request.Only, "skill", nil, "install only the skill of this `NAME`, or those under this path (repeatable)")
	flags.StringVar(&request.Name, "name", "", "install a single skill under another `NAME`")
	flags.StringVar(&request.Ref, "ref", "", "the branch, tag or commit to install, and later to update from")
	flags.BoolVar(&request.Force, "force", false, "replace a different or edited skill of the same name")
	return a.inFolder(cmd, func(library *skill.Library, folder install.Folder, args []string) error {
		ctx, stop := untilSignal(cmd.Context())
		defer stop()
		request.Source, request.Dir = args[0], library.Dir()
		results, err := folder.Install(ctx, request)
		if err != nil {
			return err
		}
		return a.printInstalled(*asJSON, library, results)
	})
}

func (a *app) skillUpdateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "update [NAME...]",
		Short:             "Install skills again from their sources",
		Example:           "  skillz skill update\n  skillz skill update review --user --force",
		ValidArgsFunction: a.completeSkill,
	}
	asJSON := jsonFlag(cmd)
	force := cmd.Flags().Bool("force", false, "discard local edits")
	return a.inFolder(cmd, func(library *skill.Library, folder install.Folder, names []string) error {
		ctx, stop := untilSignal(cmd.Context())
		defer stop()
		results, err := folder.Update(ctx, names, *force)
		if err != nil {
			return orElsewhere(err, library, folder, names)
		}
		if len(results) == 0 {
			a.warnf("%s has no installed skills; choose another folder with --user or --host", folder.Path)
		}
		return a.printInstalled(*asJSON, library, results)
	})
}

func (a *app) printInstalled(asJSON bool, library *skill.Library, results []install.Result) error {
	called := map[string]*skill.Skill{}
	for _, s := range library.List().Skills {
		called[s.Name] = s
	}
	for _, r := range results {
		s := called[r.Name]
		if s == nil || r.Action == install.Unchanged {
			continue
		}
		if s.Dir() != r.Path {
			a.warnf("%s is shadowed by %s", r.Path, s.Dir())
		} else if r.Commands > 0 && (s.Scope != skill.User || skill.CameFromGit(r.Path)) {
			a.warnf("%s has commands; read them, then run 'skillz skill trust %[1]s'", r.Name)
		}
	}
	return printEach(a, asJSON, results, func(out *printer, r install.Result) { out.linef("%s %s", r.Action, r.Path) })
}
