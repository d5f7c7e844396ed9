package enforce

import (
	"slices"

	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// trial is what a call meets of some entries' rules, whatever their exceptions and conditions say.
type trial struct {
	met map[*rule.Rule]bool
	// metOtherTool is set once a rule is met that is not about commands. The search of a folder ends
	// at the first file that is covered, so any other such rule may be met too.
	metOtherTool bool
	// isInDoubt is set when a part of the call is unknown, so that it could meet any rule.
	isInDoubt bool
}

// MayMeet reports whether anything that a call does may fall under some deny or ask rules.
func MayMeet(r *policy.Request, rules *policy.Restrictions) bool {
	tried := try(r, rules)
	return len(tried.met) > 0 || tried.isInDoubt
}

func try(r *policy.Request, rules *policy.Restrictions) *trial {
	c := check{Request: r, trial: &trial{met: map[*rule.Rule]bool{}}}
	c.entryRules(rules)
	c.trial.isInDoubt = len(c.reasons) > 0
	return c.trial
}

func (t *trial) meet(rules []*rule.Rule) {
	for _, r := range rules {
		t.met[r] = true
		t.metOtherTool = t.metOtherTool || r.Tool != tool.Bash
	}
}

func (t *trial) hasMetAll(rules []*rule.Rule) bool {
	return !slices.ContainsFunc(rules, func(r *rule.Rule) bool { return !t.met[r] })
}

// concerns reports whether the call may fall under an entry.
func (t *trial) concerns(entry *policy.Entry) bool {
	mayBeMet := func(r *rule.Rule) bool { return t.met[r] || (t.metOtherTool && r.Tool != tool.Bash) }
	return t.isInDoubt || slices.ContainsFunc(entry.Meant, mayBeMet)
}
