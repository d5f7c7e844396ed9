package prefix

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/agent/install"
	"github.com/guardrail/guardrail/internal/agent/watch"
	"github.com/guardrail/guardrail/internal/base/atomicfile"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/agentdir"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

// RunAgent is [watch.Run], but takes an agent's own route into the watch if the command starts one.
func RunAgent(m *machine.Machine, command []string, options watch.Options) (int, error) {
	agent := path.Base(command[0])
	route := agentdir.RouteOf(agent)
	if route == agentdir.NoRoute || m.OS != "linux" || watch.InForce() {
		return watch.Run(m, command, options)
	}
	if route == agentdir.WholeAgent {
		options.Agent = agent
		options.WholeAgent = true
		return watch.Run(m, command, options)
	}
	p := hookconfig.Prefix{Program: m.Executable, Start: m.Dir}
	p.HookOptions = hookconfig.HookOptions{
		Agent:   agent,
		Observe: options.Observe,
		NoLog:   options.NoLog,
		Strict:  options.Strict,
		Require: options.Require,
	}
	err := tryWatch(m, options)
	if err == nil && route == agentdir.ByPrefix {
		m, command, err = withPrefix(m, p, command)
	} else if err == nil {
		m, err = withShell(m, p, route)
	}
	if err != nil {
		return watch.StatusFailed, err
	}
	return watch.Unwatched(m, command)
}

// tryWatch fails before the agent starts, if each of its commands would.
func tryWatch(m *machine.Machine, options watch.Options) error {
	trial := exec.Command(m.Executable, "run", "--no-log", fmt.Sprint("--observe=", options.Observe), "--", "true")
	trial.Dir = m.Dir
	trial.Env = m.Env
	said, err := trial.CombinedOutput()
	if trial.ProcessState.ExitCode() == watch.StatusFailed {
		return errors.New(strings.TrimSpace(strings.TrimPrefix(string(said), "guardrail:")))
	}
	if _, hasRun := errors.AsType[*exec.ExitError](err); hasRun {
		return nil // A rule may refuse even this command.
	}
	return err
}

// withPrefix gives Claude Code its prefix by a flag, which outranks the env of the user and of the project.
func withPrefix(m *machine.Machine, p hookconfig.Prefix, command []string) (*machine.Machine, []string, error) {
	flags, _, _ := settings.ParseFlags(command[1:]) // Claude Code reports a wrong flag itself.
	s := settings.Load(m, m.Dir, flags)
	value := m.Getenv(hookconfig.PrefixVariable)
	source, set := s.Highest(jsondoc.String, "env", hookconfig.PrefixVariable)
	if set != nil {
		value = set.Text
	}
	p.Chain = hookconfig.ForeignPrefix(s, value)
	file, err := writePrefix(m, p, hookconfig.PrefixName)
	if err != nil {
		return nil, nil, err
	}
	// Claude Code takes only one --settings, and none outranks an administrator.
	canUseFlag := flags.Settings == "" && (set == nil || source.Scope != rule.Managed)
	switch {
	case canUseFlag:
		env := map[string]any{"env": map[string]string{hookconfig.PrefixVariable: file}}
		text, err := jsondoc.Encode(env)
		return m, slices.Insert(slices.Clone(command), 1, "--settings="+string(text)), err
	case set == nil:
		return withVariable(m, hookconfig.PrefixVariable, file), command, nil
	}
	place := s.Place(set.At(source.File))
	if hookconfig.IsOwnPrefix(s, value) {
		return nil, nil, fmt.Errorf("%s has installed the watch already, so start %s by itself", place, command[0])
	}
	const fix = "run guardrail install --watch in that scope"
	return nil, nil, fmt.Errorf("%s sets %s, which outranks this run's; %s", place, hookconfig.PrefixVariable, fix)
}

// withShell puts a prefix in the place of an agent's shell, under the same name.
func withShell(m *machine.Machine, p hookconfig.Prefix, route agentdir.Route) (*machine.Machine, error) {
	p.Shell = install.OnPath(m, "bash")
	// An agent falls back on a shell of its own choice if it does not know the name.
	if route == agentdir.ByShell && path.Base(m.Getenv("SHELL")) == "zsh" {
		p.Shell = m.Getenv("SHELL")
	}
	if p.Shell == "" {
		return nil, errors.New("the watch needs bash on the PATH for " + p.Agent)
	}
	p.IsHooked = hasEnforcingHook(m, p.Agent)
	file, err := writePrefix(m, p, path.Base(p.Shell))
	if route == agentdir.ByShell {
		return withVariable(m, "SHELL", file), err
	}
	return withVariable(m, "PATH", path.Dir(file)+":"+m.Getenv("PATH")), err
}

// hasEnforcingHook reports whether the user is asked about what a line's scripts show before it runs.
func hasEnforcingHook(m *machine.Machine, name string) bool {
	agent, err := install.Named(name)
	enforces := func(entry install.Entry) bool { return entry.Off == nil && !entry.Hook.Observe }
	return err == nil && slices.ContainsFunc(agent.Entries(m), enforces)
}

// writePrefix keeps a script in a folder that is named by its content, so that like runs share one.
func writePrefix(m *machine.Machine, p hookconfig.Prefix, name string) (string, error) {
	if m.Home == "" {
		return "", errors.New("there is no home folder; set " + m.HomeVariable())
	}
	script := p.Script()
	sum := sha256.Sum256(script)
	file := path.Join(hookconfig.RunPrefixDir(m), fmt.Sprintf("%x", sum[:8]), name)
	return file, atomicfile.Write(file, script, 0o700)
}
