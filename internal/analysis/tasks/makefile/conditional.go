package makefile

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// The texts that a test gives.
const (
	yes = "yes"
	no  = ""
)

func answer(holds bool) string {
	if holds {
		return yes
	}
	return no
}

// guard is the condition under which a line counts: a test gives a text, and the outer guard holds.
// A line that always counts has none.
type guard struct {
	test  []recipe.Variant
	want  string
	outer *guard
}

func (m *maker) holds(g *guard) bool {
	if g == nil {
		return true
	}
	return m.Spend(recipe.ItemCost) && m.holds(g.outer) && m.Pick(g.test) == g.want
}

// under runs a function with the decisions that make a guard hold, if there are any.
func (m *maker) under(g *guard, run func()) {
	if g == nil {
		run()
		return
	}
	variants := m.Vary(func() string { return answer(m.holds(g)) })
	if i := slices.IndexFunc(variants, func(v recipe.Variant) bool { return v.Text == yes }); i >= 0 {
		m.Assume(variants[i].Decisions, run)
	}
}

// eachExpansion calls use for each text that a part of a line may expand to, under a guard for that text.
func (m *maker) eachExpansion(text string, use func(expanded string)) {
	if !strings.Contains(text, "$") {
		use(text)
		return
	}
	variants := m.Vary(func() string { return m.expand(text) })
	if len(variants) == 1 {
		use(variants[0].Text)
		return
	}
	outer := m.guard
	for i, variant := range variants {
		isRepeated := slices.ContainsFunc(variants[:i], func(v recipe.Variant) bool { return v.Text == variant.Text })
		if !isRepeated {
			m.guard = &guard{test: variants, want: variant.Text, outer: outer}
			m.Assume(variant.Decisions, func() { use(variant.Text) })
		}
	}
	m.guard = outer
}

// conditional is an ifeq or the like whose endif is still to come.
type conditional struct {
	outer *guard
	// others is the guard of the branches that are still to come, and settled is set if none of them counts.
	others  *guard
	settled bool
	// wasSkipping and before are the parser's state in front of it.
	wasSkipping bool
	before      []*rule
	// after holds the rules that its branches have left open.
	after []*rule
}

// conditional reads a line such as ifdef, else or endif, and reports whether it is one.
func (p *parser) conditional(line string) bool {
	word, rest := cutWord(line)
	switch {
	case isTest(word):
		c := conditional{outer: p.guard, others: p.guard, settled: p.skipping, wasSkipping: p.skipping, before: p.open}
		p.conditionals = append(p.conditionals, c)
		p.startBranch(word, rest)
	case len(p.conditionals) == 0:
		return false
	case word == "else":
		p.endBranch()
		p.startBranch(cutWord(rest))
	case word == "endif":
		p.endBranch()
		p.endConditional()
	default:
		return false
	}
	return true
}

func isTest(word string) bool {
	return word == "ifeq" || word == "ifneq" || word == "ifdef" || word == "ifndef"
}

func (p *parser) startBranch(word, argument string) {
	c := &p.conditionals[len(p.conditionals)-1]
	p.skipping = true
	if c.settled {
		return
	}
	p.guard = c.others
	test := []recipe.Variant{{Text: yes}}
	if isTest(word) {
		p.under(p.guard, func() { test = p.Vary(func() string { return answer(p.test(word, argument)) }) })
	}
	if len(test) == 1 {
		c.settled = test[0].Text == yes
		p.skipping = !c.settled
		return
	}
	p.skipping = false
	p.guard = &guard{test: test, want: yes, outer: c.others}
	c.others = &guard{test: test, want: no, outer: c.others}
}

func (p *parser) endBranch() {
	c := &p.conditionals[len(p.conditionals)-1]
	if !p.skipping {
		c.after = union(c.after, p.open)
	}
	p.open = c.before
}

func (p *parser) endConditional() {
	c := p.conditionals[len(p.conditionals)-1]
	p.conditionals = p.conditionals[:len(p.conditionals)-1]
	if !c.settled || c.wasSkipping {
		c.after = union(c.before, c.after)
	}
	p.open = c.after
	p.guard = c.outer
	p.skipping = c.wasSkipping
}

// union returns the rules of two lists, or the last few if they are many.
func union(first, second []*rule) []*rule {
	const maxOpen = 16
	all := slices.Clip(first)
	for _, r := range second {
		if !slices.Contains(all, r) {
			all = append(all, r)
		}
	}
	return all[max(0, len(all)-maxOpen):]
}

func (m *maker) test(word, argument string) bool {
	if word == "ifdef" || word == "ifndef" {
		return m.isDefined(strings.TrimSpace(m.expand(argument))) == (word == "ifdef")
	}
	left, right := comparedTexts(strings.TrimSpace(argument))
	left, leftDoubt := m.expandWithDoubt(left)
	right, rightDoubt := m.expandWithDoubt(right)
	doubt := leftDoubt.and(rightDoubt)
	switch {
	case right == "" && rightDoubt == sure:
		return m.isTrue(left, doubt) == (word == "ifneq")
	case left == "" && leftDoubt == sure:
		return m.isTrue(right, doubt) == (word == "ifneq")
	}
	return m.settle(argument+"\x00"+left+"\x00"+right, left == right, doubt) == (word == "ifeq")
}

// comparedTexts returns the two sides of (a,b) or "a" "b".
func comparedTexts(argument string) (left, right string) {
	if argument == "" {
		return "", ""
	}
	if argument[0] != '(' {
		left, rest, _ := strings.Cut(argument[1:], argument[:1])
		rest = trimLeft(rest)
		if rest != "" {
			right, _, _ = strings.Cut(rest[1:], rest[:1])
		}
		return left, right
	}
	inside := argument[1 : referenceEnd("$"+argument, 0)-1]
	sides := append(splitArguments(strings.TrimSuffix(inside, ")"), '(', 2), "")
	return strings.TrimRight(sides[0], blanks), trimLeft(sides[1])
}

// doubt says why an expansion may differ from make's own.
type doubt struct {
	// unset names a variable that is set nowhere, but may be in the environment.
	unset string
	// opaque is set if some text cannot be known at all, and then source is the expansion's own text.
	opaque bool
	source string
}

var sure = doubt{}

func (d doubt) and(other doubt) doubt {
	if d == sure || (other.opaque && !d.opaque) {
		return other
	}
	return d
}

func (m *maker) expandWithDoubt(text string) (string, doubt) {
	outer := m.doubt
	m.doubt = sure
	expanded := m.expand(text)
	d := m.doubt
	m.doubt = outer
	if d.opaque || !effect.Known(expanded) {
		d = doubt{opaque: true, source: text}
	}
	return expanded, d
}

// isTrue reports whether a text is not empty. No variable that is set after all would empty it.
func (m *maker) isTrue(text string, d doubt) bool {
	if !d.opaque && text != "" {
		return true
	}
	return m.settle(d.source+text, isGoal(text), d)
}

// settle returns the outcome of a test, or a decision on it if it is in doubt.
func (m *maker) settle(text string, outcome bool, d doubt) bool {
	if d == sure {
		return outcome
	}
	return m.Decide(recipe.Condition{Text: text, Usual: outcome, Unset: d.unset})
}
