package hookmain

import (
	"github.com/guardrail/guardrail/internal/agent/protocol"
	"github.com/guardrail/guardrail/internal/agent/session"
	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// prepareWatch leaves what the prefix needs to know of a call. It returns a notice for the user, or "".
func (h *hook) prepareWatch(outcome protocol.Outcome) (notice string) {
	if !outcome.MeetsWatch() || outcome.Session == audit.CanarySession {
		return ""
	}
	current := session.Of(h.machine, outcome.Session)
	if off := outcome.WatchOff(h.machine); off != nil {
		if !current.IsFirst("off") {
			return ""
		}
		const start = "guardrail: the watch is off, so what scripts do is not checked: "
		return redact.Line(start + off.Message + "; " + off.Hint)
	}
	// Without either file the prefix grants less, so an error needs no answer.
	files := current.Hook(h.options.Observe)
	err := files.Keep(session.NewRecord(outcome.Request.Policy.Settings))
	mayRun := h.options.Observe || outcome.Reasons.Verdict() == rule.Ask
	if err == nil && mayRun && !h.options.Require && outcome.Elevation() != nil {
		_ = files.Excuse(outcome.Request.Main())
	}
	return ""
}
