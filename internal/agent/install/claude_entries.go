package install

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/policy"
)

// Present takes no notice of the folder ~/.claude, which holds the rules for every agent.
func (claudeInstaller) Present(m *machine.Machine) bool {
	return OnPath(m, "claude") != "" || m.Exists(settings.Load(m, m.Dir, settings.Flags{}).StateFile)
}

func (claudeInstaller) Entries(m *machine.Machine) (entries []Entry) {
	p := policy.Load(m, m.Dir, settings.Flags{})
	for _, h := range hookconfig.OwnEntries(p) {
		entries = append(entries, Entry{
			Scope:    h.Scope,
			Position: h.Position,
			Hook:     h.OwnHook(),
			Argv:     claudeArgv(m, h.Command, h.Args),
			Off:      claudeOff(p, h),
		})
	}
	return entries
}

// claudeArgv returns the process that Claude Code starts for one of guardrail's entries.
func claudeArgv(m *machine.Machine, command string, args []string) []string {
	if args != nil {
		return append([]string{command}, args...)
	}
	// Windows may have no sh, and the line that is written there needs none.
	if own := hookconfig.ParseOwn(command, nil); own != nil && m.OS == "windows" {
		if command == strings.Join(own.Argv(), " ") {
			return own.Argv()
		}
	}
	return []string{"sh", "-c", command}
}

// claudeOff returns why an entry misses calls, or nil. Some such entries would still stop a canary.
func claudeOff(p *policy.Policy, h *hookconfig.Handler) *diag.Problem {
	if h.Off != "" {
		return switchedOff(h.Position, h.Off, "undo that, or install with --scope managed")
	}
	if problem := h.Problem(p); problem != nil {
		return problem
	}
	const reinstall = "run guardrail install --host claude"
	forAllCalls := h.If == "" && takesEveryTool(h.Matcher)
	inEverySession := h.Agent == "" && h.Skill == ""
	switch {
	case h.Async:
		return switchedOff(h.Position, "it is async, and so decides nothing", reinstall)
	case !forAllCalls || !inEverySession:
		return switchedOff(h.Position, "it runs for some calls only", reinstall)
	case h.Args == nil && h.Scope != rule.Managed:
		return redirection(p, h)
	}
	return nil
}

// redirection returns the setting that makes an entry in shell form run another program, or nil.
func redirection(p *policy.Policy, h *hookconfig.Handler) *diag.Problem {
	changes := func(source *settings.Source, value *jsondoc.Value, name string) *diag.Problem {
		message := p.Place(value.At(source.File)) + " sets " + name + ", which changes what it runs"
		return switchedOff(h.Position, message, "remove that, or install with --scope managed")
	}
	source, value := p.Highest(jsondoc.String, "env", hookconfig.PrefixVariable)
	if hookconfig.ForeignPrefix(p.Settings, value.Str()) != "" {
		return changes(source, value, hookconfig.PrefixVariable)
	}
	source, value = p.Highest(jsondoc.String, "env", "PATH")
	if value == nil {
		return nil
	}
	redirected := p.Machine.WithEnv(append(slices.Clone(p.Machine.Env), "PATH="+value.Text))
	if name := nameOnPath(h); OnPath(redirected, name) != OnPath(p.Machine, name) {
		return changes(source, value, "PATH")
	}
	return nil
}

// AsWritten reports whether an entry starts word for word what install would write for Claude Code,
// with a binary of this installation. Such an entry runs nobody else's code.
func (e Entry) AsWritten(m *machine.Machine) bool {
	var setups []Setup
	for _, scope := range []rule.Scope{rule.User, rule.Project, rule.Local, rule.Plugin} {
		setups = append(setups,
			Setup{Scope: scope, HookOptions: e.Hook.HookOptions},
			Setup{Scope: scope, HookOptions: e.Hook.HookOptions, elsewhere: true},
		)
	}
	for _, program := range ownPrograms(m) {
		for _, setup := range setups {
			// A project's entry may come from a colleague on another platform.
			for _, goos := range []string{m.OS, "linux"} {
				written := newClaudeHandler(goos, program, setup)
				if slices.Equal(claudeArgv(m, written.Command, written.Args), e.Argv) {
					return true
				}
			}
		}
	}
	return false
}

// HasShell reports whether a shell starts the entry's program.
func (e Entry) HasShell() bool { return e.Argv[0] != e.Hook.Program }
