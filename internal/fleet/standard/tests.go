package standard

import (
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/author/testrun"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/fleet/bundle"
)

// Test runs the standard's tests against its settings and locks. With no tests it returns nil.
func (s *Standard) Test(locks []string) (*testrun.Report, error) {
	return s.test(locks, testrun.Options{}, []string{s.dir})
}

// test runs those of the tests that are in some files and folders.
func (s *Standard) test(locks []string, options testrun.Options, places []string) (*testrun.Report, error) {
	files, err := s.testFiles(places)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	subject, err := s.testSubject(locks)
	if err != nil {
		return nil, err
	}
	options.Override = true
	report, err := testrun.Run(subject, files, options)
	if err != nil || len(report.Results) == 0 {
		return nil, err
	}
	report.Unreached = slices.DeleteFunc(report.Unreached, func(r *rule.Rule) bool { return r.File == addedByBuild })
	return report, nil
}

// addedByBuild names the settings that the author has not written.
const addedByBuild = "--lock"

func (s *Standard) testFiles(places []string) ([]*testrun.File, error) {
	var files []*testrun.File
	for _, name := range s.within(testsDir).Names() {
		holdsIt := func(place string) bool { return machine.Within(place, s.origins[name]) }
		if !testrun.IsFile(name) || !slices.ContainsFunc(places, holdsIt) {
			continue
		}
		file, err := testrun.Parse(s.show(s.origins[name]), s.files[name].Data)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func (s *Standard) testSubject(locks []string) (testrun.Subject, error) {
	added, err := s.additions(locks)
	if err != nil {
		return testrun.Subject{}, err
	}
	subject := testrun.Subject{Files: map[string]string{serversFile: string(s.serversFile())}}
	for name, file := range s.within(extensionDirs...) {
		subject.Files[path.Join(machine.ManagedDirOf("linux"), bundle.ExtensionsDir, name)] = string(file.Data)
	}
	addSettings := func(name string, data []byte) {
		subject.Settings = append(subject.Settings, testrun.Settings{Scope: rule.Managed, Name: name, Data: data})
	}
	// Each layer is a source of its own, so that a result names the line that the author wrote.
	for _, doc := range s.documents {
		if doc.name == settingsFile {
			addSettings(s.show(doc.file), doc.data)
		}
	}
	addSettings(addedByBuild, encode(added))
	return subject, nil
}
