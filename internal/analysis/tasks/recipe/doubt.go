package recipe

import (
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// A condition that cannot be decided is followed both ways. Code asks [Run.Decide] and goes on with
// the answer, and [Run.Vary] runs that code again for the other answers.

const (
	// maxVariants bounds the ways in which one text is expanded. Those with fewest surprises come first.
	maxVariants = 12
	// maxAlternatives bounds the conditional versions of lines, beyond which only the usual ones are given.
	maxAlternatives = 200
)

// Condition is a question that the files do not answer.
type Condition struct {
	// Text tells conditions apart.
	Text string
	// Usual is the answer in the environment as it is.
	Usual bool
	// Unset names the variable that would have to be in the environment for the other answer. Without
	// one the condition is opaque: it depends on what a command prints, and no answer is certain.
	Unset string
}

func (c *Condition) isOpaque() bool { return c.Unset == "" }

// Decision is an answer to a condition.
type Decision struct {
	*Condition
	Answer bool
}

func (d Decision) isUncertain() bool { return d.isOpaque() || d.Answer != d.Usual }

// Variant is a text, with the decisions that have led to it.
type Variant struct {
	Text      string
	Decisions []Decision
}

type doubts struct {
	conditions map[Condition]*Condition
	// alternatives counts the conditional versions of lines so far.
	alternatives int
	pass
}

// pass is the state of one way through the conditions.
type pass struct {
	// decided holds the decisions under which the code now runs.
	decided []Decision
	// planned holds the decisions that the present pass of Vary has yet to come to.
	planned []Decision
	// masking is set while what depends on an opaque condition is to be unknown, and masked counts those.
	masking bool
	masked  int
}

// Decide returns the answer to a condition.
func (r *Run) Decide(condition Condition) bool {
	r.Spend(ItemCost + len(condition.Text))
	known := r.conditions[condition]
	if known == nil {
		if r.conditions == nil {
			r.conditions = map[Condition]*Condition{}
		}
		known = new(condition)
		r.conditions[condition] = known
	}
	return r.decide(known)
}

func (r *Run) decide(condition *Condition) bool {
	r.Spend(1 + len(r.decided))
	for _, decision := range r.decided {
		if decision.Condition == condition {
			return decision.Answer
		}
	}
	if r.masking && condition.isOpaque() {
		r.masked++
		return condition.Usual
	}
	decision := Decision{Condition: condition, Answer: condition.Usual}
	if i := slices.IndexFunc(r.planned, func(d Decision) bool { return d.Condition == condition }); i >= 0 {
		decision = r.planned[i]
		r.planned = r.planned[i+1:]
	}
	r.decided = append(r.decided, decision)
	return decision.Answer
}

// Decisions returns the decisions under which the code now runs. The caller must not keep the slice.
func (r *Run) Decisions() []Decision { return r.decided }

// InDoubt reports whether the code now runs under a decision that may well be wrong.
func (r *Run) InDoubt() bool { return slices.ContainsFunc(r.decided, Decision.isUncertain) }

// TakenAsSet reports whether a decision has assumed that a variable is in the environment.
func (r *Run) TakenAsSet(name string) bool {
	return slices.ContainsFunc(r.decided, func(d Decision) bool { return d.Unset == name && d.Answer != d.Usual })
}

// Repeats reports whether an earlier pass has already run the code that runs now. It must then have no effect.
func (r *Run) Repeats() bool { return len(r.planned) > 0 || r.masking }

// Vary returns the text that a function gives for each set of answers. The usual one is first.
func (r *Run) Vary(text func() string) []Variant {
	base := len(r.decided)
	outer := r.planned
	var variants []Variant
	var plans [][]Decision
	for plan := []Decision(nil); ; {
		r.planned = plan
		variant := Variant{Text: text()}
		variant.Decisions = slices.Clone(r.decided[base:])
		variants = append(variants, variant)
		r.decided = r.decided[:base]
		for i := len(plan); i < len(variant.Decisions) && len(plans) < maxVariants; i++ {
			other := slices.Clone(variant.Decisions[:i+1])
			other[i].Answer = !other[i].Answer
			plans = append(plans, other)
		}
		if len(plans) == 0 || len(variants) == maxVariants || r.Exhausted() {
			break
		}
		plan = plans[0]
		plans = plans[1:]
	}
	r.planned = outer
	isSame := !slices.ContainsFunc(variants, func(v Variant) bool { return v.Text != variants[0].Text })
	if isSame {
		variants[0].Decisions = nil
		return variants[:1]
	}
	return variants
}

// Usually returns the text that a function gives for the usual answers. What is opaque is unknown in it.
func (r *Run) Usually(text func() string) string {
	base := len(r.decided)
	usual := text()
	isOpaque := slices.ContainsFunc(r.decided[base:], Decision.isUncertain)
	r.decided = r.decided[:base]
	if isOpaque {
		return r.withMasking(text)
	}
	return usual
}

func (r *Run) withMasking(text func() string) string {
	base := len(r.decided)
	outer := r.masking
	r.masking = true
	masked := text()
	r.masking = outer
	r.decided = r.decided[:base]
	return masked
}

// Mask returns a function's text, or an unknown piece if it depends on an opaque condition and is to be certain.
func (r *Run) Mask(text func() string) string {
	before := r.masked
	result := text()
	if r.masked > before {
		r.masked = before
		return effect.Unknown
	}
	return result
}

// Pick returns the text of the variant whose decisions hold now.
func (r *Run) Pick(variants []Variant) string {
	for _, variant := range variants[1:] {
		differs := func(d Decision) bool { return r.decide(d.Condition) != d.Answer }
		if !slices.ContainsFunc(variant.Decisions, differs) {
			return variant.Text
		}
	}
	return variants[0].Text
}

// Assume runs a function under some more decisions.
func (r *Run) Assume(decisions []Decision, run func()) {
	base := len(r.decided)
	r.decided = append(r.decided, decisions...)
	run()
	r.decided = r.decided[:base]
}

// Versions calls use for each different text that a line may have, under the decisions that lead to it.
// If none of them is certain, what they have in common comes first.
func (r *Run) Versions(line func() string, use func(text string)) {
	if r.alternatives >= maxAlternatives {
		use(r.Usually(line))
		return
	}
	variants := r.Vary(line)
	if slices.ContainsFunc(variants[0].Decisions, Decision.isUncertain) && !r.InDoubt() {
		use(r.withMasking(line))
	}
	for i, variant := range variants {
		isRepeated := slices.ContainsFunc(variants[:i], func(v Variant) bool { return v.Text == variant.Text })
		if !isRepeated {
			r.alternatives += min(i, 1)
			r.Assume(variant.Decisions, func() { use(variant.Text) })
		}
	}
}

// Afresh runs a function under no decision, for work whose result holds under all of them.
func (r *Run) Afresh(run func()) {
	outer := r.pass
	r.pass = pass{}
	run()
	r.pass = outer
}
