package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/agent/install"
	"github.com/guardrail/guardrail/internal/agent/session"
	"github.com/guardrail/guardrail/internal/base/atomicfile"
	"github.com/guardrail/guardrail/internal/base/fileplan"
	"github.com/guardrail/guardrail/internal/catalog/agentdir"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/fleet/bundle"
	"github.com/guardrail/guardrail/internal/policy"
)

// target is what install and uninstall work on.
type target struct {
	host, scope string
	dryRun      bool
}

func (t *target) addFlags(command *cobra.Command) {
	flags := command.Flags()
	agents := strings.Join(agentdir.Names(), ", ")
	flags.StringVar(&t.host, "host", agentdir.Claude, "the `agent`: "+agents+", or all that are found")
	flags.StringVar(&t.scope, "scope", "user", "the `scope`: user, project, local or managed, also called system")
	flags.BoolVar(&t.dryRun, "dry-run", false, "show the changes and make none")
}

func (t *target) ruleScope() rule.Scope {
	if t.scope == "system" { // That is the other agents' word for it.
		return rule.Managed
	}
	return rule.Scope(t.scope)
}

// agents returns the one that --host names, or for "all" those that are found.
func (t *target) agents(found func(*install.Agent) bool) ([]*install.Agent, error) {
	if t.host != "all" {
		agent, err := install.Named(t.host)
		return []*install.Agent{agent}, err
	}
	agents := slices.DeleteFunc(install.All(), func(agent *install.Agent) bool { return !found(agent) })
	if len(agents) == 0 {
		return nil, errors.New("no agent is on the PATH or has a folder in your home; name one with --host")
	}
	slices.SortFunc(agents, func(a, b *install.Agent) int { return strings.Compare(a.Name, b.Name) })
	return agents, nil
}

func (a *app) installCommand() *cobra.Command {
	var t target
	var options hookconfig.HookOptions
	command := &cobra.Command{
		Use:   "install",
		Short: "Make an agent ask guardrail before each tool call",
		Example: `  guardrail install
  guardrail install --host all
  guardrail install --watch
  guardrail install --scope project --dry-run
  sudo guardrail install --scope managed`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := options.Validate(); err != nil {
				return err
			}
			if options.Watch && t.host != agentdir.Claude && t.host != "all" {
				return errors.New("--watch is for Claude Code; start another agent with guardrail run -- AGENT")
			}
			setup := install.Setup{Scope: t.ruleScope(), HookOptions: options}
			agents, err := t.agents(func(agent *install.Agent) bool { return agent.Present(a.machine) })
			if err != nil {
				return err
			}
			return a.install(t, setup, agents)
		},
	}
	t.addFlags(command)
	addHookSwitches(command.Flags(), &options)
	return command
}

func (a *app) install(t target, setup install.Setup, agents []*install.Agent) error {
	makePlan := func(agent *install.Agent) (*fileplan.Plan, error) { return agent.Install(a.machine, setup) }
	return a.carryOut(t, agents, makePlan, func(agent *install.Agent, plan *fileplan.Plan) {
		a.reportInstalled(t, setup, agent, plan)
	})
}

func (a *app) reportInstalled(t target, setup install.Setup, agent *install.Agent, plan *fileplan.Plan) {
	if len(plan.Changes) == 0 {
		a.out.printf("The %s hook is already installed for %s.\n", t.scope, agent.Name)
	} else if !t.dryRun {
		a.out.printf("The %s hook is installed for %s. Restart the sessions that are open.\n", t.scope, agent.Name)
	}
	if setup.Observe {
		a.out.printf("%s it stops nothing. See what it would stop with guardrail log; "+
			"install again without --observe to enforce.\n", red("Observe is on:"))
	}
	if setup.Watch && agent.Name != agentdir.Claude {
		plan.Notes = append(plan.Notes, "--watch is for Claude Code; start another agent with guardrail run -- AGENT.")
	}
	a.printNotes(plan)
	if agent.Name == agentdir.Claude && !t.dryRun {
		a.reportWatch(setup.Watch)
	}
	entries := agent.Entries(a.machine)
	someIsOn := slices.ContainsFunc(entries, func(entry install.Entry) bool { return entry.Off == nil })
	if !t.dryRun && len(entries) > 0 && !someIsOn {
		off := entries[len(entries)-1].Off
		a.warnf("in this folder the hook is off: %s; %s", off.Message, off.Hint)
	}
}

func (a *app) printNotes(plan *fileplan.Plan) {
	for _, note := range plan.Notes {
		a.out.printf("%s %s\n", dim("note:"), note)
	}
}

