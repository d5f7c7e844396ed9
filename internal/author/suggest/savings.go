package suggest

import (
	"sync/atomic"

	"github.com/guardrail/guardrail/internal/author/history"
	"github.com/guardrail/guardrail/internal/author/replay"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/engine"
	"github.com/guardrail/guardrail/internal/policy"
)

// Savings counts past prompts.
type Savings struct {
	// Prompts are those that the user approved, or is presumed to have.
	Prompts int `json:"prompts"`
	Saved   int `json:"saved"`
}

// CountSavings counts the prompts under one policy that another would have saved, with --approve.
func CountSavings(source history.Source, before, after *policy.Policy) (Savings, error) {
	var prompts, saved atomic.Int64
	var oldCheckouts, newCheckouts replay.Checkouts
	err := replay.Each(source, func(past history.Call) {
		call := replay.Relocate(past, before.Start)
		if len(promptsAgain(oldCheckouts.On(before, past.Branch), call, past)) == 0 {
			return
		}
		prompts.Add(1)
		options := engine.Options{Past: true, Approve: true}
		if engine.Decide(newCheckouts.On(after, past.Branch), call, options).Verdict == rule.Allow {
			saved.Add(1)
		}
	})
	return Savings{Prompts: int(prompts.Load()), Saved: int(saved.Load())}, err
}
