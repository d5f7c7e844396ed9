package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/agent/install"
	"github.com/guardrail/guardrail/internal/author/starter"
	"github.com/guardrail/guardrail/internal/author/suggest"
	"github.com/guardrail/guardrail/internal/base/atomicfile"
	"github.com/guardrail/guardrail/internal/base/fileplan"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// savingsDays is how far back init counts the prompts that it would have saved.
const savingsDays = 30

// initRun is one run of the init command.
type initRun struct {
	*app
	options      starter.Options
	scope        string
	dryRun, json bool
}

type initView struct {
	Presets  []string          `json:"presets"`
	Stacks   []string          `json:"stacks"`
	Added    []starter.Rule    `json:"added"`
	Outdated []starter.Rule    `json:"outdated"`
	Files    []string          `json:"files"`
	Notes    []string          `json:"notes"`
	Stopped  []starter.Example `json:"stopped"`
	Savings  suggest.Savings   `json:"savings"`
	Next     string            `json:"next"`
	DryRun   bool              `json:"dry_run"`
}

func (a *app) initCommand() *cobra.Command {
	s := &initRun{app: a}
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a starter policy for this project, with its tests",
		Long: `Adds rules to .claude/settings.json, and keeps all that is there.
The stacks are ` + strings.Join(starter.Stacks(), ", ") + ".",
		Example: `  guardrail init --dry-run
  guardrail init --scope user
  guardrail init --preset secrets,git --stack go`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s.options.Scope = rule.Scope(s.scope)
			// What is safe to allow in this project may not be in a stranger's.
			if !command.Flags().Changed("stack") && s.options.Scope == rule.Project {
				s.options.Stacks = starter.Detect(a.machine, a.projectDir())
			}
			return s.run()
		},
	}
	flags := command.Flags()
	flags.StringVar(&s.scope, "scope", "project", "the `scope` to write: project, or user for all your projects")
	flags.StringSliceVar(&s.options.Presets, "preset", starter.Presets(), "the `presets` to add")
	flags.StringSliceVar(&s.options.Stacks, "stack", nil,
		"the `stacks` whose builds and tests to allow; by default those found in the project")
	flags.BoolVar(&s.options.Retire, "retire", false, "remove the rules of an older starter that entries replace")
	flags.BoolVar(&s.dryRun, "dry-run", false, "show the changes and make none")
	flags.BoolVar(&s.json, "json", false, "print JSON")
	return command
}

func (s *initRun) run() error {
	before := policy.Load(s.machine, s.projectDir(), s.claudeFlags)
	var plan *starter.Plan
	err := atomicfile.Retry(func() (err error) {
		plan, err = starter.New(s.machine, s.projectDir(), s.options)
		if err != nil || s.dryRun {
			return err
		}
		return fileplan.Apply(s.machine, &plan.Plan)
	})
	if err != nil {
		return err
	}
	view := s.view(plan, before)
	if s.json {
		return s.out.writeJSON(view)
	}
	s.printChanges(plan)
	s.printOutdated(plan.Outdated)
	if !s.dryRun {
		s.printOutlook(view)
	}
	return nil
}

func (s *initRun) view(plan *starter.Plan, before *policy.Policy) initView {
	view := initView{
		Presets:  s.options.Presets,
		Stacks:   s.options.Stacks,
		Added:    plan.Added,
		Outdated: plan.Outdated,
		Notes:    plan.Notes,
		Stopped:  starter.Examples(plan.Policy),
		Savings:  s.savings(before, plan.Policy),
		Next:     s.nextCommand(),
		DryRun:   s.dryRun,
	}
	for _, change := range plan.Changes {
		view.Files = append(view.Files, s.machine.Native(change.File))
	}
	return view
}

// savings counts the recent prompts that the new policy would have saved. The policy is written
// by now, so a history that cannot be read is only worth a warning.
func (s *initRun) savings(before, after *policy.Policy) (savings suggest.Savings) {
	past := pastCalls{app: s.app, since: time.Now().AddDate(0, 0, -savingsDays)}
	source, err := past.source(before, nil)
	if err == nil {
		s.readWithProgress(source, func() { savings, err = suggest.CountSavings(source, before, after) })
	}
	if err != nil {
		s.warnf("past prompts were not counted: %v", err)
		return suggest.Savings{}
	}
	return savings
}

const installCommand = "guardrail install --approve"

// nextCommand returns the command that puts the policy in force, or else the one that proves that it is.
func (s *initRun) nextCommand() string {
	isInForce := func(entry install.Entry) bool { return entry.Off == nil }
	for _, agent := range install.All() {
		if slices.ContainsFunc(agent.Entries(s.machine), isInForce) {
			return "guardrail doctor"
		}
	}
	return installCommand
}

func (s *initRun) printChanges(plan *starter.Plan) {
	for _, change := range plan.Changes {
		s.printChange(change, s.dryRun)
	}
	for _, note := range plan.Notes {
		s.out.printf("%s %s\n", dim("note:"), note)
	}
	added := map[rule.Verdict]int{}
	for _, r := range plan.Added {
		added[r.Verdict]++
	}
	if len(plan.Added) == 0 {
		s.out.printf("Nothing to add.\n")
	} else if !s.dryRun {
		s.out.printf("Added %d deny, %d ask and %d allow rules.\n",
			added[rule.Deny], added[rule.Ask], added[rule.Allow])
	}
}

func (s *initRun) printOutdated(outdated []starter.Rule) {
	var rows []row
	for _, r := range outdated {
		rows = append(rows, row{verdictWord(r.Verdict), {text: r.Text}})
	}
	if s.options.Retire {
		verb := "Retired"
		if s.dryRun {
			verb = "Would retire"
		}
		s.out.titled(verb+", since entries now do their work", rows)
		return
	}
	s.out.titled("These rules stop harmless work too, and entries now do their work", rows)
	if len(rows) > 0 {
		s.out.printf("guardrail init --retire removes them. Keep them while some of your team lack the hook.\n")
	}
}

// printOutlook shows what the policy does for this project, and what to run next.
func (s *initRun) printOutlook(view initView) {
	var rows []row
	for _, example := range view.Stopped {
		rows = append(rows, row{verdictWord(example.Verdict), bold(example.Command), {text: short(example.Why)}})
	}
	s.out.titled("Here and now, the hook stops", rows)
	s.out.printf("\n")
	if view.Savings.Prompts > 0 {
		s.out.printf("With --approve, this policy would have saved %d of the %s of the last %d days.\n",
			view.Savings.Saved, counted(view.Savings.Prompts, "prompt"), savingsDays)
	}
	purpose := "proves that the hook holds"
	if view.Next == installCommand {
		purpose = "puts the hook in Claude Code"
	}
	s.out.printf("Next: %s %s.\n", bold(view.Next), purpose)
}
