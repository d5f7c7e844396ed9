package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/config/extension"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/fleet/doctor"
	"github.com/guardrail/guardrail/internal/policy"
)

// statusRun is one run of the status command.
type statusRun struct {
	*app
	all, json bool
}

// shownPerList keeps an ordinary project on one screen.
const shownPerList = 6

func (a *app) statusCommand() *cobra.Command {
	s := &statusRun{app: a}
	command := &cobra.Command{
		Use:   "status",
		Short: "Show what is in force here, and where it comes from",
		Long: "Shows each source of settings, and the rules, entries and extensions that come of them.\n" +
			"Exits with 1 where Claude Code would not start.",
		Example: `  guardrail status
  guardrail status --all --settings ci.json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			p := a.readPolicy(command.Context(), false)
			if s.json {
				err = a.out.writeJSON(viewOfStatus(p))
			} else {
				s.print(p)
			}
			if p.Refusal != nil {
				return refusal(p)
			}
			return err
		},
	}
	command.Flags().BoolVar(&s.all, "all", false, "show every rule and extension, with skills and built-in subagents")
	command.Flags().BoolVar(&s.json, "json", false, "print everything as JSON")
	takeClaudeFlags(command)
	return command
}

func (s *statusRun) print(p *policy.Policy) {
	view := viewOfStatus(p)
	trust := "not trusted yet"
	if view.Trusted {
		trust = "trusted"
	}
	s.out.printf("%s, %s, in %s mode\n", bold(p.Machine.Display("", p.Start)), trust, view.Mode)
	if len(view.Directories) > 0 {
		s.out.printf("It also works in %s.\n", strings.Join(view.Directories, ", "))
	}
	s.printHookState(p, view.Observing)
	s.printWatchState(view.Watch)
	s.out.titled("Problems", s.problemRows(view.Problems))
	s.out.titled("Settings", sourceRows(view.Sources))
	rules := view.Rules
	s.out.titled("Rules", slices.Concat(s.ruleRows(rules.Deny), s.ruleRows(rules.Ask), s.ruleRows(rules.Allow)))
	s.printBlock(p, view.blockView)
	if !s.all {
		view.Agents = slices.DeleteFunc(view.Agents, func(agent itemView) bool {
			return agent.Scope == extension.BuiltIn
		})
		view.Skills = nil
	}
	s.out.titled("Rules that Claude Code skips", s.itemRows(view.SkippedRules))
	s.out.titled("Locks", s.itemRows(view.Locks))
	s.out.titled("Hooks", s.itemRows(view.Hooks))
	s.out.titled("MCP servers", s.itemRows(view.Servers))
	s.out.titled("Subagents", s.itemRows(view.Agents))
	s.out.titled("Skills", s.itemRows(view.Skills))
	s.out.titled("Plugins", s.itemRows(view.Plugins))
	s.printExemptions(view.Watch)
}

func (s *statusRun) printHookState(p *policy.Policy, observing bool) {
	on, state := guardState(p)
	if state == "" {
		state = "not installed, so Claude Code decides alone; run guardrail install"
	}
	style := yellow
	if on && !observing {
		style = green
	}
	s.out.printf("guardrail's hook is %s.\n", style(state))
	if observing {
		s.out.printf("%s the hook logs what it would stop, and stops nothing. "+
			"To enforce, install it again without --observe.\n", red("OBSERVE IS ON:"))
	}
}

// guardState says whether guardrail's own hook is in force, and if not, why. Where
// there is no entry for it, the state is empty.
func guardState(p *policy.Policy) (on bool, state string) {
	for _, h := range hookconfig.OwnEntries(p) {
		if h.Off != "" {
			state = "off: " + h.Off
			continue
		}
		problem := h.Problem(p)
		if problem == nil {
			return true, "on"
		}
		state = "not working: " + problemText(p, problem)
	}
	return false, state
}

func sourceRows(sources []sourceView) (rows []row) {
	for _, source := range sources {
		style := yellow
		switch source.State {
		case settings.Loaded:
			style = plain
		case settings.Absent:
			style = dim
		case settings.Discarded:
			style = red
		}
		rows = append(rows, row{plain(string(source.Scope)), style(string(source.State)), plain(source.place)})
		if source.Why != "" {
			rows = append(rows, row{{}, {}, dim(source.Why)})
		}
	}
	return rows
}

func (s *statusRun) problemRows(checks []doctor.Check) (rows []row) {
	n, rest := s.shown(len(checks))
	for _, check := range checks[:n] {
		rows = append(rows, row{statusWord(check.Status), plain(check.Detail)})
		if check.Fix != "" {
			rows = append(rows, row{{}, dim(check.Fix)})
		}
	}
	return append(rows, rest...)
}

// shown returns how many of n entries to list, and a row for the rest.
// One more entry is listed as it is, since that row would take its place.
func (s *statusRun) shown(n int) (int, []row) {
	if s.all || n <= shownPerList+1 {
		return n, nil
	}
	return shownPerList, []row{{{}, dim(fmt.Sprintf("and %d more; --all lists them", n-shownPerList))}}
}

func (s *statusRun) ruleRows(rules []*ruleView) (rows []row) {
	n, rest := s.shown(len(rules))
	for _, r := range rules[:n] {
		cells := row{verdictWord(r.Verdict), plain(s.fit(r.Text)), dim(r.place)}
		if r.Ignored != "" {
			cells = append(cells, yellow("only with guardrail"))
		}
		rows = append(rows, cells)
	}
	return append(rows, rest...)
}

func (s *statusRun) itemRows(items []itemView) (rows []row) {
	n, rest := s.shown(len(items))
	if rest != nil {
		items = offFirst(items) // What is off must not be what is left out.
	}
	for _, item := range items[:n] {
		place := cmp.Or(item.place, string(item.Scope))
		rows = append(rows, row{plain(s.fit(item.Name)), plain(s.fit(item.Detail)), dim(place)})
		if item.Off != "" {
			rows = append(rows, row{{}, red("off: " + item.Off)})
		}
		for _, note := range item.Notes {
			rows = append(rows, row{{}, yellow(note)})
		}
	}
	return append(rows, rest...)
}

func offFirst(items []itemView) []itemView {
	var off, on []itemView
	for _, item := range items {
		if item.Off != "" {
			off = append(off, item)
		} else {
			on = append(on, item)
		}
	}
	return append(off, on...)
}

// fit cuts a cell short, unless everything is asked for.
func (s *statusRun) fit(text string) string {
	if s.all {
		return text
	}
	return redact.Cut(text, 60)
}
