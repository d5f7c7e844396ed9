package prefix

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/agent/watch"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/agentdir"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

// runAsShell stands in for the shell of an agent that [RunAgent] has started. args are the shell's.
func runAsShell(m *machine.Machine, p hookconfig.Prefix, args []string) (int, error) {
	command := append([]string{p.Shell}, args...)
	line, hasLine := lineAmong(args)
	if !hasLine { // It is the user's terminal, or a script that starts the agent.
		return watch.Unwatched(m, command)
	}
	m = withRealShell(m, p.Shell)
	// The hook has to write its log. An agent wraps a tool's line in more than a hook's entry may have.
	startsHooksInShell := agentdir.RouteOf(p.Agent) == agentdir.ByPath
	if startsHooksInShell && hookconfig.ParseOwn(line, nil) != nil {
		return watch.Unwatched(m, command)
	}
	options := optionsOf(p)
	options.Approved = line
	options.ApprovedScripts = p.IsHooked
	return watch.Run(m, command, options)
}

// lineAmong returns the text that a shell's arguments give it with -c.
func lineAmong(args []string) (line string, found bool) {
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			return arg, found
		}
		found = found || (!strings.HasPrefix(arg, "--") && strings.Contains(arg, "c"))
	}
	return "", false
}

// withRealShell takes the stand-in out of the environment, so that the command's own shells start directly.
func withRealShell(m *machine.Machine, shell string) *machine.Machine {
	isStandIn := func(name string) bool { return path.IsAbs(name) && machine.Within(hookconfig.RunPrefixDir(m), name) }
	folders := slices.DeleteFunc(strings.Split(m.Getenv("PATH"), ":"), isStandIn)
	if isStandIn(m.Getenv("SHELL")) {
		m = withVariable(m, "SHELL", shell)
	}
	return withVariable(m, "PATH", strings.Join(folders, ":"))
}

func withVariable(m *machine.Machine, name, value string) *machine.Machine {
	env := slices.DeleteFunc(slices.Clone(m.Env), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	return m.WithEnv(append(env, name+"="+value))
}
