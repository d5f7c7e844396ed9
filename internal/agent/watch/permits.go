//go:build linux && (amd64 || arm64)

package watch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/agent/permit"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/operation"
	"github.com/guardrail/guardrail/internal/policy"
)

// permits holds what the user's permits say about each refusal of one command.
type permits map[string]permit.Answer

// consultPermits lets a refused operation pass for the rest of the command if the user has permitted that,
// and otherwise makes it wait under a code. A permit is for the whole command line, and that one refusal.
func (r *reporter) consultPermits(result operation.Result, text string) permit.Answer {
	cannotBePermitted := func(reason policy.Reason) bool {
		// An app that loads .env looks like a leak, so the user may lift their own rule against a read.
		isOwnReadRule := result.OnlyReads && operation.IsUsers(reason)
		return !operation.OnlyAsks(reason) && !isOwnReadRule
	}
	hasCommandLine := !r.options.WholeAgent && !r.options.Observe
	isDoctors := r.options.Session == audit.CanarySession
	if !hasCommandLine || isDoctors || slices.ContainsFunc(result.Reasons, cannotBePermitted) {
		return permit.Answer{}
	}
	request, err := r.permitRequest(result, text)
	if err != nil {
		return permit.Answer{}
	}
	if answer, isKnown := r.permits[request.Key]; isKnown || len(r.permits) == maxPrinted {
		return answer
	}
	var answer permit.Answer
	if store, err := permit.Open(r.judge.Policy().Settings); err == nil {
		answer, _ = store.Consult(request, permit.Firing{Occasion: r.options.Session}) // An error permits nothing.
	}
	r.permits[request.Key] = answer
	return answer
}

func (r *reporter) permitRequest(result operation.Result, text string) (*permit.Request, error) {
	first := result.Process.First()
	line := cmp.Or(r.options.Approved, first.Command())
	call := policy.Call{Tool: tool.Bash, Input: map[string]any{"command": line}, Dir: first.Dir}
	asks := slices.Clone(result.Reasons)
	for i := range asks {
		asks[i].Verdict = rule.Ask
		if result.OnlyReads {
			asks[i].Part = "" // An app's processes have other arguments on each run.
		}
	}
	command := jsondoc.Value{Name: "command", Type: jsondoc.String, Text: line}
	request, err := permit.NewRequest(permit.Call{
		Agent:   r.options.Agent,
		Tool:    tool.Bash,
		Input:   &jsondoc.Value{Type: jsondoc.Object, Items: []jsondoc.Value{command}},
		Judged:  []*policy.Request{r.judge.Policy().NewRequest(call)},
		Asks:    asks,
		Reasons: []string{strings.TrimSpace(strings.TrimPrefix(text, "guardrail: "))},
	})
	if err != nil {
		return nil, err
	}
	refusal := r.record(result, asks, "")
	request.LogLine = string(refusal.Append(nil))
	return request, nil
}
