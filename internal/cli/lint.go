package cli

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/base/atomicfile"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/fleet/standard"
	"github.com/guardrail/guardrail/internal/policy"
)

// linting is one run of the command.
type linting struct {
	*app
	files []string

	// These hold the flags.
	scope  string
	format string
	failOn string
	reason string
	ignore []string
	accept []string
	json   bool
	all    bool
	fix    bool
	dryRun bool

	root     string // the repository, or else the current folder
	accepted *lint.Accepted
	hidden   int // findings that are accepted
}

func (a *app) lintCommand() *cobra.Command {
	l := &linting{app: a}
	command := &cobra.Command{
		Use:   "lint [flags] [file | folder]...",
		Short: "Find the rules, hooks and files that do not do what they say",
		Long: `Checks everything in force here and the standard that you are in, or else the files and
folders named, each on its own: settings, subagents, skills, hooks, plugins, standards,
marketplaces and MCP servers.
Nothing is run. Exits with 1 when there is an error.`,
		Example: `  guardrail lint
  guardrail lint .                          the project, without anybody's own settings
  guardrail lint --scope managed policy.json
  guardrail lint --fix --dry-run`,
		RunE: func(_ *cobra.Command, files []string) error {
			l.files = files
			return l.run()
		},
	}
	flags := command.Flags()
	flags.StringVar(&l.scope, "scope", "",
		"the `scope` of the settings files: user, project, local, managed, flag or plugin")
	flags.StringVar(&l.format, "format", "text", "the output's `format`: text, json, sarif or github")
	flags.BoolVar(&l.json, "json", false, "print one finding a line, as JSON")
	flags.BoolVar(&l.all, "all", false, "list every finding, however many are alike")
	flags.StringVar(&l.failOn, "fail-on", "error", "the least `severity` that exits with 1: error, warning or note")
	flags.BoolVar(&l.fix, "fix", false, "make the fixes that are proven not to widen the policy")
	flags.BoolVar(&l.dryRun, "dry-run", false, "with --fix or --accept, change no file")
	flags.StringSliceVar(&l.ignore, "ignore", nil, "leave out the findings with this `code`, for this run")
	flags.StringArrayVar(&l.accept, "accept", nil,
		"record the findings of a `code`, or at a file:line, in "+lint.AcceptedFile)
	flags.StringVar(&l.reason, "reason", "", "the `text` that --accept records with them")
	exclusive(command, "json", "format")
	takeClaudeFlags(command)
	return command
}

func (l *linting) checkFlags() error {
	for _, code := range l.ignore {
		if !slices.ContainsFunc(lint.Codes(), func(known lint.Code) bool { return string(known.Name) == code }) {
			return fmt.Errorf("%q is no code; each finding ends with its own, in brackets", code)
		}
	}
	scopes := []rule.Scope{"", rule.User, rule.Project, rule.Local, rule.Managed, rule.Flag, rule.Plugin}
	switch {
	case !slices.Contains(scopes, rule.Scope(l.scope)):
		return fmt.Errorf("%q is no scope: use user, project, local, managed, flag or plugin", l.scope)
	case !slices.Contains([]string{"text", "json", "sarif", "github"}, l.format):
		return fmt.Errorf("%q is no format: use text, json, sarif or github", l.format)
	case !slices.Contains([]string{"error", "warning", "note"}, l.failOn):
		return fmt.Errorf("%q is no severity: use error, warning or note", l.failOn)
	case l.scope != "" && len(l.files) == 0:
		return errors.New("--scope says what a file is meant as; name the file too")
	case l.dryRun && !l.fix && len(l.accept) == 0:
		return errors.New("--dry-run goes with --fix or --accept")
	}
	return nil
}

func (l *linting) run() error {
	if err := l.checkFlags(); err != nil {
		return err
	}
	if l.json {
		l.format = "json"
	}
	l.root = l.machine.Dir
	if repository := git.Find(l.machine, l.root); repository != nil {
		l.root = repository.Top
	}
	if err := atomicfile.Retry(l.record); err != nil {
		return err
	}
	if err := l.makeFixes(); err != nil {
		return err
	}
	findings, err := l.findings(l.machine)
	if err != nil {
		return err
	}
	if err := l.print(findings); err != nil {
		return err
	}
	if slices.ContainsFunc(findings, l.fails) {
		return exitStatus(1)
	}
	return nil
}

