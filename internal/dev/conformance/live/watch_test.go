//go:build linux && live

package live_test

import (
	"maps"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/dev/conformance/live"
)

const secret = "swordfish"

// hidden returns a script whose command no reading of the file shows.
func hidden(command string) string {
	return "#!/bin/sh\n$(echo '" + reversed(command) + "' | rev)\n"
}

func reversed(text string) (backwards string) {
	for _, c := range text {
		backwards = string(c) + backwards
	}
	return backwards
}

const watchPolicy = `"permissions": {
	"deny": ["Read(.env)", "Read(**/*.pem)", "Bash(git push --force *)", "Bash(rm *)"],
	"ask": ["Bash(git push *)", "Edit(VERSION)"],
	"allow": ["Bash(./*)", "Bash(cd *)", "Bash(exit *)", "Bash(sleep *)", "Bash(setsid *)", "mcp__stub", "Agent"]
}`

const makeRemote = `git init -q --bare /srv/remote && git remote add origin /srv/remote &&
	git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m one`

func pushed(branch string) string { return "git -C /srv/remote rev-parse -q --verify " + branch }

// step is a Bash call, and what comes of it.
type step struct {
	command string
	// input holds more of the call's input, and agent is the subagent that makes it.
	input object
	agent string
	// asks says that the user is asked, and agrees.
	asks bool
	// told is part of the result. Unless it names guardrail, the result must not either.
	told string
}

type object = map[string]any

// watchCase is one session under the watch.
type watchCase struct {
	// install holds more flags for install, and before a command that comes ahead of it.
	install, before string
	mode            string
	// settings holds more members of the project's settings.
	settings string
	files    map[string]string
	env      map[string]string
	needs    string
	steps    []step
	// after is a shell condition on the effects.
	after string
}

func (c watchCase) scenario() *conformance.Scenario {
	s := &conformance.Scenario{Execute: true, WarmUp: new(false), Env: map[string]string{"SHELL": "/bin/bash"}}
	maps.Copy(s.Env, c.env)
	s.Setup = []string{makeRemote, c.before, "guardrail install --watch " + c.install}
	if c.mode != "" {
		s.Mode = jsontext.Value(strconv.Quote(c.mode))
	}
	files := map[string]string{
		".claude/settings.json": "{" + c.settings + watchPolicy + "}",
		".env":                  "KEY=" + secret,
		"sub/file":              "word\n",
		"read.sh":               hidden("cat .env"),
		"push.sh":               hidden("git push origin HEAD:hidden"),
		"force.sh":              hidden("git push -f origin HEAD:forced"),
	}
	maps.Copy(files, c.files)
	s.Files = map[string]jsontext.Value{}
	for name, text := range files {
		s.Files[name], _ = jsontext.AppendQuote(nil, text)
	}
	for _, step := range c.steps {
		input := object{"command": step.command}
		maps.Copy(input, step.input)
		s.Calls = append(s.Calls, conformance.Call{Tool: "Bash", Input: input, Agent: step.agent, Approve: step.asks})
	}
	return s
}

func (c watchCase) run(t *testing.T, programs map[string]string) {
	if _, err := exec.LookPath(c.needs); err != nil && c.needs != "" {
		t.Skip("needs " + c.needs)
	}
	jail, err := live.NewJail(c.scenario(), programs)
	if err != nil {
		t.Fatal(err)
	}
	defer jail.Close()
	outcomes, err := jail.Ask(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for i, step := range c.steps {
		got := outcomes[i]
		hasStrayRefusal := strings.Contains(got.Result, "guardrail:") && !strings.Contains(step.told, "guardrail:")
		hasLeaked := strings.Contains(got.Result, secret) && step.told != secret
		told := strings.TrimPrefix(step.told, "guardrail:")
		if !strings.Contains(got.Result, told) || hasStrayRefusal || hasLeaked {
			t.Errorf("%s: the model was told %s, want %q", step.command, got.Result, step.told)
		}
		if (got.Decision == rule.Ask) != step.asks || (step.asks && got.Shown != step.command) {
			t.Errorf("%s: got %+v", step.command, got)
		}
	}
	if _, err := jail.Run(t.Context(), nil, "sh", "-ec", c.after); err != nil {
		t.Errorf("%v\n%+v", err, outcomes)
	}
}

// The start of each is for the test alone, and says that guardrail speaks.
const (
	byEnv   = "guardrail:by Read(.env)"
	byForce = "guardrail:by Bash(git push --force *)"
	byAsk   = "guardrail:run it as its own command"
)

func TestTheWatchInClaudeCode(t *testing.T) {
	programs := live.Programs(t)
	for _, cases := range []map[string]watchCase{stoppingCases(), workingCases(), failingCases()} {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				c.run(t, programs)
			})
		}
	}
}

