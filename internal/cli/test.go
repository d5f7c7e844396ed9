package cli

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/author/testrun"
	"github.com/guardrail/guardrail/internal/base/atomicfile"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/fleet/standard"
)

// testRun is one run of the test command.
type testRun struct {
	*app
	options                testrun.Options
	settings, scope, junit string
	json                   bool
}

func (a *app) testCommand() *cobra.Command {
	t := &testRun{app: a}
	command := &cobra.Command{
		Use:   "test [flags] [file | folder]...",
		Short: "Check that calls get the verdicts that you expect",
		Long: `Runs YAML files of calls and verdicts, by default those in ` + testrun.Folder + `.
They see the project's shared settings and nobody's own. In a standard, its tests run
against it and against each of its groups. No call and no hook is run.
Exits with 1 when a test fails, or when none ran.`,
		Example: `  guardrail test
  guardrail test --variants --junit report.xml
  guardrail test --settings managed.json --scope managed tests/`,
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("scope") && t.settings == "" {
				return errors.New("--scope says what the file of --settings is; give both")
			}
			return t.run(args)
		},
	}
	flags := command.Flags()
	flags.StringVar(&t.settings, "settings", "", "test this settings `file` alone")
	flags.StringVar(&t.scope, "scope", "project", "the `scope` of --settings: user, project, local or managed")
	flags.BoolVar(&t.options.Variants, "variants", false, "also try other spellings of each denied command")
	flags.StringVar(&t.junit, "junit", "", "also write JUnit XML to this `file`")
	flags.BoolVar(&t.json, "json", false, "print JSON")
	return command
}

func (t *testRun) run(args []string) error {
	report, err := t.runAll(args)
	if err != nil {
		return err
	}
	if len(report.Results) == 0 {
		return t.noTests()
	}
	if t.junit != "" {
		m := t.machine
		file := m.Native(m.Resolve(m.Abs(m.Dir, t.junit)))
		if err := atomicfile.Write(file, junitOf(report), 0o644); err != nil {
			return err
		}
	}
	if t.json {
		err = t.out.writeJSON(viewOfTests(report))
	} else {
		t.out.testReport(report)
	}
	if err == nil && !report.Passed() {
		return exitStatus(1)
	}
	return err
}

func (t *testRun) noTests() error {
	if standard.Find(t.machine, t.machine.Dir) != "" {
		return errors.New("no test ran; write some in the standard's tests folder")
	}
	return fmt.Errorf("no test ran; write some in %s, or let guardrail init start them", testrun.Folder)
}

// runAll runs the tests of a standard against that standard, and any others against the project.
func (t *testRun) runAll(args []string) (*testrun.Report, error) {
	m := t.machine
	if len(args) == 0 {
		args = t.usualPlaces()
	}
	var others []string
	placesIn := map[string][]string{} // by standard
	for _, arg := range args {
		place := m.Resolve(m.Abs(m.Dir, arg))
		if dir := standard.Owning(m, place); dir != "" && t.settings == "" {
			placesIn[dir] = append(placesIn[dir], place)
		} else {
			others = append(others, arg)
		}
	}
	report, err := t.runInProject(others)
	if err != nil {
		return nil, err
	}
	for _, dir := range slices.Sorted(maps.Keys(placesIn)) {
		more, err := standard.TestAll(m, dir, t.options, placesIn[dir])
		if err != nil {
			return nil, err
		}
		report.Add(more)
	}
	return report, nil
}

// usualPlaces returns where the tests are that run when none is named.
func (t *testRun) usualPlaces() (places []string) {
	m := t.machine
	if folder := path.Join(t.projectDir(), testrun.Folder); m.Exists(folder) {
		places = append(places, m.Native(folder))
	}
	if dir := standard.Owning(m, standard.Find(m, m.Dir)); dir != "" && t.settings == "" {
		places = append(places, m.Native(dir))
	}
	return places
}

func (t *testRun) runInProject(args []string) (*testrun.Report, error) {
	subject, err := t.subject()
	if err != nil {
		return nil, err
	}
	files, err := t.files(args)
	if err != nil {
		return nil, err
	}
	t.options.Override = t.settings != ""
	return testrun.Run(subject, files, t.options)
}

// projectDir returns the nearest folder that has a .claude, up to the top of the repository.
func (a *app) projectDir() string {
	m := a.machine
	dir := m.Resolve(m.Dir)
	repository := git.Find(m, dir)
	for repository != nil && dir != repository.Top && !m.IsDir(path.Join(dir, ".claude")) {
		dir = path.Dir(dir)
	}
	if dir == m.Resolve(m.Dir) {
		return m.Dir // Keep the name that it was entered by.
	}
	return dir
}

func (t *testRun) subject() (testrun.Subject, error) {
	subject, err := testrun.ReadProject(t.machine, t.projectDir())
	if err != nil || t.settings == "" {
		return subject, err
	}
	scope, err := testrun.ParseScope(t.scope)
	if err != nil {
		return subject, err
	}
	named, err := testrun.ReadSettings(t.machine, scope, t.machine.Abs(t.machine.Dir, t.settings))
	subject.Settings = []testrun.Settings{named}
	return subject, err
}

func (t *testRun) files(args []string) (files []*testrun.File, err error) {
	m := t.machine
	for _, arg := range args {
		names := []string{m.Abs(m.Dir, arg)}
		if m.IsDir(names[0]) {
			names, err = testrun.Find(m, names[0])
			if err != nil {
				return nil, err
			}
		}
		for _, name := range names {
			file, err := testrun.Read(m, name)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}
