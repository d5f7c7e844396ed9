package starter

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/author/testrun"
	"github.com/guardrail/guardrail/internal/base/fileplan"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// addTests plans a test file for each pack that has none. The folder is beside the settings, in either scope.
func (p *planner) addTests(packs []pack, retire bool) (err error) {
	var subject testrun.Subject
	if p.settings.Scope == rule.Project {
		subject, err = testrun.ReadProject(p.machine, p.dir)
		if err != nil {
			return err
		}
	}
	subject.Settings = []testrun.Settings{p.settings}
	for _, each := range packs {
		name := path.Join(path.Dir(p.file), path.Base(testrun.Folder), each.name+".yaml")
		if !p.machine.Exists(name) {
			err = p.addTestFile(name, each, subject)
		} else if retire {
			err = p.Edit(p.machine, name, p.withoutRetiredTests)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addTestFile plans a pack's test file, without the tests that the team's own rules overrule.
func (p *planner) addTestFile(name string, from pack, subject testrun.Subject) error {
	tests := from.tests()
	if tests == "" {
		return nil
	}
	lines := slices.Collect(strings.Lines(from.testConditions(p.settings.Scope) + tests))
	file, err := testrun.Parse(name, []byte(strings.Join(lines, "")))
	if err != nil {
		return err
	}
	report, err := testrun.Run(subject, []*testrun.File{file}, testrun.Options{Override: true})
	if err != nil {
		return err
	}
	for _, result := range report.Results {
		if result.Passed() {
			continue
		}
		call := strings.TrimPrefix(strings.TrimSpace(lines[result.Line-1]), "- ")
		got := result.Decision.Verdict
		p.notef("no test is written for `%s`: your settings give %s, not %s", call, got, result.Want)
		lines[result.Line-1] = ""
	}
	p.Changes = append(p.Changes, fileplan.Change{File: name, After: []byte(strings.Join(lines, ""))})
	return nil
}

// testConditions returns the top of the pack's test file.
func (p *pack) testConditions(scope rule.Scope) string {
	var text strings.Builder
	if scope == rule.User {
		text.WriteString("# Run with: guardrail test THIS-FOLDER\nsettings: {user: ../settings.json}\n")
	} else {
		text.WriteString("# Run with: guardrail test\n")
	}
	fmt.Fprintf(&text, "version: %d\n", testrun.Version)
	// Most calls ask by default, which would hide the loss of an ask rule. A stack asks only within what it allows.
	if len(p.rules(rule.Allow)) == 0 {
		text.WriteString("# Count as allowed what no deny or ask rule stops.\notherwise: allow\n")
	}
	if len(p.rules(rule.Allow)) > len(p.allow) {
		text.WriteString("# Allow entries count under --approve.\napprove: true\n")
	}
	return text.String() + yamlList("files", p.files)
}

// tests returns the calls of the pack's test file, under their verdicts.
func (p *pack) tests() (text string) {
	for _, verdict := range verdicts {
		var calls []string
		for _, r := range p.rules(verdict) {
			calls = append(calls, r.call)
		}
		if verdict == rule.Allow {
			calls = append(calls, p.everyday...)
		}
		text += yamlList(verdict.String(), calls)
	}
	return text
}

func yamlList(key string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return key + ":\n  - " + strings.Join(items, "\n  - ") + "\n"
}
