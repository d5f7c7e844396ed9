package prefix

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/agent/protocol"
	"github.com/guardrail/guardrail/internal/agent/session"
	"github.com/guardrail/guardrail/internal/agent/watch"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/agentdir"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/claudecode"
	"github.com/guardrail/guardrail/internal/decide/engine"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/decide/operation"
	"github.com/guardrail/guardrail/internal/policy"
)

// runForClaude runs what Claude Code has given to its prefix.
func runForClaude(m *machine.Machine, p hookconfig.Prefix, text string, stderr io.Writer) (int, error) {
	// A project can set this variable for a tool's command too, so the text must agree.
	isHookOrServer := m.Getenv("CLAUDE_PROJECT_DIR") != "" && !isToolCommand(text)
	if isHookOrServer {
		return watch.Unwatched(m, commandFor(m, p, "/bin/sh", text))
	}
	command := commandFor(m, p, cmp.Or(m.Getenv("SHELL"), "/bin/sh"), text)
	options := optionsOf(p)
	options.Agent = agentdir.Claude
	options.Session = sessionID(m)
	line, output := unwrap(text)
	options.Approved = line
	options.Wrapping = wrappingOf(m, output)
	current := session.Of(m, options.Session)
	hook := current.Hook(false)
	record, isHooked := hook.Record()
	if !isHooked && p.Observe {
		hook = current.Hook(true)
		record, isHooked = hook.Record()
	}
	isExcused := !p.Require && hook.TakeExcuse(line)
	if isExcused {
		return watch.Unwatched(m, command)
	}
	if isHooked {
		options.Start = record.Start
		options.Flags = record.Flags
		options.PolicyEnv = record.PolicyEnv(m.Env)
		options.ApprovedScripts = true
	} else if err := doWithoutHook(m, &options); err != nil && !p.Observe {
		return watch.StatusFailed, err
	}
	options.Notice = func(err error) {
		if current.IsFirst("unavailable") {
			say(stderr, err.Error()+". Commands run unwatched. Tell the user.")
		}
	}
	status, err := watch.Run(m, command, options)
	if _, isUnavailable := errors.AsType[*watch.UnavailableError](err); isUnavailable {
		err = fmt.Errorf("%w. It is required, so the command has not run. Tell the user", err)
	}
	return status, err
}

// wrappingOf returns what Claude Code's shell does around a line. output is where it saves the working folder.
func wrappingOf(m *machine.Machine, output string) operation.Wrapping {
	var wrapping operation.Wrapping
	if output != "" {
		wrapping.Output = m.Resolve(output)
	}
	if config := settings.ConfigDir(m, m.Dir); config != "" {
		config = m.Resolve(config)
		wrapping.Folders = []string{path.Join(config, "shell-snapshots"), path.Join(config, "rm-guard")}
		wrapping.Probe = []string{"-f"} // It is rm that is tried, with nothing to remove.
	}
	return wrapping
}

func sessionID(m *machine.Machine) string { return m.Getenv("CLAUDE_CODE_SESSION_ID") }

// commandFor returns the command that Claude Code would have run without guardrail's prefix.
func commandFor(m *machine.Machine, p hookconfig.Prefix, shell, text string) []string {
	next := p.Next(m, settings.ConfigDir(m, m.Dir))
	if next == "" || sessionID(m) == audit.CanarySession { // doctor runs nobody else's code.
		return []string{shell, "-c", text}
	}
	return append(hookconfig.PrefixWords(next), text)
}

// doWithoutHook finds the policy of a session that no hook has left a record of. The line counts as approved
// only if somebody would have asked the user: Claude Code, or a hook that keeps no record.
func doWithoutHook(m *machine.Machine, options *watch.Options) error {
	claudesDir, _ := m.FS.Readlink("/proc/" + m.Getenv("CLAUDE_PID") + "/cwd") // A sandbox hides it.
	s, err := protocol.ClaudeSettings(m, cmp.Or(options.Start, claudesDir, m.Dir))
	if err != nil {
		return err
	}
	options.Start = s.Start
	options.Flags = s.Flags
	options.PolicyEnv = s.Machine.Env
	p := policy.New(s)
	keepsNoRecord := func(h *hookconfig.Handler) bool { return !h.OwnHook().Watch }
	if slices.ContainsFunc(hookconfig.Enforcing(p), keepsNoRecord) {
		options.ApprovedScripts = true
		return nil
	}
	call := policy.Call{Tool: tool.Bash, Input: map[string]any{"command": options.Approved}, Dir: m.Dir}
	request, objections := engine.Examine(p, call, engine.Options{})
	if objections.Verdict() != rule.Allow && !asksByRule(claudecode.Check(request)) {
		options.Approved = ""
	}
	return nil
}

// asksByRule reports whether Claude Code prompts for a call in every mode.
func asksByRule(reasons policy.Reasons) bool {
	for _, reason := range reasons {
		if reason.Rule != nil && reason.Rule.Verdict == rule.Ask {
			return true
		}
	}
	return false
}
