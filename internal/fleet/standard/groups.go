package standard

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/author/testrun"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/extension"
)

// This file checks a standard as a whole, with all its groups, for its author.

// Find returns the folder of the standard that a path is in, or "".
func Find(m *machine.Machine, name string) string {
	if name == "" {
		return ""
	}
	for dir := m.Resolve(name); dir != path.Dir(dir); dir = path.Dir(dir) {
		has := func(file string) bool { return m.Exists(path.Join(dir, file)) }
		isGroup := path.Base(path.Dir(dir)) == groupsDir && Find(m, path.Dir(dir)) != ""
		if has(settingsFile) && has(extension.ManifestFile) && !isGroup {
			return dir
		}
		if has(".git") && !isGroup { // A group may be a submodule.
			break
		}
	}
	return ""
}

// Owning is [Find] for a path that is a standard, its settings, its tests or a part of one of its groups.
func Owning(m *machine.Machine, name string) string {
	dir := Find(m, name)
	rest, isInside := machine.Below(dir, m.Resolve(name))
	top, _, _ := strings.Cut(rest, "/")
	if !isInside || !m.Exists(name) || !slices.Contains([]string{"", settingsFile, testsDir, groupsDir}, top) {
		return ""
	}
	// Without either folder it may be a plugin that has settings.
	if !m.IsDir(path.Join(dir, testsDir)) && !m.IsDir(path.Join(dir, groupsDir)) {
		return ""
	}
	return dir
}

// loadAll returns a standard without a group, and then with each of its groups.
func loadAll(m *machine.Machine, dir string) ([]*Standard, error) {
	base, err := Load(m, dir, Base)
	if err != nil {
		return nil, err
	}
	groups, err := base.groups()
	if err != nil {
		return nil, err
	}
	all := []*Standard{base}
	for _, group := range groups {
		s, err := Load(m, dir, group)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// LintAll returns the findings of every group's build. Those that the groups share are repeated.
func LintAll(m *machine.Machine, dir string) (findings []lint.Finding, err error) {
	all, err := loadAll(m, dir)
	for _, s := range all {
		findings = append(findings, s.Lint()...)
	}
	return findings, err
}

// TestAll runs the tests that are in some files and folders, as the build of each group does.
func TestAll(m *machine.Machine, dir string, options testrun.Options, places []string) (*testrun.Report, error) {
	all, err := loadAll(m, dir)
	if err != nil {
		return nil, err
	}
	total := &testrun.Report{}
	for _, s := range all {
		report, err := s.test(nil, options, places)
		if err != nil {
			return nil, err
		}
		if report == nil {
			continue
		}
		for i := range report.Results {
			report.Results[i].Group = s.label(report.Results[i].Group)
		}
		total.Add(report)
	}
	return total, nil
}

// label puts the standard's group before the name of a group of tests.
func (s *Standard) label(name string) string {
	if s.Group == Base {
		return name
	}
	return strings.TrimSuffix(path.Join(groupsDir, s.Group)+", "+name, ", ")
}
