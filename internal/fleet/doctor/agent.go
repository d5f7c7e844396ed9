package doctor

import (
	"cmp"
	"slices"

	"github.com/guardrail/guardrail/internal/agent/install"
	"github.com/guardrail/guardrail/internal/catalog/agentdir"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// agent checks that one agent has the hook, and that the hook works.
func (e *examination) agent(agent *install.Agent) {
	present := agent.Present(e.machine)
	entries := agent.Entries(e.machine)
	if !present {
		e.add("agent", Note, "it is not on this machine", "")
		if len(entries) == 0 {
			return
		}
	}
	// The entries of an absent agent are still tried, since it may be installed later.
	stopsCanary := e.hook(agent, entries)
	if agent.Name == agentdir.Claude {
		e.watch()
	}
	if present && stopsCanary {
		e.Protected = append(e.Protected, agent.Name)
	}
	if present && agent.ModelledVersion != "" {
		e.agentVersion(agent, entries)
	}
}

func installCommand(agent *install.Agent) string { return "guardrail install --host " + agent.Name }

// hook checks an agent's entries, and reports whether one has stopped the canary.
func (e *examination) hook(agent *install.Agent, entries []install.Entry) (stopped bool) {
	reinstall := "run " + installCommand(agent)
	if len(entries) == 0 {
		e.add("hook", Failure, "guardrail's hook is not installed, or not in a file that is read", reinstall)
		return false
	}
	enforcing := slices.DeleteFunc(slices.Clone(entries), func(entry install.Entry) bool {
		return entry.Off != nil || entry.Hook.Observe
	})
	// An entry that does not enforce matters only when no other does.
	idle := Note
	if len(enforcing) == 0 {
		idle = Failure
	}
	for _, entry := range entries {
		if entry.Off == nil && !entry.Hook.NoLog {
			e.logs = true
		}
		where := e.place(entry.Position) + " (" + string(entry.Scope) + ")"
		switch {
		case entry.Off != nil:
			e.add("hook", idle, where+" is off: "+entry.Off.Message, cmp.Or(entry.Off.Hint, reinstall))
		case entry.Hook.Observe:
			detail := "OBSERVE IS ON at " + where + ": that hook logs what it would stop, and stops nothing"
			e.add("observe", idle, detail, "install or build it again without --observe")
		default:
			e.add("hook", OK, where, "")
			works := e.tryEntry(agent, entry, len(enforcing) == 1)
			stopped = stopped || works
		}
	}
	if !stopped && len(enforcing) > 1 {
		e.add("canary", Failure, "no entry has stopped the canary", reinstall)
	}
	e.hookScope(agent, enforcing)
	return stopped
}

// hookScope reports that none of the entries in force is an administrator's.
func (e *examination) hookScope(agent *install.Agent, enforcing []install.Entry) {
	isManaged := func(entry install.Entry) bool { return entry.Scope == rule.Managed }
	if len(enforcing) == 0 || slices.ContainsFunc(enforcing, isManaged) {
		return
	}
	status := Warning
	if e.Managed {
		status = Failure
	}
	fix := "run sudo " + installCommand(agent) + " --scope managed"
	e.add("hook-scope", status, "a user or a repository can switch the hook off", fix)
}
