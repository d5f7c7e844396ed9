// Package suggest finds the few narrow allow rules that would have saved the most prompts.
package suggest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/author/history"
	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/author/starter"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// Options bound the suggestions.
type Options struct {
	// Rules is the most that are offered.
	Rules int
	// Min is the fewest prompts that a rule must save.
	Min int
}

// Report is the suggestions, the best first.
type Report struct {
	// Calls were read. Prompts are those that the user approved and would be asked again.
	Calls, Prompts int
	// Unanswered are the prompts from the audit log, which are only presumed to be approved.
	Unanswered int
	// Saved are the prompts that all the suggestions together would save.
	Saved       int
	Suggestions []Suggestion
}

// Suggestion is an allow rule for the project's settings.
type Suggestion struct {
	Rule string `json:"rule"`
	// Prompts are the saved ones that need this rule. A compound command may need several.
	Prompts int `json:"prompts"`
	// Example is the commonest of them.
	Example string `json:"example,omitempty"`
}

// Run reads a source's calls, and suggests rules to add to a policy.
func Run(source history.Source, p *policy.Policy, options Options) (*Report, error) {
	past, err := collect(source, p)
	if err != nil {
		return nil, err
	}
	report := &Report{Calls: past.calls, Prompts: int(past.byEntries.Load()), Unanswered: int(past.unanswered.Load())}
	prompts := past.prompts()
	for _, each := range prompts {
		report.Prompts += each.count
	}
	if p.Locked(settings.RulesLock) {
		return report, nil // Only managed settings may hold rules.
	}
	prompts = withNeeds(p, withoutRestricted(p, prompts), past.refusals())
	report.addSuggestions(p, prompts, choose(prompts, options))
	return report, nil
}

// addSuggestions lists the chosen rules, with the prompts that the engine confirms they save.
func (report *Report) addSuggestions(p *policy.Policy, prompts []*prompt, chosen []string) {
	widened := p.With(parse(p, rule.Allow, chosen), nil)
	for _, text := range chosen {
		report.Suggestions = append(report.Suggestions, Suggestion{Rule: text})
	}
	for _, each := range prompts {
		if len(missing(each.needs, chosen)) > 0 || !allows(widened, each.call) {
			continue
		}
		report.Saved += each.count
		for _, text := range each.needs {
			s := &report.Suggestions[slices.Index(chosen, text)]
			s.Prompts += each.count
			s.Example = cmp.Or(s.Example, each.call.Argument())
		}
	}
	slices.SortStableFunc(report.Suggestions, func(a, b Suggestion) int { return b.Prompts - a.Prompts })
}

func allows(p *policy.Policy, call policy.Call) bool {
	return decidePast(p, call).Verdict == rule.Allow
}

// parse reads rules as the project's settings would hold them.
func parse(p *policy.Policy, verdict rule.Verdict, texts []string) (rules []*rule.Rule) {
	origin := p.NewOrigin(rule.Session, "suggested")
	for _, text := range texts {
		if r, err := rule.Parse(text, verdict, &origin); err == nil {
			rules = append(rules, &r)
		}
	}
	return rules
}

// covering returns a function that lists the rules that cover any part of a call, in any spelling.
// It tries them as ask rules, which guardrail reads for what they mean.
func covering(p *policy.Policy, texts []string) func(policy.Call) []string {
	strict := p.With(parse(p, rule.Ask, texts), nil)
	return func(call policy.Call) (found []string) {
		call.Agent = "" // A subagent without the tool would be denied before any rule matched.
		for _, r := range decidePast(strict, call).Reasons.Matched() {
			if r.Scope == rule.Session {
				found = append(found, r.Text)
			}
		}
		return found
	}
}

// withoutRestricted leaves out the calls that a starter policy would not let pass.
func withoutRestricted(p *policy.Policy, prompts []*prompt) []*prompt {
	restricted := covering(p, starter.Restrictions())
	return slices.DeleteFunc(prompts, func(each *prompt) bool { return len(restricted(each.call)) > 0 })
}

