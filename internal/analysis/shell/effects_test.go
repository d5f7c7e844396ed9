package shell_test

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// The tables in testdata pair a line with its effects. testdata/bash.txt explains the notation.

func TestBashEffects(t *testing.T) {
	checkTable(t, "testdata/bash.txt", func(line string) *effect.Analysis {
		return shell.Analyze(shell.Parse(line), project())
	})
}

func TestPowerShellEffects(t *testing.T) {
	checkTable(t, "testdata/powershell.txt", func(line string) *effect.Analysis {
		return shell.AnalyzePowerShell(line, project())
	})
}

func TestGivenVariables(t *testing.T) {
	env := project()
	env.Variables = map[string]string{"ROOT": "/my plugin", "HOME": "/other", "PART": "a" + effect.Unknown}
	for line, want := range map[string]string{
		`x "$ROOT/run.sh" ~ $PART $NONE`: "run x '/my plugin/run.sh' /other a… …",
		`ROOT=own; x $ROOT`:              "run x own",
		`sh -c 'x "$ROOT"'`:              "run x '/my plugin'",
		`env -i sh -c 'x "$ROOT"'`:       "run x …",
		`ssh host 'x "$ROOT"'`:           "run x … (inferred)",
	} {
		if got := describe(shell.Analyze(shell.Parse(line), env)); !slices.Contains(got, want) {
			t.Errorf("%s: got %q, want %q among them", line, got, want)
		}
	}
}

// project is a small repository in /p.
func project() shell.Environment {
	files := &machine.Memory{}
	for name, content := range map[string]string{
		".env":       "KEY=1",
		".git/HEAD":  "ref: refs/heads/main",
		".gitignore": "out/",
		"a.txt":      "old",
		"out/c.txt":  "old",
		"src/b.go":   "new",
	} {
		files.AddFile("/p/"+name, []byte(content), 0o644)
	}
	return shell.Environment{Machine: &machine.Machine{FS: files, OS: "linux", Home: "/home"}, Dir: "/p"}
}

func checkTable(t *testing.T, name string, analyze func(line string) *effect.Analysis) {
	table, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range strings.Split(string(table), "\n$ ")[1:] {
		line, rest, _ := strings.Cut(entry, "\n")
		var want []string
		for row := range strings.Lines(rest) {
			if strings.HasPrefix(row, " ") {
				want = append(want, strings.TrimSpace(row))
			}
		}
		got := describe(analyze(strings.ReplaceAll(line, "⏎", "\n")))
		if !slices.Equal(got, want) {
			t.Errorf("%s\n got %s\nwant %s", line, strings.Join(got, "\n     "), strings.Join(want, "\n     "))
		}
	}
}

// describe writes each effect once: the commands, then the files, then the hosts.
func describe(analysis *effect.Analysis) (rows []string) {
	add := func(site effect.Site, row string) {
		row = effect.Fill(row, "…")
		if site.Inferred {
			row += " (inferred)"
		}
		if !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	for _, run := range analysis.Runs {
		if run.IsCmdlet {
			continue
		}
		add(run.Site, "run "+effect.Join(run.Argv))
	}
	for _, file := range analysis.Files {
		// Any operand of an unlisted program may be a file. Those that are not would be noise.
		if !file.IfExists || analysis.Walker.Machine.Exists(file.Path) {
			add(file.Site, describeFile(analysis, file))
		}
	}
	for _, host := range analysis.Hosts {
		add(host.Site, "reach "+host.Name)
	}
	for _, site := range analysis.Unseen {
		add(site, "change unseen files")
	}
	if analysis.Err != nil && effect.IsSyntaxError(analysis.Err) {
		rows = append(rows, "syntax error")
	} else if analysis.Err != nil {
		rows = append(rows, "limit")
	}
	return rows
}

func describeFile(analysis *effect.Analysis, file effect.File) string {
	var verbs []string
	for i, verb := range []string{"read", "write", "remove"} {
		if file.Access&(1<<i) != 0 {
			verbs = append(verbs, verb)
		}
	}
	name := path.Clean(file.Path)
	text := strings.Join(verbs, "+") + " " + name
	if file.Below == nil || !analysis.Walker.Machine.IsDir(name) {
		return text
	}
	return fmt.Sprint(text, " ", reachedBelow(analysis, name, file.Below))
}

// reachedBelow returns which of the project's four ordinary files a recursive access comes to.
func reachedBelow(analysis *effect.Analysis, root string, selection *filewalk.Selection) (names []string) {
	var rules []*rule.Rule
	for _, spec := range []string{".env", "*.txt", "*.go"} {
		rules = append(rules, &rule.Rule{Tool: "Read", Spec: spec, Origin: &rule.Origin{Anchor: "/p", Base: "/p"}})
	}
	search := filewalk.Search{Root: root, As: root, Selection: selection, Rules: []*rule.Paths{rule.NewPaths(rules)}}
	for _, hit := range analysis.Walker.Find(search) {
		names = append(names, hit.Name)
	}
	return names
}
