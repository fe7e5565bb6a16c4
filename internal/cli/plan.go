package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"skillz/internal/fault"
	"skillz/internal/plan"
)

func (a *app) planCommands() []*cobra.Command {
	group := a.group("plan", "Keep a task's plan, findings and progress on disk",
		a.planInitCommand(), a.planStatusCommand(), a.planCheckCommand(), a.planListCommand(), a.planUseCommand(),
		a.planPhaseCommand(), a.planNextCommand(), a.planFindingCommand(), a.planProgressCommand(), a.planErrorCommand(),
		a.planAttestCommand(), a.planLedgerCommand(), a.planArchiveCommand(), a.planRecallCommand(), a.planCatchupCommand())
	group.Example = `  skillz plan init "Fix login" --goal "Sessions survive a restart"
  skillz plan finding "The cookie has no expiry"
  skillz plan phase 1 complete
  skillz plan status`
	group.PersistentFlags().String("plan", "", "the plan's `ID`, or . for the root plan (default $PLAN_ID, then the active plan)")
	_ = group.RegisterFlagCompletionFunc("plan", a.completePlans)
	return []*cobra.Command{group, a.hookCommand()}
}

func (a *app) planEnv() (plan.Env, error) {
	dir, err := a.Getwd()
	return plan.Env{Dir: dir, Getenv: a.Getenv, Now: a.Now}, err
}

func (a *app) planProject() (*plan.Project, error) {
	env, err := a.planEnv()
	if err != nil {
		return nil, err
	}
	return plan.Find(env)
}

type (
	runFunc     = func(cmd *cobra.Command, args []string) error
	planChooser = func(project *plan.Project, id string) (*plan.Plan, error)
)

// inProject runs a command with the project and the value of --plan.
func (a *app) inProject(run func(project *plan.Project, id string, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		flag := cmd.Flag("plan")
		if flag.Changed && flag.Value.String() == "" {
			return fault.Usagef("--plan must not be empty")
		}
		project, err := a.planProject()
		if err != nil {
			return err
		}
		return run(project, flag.Value.String(), args)
	}
}

// onPlan runs a command with the plan that choose picks.
func (a *app) onPlan(choose planChooser, run func(p *plan.Plan, args []string) error) runFunc {
	return a.inProject(func(project *plan.Project, id string, args []string) error {
		p, err := choose(project, id)
		if err != nil {
			return err
		}
		return run(p, args)
	})
}

func (a *app) completePlans(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	project, err := a.planProject()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return project.IDs(), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) planInitCommand() *cobra.Command {
	cmd := takesText(&cobra.Command{
		Use:   "init [NAME]",
		Short: "Start a plan, in .planning/ if it has a name; never overwrites",
		Example: `  skillz plan init "Fix login" --goal "Sessions survive a restart"
  skillz plan init 修复登录 --phase 复现 --phase 修复 --phase 验证 --gated`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	var options plan.InitOptions
	flags, asJSON := cmd.Flags(), jsonFlag(cmd)
	flags.StringVar(&options.Goal, "goal", "", "what is true when the task is done")
	flags.StringArrayVar(&options.Phases, "phase", nil, "a phase's `TITLE`; repeat it for each")
	flags.StringVar(&options.Language, "lang", "", "en or zh (default: that of the name and goal)")
	flags.StringVar(&options.Template, "template", "default", "default or analytics")
	flags.BoolVar(&options.Mode.Autonomous, "autonomous", false, "attest the plan, and have hooks show it only while attested")
	flags.BoolVar(&options.Mode.Gated, "gated", false, "as --autonomous, and keep the agent going while a phase is in progress")
	cmd.MarkFlagsMutuallyExclusive("autonomous", "gated")
	completeWords(cmd, "lang", plan.Languages())
	completeWords(cmd, "template", plan.Templates())
	cmd.RunE = a.inProject(func(project *plan.Project, id string, args []string) error {
		options.Name, options.ID = strings.Join(args, ""), id
		started, err := project.Init(options)
		if err != nil {
			return err
		}
		if len(started.Kept) > 0 && started.Kept[0] == started.Path && (options.Goal != "" || options.Phases != nil) {
			a.warnf("the plan already exists, so --goal and --phase were not applied; give a NAME to start another")
		}
		return printReport(a, *asJSON, started, func(out *printer) {
			for _, path := range started.Created {
				out.linef("created %s", path)
			}
			for _, path := range started.Kept {
				out.linef("kept %s", path)
			}
			out.linef("Choose it with: --plan %s", started.ID)
			printRelated(out, started.Related)
		})
	})
	return cmd
}

func (a *app) planListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the project's plans; * marks the active one",
		Example: "  skillz plan list",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.inProject(func(project *plan.Project, id string, _ []string) error {
		listings, err := project.List(id)
		if err != nil {
			return err
		}
		width := 0
		for _, listing := range listings {
			width = max(width, len(listing.ID))
		}
		return printEach(a, *asJSON, listings, func(out *printer, listing plan.Listing) {
			marker := " "
			if listing.Active {
				marker = "*"
			}
			out.linef("%s %-*s  %d/%d  %s", marker, width, listing.ID, listing.Complete, listing.Total, listing.Title+listing.Error)
		})
	})
	return cmd
}

func (a *app) planUseCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "use ID",
		Short:             "Make a plan the active one, and this agent session's",
		Example:           "  skillz plan use 2027-01-04-fix-login",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlans,
		RunE: a.inProject(func(project *plan.Project, id string, args []string) error {
			id, err := onePlanID(id, args)
			if err != nil {
				return err
			}
			p, err := project.Use(id)
			if err != nil {
				return err
			}
			return a.printPlanFile(false, p, plan.PlanFile)
		}),
	}
}

// onePlanID returns the id that an argument or --plan gives.
func onePlanID(flag string, args []string) (string, error) {
	switch {
	case len(args) == 0:
		return flag, nil
	case args[0] == "":
		return "", fault.Usagef("the plan's id must not be empty")
	case flag != "" && flag != args[0]:
		return "", fault.Usagef("%q and --plan %q name different plans", args[0], flag)
	}
	return args[0], nil
}
