package protocol

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// Outcome is what became of one call. It converts to the audit log's input type.
type Outcome struct {
	// Host is the agent's name, and Session and ID are its names for the session and the call.
	Host, Session, ID string
	// Request is the call as it was judged. It is nil when the guard failed.
	Request *policy.Request
	// Reasons are the objections, or the approval. With none the hook is silent.
	Reasons policy.Reasons
	// Failure says why the guard failed, if it did.
	Failure string
	// Permit is the code of the permit that has lifted the objections, if one has.
	Permit string
}

// Failed is the answer of a guard that has failed on a call of which so much is known.
func (o Outcome) Failed(cause any) (Reply, []Outcome) {
	o.Failure = fmt.Sprint(cause)
	reply := Failure(cause)
	if agent := find(o.Host); agent != nil && agent.dropsStderr {
		reply.Stdout = agent.reply(rule.Deny, reply.Stderr).Stdout
	}
	return reply, []Outcome{o}
}

// StateDir returns the folder of the log that the outcome belongs in, or "".
func (o Outcome) StateDir(m *machine.Machine) string {
	if o.Request != nil {
		return o.Request.Policy.StateDir()
	}
	// No policy was loaded, and the environment may still hold what a project has set.
	start := m.Abs(m.Dir, cmp.Or(m.Getenv("CLAUDE_PROJECT_DIR"), m.Dir))
	agent := find(o.Host)
	mayHaveDotenv := o.Host == "" || (agent != nil && agent.passesDotenv)
	if mayHaveDotenv {
		m = withoutDotenv(m, start)
	}
	s, err := ClaudeSettings(m, start)
	if err != nil {
		return ""
	}
	return s.StateDir()
}

// maskedReasons returns the reasons without the secrets that only the whole command line shows to be such.
func (o Outcome) maskedReasons() policy.Reasons {
	if o.Reasons.Verdict() == rule.Allow {
		return o.Reasons // No part is quoted.
	}
	line := redact.NewCommandLine(o.Request.Main())
	reasons := slices.Clone(o.Reasons)
	for i, reason := range reasons {
		reasons[i].Part, reasons[i].Text = line.Part(reason.Offset, reason.Part, reason.Text)
	}
	return reasons
}
