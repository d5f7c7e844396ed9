package enforce_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/enforce"
	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/policy"
)

// project is the machine that the cases run on.
var project = map[string]string{
	".env":                                 "TOKEN=x",
	".env.example":                         "TOKEN=",
	".gitignore":                           "node_modules\n*.log\n",
	"README.md":                            "old",
	"package.json":                         "{}",
	"package-lock.json":                    "{}",
	"secrets/api.key":                      "x",
	"secrets/deep/db.json":                 "x",
	"certs/server.pem":                     "x",
	"certs/README.md":                      "x",
	"config/production.yml":                "x",
	"src/app.js":                           "old",
	"src/main.go":                          "x",
	"gen/api.go":                           "v1",
	"docs/guide.md":                        "x",
	"api/.env":                             "x",
	"api/main.py":                          "x",
	"scripts/deploy.sh":                    "#!/bin/sh",
	"scripts/lint.sh":                      "#!/bin/sh",
	".claude/hooks/check.sh":               "#!/bin/sh",
	"node_modules/a/.claude/settings.json": "{}",
	"~/.ssh/id":                            "x",
	"~/dotfiles/claude.json":               "{}",
	"~/notes":                              "x",
	"/etc/hosts":                           "x",
	"/data/db":                             "x",
	"/tmp/new/package-lock.json":           "{}",
	"/tmp/other/a":                         "x",
	"~/.gitconfig":                         "[alias]\n\tpf = push --force\n\tst = status\n\tnuke = \"!rm -rf build\"\n",
	"/opt/bin/zsh":                         "#!",
	"/opt/bin/guardrail":                   "#!",
}

// load returns the project under a policy of deny and ask rules.
func load(t testing.TB, deny, ask []string) *policy.Policy {
	t.Helper()
	handler := map[string]string{"type": "command", "command": `sh "$CLAUDE_PROJECT_DIR"/scripts/lint.sh`}
	hook := map[string]any{"hooks": []any{handler}}
	settings, err := json.Marshal(map[string]any{
		"permissions": map[string]any{"deny": deny, "ask": ask},
		"hooks":       map[string]any{"Stop": []any{hook}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return loadSettings(t, settings)
}

// loadSettings returns the project under a settings file.
func loadSettings(t testing.TB, settings jsontext.Value) *policy.Policy {
	t.Helper()
	s := conformance.Scenario{
		Files: map[string]jsontext.Value{".claude/settings.json": settings},
		Symlinks: map[string]string{
			"keys": "secrets", "docs/env": "../.env", "~/.claude/settings.json": "../dotfiles/claude.json",
		},
	}
	for name, content := range project {
		s.Files[name], _ = jsontext.AppendQuote(nil, content) // It fails only on invalid UTF-8.
	}
	p, err := s.Policy()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func objections(p *policy.Policy, command string) policy.Reasons {
	return enforce.Objections(p.NewRequest(policy.Call{Tool: "Bash", Input: map[string]any{"command": command}}))
}

// TestCases runs testdata/*.txt. There "deny RULE" and "ask RULE" lines after a blank line
// start a policy, "= VERDICT" heads the commands that get it, and ⏎ is a line break.
// The verdicts are model-labelled.
func TestCases(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no cases", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var rules map[string][]string
		var p *policy.Policy
		var want rule.Verdict
		for i, line := range strings.Split("\n"+string(data), "\n") {
			first, rest, _ := strings.Cut(line, " ")
			switch {
			case line == "":
				rules, p = map[string][]string{}, nil
			case first == "=":
				if err := want.UnmarshalText([]byte(rest)); err != nil {
					t.Fatal(err)
				}
				p = load(t, rules["deny"], rules["ask"])
			case p == nil:
				rules[first] = append(rules[first], rest)
			default:
				if got := objections(p, strings.ReplaceAll(line, "⏎", "\n")); got.Verdict() != want {
					t.Errorf("%s:%d: %s: got %v, want %v %s", file, i, line, got.Verdict(), want, explain(got))
				}
			}
		}
	}
}

func explain(reasons policy.Reasons) (text string) {
	for _, reason := range reasons {
		text += strconv.Quote(string(reason.Kind) + " " + reason.Text)
	}
	return text
}

func TestTheMendPasses(t *testing.T) {
	deny := []string{"Read(.env)", "Read(./secrets/**)", "Read(**/*.pem)"}
	p := load(t, deny, []string{"Read(/config/production.yml)"})
	for _, command := range []string{
		"grep -rn TOKEN .", "grep -r --include='*.json' --include='*.pem' x . | head",
		"cd api && timeout 5 grep -r -- -x .", "grep -R x . 2>/dev/null",
		"rg --hidden TOKEN", "rg x", "ag x", "tar czf /tmp/a.tgz .", "tar -C .. -cf /tmp/a.tar project",
		"rsync -a ./ /tmp/copy/", "zip -ry /tmp/a.zip .",
		"diff -r . /tmp/other", "find . -type f -exec cat {} +", "find . -type f | xargs grep x",
		"git grep --untracked x", "aws s3 sync . s3://bucket",
	} {
		reasons := objections(p, command)
		if len(reasons) == 0 {
			t.Errorf("%s: no objection", command)
			continue
		}
		_, fixed, _ := strings.Cut(reasons[0].Hint, "`")
		fixed, _, _ = strings.Cut(fixed, "`")
		if again := objections(p, fixed); fixed == "" || len(again) > 0 {
			t.Errorf("%s: the hint %q gives %s", command, reasons[0].Hint, explain(again))
		}
	}
}

func TestOtherTools(t *testing.T) {
	deny := []string{"Read(.env)", "Glob(/secrets/**)", "PowerShell(Remove-Item *)"}
	p := load(t, deny, []string{"Read(/config/*.yml)"})
	for _, c := range []struct {
		tool  string
		input map[string]any
		want  rule.Verdict
	}{
		{"PowerShell", map[string]any{"command": "cd x; REMOVE-ITEM -r build"}, rule.Deny},
		{"PowerShell", map[string]any{"command": "ls | % { remove-item $_ }"}, rule.Deny},
		{"PowerShell", map[string]any{"command": "Get-Help Remove-Item"}, rule.Allow},
		{"LSP", map[string]any{"operation": "documentSymbol", "filePath": "docs/env"}, rule.Deny},
		{"LSP", map[string]any{"operation": "hover", "filePath": "src/main.go"}, rule.Allow},
		{"Monitor", map[string]any{"command": "tail -f .env"}, rule.Deny},
		{"Grep", map[string]any{"pattern": "x"}, rule.Deny}, // Claude Code would not hide what a Glob rule names
		{"Grep", map[string]any{"pattern": "x", "path": "config"}, rule.Ask},
		{"Grep", map[string]any{"pattern": "x", "path": "api"}, rule.Allow}, // Claude Code hides api/.env itself
		{"Grep", map[string]any{"pattern": "x", "glob": "*.{go,js}"}, rule.Allow},
		{"Write", map[string]any{"file_path": "scripts/lint.sh"}, rule.Ask},
		{"Edit", map[string]any{"file_path": "~/dotfiles/claude.json"}, rule.Ask},
		{"Write", map[string]any{"file_path": "scripts/deploy.sh"}, rule.Allow},
	} {
		if got := enforce.Objections(p.NewRequest(policy.Call{Tool: c.tool, Input: c.input})); got.Verdict() != c.want {
			t.Errorf("%s %v: got %v, want %v %s", c.tool, c.input, got.Verdict(), c.want, explain(got))
		}
	}
}
