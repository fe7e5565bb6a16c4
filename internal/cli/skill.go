package cli

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"skillz/internal/fault"
	"skillz/internal/skill"
	"skillz/internal/skill/install"
)

func (a *app) skillCommands() []*cobra.Command {
	group := a.group("skill", "Find, check, render, run and install SKILL.md skills",
		a.skillListCommand(), a.skillShowCommand(), a.skillSearchCommand(), a.skillCatalogCommand(),
		a.skillRenderCommand(), a.skillRunCommand(), a.skillValidateCommand(), a.skillTrustCommand(),
		a.skillNewCommand(), a.skillInstallCommand(), a.skillUpdateCommand(), a.skillRemoveCommand())
	group.Example = `  skillz skill list
  skillz skill search "review a pull request"
  skillz skill render fix-issue 123`
	return []*cobra.Command{group}
}

// library returns the skills, with no install half done.
func (a *app) library() (*skill.Library, error) {
	dir, err := a.Getwd()
	if err != nil {
		return nil, err
	}
	library := skill.NewLibrary(dir, a.Getenv)
	if err := install.Resume(library.Folders()); err != nil {
		a.warnf("%v", err)
	}
	return library, nil
}

// withLibrary makes a command's RunE out of a function that needs the skills.
func (a *app) withLibrary(run func(*cobra.Command, *skill.Library, []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		library, err := a.library()
		if err != nil {
			return err
		}
		return run(cmd, library, args)
	}
}

// findSkill loads a skill, and warns of what loading read around.
func (a *app) findSkill(library *skill.Library, name string) (*skill.Skill, error) {
	s, err := library.Find(name)
	if err == nil {
		a.warnOf(s.Problems)
	}
	return s, err
}

func (a *app) warnOf(problems []skill.Problem) {
	for _, problem := range problems {
		problem.Severity = skill.Warning // The command goes on.
		a.warnf("%v", problem)
	}
}

func (a *app) completeSkill(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	library, err := a.library()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return library.Names(), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) skillListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the skills of this project, the user and plugins",
		Example: "  skillz skill list\n  skillz skill list --all --json",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	all := cmd.Flags().Bool("all", false, "include the skills that another of the same name hides")
	cmd.RunE = a.withLibrary(func(_ *cobra.Command, library *skill.Library, _ []string) error {
		debug.SetGCPercent(400) // A listing stays live to the end, so collecting gains little.
		listing := library.List()
		a.warnOf(listing.Problems)
		skills := listing.Skills
		if *all {
			skills = append(skills, listing.Shadowed...)
		}
		if !*asJSON {
			return a.printSkills(skills)
		}
		lines, err := skill.JSONLines(skills)
		if err == nil {
			_, err = a.Stdout.Write(lines)
		}
		return err
	})
	return cmd
}

func (a *app) printSkills(skills []*skill.Skill) error {
	const widestName = 40
	width := 0
	for _, s := range skills {
		width = min(max(width, uniseg.StringWidth(s.Name)), widestName)
	}
	out := a.printer()
	room := a.terminalWidth() - width - len("  project  ")
	for _, s := range skills {
		description := skill.Shorten(s.Description, len(s.Description))
		if s.ShadowedBy != "" {
			description = "(shadowed) " + s.Path
		}
		for limit := room; out.terminal && room > 20 && uniseg.StringWidth(description) > room; limit-- {
			description = skill.Shorten(description, limit)
		}
		out.linef("%s%*s  %-7s  %s", s.Name, max(width-uniseg.StringWidth(s.Name), 0), "", s.Scope, description)
	}
	return out.Flush()
}

func (a *app) terminalWidth() int {
	file, ok := a.Stdout.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd())) // A pipe has none.
	return width
}

func (a *app) skillShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "show NAME",
		Short:             "Show a skill: its fields, files, commands and text",
		Example:           "  skillz skill show fix-issue",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeSkill,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.withLibrary(func(_ *cobra.Command, library *skill.Library, args []string) error {
		s, err := a.findSkill(library, args[0])
		if err != nil {
			return err
		}
		return a.describeSkill(*asJSON, library, s, func(out *printer, details *skill.Details) {
			out.linef("name: %s\npath: %s\nscope: %s\ntrust: %s", s.Name, s.Path, s.Scope, details.Trust)
			if origin := details.Origin; origin != nil {
				out.linef("source: %s", strings.TrimSpace(origin.Source+" "+origin.Commit))
			}
			if s.Label != "" && s.Label != s.Name {
				out.linef("label: %s", s.Label)
			}
			out.linef("description: %s", s.Description)
			for _, field := range s.Fields {
				if field.Key != "description" && field.Key != "name" {
					out.linef("%s: %s", field.Key, field.Display())
				}
			}
			printContents(out, details)
			out.linef("\n%s", s.Body)
		})
	})
	return cmd
}

