package standard_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"howett.net/plist"

	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/fleet/bundle"
	"github.com/guardrail/guardrail/internal/fleet/standard"
)

const example = "../../../examples/standard"

type files = map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(content files, group string) *standard.Standard {
	disk := &machine.Memory{}
	disk.AddFile("/s/.claude-plugin/plugin.json", []byte(`{"name": "acme"}`), 0o644)
	for name, text := range content {
		disk.AddFile("/s/"+name, []byte(text), 0o644)
	}
	return must(standard.Load(&machine.Machine{FS: disk, OS: "plan9", Dir: "/s"}, "/s", group))
}

func parsed(data []byte) *jsondoc.Value {
	doc, problem := jsondoc.Parse("", data)
	if problem != nil {
		panic(problem)
	}
	return doc
}

func built(content files, group string, target standard.Target) (*standard.Managed, *jsondoc.Value) {
	policy := must(load(content, group).Managed(target))
	return policy, parsed(policy.Files[bundle.DropIn].Data)
}

func firstCommand(settings *jsondoc.Value, event string) string {
	return settings.Get("hooks", event).Items[0].Get("hooks").Items[0].Get("command").Str()
}

func wantJSON(t *testing.T, got *jsondoc.Value, want string) {
	t.Helper()
	if !reflect.DeepEqual(got.Any(), parsed([]byte(want)).Any()) {
		t.Errorf("got %s, want %s", must(json.Marshal(got.Any())), want)
	}
}

func TestAGroupMergesAsAScopeDoes(t *testing.T) {
	policy, got := built(files{
		"settings.json": `{
			"permissions": {"deny": ["Bash(a)", "Bash(b)"], "ask": ["Bash(c)"], "defaultMode": "plan"},
			"env": {"A": "1", "B": "1"}
		}`,
		"groups/ci/settings.json": `{
			"permissions": {"deny": ["Bash(b)", "Bash(d)"], "ask": [], "defaultMode": "dontAsk"},
			"env": {"B": "2"}
		}`,
		".mcp.json": `{"mcpServers": {
			"db": {"command": "db", "args": ["--write"]},
			"web": {"type": "http", "url": "https://a.example/mcp"}
		}}`,
		"groups/ci/.mcp.json":   `{"mcpServers": {"db": {"command": "db-ro"}}}`,
		"agents/a.md":           "base",
		"groups/ci/agents/a.md": "ci",
		"agents/.DS_Store":      "",
	}, "ci", standard.Target{OS: "linux", Locks: []string{"mcp"}})
	wantJSON(t, got.Get("permissions"),
		`{"deny": ["Bash(a)", "Bash(b)", "Bash(d)"], "ask": ["Bash(c)"], "defaultMode": "dontAsk"}`)
	wantJSON(t, got.Get("env"), `{"A": "1", "B": "2"}`)
	wantJSON(t, got.Get("allowedMcpServers"),
		`[{"serverUrl": "https://a.example/mcp", "name": "web"}, {"serverCommand": ["db-ro"], "name": "db"}]`)
	if len(policy.Files) != 2 || string(policy.Files[".claude/agents/a.md"].Data) != "ci" {
		t.Errorf("the files are %q", policy.Files.Names())
	}
}

func TestTheServerLockAlwaysHasAList(t *testing.T) {
	content := files{"settings.json": `{"allowManagedMcpServersOnly": true}`}
	_, got := built(content, standard.Base, standard.Target{OS: "linux"})
	wantJSON(t, got.Get("allowedMcpServers"), `[]`)
}

