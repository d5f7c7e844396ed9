// Package starter writes a first policy for a project or a user, with its tests.
package starter

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/guardrail/guardrail/internal/author/testrun"
	"github.com/guardrail/guardrail/internal/base/fileplan"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// Options say what to add, and where.
type Options struct {
	// Scope is [rule.Project] or [rule.User].
	Scope           rule.Scope
	Presets, Stacks []string
	// Retire removes the rules of [Plan.Outdated].
	Retire bool
}

// Plan is what guardrail init would write. With no changes it is already done.
type Plan struct {
	fileplan.Plan
	// Added are the rules that are new.
	Added []Rule
	// Outdated are the rules of an older starter that stop harmless work too, and that entries have replaced.
	Outdated []Rule
	// Policy is the project's, with the changes made.
	Policy *policy.Policy
}

// Rule is a rule's text, and the list that it is in.
type Rule struct {
	Verdict rule.Verdict `json:"verdict"`
	Text    string       `json:"text"`
	// InEntry is set for a rule of an entry in the guardrail block.
	InEntry bool `json:"entry,omitzero"`
}

// planner holds a plan while it is made.
type planner struct {
	Plan
	machine *machine.Machine
	dir     string // the project
	file    string // the settings that are changed
	// settings has the file's text, with the changes so far.
	settings testrun.Settings
	written  written
	// tracked returns the project's files that git tracks.
	tracked func() []string
}

// New plans to add some presets and stacks, for the project in dir. What is there stays as it
// is: a rule that is in any list, and a test file that exists.
func New(m *machine.Machine, dir string, options Options) (*Plan, error) {
	chosenPresets, err := choose(presets, "preset", options.Presets)
	if err != nil {
		return nil, err
	}
	chosenStacks, err := choose(stacks, "stack", options.Stacks)
	if err != nil {
		return nil, err
	}
	p := &planner{machine: m, dir: dir}
	p.tracked = sync.OnceValue(func() []string { return trackedFiles(m, dir) })
	if err := p.read(options.Scope); err != nil {
		return nil, err
	}
	before := p.settings.Data
	packs, err := p.addPacks(chosenPresets, chosenStacks)
	if err != nil {
		return nil, err
	}
	p.findOutdated(chosenPresets)
	if options.Retire {
		if err := p.retire(); err != nil {
			return nil, err
		}
	}
	if !bytes.Equal(before, p.settings.Data) {
		p.Changes = append(p.Changes, fileplan.Change{File: p.file, Before: before, After: p.settings.Data})
	}
	if err := p.addTests(packs, options.Retire); err != nil {
		return nil, err
	}
	p.Policy = p.policy()
	p.noteTrackedSecrets(chosenPresets)
	return &p.Plan, nil
}

// read finds the settings file of a scope, and reads it if it exists.
func (p *planner) read(scope rule.Scope) (err error) {
	m := p.machine
	folders := settings.Folders{Config: settings.ConfigDir(m, p.dir), Project: p.dir}
	isHome := m.Home != "" && m.Resolve(p.dir) == m.Resolve(m.Home)
	switch {
	case scope != rule.Project && scope != rule.User:
		return fmt.Errorf("%q is not a scope for a starter policy: use project or user", scope)
	case scope == rule.User && folders.Config == "":
		return errors.New("there is no home folder to hold your settings; set HOME")
	case scope == rule.Project && isHome:
		return errors.New("the settings in the home folder are your own, for every project; " +
			"run this in a project, or add --scope user")
	}
	p.file = folders.File(scope)
	p.settings = testrun.Settings{Scope: scope, Name: m.Display(m.Dir, p.file)}
	if m.Exists(p.file) {
		p.settings, err = testrun.ReadSettings(m, scope, p.file)
	}
	if err == nil {
		err = p.settings.Check()
	}
	if err == nil {
		p.written = readWritten(p.settings)
	}
	return err
}

// addPacks adds the rules that the settings lack. It returns the packs as they are fitted to the project.
func (p *planner) addPacks(chosenPresets, chosenStacks []pack) (fitted []pack, err error) {
	for _, preset := range chosenPresets {
		fitted = append(fitted, p.fitSecrets(preset))
	}
	if err := p.add(fitted...); err != nil {
		return nil, err
	}
	// The deny and ask rules come first, since no task that meets one is allowed.
	strict := p.policy()
	for _, stack := range chosenStacks {
		stack = p.fitTasks(stack, strict)
		if err := p.add(stack); err != nil {
			return nil, err
		}
		fitted = append(fitted, stack)
	}
	return fitted, nil
}

// policy returns what would be in force in the project, with the changes so far.
func (p *planner) policy() *policy.Policy {
	builder := policy.Builder{Machine: *p.machine}
	builder.Machine.Dir = p.dir
	if p.settings.Data != nil {
		builder.AddFile(p.file, p.settings.Data)
	}
	return builder.Build()
}

func (p *planner) notef(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}