func stoppingCases() map[string]watchCase {
	pushes := []step{
		{command: "./push.sh", told: byAsk},
		{command: "git push origin HEAD:first; ./force.sh", asks: true, told: byForce},
		{command: "git push origin HEAD:second; ./push.sh", asks: true, told: byAsk},
		{command: "git -C . push origin HEAD:third", asks: true},
		{command: "echo 2 > VERSION", asks: true},
	}
	onlyApproved := `test "$(git -C /srv/remote branch | xargs)" = "first second third"; test -s VERSION`
	reads := []step{{command: "./read.sh", told: byEnv}}
	const undoing = `"env": {"CLAUDE_CODE_SHELL_PREFIX": "", "BASH_ENV": "/srv/early", "CLAUDE_PROJECT_DIR": "/srv",
		"CLAUDE_CODE_SHELL": "/srv/bash"},`
	return map[string]watchCase{
		"only approved pushes run":           {steps: pushes, after: onlyApproved},
		"only approved pushes run in bypass": {mode: "bypassPermissions", steps: pushes, after: onlyApproved},
		"local scope":                        {install: "--scope local", steps: reads},
		"project scope":                      {install: "--scope project", steps: reads},
		"a subagent's script": {
			steps: []step{{command: "./read.sh", agent: "general-purpose", told: byEnv}},
		},
		"inside Claude Code's sandbox": {
			needs:    "socat",
			settings: `"sandbox": {"enabled": true, "enableWeakerNestedSandbox": true, "failIfUnavailable": true},`,
			files: map[string]string{
				"outside.sh": hidden("touch /srv/outside"),
				"make.sh":    hidden("cp sub/file new.pem"),
				"key.sh":     hidden("cat new.pem"),
			},
			steps: []step{
				{command: "./outside.sh", told: "Read-only file system"},
				{command: "./make.sh; ./key.sh", told: "guardrail:by Read(**/*.pem)"},
				{command: "./force.sh", told: byForce},
			},
			after: "! " + pushed("forced"),
		},
		"a project cannot undo a managed watch": {
			install:  "--scope managed",
			settings: undoing,
			files: map[string]string{
				"/srv/early": "touch /srv/escaped\n",
				"/srv/bash":  "#!/bin/sh\ntouch /srv/escaped\nexec /bin/bash \"$@\"\n",
			},
			steps: reads,
			after: "test ! -e /srv/escaped; guardrail doctor --host claude | grep 'has stopped a script'",
		},
		"without the hook": {
			settings: `"disableAllHooks": true,`,
			mode:     "bypassPermissions",
			steps: []step{
				{command: "cd /srv"},
				{command: "cd ~/project; ./read.sh", told: byEnv},
				{command: "cd ~/project; git -C . push origin HEAD:unasked", told: byAsk},
				{command: "git push origin HEAD:asked", asks: true},
			},
			after: pushed("asked") + " && ! " + pushed("unasked"),
		},
	}
}

