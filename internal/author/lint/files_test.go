package lint_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

func hook(event, matcher, fields string) string {
	return fmt.Sprintf(`{"hooks": {%q: [{"matcher": %q, "hooks": [{"type": "command", %s}]}]}}`, event, matcher, fields)
}

func agent(fields string) string { return "---\nname: a\ndescription: d\n" + fields + "\n---\n" }

func TestStandaloneFiles(t *testing.T) {
	const guard = `"command": "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/guard.sh"`
	for _, each := range []struct{ name, text, want string }{
		{"1.json", "", ""},
		{"1.json", `[]`, "error file-discarded"},
		{"1.json", `{"a": 1 "b": 2}`, "error file-discarded"},
		{
			"1.json",
			"{\"model\": 1, // a\n\"permissions\": {\"allow\": \"x\", \"defaultMode\": \"y\",}}",
			strings.Repeat("error file-discarded; ", 4) + "error file-discarded",
		},
		{"managed-settings.json", `{"model": "x",}`, "error launch-refused"},
		{"managed-settings.json", `{"permissions": {"deny": "Bash"}}`, "error invalid-value"},
		{"1.json", `{"permissions": {"deny": ["Bash"]}, "permissions": {"allow": []}}`, "error repeated-key"},
		{"1.json", `{"permissions": {"deny": ["Bash"], "deny": ["Bash", "Edit"]}}`, "warning repeated-key"},
		{"1.json", `{"disableBypassPermissionsMode": "disable"}`, "error misplaced-key"},
		{
			"1.json",
			`{"disableBypassPermissionsMode": "disable", "permissions": {"disableBypassPermissionsMode": "disable"}}`,
			"warning misplaced-key",
		},
		{"1.json", `{"permission": {"deny": ["Bash"]}}`, "error misplaced-key"},
		{
			"1.json",
			`{"permissions": {"Deny": ["Bash"], "allowManagedHooksOnly": true}}`,
			"error misplaced-key; error misplaced-key",
		},
		{"1.json", `{"allowedTools": ["Bash"], "_deny": ["Bash"]}`, "warning misplaced-key"},
		{"1.json", `{"allowManagedHooksOnly": true}`, ""},
		{"settings.json", `{"allowManagedHooksOnly": true}`, "error wrong-scope"},
		{"settings.json", `{"allowManagedHooksOnly": false}`, ""},
		{"settings.json", `{"permissions": {"defaultMode": "bypassPermissions"}}`, "warning wrong-scope"},
		{
			"settings.json",
			`{"env": {"API_TOKEN": "a8Fq20xLm39sPz71", "MAX_THINKING_TOKENS": "9000"}}`,
			"warning credential",
		},
		{
			"/home/me/.claude/settings.json",
			settingsWith("deny Read(/secrets/**)"),
			"error dead-path Read(./secrets/**)",
		},

		{"1.json", hook("PreToolUse", "Bash", guard), ""}, // its project is not here
		{".claude/settings.json", hook("PreToolUse", "Bash", guard), "error hook-cannot-start"},
		{".claude/settings.json", hook("Stop", "", guard), "warning hook-cannot-start"},
		{".claude/settings.json", hook("PreToolUse", "Bash", `"command": "not-installed-here x"`), ""},
		{
			".claude/settings.json",
			hook("PreToolUse", "Bash", `"command": "$CLAUDE_PROJECT_DIR/node_modules/.bin/x"`),
			"warning hook-cannot-start",
		},
		{
			".claude/settings.json",
			hook("PreToolUse", "Bash", `"command": "$CLAUDE_PROJECT_DIR/exits-1.sh"`),
			"warning hook-cannot-block",
		},
		{"1.json", hook("PreToolUse", "Bash", `"command": "./guard.sh"`), "warning hook-cannot-start"},
		{"1.json", hook("PreToolUse", "bash", guard), "error hook-never-fires"},
		{"1.json", hook("PreToolUse", "Bash(git *)", guard), "error hook-never-fires"},
		{"1.json", hook("PreToolUse", "mcp__db", guard), "error hook-never-fires"},
		{"1.json", hook("PreToolUse", "Edit|MultiEdit|Task|mcp__db__query", guard), ""},
		{"1.json", hook("PreToolUse", "Bash(.*)", guard), ""},
		{"1.json", hook("preToolUse", "Bash", guard), "error hook-never-fires"},
		{"1.json", hook("PreToolUse", "", `"command": "grep -q rm && exit 1"`), "error hook-cannot-block"},
		{"1.json", hook("PreToolUse", "", `"command": "grep -q rm && exit 1", "onFailure": "block"`), ""},
		{"1.json", hook("PreToolUse", "", `"command": "check || exit 2", "async": true`), "error hook-cannot-block"},
		{"1.json", hook("PostToolUse", "", `"command": "fmt $CLAUDE_FILE_PATHS"`), "warning hook-input"},
		{"1.json", hook("Stop", "", `"command": "x", "timeout": 5000`), "warning hook-timeout"},
		{"1.json", hook("Stop", "", `"command": "x", "timeout": 1800`), ""},
		{"1.json", hook("Stop", "", `"timeout": 5`), "warning malformed-hook"},

		{"1.md", agent("tools: Read, Bash(*)"), ""},
		{"1.md", agent("tools: Read, Bash(git *)"), "error subagent-tools"},
		{"1.md", agent("allowed-tools: Read"), "error subagent-tools"},
		{"1.md", agent("disallowedTools: bash"), "error subagent-tools"},
		{"1.md", agent("tools: read"), "warning unknown-tool"},
		{"1.md", agent("color: Use when: x"), "warning invalid-yaml"},
		{"1.md", agent("<example>"), "error subagent-skipped"},
		{"1.md", "---\nname: a\ndescription: x --- y\ntools: Read\n---\n", "error subagent-tools"},
		{"SKILL.md", agent("allowed-tools: Read"), ""},
		{"1.md", "---\nallowed-tools: Bash(npx *)\n---\n", "warning any-code"},

		{"1.json", `{"name": "kit", "version": "1"}`, ""},
		{"1.json", `{"name": "kit", "agents": "agents/"}`, "error plugin-not-loaded"},
		{"1.json", `{"name": "kit", "permissions": {}}`, ""},
		{"plugin.json", `{"name": "kit", "permissions": {"deny": ["Bash"]}}`, "error ignored-field"},
		{"hooks.json", `{"PreToolUse": [{"hooks": []}]}`, "error plugin-not-loaded"},
		{
			"1.json",
			`{"name": "m", "owner": {"name": "o"}, "plugins": [{"name": "a", "source": "../a"}]}`,
			"error plugin-not-loaded",
		},
		{
			"1.json",
			`{"mcpServers": {"a": {"command": "npx", "args": ["-y", "@a/b@latest"]}}}`,
			"warning unpinned-server",
		},
		{"1.json", `{"a": {"command": "uvx", "args": ["b"]}}`, "warning unpinned-server"},
		{"1.json", `{"mcpServers": {"a": {"command": "docker",
				"args": ["run", "-i", "--rm", "-e", "X", "registry.example/a/b"]}}}`, "warning unpinned-server"},
		{"1.json", `{"mcpServers": {"a": {"command": "npx", "args": ["@a/b@1.2.3"],
				"env": {"API_TOKEN": "${API_TOKEN}"}},
				"b": {"command": "uvx", "args": ["b==1"]}}}`, ""},
		{".mcp.json", `{"a": {"command": "x"}}`, "error server-not-loaded"},
		{".mcp.json", `{"mcpServers": {"a": {"url": "https://a.example"}}}`, "error server-not-loaded"},
	} {
		m := machineWith(nil)
		m = machineWith(map[string]string{m.Abs("/p", each.name): each.text, "/p/exits-1.sh": "#!/bin/sh\nexit 1"})
		findings, err := lint.Files(m, "", each.name)
		if got := brief(findings); err != nil || got != each.want {
			t.Errorf("%s: %s\ngot %q, %v, want %q\n%+v", each.name, each.text, got, err, each.want, findings)
		}
	}
}

