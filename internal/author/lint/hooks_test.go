package lint_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func lintProject(files map[string]string) []lint.Finding {
	return lint.Policy(policy.Load(machineWith(files), "/p", settings.Flags{}))
}

func TestHookScripts(t *testing.T) {
	const (
		broken = "error hook-cannot-start"
		unset  = "error hook-input"
	)
	for _, each := range []struct{ command, script, want, says string }{
		{"/p/g", "#!/bin/sh\nexit 0\n", "", ""},
		{"/p/g", "#!/bin/sh\r\nexit 0\r\n", broken, "CRLF"},
		{"/p/g", "#!/usr/bin/env python3\r\npass\r\n", broken, "CRLF"},
		{"/p/g", "#!/usr/bin/env bash\nexit 0\r\n", broken, "CRLF"},
		{"/p/g", "#!/usr/bin/env python3\npass\r\n", "", ""},
		{"bash /p/g", "exit 0\r\n", broken, "CRLF"},
		{"cd /p && /p/g", "#!/bin/sh\r\n", broken, "CRLF"},
		{"python3 /p/g", "#!/usr/bin/env python3\r\npass\r\n", "", ""},
		{"python3 /p/g", utf16("pass\n"), broken, "UTF-16"},
		{"/p/g", "\ufeff#!/bin/bash\n", broken + "; " + broken, "byte order mark"},

		{`[ "$TOOL_NAME" = Bash ] && exit 2`, "", unset, "$TOOL_NAME"},
		{`echo "${TOOL_INPUT_FILE_PATH}"`, "", "warning hook-input", "$TOOL_INPUT_FILE_PATH"},
		{"/p/g", "#!/bin/sh\n[ \"$TOOL_NAME\" = Bash ] && exit 2\n", unset, "$TOOL_NAME"},
		{"/p/g", "#!/bin/sh\nname=${CLAUDE_TOOL_NAME:-}\nexit 2\n", unset, "$CLAUDE_TOOL_NAME"},
		{"/p/g", "#!/bin/sh\nTOOL_NAME=\"${TOOL_NAME:-}\"\nexit 2\n", unset, "$TOOL_NAME"},
		{"python3 /p/g", "if os.environ.get('TOOL_NAME'): sys.exit(2)", unset, "$TOOL_NAME"},
		{"node /p/g", "if (process.env.CLAUDE_TOOL_INPUT) process.exit(2)", unset, "$CLAUDE_TOOL_INPUT"},
		{"/p/g", "#!/bin/sh\nTOOL_NAME=$(jq -r .tool_name)\necho $TOOL_NAME\n", "", ""},
		{"/p/g", "#!/bin/sh\njq -r .tool_name | { read -r TOOL_NAME; echo $TOOL_NAME; }\n", "", ""},
		{"/p/g", "#!/bin/sh\n. ./lib.sh\necho $TOOL_NAME\n", "", ""},
		{"/p/g", "#!/bin/sh\n# $TOOL_NAME is never set\nx=${TOOL_INPUT:-$(cat)}\n", "", ""},
		{"python3 /p/g", "TOOL_NAME = json.load(sys.stdin)['tool_name']", "", ""},
	} {
		findings, err := lint.Files(machineWith(map[string]string{
			projectFile: hook("PreToolUse", "", `"command": `+strconv.Quote(each.command)),
			"/p/g":      each.script,
		}), "", ".")
		says := func(f lint.Finding) bool { return strings.Contains(f.Message, each.says) }
		got := brief(findings)
		if err != nil || got != each.want || (got != "" && !slices.ContainsFunc(findings, says)) {
			t.Errorf("%s with %q: got %+v, %v, want %q", each.command, each.script, findings, err, each.want)
		}
	}
}