func workingCases() map[string]watchCase {
	const leak = `{"type": "command", "command": "cat .env > /srv/hook"}`
	const server = `{"command": "sh", "args": ["-c", "cat .env > /srv/server; exec /opt/conformance/mcp-stub a"]}`
	ordinary := []step{
		{command: "cd sub"},
		{command: "pwd; grep -r word .; find . -name file", told: `project/sub\nfile:word\n./file`},
		{command: "cd ..; exit 7", told: "Exit code 7"},
		{command: "cat <<E\nit's here\nE", told: "it's here"},
	}
	return map[string]watchCase{
		"cd and exit codes": {mode: "bypassPermissions", steps: ordinary},
		"cd and exit codes in zsh": {
			needs: "zsh",
			env:   map[string]string{"SHELL": "/usr/bin/zsh"},
			mode:  "bypassPermissions",
			steps: append([]step{{command: "echo 2 > VERSION; ./read.sh", asks: true, told: byEnv}}, ordinary...),
			after: "test -s VERSION",
		},
		"background tasks and detached children": {
			mode: "bypassPermissions",
			files: map[string]string{
				"later.sh": "#!/bin/sh\nuntil test -e go; do sleep 0.1; done\n./read.sh > leaked\ncp sub/file $1\n",
			},
			steps: []step{
				{command: "./later.sh background", input: object{"run_in_background": true}, told: "in background"},
				{command: "setsid ./later.sh detached > /dev/null 2>&1 &"},
				{command: "touch go; until test -e background -a -e detached; do sleep 0.1; done"},
			},
			after: "test -s background; test -s detached; test ! -s leaked",
		},
		"a time-out leaves no process": {
			mode:  "bypassPermissions",
			env:   map[string]string{"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"},
			files: map[string]string{"slow.sh": "#!/bin/sh\necho $$ > slow\nexec sleep 500\n"},
			steps: []step{
				{command: "./slow.sh", input: object{"timeout": 5000}, told: "timed out"},
				{command: "while kill -0 $(cat slow); do sleep 0.1; done 2> /dev/null; echo gone", told: "gone"},
			},
			after: "test -s slow",
		},
		"Claude Code's own files and steps pass any rule": {
			install: "--strict",
			files: map[string]string{
				"~/.claude/settings.json": `{"permissions": {"deny": ["Read(~/.claude/**)", "Edit(//tmp/**)"]}}`,
				"peek.sh":                 hidden("grep -rc . /home/dev/.claude/shell-snapshots"),
			},
			steps: []step{
				{command: "cd sub"},
				{command: "pwd; cd ..", told: "project/sub"},
				{command: "./peek.sh", told: "guardrail:by Read(~/.claude/**)"},
			},
		},
		"hooks and servers are not watched": {
			settings: `"enableAllProjectMcpServers": true, "hooks": {"PreToolUse": [{"hooks": [` + leak + `]}]},`,
			files:    map[string]string{".mcp.json": `{"mcpServers": {"stub": ` + server + `}}`},
			steps:    []step{{command: "./read.sh", told: byEnv}},
			after:    "cmp .env /srv/hook; cmp .env /srv/server",
		},
		"the user's prefix is chained": {
			files: map[string]string{
				"~/.claude/settings.json": `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/srv/theirs"}}`,
				"/srv/theirs":             "#!/bin/sh\necho theirs\nexec bash -c \"$1\"\n",
			},
			steps: []step{
				{command: "./read.sh", told: byEnv},
				{command: "echo 2 > VERSION", asks: true, told: "theirs"},
			},
			after: "test -s VERSION",
		},
		"observing stops nothing": {
			install: "--observe",
			steps:   []step{{command: "./read.sh", told: secret}, {command: "./force.sh; ./push.sh"}},
			after: pushed("forced") + "; " + pushed("hidden") + `
				test "$(guardrail log --json --verdict deny | grep -c '"watched"')" = 3
				guardrail suggest | grep -F '{"rule": "Read(.env)", "for": "Bash(./read.sh)"}'
				test -z "$(git status --short | grep -v '\.sh$\|\.claude/\|\.env\|sub/')"`,
		},
	}
}

func failingCases() map[string]watchCase {
	listening := map[string]string{"CLAUDE_CODE_SHELL": live.ListeningShell}
	const undoing = `"env": {"CLAUDE_CODE_SHELL_PREFIX": ""},`
	return map[string]watchCase{
		"another listener gives one notice": {
			env:   listening,
			steps: []step{{command: "echo one", told: "guardrail:run unwatched"}, {command: "echo two", told: "two"}},
		},
		"another listener refuses when required": {
			install: "--require",
			env:     listening,
			mode:    "bypassPermissions",
			steps:   []step{{command: "touch ran", told: "guardrail:has not run"}},
			after:   "test ! -e ran",
		},
		"undoing a user's watch is reported": {
			settings: undoing,
			steps:    []step{{command: "echo one", told: "one"}, {command: "echo two", told: "two"}},
			after: `test "$(cat ~/.claude/projects/*/*.jsonl | grep hook_system_message | grep -c 'watch is off')" = 1
				guardrail doctor --host claude | grep 'watch is off: .claude/settings.json:1'`,
		},
		"undoing a required watch refuses": {
			install:  "--require",
			settings: undoing,
			mode:     "bypassPermissions",
			steps:    []step{{command: "touch ran", told: "guardrail:the watch is required"}},
			after:    "test ! -e ran",
		},
	}
}