func TestRulesFollowNamesIntoThePlugin(t *testing.T) {
	plugin := must(load(files{
		"settings.json": `{"permissions": {
			"deny": [
				"mcp__my_db", "mcp__my_db__drop", "mcp__my_db2", "Task(rev)", "Agent(revert)",
				"Skill(ship *)", "Skill(git:tag)"
			],
			"allow": ["Read"]
		}}`,
		".mcp.json":            `{"mcpServers": {"my.db": {"command": "db"}}}`,
		"agents/team/x.md":     "---\nname: rev\ndescription: x\npermissionMode: plan\n---\n",
		"skills/ship/SKILL.md": "",
		"commands/git/tag.md":  "",
		"agents/README.md":     "Our subagents",
	}, standard.Base).Plugin("", hookconfig.HookOptions{}))
	wantJSON(t, parsed(plugin.Files["plugins/acme/settings.json"].Data), `{"permissions": {"deny": [
		"mcp__my_db", "mcp__my_db__drop", "mcp__my_db2", "Task(rev)", "Agent(revert)",
		"Skill(ship *)", "Skill(git:tag)",
		"mcp__plugin_acme_my_db", "mcp__plugin_acme_my_db__drop", "Agent(acme:team:rev)",
		"Skill(acme:ship *)", "Skill(acme:git:tag)"]}}`)
	if _, carried := plugin.Files["plugins/acme/agents/README.md"]; carried {
		t.Error("the README would load as a subagent")
	}
	want := []string{"permissions.allow", "agents/team/x.md: permissionMode"}
	if !reflect.DeepEqual(plugin.Left, want) {
		t.Errorf("left behind: %q", plugin.Left)
	}
}

func TestThePluginsVersionNamesItsContent(t *testing.T) {
	build := func(script string) *standard.Plugin {
		content := files{"settings.json": "{}", "hooks/a.sh": script}
		return must(load(content, standard.Base).Plugin("", hookconfig.HookOptions{}))
	}
	if !reflect.DeepEqual(build("#!/bin/sh\ntrue\n"), build("\ufeff#!/bin/sh\r\ntrue\r\n")) {
		t.Error("a checkout on Windows builds another plugin")
	}
	if build("a").Version == build("b").Version {
		t.Error("a changed script keeps the version")
	}
}

func TestScriptsAreFoundOnEachPlatform(t *testing.T) {
	const mac = "/Library/Application Support/ClaudeCode/guardrail-standard"
	for _, c := range []struct{ os, handler, want string }{
		{"linux", `"command": "sh $CLAUDE_PLUGIN_ROOT/hooks/a"`, "sh /etc/claude-code/guardrail-standard/hooks/a"},
		{"darwin", `"command": "${CLAUDE_PLUGIN_ROOT}/hooks/a"`, `"` + mac + `"/hooks/a`},
		{
			"darwin", `"command": "sh \"${CLAUDE_PLUGIN_ROOT}/hooks/a\" \\\" ${CLAUDE_PLUGIN_ROOT}"`,
			`sh "` + mac + `/hooks/a" \" "` + mac + `"`,
		},
		{"darwin", `"command": "${CLAUDE_PLUGIN_ROOT}/hooks/a", "args": []`, mac + "/hooks/a"},
		{
			"windows", `"command": "\"${CLAUDE_PLUGIN_ROOT}\"/hooks/a"`,
			`"C:/Program Files/ClaudeCode/guardrail-standard"/hooks/a`,
		},
	} {
		content := files{
			"settings.json": `{"hooks": {"Stop": [{"hooks": [{"type": "command", ` + c.handler + `}]}]}}`,
			"hooks/a":       "#!/bin/sh",
		}
		_, got := built(content, standard.Base, standard.Target{OS: c.os})
		if command := firstCommand(got, "Stop"); command != c.want {
			t.Errorf("%s: got %s, want %s", c.handler, command, c.want)
		}
		if findings := load(content, standard.Base).Lint(); len(findings) > 0 {
			t.Errorf("%s: %v", c.handler, findings)
		}
	}
}

func TestLintStopsWhatABuildWouldLose(t *testing.T) {
	const missingScript = `{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/lib/a.sh"}`
	for name, text := range map[string]string{
		"settings.json":                        `{"disableAllHooks": true}`,
		"groups/ci/settings.json":              `{"permissions": {"deny": ["Bash(x)"],}}`,
		"hooks/hooks.json":                     `{"Stop": []}`,
		"groups/ci/hooks/hooks.json":           `{"hooks": {"Stop": [{"hooks": [` + missingScript + `]}]}}`,
		".mcp.json":                            `[]`,
		"groups/ci/.mcp.json":                  `{"mcpServers": {"db": {"args": []}}}`,
		"agents/a.md":                          "---\nname: a\n---\n",
		"groups/ci/.claude-plugin/plugin.json": `{"hooks": "./more.json"}`,
	} {
		content := files{"settings.json": "{}", "groups/ci/settings.json": "{}"}
		content[name] = text
		if found := lint.Errors(load(content, "ci").Lint()); len(found) == 0 ||
			found[0].File != "/s/"+name {
			t.Errorf("%s: got %v", name, found)
		}
	}
}

