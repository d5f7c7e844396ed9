package protocol

import (
	"os"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/policy"
)

// ClaudeSettings loads what the Claude Code that has started this process has loaded in a folder.
func ClaudeSettings(m *machine.Machine, start string) (*settings.Settings, error) {
	return (&claudeProcess{machine: m, start: start}).settings()
}

// MeetsWatch reports whether a call's command is one that Claude Code gives to the watch's prefix.
func (o Outcome) MeetsWatch() bool {
	return o.Host == Claude.Name && o.Request != nil && o.Request.RunsShell()
}

// WatchOff says why such a command will not be watched, or returns nil. m has the hook's own environment,
// which is the one that Claude Code goes by.
func (o Outcome) WatchOff(m *machine.Machine) *diag.Problem {
	return hookconfig.WatchOff(o.Request.Policy, m.Getenv(hookconfig.PrefixVariable))
}

// Elevation returns the command of a line that gains another user's rights, or nil. None can under the watch.
func (o Outcome) Elevation() *effect.Run {
	if os.Geteuid() == 0 {
		return nil
	}
	runs := o.Request.Effects().Runs
	for i := range runs {
		if runs[i].Trait(program.Elevates) && !runs[i].Elsewhere {
			return &runs[i]
		}
	}
	return nil
}

// watchObjections returns what the hook objects to for the sake of the watch.
func watchObjections(m *machine.Machine, o Outcome, options hookconfig.HookOptions) policy.Reasons {
	if !o.MeetsWatch() {
		return nil
	}
	off := o.WatchOff(m)
	if off != nil && options.Require {
		text := "the watch is required, and is off: " + off.Message
		return policy.Reasons{{Verdict: rule.Deny, Kind: policy.ByGuard, Text: text, Hint: "The user can " + off.Hint}}
	}
	run := o.Elevation()
	if off != nil || run == nil || options.Require {
		return nil
	}
	text := "cannot gain rights under the watch, so the whole line would run unwatched"
	return policy.Reasons{{Verdict: rule.Ask, Kind: policy.ByGuard, Part: run.Part, Offset: run.Offset, Text: text}}
}

// WithNotice adds a line for the user to a reply to Claude Code, and leaves its verdict as it is.
func (r Reply) WithNotice(text string) Reply {
	notice := encode(object{"systemMessage": text})
	members, hasVerdict := strings.CutPrefix(r.Stdout, "{")
	r.Stdout = notice
	if hasVerdict {
		r.Stdout = strings.TrimSuffix(notice, "}\n") + "," + members
	}
	return r
}