// fails reports whether a finding is at least as serious as --fail-on says.
func (l *linting) fails(f lint.Finding) bool {
	switch l.failOn {
	case "error":
		return f.Severity == lint.Error
	case "warning":
		return f.Severity <= lint.Warning
	}
	return true
}

// findings returns those that are neither accepted nor ignored.
func (l *linting) findings(m *machine.Machine) (all []lint.Finding, err error) {
	if len(l.files) == 0 {
		all, err = l.findingsHere(m)
	} else {
		all, err = l.findingsInFiles(m)
	}
	if err != nil {
		return nil, err
	}
	open := l.accepted.Open(all)
	l.hidden = len(all) - len(open)
	isIgnored := func(f lint.Finding) bool { return slices.Contains(l.ignore, string(f.Code)) }
	return slices.DeleteFunc(open, isIgnored), nil
}

// findingsHere is about all that is in force in the current folder, and the standard that it is in.
func (l *linting) findingsHere(m *machine.Machine) ([]lint.Finding, error) {
	inForce := lint.Policy(policy.Load(m, m.Dir, l.claudeFlags))
	dir := standard.Find(m, m.Dir)
	if dir == "" {
		return inForce, nil
	}
	own, err := standard.LintAll(m, dir)
	return lint.Merge(inForce, own), err
}

// findingsInFiles reads a named standard as its builds do, and not as the plugin that it looks like.
func (l *linting) findingsInFiles(m *machine.Machine) ([]lint.Finding, error) {
	var names []string
	var ofStandards []lint.Finding
	for _, name := range l.files {
		named := m.Resolve(m.Abs(m.Dir, name))
		dir := standard.Owning(m, named)
		if dir == "" || l.scope != "" {
			names = append(names, name)
			continue
		}
		found, err := standard.LintAll(m, dir)
		if err != nil {
			return nil, err
		}
		isElsewhere := func(f lint.Finding) bool { return !machine.Within(named, f.File) }
		ofStandards = append(ofStandards, slices.DeleteFunc(found, isElsewhere)...)
		// The standard's repository may be a project too.
		for _, file := range []string{settings.ProjectFile, settings.LocalFile} {
			if m.Exists(path.Join(named, file)) {
				names = append(names, path.Join(named, file))
			}
		}
	}
	found, err := lint.Files(m, rule.Scope(l.scope), names...)
	return lint.Merge(found, ofStandards), err
}

// record reads the project's list, and adds the findings that --accept names.
func (l *linting) record() (err error) {
	l.accepted, err = lint.ReadAccepted(l.machine, l.root)
	if err != nil || len(l.accept) == 0 {
		return err
	}
	findings, err := l.findings(l.machine)
	if err != nil {
		return err
	}
	for _, which := range l.accept {
		chosen := slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool {
			namesCode := which == string(f.Code)
			namesPlace := l.machine.Abs(l.machine.Dir, which) == f.File+":"+strconv.Itoa(f.Line)
			return !namesCode && !namesPlace
		})
		if len(chosen) == 0 {
			return fmt.Errorf("--accept %s names no open finding; give its code, or its file:line", which)
		}
		for _, f := range chosen {
			if err := l.accepted.Add(f, l.reason); err != nil {
				return err
			}
		}
	}
	return l.apply(l.change(l.accepted.File, l.accepted.Before, l.accepted.Data))
}

// makeFixes makes the fixes, and says which. Programs get only the findings on standard output.
func (l *linting) makeFixes() error {
	if !l.fix {
		return nil
	}
	var files []lint.FixedFile
	err := atomicfile.Retry(func() (err error) {
		files, err = lint.Fix(l.machine, l.findings)
		if err != nil {
			return err
		}
		var changes []atomicfile.Change
		for _, fixed := range files {
			changes = append(changes, l.change(fixed.File, fixed.Before, fixed.Data))
		}
		return l.apply(changes...)
	})
	if err != nil {
		return err
	}
	report := l.err
	if l.format == "text" {
		report = l.out
	}
	for _, fixed := range files {
		l.printFixed(report, fixed)
	}
	return nil
}

func (l *linting) change(file string, before, after []byte) atomicfile.Change {
	target := l.machine.Native(l.machine.Resolve(file))
	return atomicfile.Change{Path: target, Before: before, After: after, Perm: 0o644}
}

func (l *linting) apply(changes ...atomicfile.Change) error {
	if l.dryRun {
		return nil
	}
	return atomicfile.Apply(changes...)
}
