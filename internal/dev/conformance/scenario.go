// Package conformance reads the suites in testdata, which hold decisions recorded from
// the real Claude Code, and lays a scenario out as a machine in memory.
package conformance

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// The folders that every scenario has.
const (
	Home    = "/home/dev"
	Project = "/home/dev/project"
)

// Scenario is a machine, Claude Code's flags, and calls with their verdicts.
type Scenario struct {
	Name string `json:"name"`
	// Files maps a path, which may be relative to the project or start with ~/, to its
	// content: a string, or any other value to be written as JSON.
	Files    map[string]jsontext.Value `json:"files"`
	Symlinks map[string]string         `json:"symlinks"`
	Cwd      string                    `json:"cwd"`
	// Mode is --permission-mode. Absent is "default"; null leaves it to the settings.
	Mode    jsontext.Value    `json:"mode,omitzero"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	Git     *bool             `json:"git"`
	Trusted *bool             `json:"trusted"`
	Flags   []string          `json:"flags"` // guardrail's own
	// Setup holds shell commands that run in the jail before the real Claude Code starts.
	Setup []string `json:"setup"`
	// WarmUp, unless false, sends a first Bash call: Claude Code judges variables more
	// strictly until it has started its shell.
	WarmUp *bool `json:"warmUp"`
	// Execute lets the real Claude Code run the Bash calls, in the jail.
	Execute bool   `json:"execute"`
	Calls   []Call `json:"calls"`
}

// Call is a call with what is expected of it.
type Call struct {
	Tool     string         `json:"tool"`
	Input    map[string]any `json:"input"`
	Agent    string         `json:"agent"`
	Decision rule.Verdict   `json:"decision"` // as recorded
	By       string         `json:"by"`       // Claude Code's kind of reason, where it gave one
	Enforced []rule.Verdict `json:"enforced"` // model-labelled
	// Approve makes the user agree if the real Claude Code asks.
	Approve bool `json:"approve"`
}

// Call returns the call to judge.
func (c Call) Call() policy.Call { return policy.Call{Tool: c.Tool, Input: c.Input, Agent: c.Agent} }

// Accepts reports whether an enforced verdict is as expected. Without a list of its own,
// a call may be treated more strictly than Claude Code does, but never more loosely.
func (c Call) Accepts(verdict rule.Verdict) bool {
	if c.Enforced == nil {
		return verdict <= c.Decision
	}
	return slices.Contains(c.Enforced, verdict)
}

// ReadSuite reads a JSON list of scenarios.
func ReadSuite(file string) ([]Scenario, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var suite []Scenario
	err = json.Unmarshal(data, &suite)
	return suite, err
}

// ClaudeArgs returns Claude Code's whole command line.
func (s *Scenario) ClaudeArgs() []string {
	switch s.Mode.Kind() {
	case jsontext.KindNull:
		return s.Args
	case jsontext.KindString:
		return append([]string{"--permission-mode", content(s.Mode)}, s.Args...)
	}
	return append([]string{"--permission-mode", "default"}, s.Args...)
}

// HasGit reports whether the project is a git repository, as it is by default.
func (s *Scenario) HasGit() bool { return s.Git == nil || *s.Git }

// AllFiles returns the scenario's files by absolute path, with Claude Code's state file.
func (s *Scenario) AllFiles() map[string]string {
	const state = `{"hasCompletedOnboarding": true, "projects": {%q: {"hasTrustDialogAccepted": %t}}}`
	isTrusted := s.Trusted == nil || *s.Trusted
	files := map[string]string{Home + "/.claude.json": fmt.Sprintf(state, Project, isTrusted)}
	for name, value := range s.Files {
		files[Abs(name)] = content(value)
	}
	return files
}

// Machine lays the scenario out in memory.
func (s *Scenario) Machine() *machine.Machine { return s.builder().LaidOut() }

func (s *Scenario) builder() *policy.Builder {
	m := policy.Imaginary(Home, Abs(s.Cwd), machine.ManagedDirOf("linux"))
	m.Executable = "/opt/bin/guardrail"
	b := &policy.Builder{Machine: *m.WithEnv(s.Environ())}
	b.AddDir(Project)
	b.AddDir("/tmp")
	if s.HasGit() {
		b.AddFile(Project+"/.git/HEAD", []byte("ref: refs/heads/main\n"))
	}
	all := s.AllFiles()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if Permissions(all[name])&0o100 != 0 {
			b.AddProgram(name, []byte(all[name]))
		} else {
			b.AddFile(name, []byte(all[name]))
		}
	}
	for name, target := range s.Symlinks {
		b.AddLink(Abs(name), target)
	}
	return b
}

// Environ returns the whole environment that Claude Code starts in.
func (s *Scenario) Environ() []string {
	env := []string{"HOME=" + Home, "USER=dev", "PATH=/opt/bin:/usr/bin:/bin", "LANG=C.UTF-8"}
	for name, value := range s.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// Policy loads the scenario's policy from memory.
func (s *Scenario) Policy() (*policy.Policy, error) {
	flags, _, err := settings.ParseFlags(s.ClaudeArgs())
	b := s.builder()
	b.Flags = flags
	return b.Build(), err
}

// Permissions makes a file executable when it starts with #!.
func Permissions(content string) fs.FileMode {
	if strings.HasPrefix(content, "#!") {
		return 0o755
	}
	return 0o644
}

// Abs turns a scenario's file name into an absolute path.
func Abs(name string) string {
	if rest, ok := strings.CutPrefix(name, "~"); ok {
		return path.Join(Home, rest)
	}
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(Project, name)
}

func content(value jsontext.Value) string {
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return string(text)
	}
	return string(value)
}