func TestPolicyAndFolder(t *testing.T) {
	m := machineWith(map[string]string{
		"/managed/managed-settings.json": `{"allowManagedHooksOnly": true}`,
		"/home/me/.claude/settings.json": settingsWith("deny Bash(make *)", "deny Edit(.env)"),
		"/home/me/.claude/agents/b.md":   "---\nname: b\n---\n",
		projectFile:                      settingsWith("allow Bash(make test)", "deny Write(.env)"),
		"/p/.claude/settings.local.json": hook("PreToolUse", "", `"command": "true"`),
		"/p/.claude/agents/README.md":    "# Our subagents",
		"/.mcp.json":                     "{",
	})
	// One user's Edit(.env) does not fix the team's file.
	const shared = "error path-on-wrong-tool Edit(.env)"
	want := "error subagent-skipped; " + shared + "; warning shadowed-rule; warning hook-off"
	if got := brief(lint.Policy(policy.Load(m, "/p", settings.Flags{}))); got != want {
		t.Errorf("in force: got %q, want %q", got, want)
	}
	for _, name := range []string{".", ".claude", projectFile} {
		if findings, err := lint.Files(m, "", name); err != nil || brief(findings) != shared {
			t.Errorf("%s: got %q, %v, want %q", name, brief(findings), err, shared)
		}
	}
}

