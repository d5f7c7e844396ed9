package starter

import (
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/author/testrun"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
)

const settingsFile = "/p/.claude/settings.json"

func project(files map[string]string) (*machine.Machine, *machine.Memory) {
	memory := &machine.Memory{}
	memory.AddDir("/p")
	for name, content := range files {
		memory.AddFile(name, []byte(content), 0o644)
	}
	m := &machine.Machine{FS: memory, OS: "linux", Home: "/home/dev", Dir: "/p", ManagedDir: "/managed"}
	return m, memory
}

// usual returns the options of a plain guardrail init.
func usual(m *machine.Machine) Options {
	return Options{Scope: rule.Project, Presets: Presets(), Stacks: Detect(m, "/p")}
}

// start applies the plan for a project with some files. Its tests must pass, and a second plan must be empty.
func start(t *testing.T, files map[string]string) (*Plan, *testrun.Report) {
	t.Helper()
	m, memory := project(files)
	plan, err := New(m, "/p", usual(m))
	if err != nil {
		t.Fatal(err)
	}
	var tests []*testrun.File
	for _, change := range plan.Changes {
		memory.AddFile(change.File, change.After, 0o644)
		if change.File != settingsFile {
			file, err := testrun.Read(m, change.File)
			if err != nil {
				t.Fatal(err)
			}
			tests = append(tests, file)
		}
	}
	if again, err := New(m, "/p", usual(m)); err != nil || len(again.Changes) > 0 {
		t.Errorf("a second run gives %+v, %v", again, err)
	}
	subject, err := testrun.ReadProject(m, "/p")
	if err != nil {
		t.Fatal(err)
	}
	report, err := testrun.Run(subject, tests, testrun.Options{Variants: true})
	if err != nil || !report.Passed() {
		t.Fatalf("the tests do not pass: %v", err)
	}
	return plan, report
}

func TestEachStackPassesLintAndItsTests(t *testing.T) {
	for _, stack := range stacks {
		if len(stack.allow) == 0 {
			continue // It has only the project's own tasks.
		}
		t.Run(stack.name, func(t *testing.T) {
			marker := strings.ReplaceAll(stack.markers[0], "*", "app")
			plan, report := start(t, map[string]string{"/p/" + marker: ""})
			added := slices.Contains(plan.Added, Rule{Verdict: rule.Allow, Text: stack.allow[0].rule})
			if len(plan.Notes) > 0 || len(report.Unreached) > 0 || !added {
				t.Errorf("notes %q, unreached %v, added %v", plan.Notes, report.Unreached, plan.Added)
			}
			m, _ := project(nil)
			for _, finding := range lint.Settings(m, rule.Project, settingsFile, plan.Changes[0].After) {
				t.Errorf("lint: %s", finding.Error())
			}
		})
	}
}

func TestDetect(t *testing.T) {
	m, _ := project(map[string]string{
		"/p/go.mod":             "",
		"/p/web/package.json":   "",
		"/p/web/pnpm-lock.yaml": "",
		"/p/vendor/Gemfile":     "",
		"/p/a/b/pom.xml":        "",
	})
	if got := Detect(m, "/p"); !slices.Equal(got, []string{"go", "pnpm"}) {
		t.Errorf("got %q", got)
	}
}

func TestMergingKeepsWhatIsThere(t *testing.T) {
	const head = "\ufeff{\r\n\t\"model\": \"opus\",\r\n\t\"permissions\": {\r\n" +
		"\t\t\"disableBypassPermissionsMode\": \"disable\",\r\n" +
		"\t\t\"allow\": [\"Bash(npm publish:*)\"],\r\n" +
		"\t\t\"deny\": [\r\n\t\t\t\"Read(./.env)\",\r\n\t\t\t\"Bash(kubectl drain *)\""
	plan, _ := start(t, map[string]string{
		settingsFile:                       head + "\r\n\t\t]\r\n\t}\r\n}",
		"/p/.claude/policy-tests/git.yaml": "mine",
	})
	after := string(plan.Changes[0].After)
	appended := strings.HasPrefix(after, head+",\r\n\t\t\t\"Read(.env.local)\"")
	allCRLF := strings.Count(after, "\n") == strings.Count(after, "\r\n")
	if !appended || !allCRLF || strings.Count(after, "(npm publish") != 1 {
		t.Errorf("got %q", after)
	}
	if len(plan.Changes) != len(presets) || len(plan.Notes) != 2 {
		t.Errorf("%d changes, notes %q", len(plan.Changes), plan.Notes)
	}
}

func TestAFolderNamedEnvStaysReadable(t *testing.T) {
	plan, _ := start(t, map[string]string{"/p/.env/bin/python": ""})
	if slices.Contains(plan.Added, Rule{Verdict: rule.Deny, Text: dotEnv}) {
		t.Error("it is denied")
	}
}

func TestRefusals(t *testing.T) {
	for _, settings := range []string{
		`{"permissions": {},}`,
		`[]`,
		`{"permissions": {"deny": "Bash"}}`,
		"\xff\xfe{\x00}\x00",
	} {
		m, _ := project(map[string]string{settingsFile: settings})
		_, err := New(m, "/p", usual(m))
		if err == nil || !strings.Contains(err.Error(), ".claude/settings.json:1") {
			t.Errorf("%q: got %v", settings, err)
		}
	}
}
