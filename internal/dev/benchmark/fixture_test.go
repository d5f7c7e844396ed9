package benchmark

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// pipeline has 17 commands, and nothing that the rules object to.
const pipeline = `cd src && git status --short | head -20 && git diff --stat | tail -5; ` +
	`cat a.go | grep -n func | sort | uniq -c | wc -l && ` +
	`timeout 60 env CI=1 go test ./... 2>&1 | tee test.log | tail -3; ` +
	`npm run lint && echo "done at $(date +%T)" && ls -la`

// userShell is set as in any session. Without it, a machine that has zsh reads a line in both shells.
const userShell = "SHELL=/bin/bash"

type object = map[string]any

// setup is the size of what is installed on a benchmarked machine.
type setup struct {
	rules int
	// oneProgram makes the rules alike: all are for git, which the pipeline runs.
	oneProgram bool
	entries    int // in the project's guardrail block
	plugins    int
	agents     int
}

func (s setup) String() string {
	name := fmt.Sprintf("rules=%d", s.rules)
	if s.oneProgram {
		name += ",one-program"
	}
	if s.entries > 0 {
		name += fmt.Sprintf(",entries=%d", s.entries)
	}
	if s.plugins+s.agents > 0 {
		name += fmt.Sprintf(",plugins=%d,agents=%d", s.plugins, s.agents)
	}
	return name
}

// site is a temporary home with a trusted project in it.
type site struct{ home, project string }

// layOut writes a site. The rules are spread over the user's, the project's and the local file.
func (s setup) layOut(tb testing.TB) site {
	home, err := filepath.EvalSymlinks(tb.TempDir())
	check(tb, err)
	project := filepath.Join(home, "project")

	third := func(n int) object { return object{"permissions": s.permissions(n*s.rules/3, (n+1)*s.rules/3)} }
	userSettings := third(0)
	projectSettings := third(1)
	if s.entries > 0 {
		projectSettings["guardrail"] = block(s.entries)
	}
	if s.plugins > 0 {
		userSettings["enabledPlugins"] = writePlugins(tb, home, s.plugins)
	}
	writeAgents(tb, project, s.agents)
	writeAll(tb, home, object{
		".claude.json":          object{"projects": object{project: object{"hasTrustDialogAccepted": true}}},
		".claude/settings.json": userSettings,
	})
	writeAll(tb, project, object{
		".claude/settings.json":       projectSettings,
		".claude/settings.local.json": third(2),
		".git/HEAD":                   "ref: refs/heads/main\n",
		".env":                        "PORT=8080\n",
		".mcp.json":                   object{"mcpServers": object{"db": object{"command": "db-server"}}},
		"src/a.go":                    "package a\n",
	})
	return site{home: home, project: project}
}

// writePlugins writes a marketplace, and returns the setting that enables its plugins.
// Each has a hook, and one in three has a rule.
func writePlugins(tb testing.TB, home string, count int) (enabled object) {
	market := filepath.Join(home, "market")
	hook := object{"type": "command", "command": "true"}
	enabled = object{}
	var catalog []object
	for i := range count {
		name := fmt.Sprint("kit", i)
		enabled[name+"@team"] = true
		catalog = append(catalog, object{"name": name, "source": "./" + name})
		files := object{
			".claude-plugin/plugin.json": object{"name": name, "version": "1.0.0"},
			"hooks/hooks.json":           object{"hooks": object{"Stop": []object{{"hooks": []object{hook}}}}},
		}
		if i%3 == 0 {
			files["settings.json"] = object{"permissions": object{"deny": []string{"Bash(" + name + " purge *)"}}}
		}
		writeAll(tb, filepath.Join(market, name), files)
	}
	manifest := object{"name": "team", "owner": object{"name": "team"}, "plugins": catalog}
	known := object{"source": object{"source": "directory", "path": market}, "installLocation": market}
	writeAll(tb, home, object{
		"market/.claude-plugin/marketplace.json":  manifest,
		".claude/plugins/known_marketplaces.json": object{"team": known},
	})
	return enabled
}

func writeAgents(tb testing.TB, project string, count int) {
	const header = "---\nname: %s\ndescription: Looks after one part of the code.\ntools: Read, Bash, Edit\n---\n"
	for i := range count {
		name := fmt.Sprint("agent", i)
		text := fmt.Sprintf(header, name) + strings.Repeat("Work with care.\n", 100)
		write(tb, filepath.Join(project, ".claude/agents", name+".md"), text)
	}
}

// writeAll writes files by their names below a folder.
func writeAll(tb testing.TB, dir string, files object) {
	for name, content := range files {
		write(tb, filepath.Join(dir, name), content)
	}
}

// write stores text as it is, and any other value as JSON.
func write(tb testing.TB, file string, content any) {
	text, isText := content.(string)
	if !isText {
		data, err := json.Marshal(content, json.Deterministic(true), jsontext.WithIndent("  "))
		check(tb, err)
		text = string(data)
	}
	check(tb, os.MkdirAll(filepath.Dir(file), 0o755))
	check(tb, os.WriteFile(file, []byte(text), 0o644))
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
