package enforce_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/policy"
)

// scriptedProject returns the project with some more files. Its settings are among them.
func scriptedProject(t testing.TB, files map[string]string) *policy.Policy {
	t.Helper()
	s := conformance.Scenario{Files: map[string]jsontext.Value{}}
	for _, each := range []map[string]string{project, files} {
		for name, content := range each {
			s.Files[name], _ = jsontext.AppendQuote(nil, content) // It fails only on invalid UTF-8.
		}
	}
	p, err := s.Policy()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// TestScripts runs testdata/*.scripts. There "-- NAME" starts a file, which stays until another of its
// name replaces it, and "= VERDICT: COMMAND" is a case. The verdicts are model-labelled.
func TestScripts(t *testing.T) {
	suites, err := filepath.Glob("testdata/*.scripts")
	if err != nil || len(suites) == 0 {
		t.Fatal("no cases", err)
	}
	for _, suite := range suites {
		data, err := os.ReadFile(suite)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		var current string
		var p *policy.Policy
		for i, line := range strings.Split(string(data), "\n") {
			name, isFile := strings.CutPrefix(line, "-- ")
			labelled, isCase := strings.CutPrefix(line, "= ")
			switch {
			case isFile:
				current = name
				files[name] = ""
				p = nil
			case isCase:
				current = ""
				if p == nil {
					p = scriptedProject(t, files)
				}
				want, command, _ := strings.Cut(labelled, ": ")
				if reasons := objections(p, command); reasons.Verdict().String() != want {
					t.Errorf("%s:%d: %s: got %v, want %s%s", suite, i+1, command, reasons.Verdict(), want, listed(p, reasons))
				}
			case current != "":
				files[current] += line + "\n"
			}
		}
	}
}

func listed(p *policy.Policy, reasons policy.Reasons) (text string) {
	for _, reason := range reasons {
		text += "\n" + reason.Part
		for _, place := range reason.Chain() {
			text += policy.Arrow + p.Place(place)
		}
		text += ": " + reason.Text
	}
	return text
}