func TestPlugin(t *testing.T) {
	m := machineWith(map[string]string{
		"/p/.claude-plugin/plugin.json": `{"name": "kit", "skills": "./missing"}`,
		"/p/hooks/hooks.json":           hook("PreToolUse", "", `"command": "${CLAUDE_PLUGIN_ROOT}/guard.sh"`),
		"/p/agents/a.md":                agent("permissionMode: plan"),
		"/p/.mcp.json":                  `{"a": {"command": "x"}}`,
		"/p/settings.json":              settingsWith("deny Write(.env)"),
	})
	for name, want := range map[string]string{
		".": "error hook-cannot-start; warning ignored-field; warning ignored-field; " +
			"warning wrong-scope",
		"hooks/hooks.json": "error hook-cannot-start",
		"agents/a.md":      "warning ignored-field",
		".mcp.json":        "",
	} {
		if findings, err := lint.Files(m, "", name); err != nil || brief(findings) != want {
			t.Errorf("%s: got %q, %v, want %q", name, brief(findings), err, want)
		}
	}
}

func TestNoSecretInFindings(t *testing.T) {
	secret := "ghp_" + strings.Repeat("a1B2", 9)
	curl := "curl -H 'Authorization: Bearer " + secret + "'"
	for _, text := range []string{
		settingsWith("deny Bash("+curl+" :*)", "allow Bash("+curl+" x)"),
		settingsWith("deny Bash(x "+secret+" *)", "allow Bash(node *)") + "// " + secret,
		settingsWith("deny WebFetch(https://me:" + secret + "@a.example)"),
		hook("PreToolUse", "Bash("+secret+")",
			`"command": "./x `+strings.Repeat("y", 45)+" "+secret+`", "timeout": 5000`),
		`{"mcpServers": {"a": {"command": "npx", "args": ["` + secret + `"], "env": {"K": "` + secret + `"}}}}`,
	} {
		findings, err := lint.Files(machineWith(map[string]string{"/p/1.json": text}), "", "1.json")
		all := fmt.Sprintf("%#v", findings)
		if err != nil || !strings.Contains(all, `"credential"`) || strings.Contains(all, "a1B2") {
			t.Errorf("%s: got %s, %v", text, all, err)
		}
	}
}

func TestDiscardedNamesItsDenies(t *testing.T) {
	text := "// a\n// b\n" + settingsWith("deny Read(.env)", "ask Bash(make *)")
	findings := lint.Settings(machineWith(nil), rule.Project, projectFile, []byte(text))
	if len(findings) != 1 {
		t.Fatalf("got %+v", findings)
	}
	got := findings[0]
	if !strings.Contains(got.Message, "Read(.env), Bash(make *)") || !strings.HasSuffix(got.Hint, "on line 2") {
		t.Errorf("got %+v", got)
	}
}

func TestDocsListEveryCode(t *testing.T) {
	page, err := os.ReadFile("../../../docs/reference/lint.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, code := range lint.Codes() {
		if !strings.Contains(string(page), "| `"+string(code.Name)+"` |") {
			t.Errorf("docs/reference/lint.md has no row for %s", code.Name)
		}
	}
}