// withNeeds gives each prompt the rules that save it, and leaves out those that no safe rules would save.
func withNeeds(p *policy.Policy, prompts []*prompt, refused []policy.Call) (saved []*prompt) {
	for _, each := range prompts {
		each.parts = partsOf(p, each.call)
	}
	offers := newOffers(p, prompts, refused)
	trials := map[string]*policy.Policy{}
	for _, each := range prompts {
		needs, ok := offers.rulesFor(each.parts)
		if !ok {
			continue
		}
		key := strings.Join(needs, "\n")
		if trials[key] == nil {
			if len(trials) == maxPolicies {
				clear(trials)
			}
			trials[key] = p.With(parse(p, rule.Allow, needs), nil)
		}
		if allows(trials[key], each.call) {
			each.needs = needs
			saved = append(saved, each)
		}
	}
	return saved
}

// offers are the rules that may be suggested.
type offers struct {
	// safe holds the rules that are harmless, open no covered task, and cover no part of a refused call.
	safe map[string]bool
	// subjects holds the different commands or files that each wide rule covers.
	subjects map[string]map[string]bool
}

func newOffers(p *policy.Policy, prompts []*prompt, refused []policy.Call) offers {
	o := offers{safe: map[string]bool{}, subjects: map[string]map[string]bool{}}
	for _, each := range prompts {
		for _, part := range each.parts {
			if o.subjects[part.wide] == nil {
				o.subjects[part.wide] = map[string]bool{}
			}
			o.subjects[part.wide][part.subject] = true
			o.safe[part.wide] = true
			o.safe[part.narrow] = true
		}
	}
	maps.DeleteFunc(o.safe, func(text string, _ bool) bool { return !harmlessRule(text) })
	tasks := lint.NewTasks(p.With(parse(p, rule.Ask, starter.Restrictions()), nil))
	for _, r := range parse(p, rule.Allow, slices.Collect(maps.Keys(o.safe))) {
		if len(tasks.OpenedBy(r)) > 0 {
			delete(o.safe, r.Text)
		}
	}
	covers := covering(p, slices.Collect(maps.Keys(o.safe)))
	for _, call := range refused {
		for _, text := range covers(call) {
			delete(o.safe, text)
		}
	}
	return o
}

// rulesFor returns a rule for each part, or false if one has none. It takes the narrow rule,
// unless the wide one covers several subjects.
func (o offers) rulesFor(parts []part) (rules []string, ok bool) {
	for _, part := range parts {
		coversSeveral := len(o.subjects[part.wide]) > 1
		switch {
		case o.safe[part.wide] && (coversSeveral || !o.safe[part.narrow]):
			rules = append(rules, part.wide)
		case o.safe[part.narrow]:
			rules = append(rules, part.narrow)
		default:
			return nil, false
		}
	}
	slices.Sort(rules)
	return slices.Compact(rules), true
}

// maxPolicies bounds the trial policies that are kept for reuse.
const maxPolicies = 64

// choose adds the best next rules until no more fit or are worth it.
func choose(prompts []*prompt, options Options) (chosen []string) {
	for {
		best := bestAddition(prompts, chosen, options)
		if best == nil {
			return chosen
		}
		chosen = append(chosen, best...)
	}
}

// bestAddition returns the rules that save the most further prompts per rule, or nil.
func bestAddition(prompts []*prompt, chosen []string, options Options) (best []string) {
	gains := map[string]int{} // The key is a set of rules, one to a line.
	for _, each := range prompts {
		more := missing(each.needs, chosen)
		if len(more) > 0 && len(chosen)+len(more) <= options.Rules {
			gains[strings.Join(more, "\n")] += each.count
		}
	}
	bestGain := 0
	for _, key := range slices.Sorted(maps.Keys(gains)) {
		more := strings.Split(key, "\n")
		gain := gains[key]
		// This compares gain/len(more) with bestGain/len(best), in whole numbers.
		better := best == nil || gain*len(best) > bestGain*len(more)
		if better && gain >= options.Min {
			best = more
			bestGain = gain
		}
	}
	return best
}

func missing(needs, chosen []string) []string {
	return slices.DeleteFunc(slices.Clone(needs), func(text string) bool { return slices.Contains(chosen, text) })
}
