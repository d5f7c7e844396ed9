package report

import (
	"cmp"
	"strings"

	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

type rulesSection struct {
	// Counted has the busiest first.
	Counted []countedRule
	// Written are the policy's deny and ask rules, and Unused counts those that no call has matched.
	Written       []writtenRule
	Total, Unused count
	// places says where each rule is in Counted.
	places map[audit.RuleKey]int
}

// A countedRule and a writtenRule have the same ID if they differ at most in their scope, since other
// machines may have a rule in another one.
type countedRule struct {
	ID                           int
	Rule                         ruleCells
	Calls, Observed, AlsoMatched count
}

type writtenRule struct {
	ID     int
	Rule   ruleCells
	Place  text
	IsUsed bool
}

type ruleCells struct {
	List  badge
	Name  ruleName
	Scope text
}

// ruleName is a rule's text, or the words for what a built-in guard objects to.
type ruleName struct {
	Text    text
	IsGuard bool
}

func newRulesSection(p *policy.Policy, total *audit.Tally) rulesSection {
	section := rulesSection{places: map[audit.RuleKey]int{}}
	ids := map[audit.RuleKey]int{} // Zero is that of a rule which no call has matched.
	for i, each := range total.Ranked() {
		key := withoutScope(each.RuleKey)
		ids[key] = cmp.Or(ids[key], i+1)
		section.places[each.RuleKey] = i
		section.Counted = append(section.Counted, countedRule{
			ID:          ids[key],
			Rule:        newRuleCells(each.RuleKey),
			Calls:       count(each.Calls),
			Observed:    count(each.Observed),
			AlsoMatched: count(each.AlsoMatched),
		})
	}
	addWritten := func(r *rule.Rule, e *policy.Entry) {
		key := audit.KeyOf(r, e)
		id := ids[withoutScope(key)]
		written := writtenRule{ID: id, Rule: newRuleCells(key), Place: text(p.Place(r.Position())), IsUsed: id > 0}
		section.Written = append(section.Written, written)
		section.Total++
		if !written.IsUsed {
			section.Unused++
		}
	}
	for _, r := range p.Enforced().DenyAndAsk() {
		addWritten(r, nil)
	}
	for _, e := range p.Block().Restrictive {
		for _, r := range e.Rules {
			addWritten(r, e)
		}
	}
	return section
}

func withoutScope(key audit.RuleKey) audit.RuleKey {
	key.Scope = ""
	return key
}

func newRuleCells(key audit.RuleKey) ruleCells {
	list := cmp.Or(string(key.List), "guard")
	return ruleCells{
		List:  badge{Class: text(list), Label: text(list)},
		Name:  newRuleName(key.Name, key.Terms),
		Scope: text(key.Scope),
	}
}

// newRuleName takes a name as [audit.Reason.Name] gives it, and the terms of its entry.
func newRuleName(name, terms string) ruleName {
	if description := describeGuard(name); description != "" {
		return ruleName{Text: description, IsGuard: true}
	}
	return ruleName{Text: text(strings.TrimSpace(name + " " + terms))}
}

func describeGuard(name string) text {
	switch name {
	case "(guard)":
		return "A change to the guardrails"
	case "(critical)":
		return "The loss of a critical path"
	case "(limit)":
		return "A call that cannot be analysed"
	case "(settings)":
		return "Settings that nobody can read"
	case "(subagent)":
		return "Beyond a subagent's tools"
	case "(mode)":
		return "The permission mode"
	case "(unknown)":
		return "A command that cannot be known"
	case "(approval)":
		return "Every part is allowed"
	case "(failure)":
		return "An error in the guard"
	}
	return ""
}
