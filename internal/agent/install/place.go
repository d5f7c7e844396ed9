package install

import (
	"errors"
	"fmt"
	"path"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/agentdir"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

// scopes are those that the agents other than Claude Code have.
var scopes = [...]rule.Scope{rule.User, rule.Managed}

// place is where an agent other than Claude Code keeps guardrail's entry.
type place struct {
	agent string
	// The files are below the agent's folders, which package agentdir knows.
	userFile, systemFile string
}

func (p place) Present(m *machine.Machine) bool {
	kept, _ := m.FS.ReadDir(agentdir.User(m, p.agent)) // An empty folder may be left from uninstall.
	return OnPath(m, p.agent) != "" || len(kept) > 0
}

// locate returns a scope's folder, and the file in it.
func (p place) locate(m *machine.Machine, scope rule.Scope) (dir, file string, err error) {
	switch scope {
	case rule.User:
		dir = agentdir.User(m, p.agent)
		if dir == "" {
			return "", "", errors.New("there is no home folder; set " + m.HomeVariable())
		}
		return dir, path.Join(dir, p.userFile), nil
	case rule.Managed:
		dir = agentdir.System(m, p.agent)
		return dir, path.Join(dir, p.systemFile), nil
	}
	return "", "", fmt.Errorf("for %s, --scope takes user or system, not %q", p.agent, scope)
}

// launch returns how the agent is to start this machine's hook.
func (p place) launch(m *machine.Machine, setup Setup) (launch, error) {
	program, err := binary(m)
	if err != nil {
		return launch{}, err
	}
	hook := hookconfig.OwnHook{Program: m.Native(program), HookOptions: setup.WithoutWatch()}
	hook.Agent = p.agent
	return launch{OwnHook: hook, windows: m.OS == "windows"}, nil
}