func TestMarkdownAsPeopleSaveIt(t *testing.T) {
	const (
		agentFile = "/p/.claude/agents/a.md"
		skillFile = "/p/.claude/skills/s/SKILL.md"
	)
	restricted := agent("disallowed-tools: Bash")
	for _, each := range []struct{ file, text, want, says string }{
		{agentFile, utf16(agent("tools: Read")), "error subagent-skipped", "UTF-16"},
		{agentFile, utf16(agent("tools: Read"))[2:], "error subagent-skipped", "UTF-16"},
		{agentFile, strings.ReplaceAll(agent("tools: Read"), "\n", "\r"), "error subagent-skipped", "CR alone"},
		{agentFile, "\ufeff" + strings.ReplaceAll(agent("tools: Read"), "\n", "\r\n"), "", ""},
		{agentFile, utf16("# Our subagents\n"), "", ""},
		{skillFile, utf16(restricted), "error ignored-field", "UTF-16"},
		{skillFile, utf16("Ship it.\n"), "warning ignored-field", "UTF-16"},
		{skillFile, "\n" + restricted, "error ignored-field", "does not open with frontmatter"},
		{skillFile, "Ship it.\n", "", ""},
	} {
		files := map[string]string{each.file: each.text}
		alone, err := lint.Files(machineWith(files), "", each.file)
		for _, findings := range [][]lint.Finding{lintProject(files), alone} {
			got := brief(findings)
			if err != nil || got != each.want || (got != "" && !strings.Contains(findings[0].Message, each.says)) {
				t.Errorf("%q: got %+v, %v, want %q", each.text, findings, err, each.want)
			}
		}
	}
}

func TestOwnHookSwitchedOff(t *testing.T) {
	const (
		user     = "/home/me/.claude/settings.json"
		local    = "/p/.claude/settings.local.json"
		managed  = "/managed/managed-settings.json"
		disabled = `{"enabledPlugins": {"guardrail@skills-dir": false}}`
		safeMode = `{"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}`
		off      = "error hook-off"
	)
	entry := hook("PreToolUse", "", `"command": "/bin/guardrail", "args": ["hook"]`)
	installed := map[string]string{
		"/bin/guardrail": "#!",
		"/home/me/.claude/skills/guardrail/.claude-plugin/plugin.json": `{"name": "guardrail"}`,
		"/home/me/.claude/skills/guardrail/hooks/hooks.json":           entry,
	}
	type files = map[string]string
	for _, each := range []struct {
		files files
		want  string
	}{
		{nil, ""},
		{files{projectFile: disabled}, off},
		{files{user: disabled}, off},
		{files{projectFile: disabled, local: `{"enabledPlugins": {"guardrail@skills-dir": true}}`}, ""},
		{files{projectFile: disabled, managed: entry}, ""},
		{files{projectFile: `{"enabledPlugins": {"other@skills-dir": false}}`}, ""},
		{files{projectFile: `{"disableAllHooks": true}`}, off},
		{files{managed: `{"allowManagedHooksOnly": true}`}, off},
		{files{managed: `{"strictPluginOnlyCustomization": ["skills"]}`}, off},
		{files{managed: `{"strictKnownMarketplaces": []}`}, off},
		{files{user: safeMode}, off},
		{files{user: `{"env": {"CLAUDE_CODE_SIMPLE": true}}`}, off},
		{files{user: `{"env": {"CLAUDE_CODE_SIMPLE": "0"}}`}, ""},
		{files{projectFile: safeMode}, ""},
	} {
		all := maps.Clone(installed)
		maps.Copy(all, each.files)
		if findings := lintProject(all); brief(findings) != each.want {
			t.Errorf("%v: got %+v, want %q", each.files, findings, each.want)
		}
	}

	// A project's file is judged alike where the hook is not installed, as in CI.
	inShell := strings.TrimPrefix(hook("PreToolUse", "", `"command": "guardrail hook"`), "{")
	for text, want := range map[string]string{
		disabled:                              off,
		`{"disableAllHooks": true}`:           "warning hook-off",
		`{"disableAllHooks": false}`:          "",
		`{"disableAllHooks": true,` + inShell: off,
		`{"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"},` + inShell:                                       off,
		`{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/srv/guardrail-shell"},` + inShell:                       off,
		`{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/etc/claude-code/../../srv/guardrail-shell"},` + inShell: off,
		`{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/etc/claude-code/guardrail-shell"},` + inShell:           "",
	} {
		for _, name := range []string{".", projectFile} {
			findings, err := lint.Files(machineWith(files{projectFile: text}), "", name)
			if err != nil || brief(findings) != want {
				t.Errorf("%s in %s: got %+v, %v, want %q", text, name, findings, err, want)
			}
		}
	}
}
