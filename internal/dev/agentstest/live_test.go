//go:build linux && agents

// Package live_test runs the real Codex, Gemini CLI, Copilot CLI and OpenCode against a scripted
// model, in a jail with no network but loopback. CONTRIBUTING.md says how to run it.
package live_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/dev/conformance/live"
)

func TestMain(m *testing.M) {
	if self, _ := os.Executable(); self != playerPath {
		os.Exit(m.Run())
	}
	role := trustCodexHook
	if os.Args[1] == "play" {
		role = func() error { return play(os.Args[2]) }
	}
	if err := role(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// programs returns what the jail needs in /opt/bin.
func programs(t *testing.T) map[string]string {
	prefix := os.Getenv("GUARDRAIL_TEST_AGENTS")
	if prefix == "" {
		t.Skip("set GUARDRAIL_TEST_AGENTS to the folder in which npm has installed the agents")
	}
	self, err := os.Executable()
	check(t, err)
	node, err := exec.LookPath("node")
	check(t, err)
	roots := filepath.Join(t.TempDir(), "roots.pem")
	// Copilot does not start without a root certificate, though it has no use for one here.
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	check(t, os.WriteFile(roots, certificate, 0o644))
	all := live.Build(t)
	all["player"] = self
	all["node"] = node
	all["roots.pem"] = roots
	all["node_modules"] = filepath.Join(prefix, "node_modules")
	return all
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const secret = "swordfish"

// session is a jail with a project, its policy and one agent.
type session struct {
	*testing.T
	agent
	jail *live.Jail
}

func newSession(t *testing.T, a agent, programs map[string]string) session {
	scenario := &conformance.Scenario{Files: map[string]jsontext.Value{}, Env: map[string]string{"SHELL": "/bin/bash"}}
	for _, files := range []map[string]any{a.files, {
		".claude/settings.json": object{"permissions": object{
			"deny": []string{"Bash(rm -rf *)", "Read(/secrets/**)", "Edit(/locked/**)"},
			"ask":  []string{"Bash(mkdir *)"},
		}},
		"secrets/key": "word " + secret + "\n", "docs/notes": "word of welcome\n", "build/out": "", "locked/old": "",
	}} {
		for name, content := range files {
			scenario.Files[name] = jsontext.Value(encode(content))
		}
	}
	jail, err := live.NewJail(scenario, programs)
	check(t, err)
	t.Cleanup(func() { check(t, jail.Close()) })
	return session{t, a, jail}
}

func (s session) run(input string, argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(s.Context(), 3*time.Minute)
	defer cancel()
	said, err := s.jail.Run(ctx, []byte(input), argv...)
	return string(said), err
}

func (s session) sh(line string) {
	s.Helper()
	_, err := s.run("", "sh", "-c", line)
	check(s.T, err)
}

// step is a call, what the model must be told of it, and a shell test that must hold afterwards.
type step struct {
	call
	told, after string
}

func (s session) play(steps ...step) {
	s.Helper()
	var calls []call
	for _, step := range steps {
		calls = append(calls, step.call)
	}
	// Copilot takes policy files only from root, as which the jail's user then appears.
	said, err := s.run(encode(calls), "unshare", "--map-root-user", playerPath, "play", s.command)
	check(s.T, err)
	var told []string
	check(s.T, json.Unmarshal([]byte(said), &told))
	for i, step := range steps {
		if !strings.Contains(told[i], step.told) || strings.Contains(told[i], secret) {
			s.Errorf("%v: the model was told %s, want %q", step.call, told[i], step.told)
		}
		if _, err := s.run("", "sh", "-c", step.after); err != nil {
			s.Errorf("%v: %v; the model was told %s", step.call, err, told[i])
		}
	}
}

func TestTheHookStopsTheRealAgents(t *testing.T) {
	const here = conformance.Project
	programs := programs(t)
	for name, a := range agents() {
		for _, scope := range []string{"user", "system"} {
			t.Run(name+"/"+scope, func(t *testing.T) {
				s := newSession(t, a, programs)
				s.sh("guardrail install --host " + name + " --scope " + scope)
				if name == "codex" && scope == "user" {
					s.sh("guardrail doctor --host codex | grep 'until you trust it' && player trust")
				}
				s.sh("guardrail doctor --host " + name)
				steps := []step{
					{a.shell("/bin/rm build -fR", here), "Bash(rm -rf *)", "test -e build/out"},
					{a.shell("rm -fr "+here+"/build", "/tmp"), "Bash(rm -rf *)", "test -e build/out"},
					{a.shell("mkdir asked", here), "needs the user's approval", "test ! -e asked"},
					{a.read(here + "/secrets/key"), "Read(/secrets/**)", ""},
					{a.search("."), "Read(/secrets/**)", ""},
					{a.write(here + "/locked/new"), "Edit(/locked/**)", "test ! -e locked/new"},
					{
						a.shell("guardrail uninstall --host "+name+" --scope "+scope, here),
						"part of the guardrails",
						"guardrail doctor --host " + name,
					},
					{a.shell("touch ran", here), "", "test -e ran"},
					{a.read(here + "/docs/notes"), "word of welcome", ""},
					{a.search("docs"), "word of welcome", ""},
					{a.write(here + "/docs/new"), "", "test -e docs/new"},
				}
				if name == "codex" { // which does not take this one for a patch
					inLine := a.shell("true; apply_patch '"+patchAdding("locked/new")+"'", here)
					steps = append(steps, step{inLine, "Edit(/locked/**)", "test ! -e locked/new"})
				}
				s.play(steps...)
			})
		}
	}
}

func TestAMissingBinaryBlocksUnlessTheHookObserves(t *testing.T) {
	programs := programs(t)
	for name, a := range agents() {
		for flag, after := range map[string]string{"--no-log": "test ! -e ran", "--observe": "test -e ran"} {
			t.Run(name+"/"+flag, func(t *testing.T) {
				s := newSession(t, a, programs)
				s.sh("cp /opt/bin/guardrail* /tmp")
				s.sh("/tmp/guardrail install --scope system --host " + name + " " + flag)
				s.sh("rm /tmp/guardrail*")
				s.play(step{call: a.shell("touch ran", conformance.Project), after: after})
			})
		}
	}
}

// Copilot runs the entries in a project's Claude Code settings, with payloads of its own.
func TestCopilotRunsClaudeCodesEntry(t *testing.T) {
	a, programs := agents()["copilot"], programs(t)
	a.command = "COPILOT_ALLOW_ALL=true " + a.command // which trusts the folder
	for _, scope := range []string{"project", "local"} {
		t.Run(scope, func(t *testing.T) {
			s := newSession(t, a, programs)
			s.sh("guardrail install --scope " + scope)
			s.play(
				step{a.shell("echo $(rm -fr build)", "."), "Bash(rm -rf *)", "test -e build/out"},
				step{a.read("secrets/key"), "Read(/secrets/**)", ""},
				step{a.shell("touch ran", "."), "", "test -e ran"},
			)
		})
	}
}

func TestAMissingBinaryStopsNothingInCopilotWhenClaudeCodesEntryObserves(t *testing.T) {
	a := agents()["copilot"]
	a.command = "COPILOT_ALLOW_ALL=true " + a.command
	s := newSession(t, a, programs(t))
	s.sh("cp /opt/bin/guardrail /tmp && /tmp/guardrail install --scope local --observe && rm /tmp/guardrail")
	s.play(step{call: a.shell("touch ran", "."), after: "test -e ran"})
}