func (a *app) describeSkill(asJSON bool, library *skill.Library, s *skill.Skill, lines func(*printer, *skill.Details)) error {
	entry, err := library.Describe(s)
	if err != nil {
		return err
	}
	return printReport(a, asJSON, entry, func(out *printer) { lines(out, entry.Details) })
}

func printContents(out *printer, details *skill.Details) {
	out.linef("files:\n  %s", strings.Join(details.Files, "\n  "))
	if len(details.Commands) > 0 {
		out.linef("commands:")
	}
	for _, command := range details.Commands {
		out.linef("  line %d: %s", command.Line, strings.ReplaceAll(command.Text, "\n", "\n    "))
	}
}

func (a *app) skillSearchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "search QUERY",
		Short:   "Rank the skills by their names, descriptions and text",
		Example: "  skillz skill search \"review a pull request\"\n  skillz skill search 周报 --limit 3",
		Args:    cobra.MinimumNArgs(1),
	}
	asJSON := jsonFlag(cmd)
	limit := cmd.Flags().Int("limit", 10, "print at most `N` skills (0 for all)")
	cmd.RunE = a.withLibrary(func(_ *cobra.Command, library *skill.Library, args []string) error {
		listing := library.ListWhole()
		hits, err := skill.Search(listing.Skills, strings.Join(args, " "), *limit)
		if err != nil {
			return err
		}
		a.warnOf(listing.Problems)
		if len(hits) == 0 {
			return fault.ErrSilentMiss
		}
		return printEach(a, *asJSON, hits, func(out *printer, hit skill.Hit) {
			out.linef("%s  %s:%d:%s", hit.Name, hit.Path, hit.Line, hit.Text)
		})
	})
	return takesText(cmd)
}

func (a *app) skillCatalogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "catalog",
		Short:   "Print the listing of skills for a model's context",
		Example: "  skillz skill catalog --budget 8000",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	budget := cmd.Flags().Int("budget", 0, "shorten descriptions to fit `N` characters in all")
	cmd.RunE = a.withLibrary(func(_ *cobra.Command, library *skill.Library, _ []string) error {
		listing := library.List()
		catalog, err := skill.NewCatalog(listing.Skills, *budget)
		if err != nil {
			return err
		}
		a.warnOf(listing.Problems)
		if catalog.Shortened+catalog.Omitted > 0 {
			a.warnf("to fit the budget, descriptions shortened: %d; skills left out: %d", catalog.Shortened, catalog.Omitted)
		}
		if *asJSON {
			return printJSON(a, catalog.Entries...)
		}
		out := a.printer()
		fmt.Fprint(out, out.safe(catalog.String()))
		return out.Flush()
	})
	return cmd
}

func (a *app) skillValidateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Check skills, and print what is wrong as path:line: message",
		Long: `Check skills, and print what is wrong as path:line: message. Exits 1 on an error.

A PATH is a SKILL.md, its folder, a folder of skills, or a skill's name. Without
one, every skill that 'skill list' can see is checked. Nothing is run.`,
		Example: "  skillz skill validate\n  skillz skill validate --strict skills/",
	}
	asJSON := jsonFlag(cmd)
	strict := cmd.Flags().Bool("strict", false, "hold the skills to the Agent Skills standard")
	cmd.RunE = a.withLibrary(func(_ *cobra.Command, library *skill.Library, paths []string) error {
		checked, problems, err := library.Validate(paths, *strict)
		if err != nil {
			return err
		}
		failures := 0
		for _, problem := range problems {
			if problem.Severity == skill.Error {
				failures++
			}
		}
		err = printEach(a, *asJSON, problems, func(out *printer, problem skill.Problem) { out.linef("%v", problem) })
		if err != nil || failures == 0 {
			return err
		}
		return fault.Missf("validation failed: errors: %d; skills checked: %d", failures, checked)
	})
	return cmd
}