// awkward has what each format must escape.
const awkward = `{
	"permissions": {"deny": ["Bash(echo \"a\\b\" <c> & 'é😀')"]},
	"cleanupPeriodDays": 30,
	"feedbackSurveyRate": 0.5,
	"env": {"A<": "x\r\ny"},
	"allowedMcpServers": []
}`

func TestTheRegistryFile(t *testing.T) {
	policy, want := built(files{"settings.json": awkward}, standard.Base, standard.Target{OS: "windows"})
	data := policy.Registry()
	units := make([]uint16, len(data)/2)
	must(binary.Decode(data, binary.LittleEndian, units))
	shape := regexp.MustCompile(`^\x{feff}Windows Registry Editor Version 5\.00\r\n\r\n` +
		`\[HKEY_LOCAL_MACHINE\\SOFTWARE\\Policies\\ClaudeCode\]\r\n` +
		`"Settings"="((?:[^"\\\r\n]|\\["\\])*)"\r\n\r\n$`)
	match := shape.FindStringSubmatch(string(utf16.Decode(units)))
	if match == nil {
		t.Fatalf("got %q", string(utf16.Decode(units)))
	}
	wantJSON(t, want, regexp.MustCompile(`\\(.)`).ReplaceAllString(match[1], "$1"))
	if command := firstCommand(want, "PreToolUse"); command != `C:\Program Files\guardrail\guardrail.exe` {
		t.Errorf("the hook is %s", command)
	}
}

func TestTheProfile(t *testing.T) {
	profileOf := func(settings string) ([]byte, *jsondoc.Value, *jsondoc.Value) {
		policy, want := built(files{"settings.json": settings}, standard.Base, standard.Target{OS: "darwin"})
		data := must(policy.Profile())
		var read any
		must(plist.Unmarshal(data, &read))
		return data, parsed(must(json.Marshal(read))), want
	}
	data, profile, want := profileOf(awkward)
	forced := profile.Get("PayloadContent").Items[0].Get("PayloadContent", "com.anthropic.claudecode", "Forced")
	wantJSON(t, forced.Items[0].Get("mcx_preference_settings"), string(must(json.Marshal(want.Any()))))
	_, other, _ := profileOf("{}")
	for _, key := range []string{"PayloadUUID", "PayloadIdentifier"} {
		id := profile.Get(key).Str()
		payloadID := profile.Get("PayloadContent").Items[0].Get(key).Str()
		if id != other.Get(key).Str() || id == payloadID {
			t.Errorf("%s %q changes with the settings, or is the payload's too", key, id)
		}
	}
	for _, want := range []string{"<integer>30</integer>", "<real>0.5</real>"} {
		if !bytes.Contains(data, []byte(want)) {
			t.Errorf("the profile lacks %s", want)
		}
	}
	for _, settings := range []string{`{"env": {"A": null}}`, `{"A": [null]}`, `{"env": {"A": "\u001b"}}`} {
		policy, _ := built(files{"settings.json": settings}, standard.Base, standard.Target{OS: "darwin"})
		if _, err := policy.Profile(); err == nil || !strings.Contains(err.Error(), `"A"`) {
			t.Errorf("%s: %v", settings, err)
		}
	}
	t.Run("in Python", func(t *testing.T) {
		if _, err := exec.LookPath("python3"); err != nil {
			t.Skip("python3 is not installed")
		}
		const toJSON = "import json, plistlib, sys; json.dump(plistlib.loads(sys.stdin.buffer.read()), sys.stdout)"
		python := exec.Command("python3", "-c", toJSON)
		python.Stdin = bytes.NewReader(data)
		wantJSON(t, profile, string(must(python.Output())))
	})
}

func TestTheExampleIsCleanInEveryGroup(t *testing.T) {
	m := &machine.Machine{FS: machine.Disk{}, OS: "linux", Dir: filepath.ToSlash(must(os.Getwd()))}
	for _, group := range []string{standard.Base, "ci"} {
		s := must(standard.Load(m, m.Abs(m.Dir, example), group))
		findings := s.Lint()
		report := must(s.Test(nil))
		if len(findings) > 0 || !report.Passed() {
			t.Errorf("%s: %v; %d tests fail", group, findings, report.Failed())
		}
	}
}
