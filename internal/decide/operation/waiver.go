package operation

import (
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// IsUsers reports whether an objection is by a rule in a file that the user may change.
func IsUsers(reason policy.Reason) bool {
	r := reason.Rule
	return r != nil && r.Scope != rule.Managed && r.Scope != rule.Plugin && path.IsAbs(r.File)
}

// WaiverFor returns the rule that a waiver would have under "for" to lift an objection to a process, or "".
// The waiver belongs in the file of the objection's rule.
func WaiverFor(p *Process, reason policy.Reason) string {
	origin := p.Origin()
	if origin == nil {
		return ""
	}
	return WaiverForCommand(origin.Command(), reason, origin == p && reason.Entry == nil)
}

// WaiverForCommand is [WaiverFor] by the outermost command. isOwn says that a plain rule objects to that
// command itself.
func WaiverForCommand(command string, reason policy.Reason, isOwn bool) string {
	const maxLength = 200
	if !IsUsers(reason) || reason.Kind != policy.ByRule {
		return ""
	}
	// To waive a command rule for the very command that it names is to remove the rule.
	if isOwn && reason.Rule.Tool == tool.Bash {
		return ""
	}
	// A star would be a wildcard, and a secret is shown masked and would then match nothing.
	hasSecret := redact.NewCommandLine(command).String() != command
	if strings.ContainsAny(command, "*\n") || hasSecret || len(command) > maxLength {
		return ""
	}
	return rule.Format(tool.Bash, command)
}
