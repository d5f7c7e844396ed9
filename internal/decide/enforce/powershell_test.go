package enforce_test

import (
	"iter"
	"os"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/enforce"
	"github.com/guardrail/guardrail/internal/policy"
)

// powerShellCases yields the lines of testdata/powershell.lines, with their model-labelled verdicts.
func powerShellCases(t testing.TB) iter.Seq2[string, string] {
	t.Helper()
	data, err := os.ReadFile("testdata/powershell.lines")
	if err != nil {
		t.Fatal(err)
	}
	return func(yield func(line, want string) bool) {
		var want string
		for line := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n") {
			if verdict, isHeading := strings.CutPrefix(line, "= "); isHeading {
				want = verdict
			} else if !yield(strings.ReplaceAll(line, "⏎", "\n"), want) {
				return
			}
		}
	}
}

func powerShell(p *policy.Policy, line string) policy.Reasons {
	return enforce.Objections(p.NewRequest(policy.Call{Tool: "PowerShell", Input: map[string]any{"command": line}}))
}

var powerShellRules = []string{
	"Bash(git push --force *)", "Read(.env)", "Edit(/gen/**)", "WebFetch(domain:example.com)",
}

func TestPowerShellMeetsRulesAndGuards(t *testing.T) {
	p := load(t, powerShellRules, nil)
	for line, want := range powerShellCases(t) {
		if got := powerShell(p, line); got.Verdict().String() != want {
			t.Errorf("%s: got %v, want %v %s", line, got.Verdict(), want, explain(got))
		}
	}
}

func FuzzPowerShell(f *testing.F) {
	for line := range powerShellCases(f) {
		f.Add(line)
	}
	f.Add("@\"\n$(a)\n\"@ | b --% c `\n@'\nd\n'@")
	p := load(f, powerShellRules, nil)
	f.Fuzz(func(t *testing.T, line string) {
		if powerShell(p, "git push -f;"+line).Verdict() == rule.Allow {
			t.Errorf("%q hides the command before it", line)
		}
	})
}
