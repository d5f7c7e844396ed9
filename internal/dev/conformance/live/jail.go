//go:build linux

package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

// The roles that this program plays inside the jail, by the path that it is started as.
const (
	driverPath = "/opt/conformance/driver"
	inertBash  = "/opt/conformance/inert/bash"
	inertZsh   = "/opt/conformance/inert/zsh"
	serverPath = "/opt/conformance/mcp-stub"
	// ListeningShell is bash under another program's seccomp listener.
	ListeningShell = "/opt/conformance/listening/bash"
)

var writable = []string{"/home", "/etc", "/tmp", "/srv", "/data"}

// Jail is a scenario's machine. What a command changes in it stays for the next.
type Jail struct {
	// Root is the folder outside the jail that holds its writable folders.
	Root string

	scenario *conformance.Scenario
	options  []string
}

// NewJail lays a scenario out in a temporary folder. programs maps names such as "claude"
// to executables, which the jail has on its PATH, in /opt/bin.
func NewJail(s *conformance.Scenario, programs map[string]string) (*Jail, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp("", "guardrail-jail-")
	if err != nil {
		return nil, err
	}
	j := &Jail{Root: root, scenario: s}
	j.options = j.bubblewrapOptions(self, programs)
	if err := j.layOut(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// bubblewrapOptions takes the path of this program, which plays the roles.
func (j *Jail) bubblewrapOptions(self string, programs map[string]string) []string {
	var own []string
	add := func(options ...string) { own = append(own, options...) }
	for _, dir := range writable {
		add("--bind", j.Root+dir, dir)
	}
	add("--chdir", conformance.Abs(j.scenario.Cwd))
	for _, role := range []string{driverPath, inertBash, inertZsh, serverPath, ListeningShell} {
		add("--ro-bind", self, role)
	}
	for name, program := range programs {
		add("--ro-bind", program, "/opt/bin/"+name)
	}
	for _, entry := range j.scenario.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		add("--setenv", name, value)
	}
	return jailtest.Options(own...)
}

func (j *Jail) layOut() error {
	for _, dir := range append(slices.Clone(writable), conformance.Project) {
		if err := os.MkdirAll(j.Root+dir, 0o755); err != nil {
			return err
		}
	}
	if j.scenario.HasGit() {
		git := exec.Command("git", "init", "-q", "--template=", "-b", "main", j.Root+conformance.Project)
		git.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
		if err := git.Run(); err != nil {
			return err
		}
	}
	if err := j.writeFiles(); err != nil {
		return err
	}
	// The links come last, so that no file is written through one.
	return j.makeLinks()
}

func (j *Jail) writeFiles() error {
	files := map[string]string{
		"/etc/passwd": "dev:x:1000:1000::" + conformance.Home + ":/bin/bash\n",
		"/etc/group":  "dev:x:1000:\n",
		"/etc/hosts":  "127.0.0.1 localhost\n",
	}
	maps.Copy(files, j.scenario.AllFiles())
	for name, content := range files {
		file := j.Root + name
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(content), conformance.Permissions(content)); err != nil {
			return err
		}
	}
	return nil
}

func (j *Jail) makeLinks() error {
	for name, target := range j.scenario.Symlinks {
		link := j.Root + conformance.Abs(name)
		if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
			return err
		}
		if err := os.Symlink(target, link); err != nil {
			return err
		}
	}
	return nil
}

// Close removes the jail's files.
func (j *Jail) Close() error { return os.RemoveAll(j.Root) }

// Run runs a command in the jail and returns its standard output.
func (j *Jail) Run(ctx context.Context, input []byte, argv ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "bwrap", slices.Concat(j.options, argv)...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s%s", strings.Join(argv, " "), err, output, &stderr)
	}
	return output, err
}

// Ask runs the scenario's set-up and then Claude Code, and returns an outcome for each call.
func (j *Jail) Ask(ctx context.Context) ([]Outcome, error) {
	for _, command := range j.scenario.Setup {
		if _, err := j.Run(ctx, nil, "sh", "-c", command); err != nil {
			return nil, err
		}
	}
	input, err := json.Marshal(script{
		Args:    j.scenario.ClaudeArgs(),
		Calls:   j.scenario.Calls,
		WarmUp:  j.scenario.WarmUp == nil || *j.scenario.WarmUp,
		Execute: j.scenario.Execute,
	})
	if err != nil {
		return nil, err
	}
	output, err := j.Run(ctx, input, driverPath)
	if err != nil {
		return nil, err
	}
	var outcomes []Outcome
	err = json.Unmarshal(output, &outcomes)
	return outcomes, err
}

// Ask runs one scenario in a jail of its own.
func Ask(ctx context.Context, s *conformance.Scenario, programs map[string]string) ([]Outcome, error) {
	j, err := NewJail(s, programs)
	if err != nil {
		return nil, err
	}
	outcomes, err := j.Ask(ctx)
	return outcomes, errors.Join(err, j.Close())
}
