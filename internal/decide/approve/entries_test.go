package approve_test

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/engine"
	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/policy"
)

const entrySettings = `{"guardrail": {"deny": "Read(.env)", "allow": [
	{"rule": ["Bash(python3 x.py *)", "Bash(curl *)", "Bash(touch *)", "Bash(git *)"],
	 "except": ["WebFetch(domain:bad.example)", "Edit(/gen/**)", "bash(git push *)"]},
	{"rule": "Bash(make *)", "when": {"folder": "/api"}},
	{"rule": "Bash", "except": "Bash(curl *)", "when": {"does": "read-only"}},
	{"rule": "Bash(npm *)", "when": {"fodler": "/api"}},
	{"rule": "WebFetch(domain:*.example)", "except": "WebFetch(domain:bad.example)"}]}}`

func TestAllowEntries(t *testing.T) {
	s := conformance.Scenario{Files: map[string]jsontext.Value{
		".claude/settings.json": []byte(entrySettings), "x.py": []byte(`""`), "api/a": []byte(`""`),
	}}
	p, err := s.Policy()
	if err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]bool{
		"python3 x.py --fast":           true,
		"timeout 5 curl good.example":   true,
		"git commit -m x && touch a":    true,
		"cd api && make":                true,
		"timeout --zz 5 curl a.example": false,
		"git --zz commit push":          false,
		"gh pr view 3":                  true,
		"sh -c 'npm test'":              false,
		"sh -c 'echo x > a'":            false,
		"env npm test":                  false,
		"bat /etc/passwd":               false,
		"make":                          false,
		"cd api && npm test":            false,
		"python3 -c 'print(1)' x.py":    false,
		"./curl good.example":           false,
		"curl https://bad.example":      false,
		"touch gen/x":                   false,
		"touch /etc/x":                  false,
		"git push":                      false,
		"git rebase -x 'git push' main": false,
		"git -C /srv/other commit":      false,
		"git --no-pager log -p":         false,
		"LD_PRELOAD=a git commit":       false,
	} {
		if got := approves(p, settings.Default, command); got != want {
			t.Errorf("%s: approved is %v", command, got)
		}
	}
	verdicts := map[string]rule.Verdict{"https://good.example": rule.Allow, "https://bad.example": rule.Ask}
	for url, want := range verdicts {
		call := policy.Call{Tool: "WebFetch", Input: map[string]any{"url": url, "prompt": "x"}}
		if got := engine.Decide(p, call, engine.Options{Approve: true}).Verdict; got != want {
			t.Errorf("%s: got %v, want %v", url, got, want)
		}
		if got := engine.Decide(p, call, engine.Options{}).Verdict; got != rule.Ask {
			t.Errorf("%s without --approve: got %v", url, got)
		}
	}
}
