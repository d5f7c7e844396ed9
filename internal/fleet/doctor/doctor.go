// Package doctor proves that a machine is protected, or says why it is not and how to fix it.
//
// It starts only guardrail's own hook and prefix, and "claude --version". A check is a method of
// examination that [Examine] calls.
package doctor

import (
	"context"
	"slices"

	"github.com/guardrail/guardrail/internal/agent/install"
	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/fleet/bundle"
	"github.com/guardrail/guardrail/internal/policy"
)

// Status is how a check came out. Only a failure makes a machine unprotected.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Note    Status = "note"
	Warning Status = "warning"
	Failure Status = "fail"
)

// Check is one finding. Its texts may hold users' text.
type Check struct {
	// Area is an agent's name, "policy" or "log".
	Area string `json:"area"`
	// Name is stable, for a fleet's queries.
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"mend,omitempty"`
	// Milliseconds is how long the hook took over the canary.
	Milliseconds float64 `json:"milliseconds,omitzero"`
}

// Report is the state of a machine.
type Report struct {
	// OK is set when no check has failed.
	OK bool `json:"ok"`
	// Protected names the agents on the machine in which the canary was stopped. It is empty while the
	// policy's files fail a check.
	Protected []string `json:"protected"`
	// Bundle is the signed bundle that is installed, if one is.
	Bundle *bundle.Label `json:"bundle,omitempty"`
	Checks []Check       `json:"checks"`
}

// Options say what is asked of a machine.
type Options struct {
	// Hosts are the agents to check.
	Hosts []*install.Agent
	// Managed makes it a failure that only a user's or a project's hook is in force.
	Managed bool
	// Serial, unless it is 0, is the oldest bundle that passes.
	Serial int64
}

type examination struct {
	Report
	Options
	ctx     context.Context
	machine *machine.Machine
	policy  *policy.Policy
	area    string
	// logs is set once an entry is found that keeps the audit log.
	logs bool
}

// Examine checks a machine for an agent that starts in its current folder.
func Examine(ctx context.Context, m *machine.Machine, options Options) *Report {
	e := &examination{Options: options, ctx: ctx, machine: m, policy: policy.Load(m, m.Dir, settings.Flags{})}
	for _, agent := range options.Hosts {
		e.area = agent.Name
		e.agent(agent)
	}
	e.area = "policy"
	policyStart := len(e.Checks)
	e.files()
	if slices.ContainsFunc(e.Checks[policyStart:], failed) {
		e.Protected = nil // A hook that works cannot make up for rules that are ignored.
	}
	e.managedSource()
	e.bundle()
	e.area = "log"
	e.log()
	e.OK = !slices.ContainsFunc(e.Checks, failed)
	return &e.Report
}

func failed(c Check) bool { return c.Status == Failure }

func (e *examination) add(name string, status Status, detail, fix string) {
	e.Checks = append(e.Checks, Check{Area: e.area, Name: name, Status: status, Detail: detail, Fix: fix})
}

func (e *examination) place(at diag.Position) string { return e.policy.Place(at) }

func (e *examination) show(file string) string { return e.place(diag.Position{File: file}) }

// explain words a problem without its fix.
func (e *examination) explain(problem *diag.Problem) string {
	if problem.File == "" {
		return problem.Message
	}
	return e.place(problem.Position) + ": " + problem.Message
}