// reportWatch warns of a watch that is meant to be on here, and is not. Without one it removes what
// the hook has kept for it, which a hook of another scope writes again.
func (a *app) reportWatch(isWanted bool) {
	if !isWanted {
		if err := session.ForgetAll(a.machine); err != nil {
			a.warnf("%s", err)
		}
		return
	}
	if off := hookconfig.WatchOf(policy.Load(a.machine, a.machine.Dir, settings.Flags{})).Off; off != nil {
		a.warnf("in this folder the watch is off: %s; %s", off.Message, off.Hint)
	}
}

func (a *app) uninstallCommand() *cobra.Command {
	var t target
	command := &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the hook from one scope",
		Example: "  guardrail uninstall --scope project",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			agents, err := t.agents(func(*install.Agent) bool { return true }) // An entry outlasts its agent.
			if err != nil {
				return err
			}
			return a.uninstall(t, agents)
		},
	}
	t.addFlags(command)
	return command
}

// uninstall fails if the scope still has a hook afterwards, in a file that install did not write.
func (a *app) uninstall(t target, agents []*install.Agent) error {
	var remaining []error
	makePlan := func(agent *install.Agent) (*fileplan.Plan, error) {
		return agent.Uninstall(a.machine, t.ruleScope())
	}
	err := a.carryOut(t, agents, makePlan, func(agent *install.Agent, plan *fileplan.Plan) {
		left := a.hooksLeft(t, agent, plan)
		switch {
		case len(left) > 0:
			remaining = append(remaining, left...)
		case len(plan.Changes) == 0:
			a.out.printf("No %s hook is installed for %s.\n", t.scope, agent.Name)
		case !t.dryRun:
			a.out.printf("The %s hook is removed from %s.\n", t.scope, agent.Name)
		}
		if agent.Name == agentdir.Claude && !t.dryRun {
			a.printNotes(plan)
			a.reportWatch(false)
		}
	})
	return cmp.Or(err, errors.Join(remaining...))
}

// hooksLeft returns an error for each of a scope's entries that a removal does not reach.
func (a *app) hooksLeft(t target, agent *install.Agent, plan *fileplan.Plan) []error {
	m := a.machine
	var left []error
	for _, entry := range agent.Entries(m) {
		changed := slices.ContainsFunc(plan.Changes, func(change fileplan.Change) bool {
			return m.Resolve(change.File) == m.Resolve(entry.File)
		})
		if entry.Scope != t.ruleScope() || changed {
			continue
		}
		fix := "install did not write it, so remove it there, or in what puts it there"
		if bundle.Synced(m, entry.File) {
			fix = "it is part of the synced policy, which guardrail managed remove takes off this machine"
		}
		entry.File = m.Display(m.Dir, entry.File)
		left = append(left, fmt.Errorf("%s: a %s hook stays for %s; %s", entry.Position, t.scope, agent.Name, fix))
	}
	return left
}

// carryOut makes a plan for each agent and applies it, or shows it under --dry-run. It changes
// nothing unless every plan can be made and applied.
func (a *app) carryOut(
	t target,
	agents []*install.Agent,
	makePlan func(*install.Agent) (*fileplan.Plan, error),
	report func(*install.Agent, *fileplan.Plan),
) error {
	plans := make([]*fileplan.Plan, len(agents))
	err := atomicfile.Retry(func() (err error) {
		for i, agent := range agents {
			plans[i], err = makePlan(agent)
			if err != nil {
				return err
			}
		}
		if t.dryRun {
			return nil
		}
		return fileplan.Apply(a.machine, plans...)
	})
	if t.ruleScope() == rule.Managed {
		err = needsAdministrator(err)
	}
	if err != nil {
		return err
	}
	for i, plan := range plans {
		for _, change := range plan.Changes {
			a.printChange(change, t.dryRun)
		}
		report(agents[i], plan)
	}
	return nil
}

// needsAdministrator adds the fix to an error from a change to the system's files.
func needsAdministrator(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; run this as an administrator", err)
	}
	return err
}

func (a *app) printChange(change fileplan.Change, dryRun bool) {
	verb := "change"
	if change.Before == nil {
		verb = "create"
	} else if change.After == nil {
		verb = "remove"
	}
	file := a.machine.Display(a.machine.Dir, change.File)
	if !dryRun {
		a.out.printf("%sd %s\n", verb, file)
		return
	}
	a.out.printf("would %s %s\n", verb, bold(file))
	removed, added := changedLines(change)
	show := func(sign styled, lines []string) {
		for _, line := range lines {
			a.out.printf("%s %s\n", sign, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		}
	}
	show(red("-"), removed)
	show(green("+"), added)
}

// changedLines returns the lines that a change replaces, and those in their place. An edit is one stretch of lines.
func changedLines(change fileplan.Change) (before, after []string) {
	before = slices.Collect(strings.Lines(string(change.Before)))
	after = slices.Collect(strings.Lines(string(change.After)))
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before = before[1:]
		after = after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before = before[:len(before)-1]
		after = after[:len(after)-1]
	}
	return before, after
}
