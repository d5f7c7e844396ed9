package starter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/config/rule"
)

// pack is rules that go together, with their tests: a preset, or what one stack needs.
type pack struct {
	name string
	// markers are the files that show a stack, as globs. A preset has none.
	markers []string
	// rivals are files that show that another tool is used instead.
	rivals []string
	// deny, ask and allow are plain rules, which Claude Code holds by itself too.
	deny, ask, allow []tested
	// entries go into the guardrail block.
	entries []entry
	// runner is the program whose build, test, lint and format tasks the stack allows.
	runner string
	// replaces are the ask rules of older starters that the first entry makes needless.
	replaces []tested
	// everyday are calls that no rule should object to.
	everyday []string
	// files exist for the tests, as a test file writes them.
	files []string
}

// tested is a rule, and a call that it decides as a test file writes it. A rule may be listed for several calls.
type tested struct{ rule, call string }

// entry is an entry of the guardrail block. Unlike a plain rule, it lets dry runs and help pass.
type entry struct {
	verdict rule.Verdict
	rules   []tested
	except  []string
	does    []string
	reason  string
}

// verdicts are in the order in which lists are written.
var verdicts = []rule.Verdict{rule.Deny, rule.Ask, rule.Allow}

// plain returns the pack's plain rules of one verdict.
func (p *pack) plain(verdict rule.Verdict) []tested {
	switch verdict {
	case rule.Deny:
		return p.deny
	case rule.Ask:
		return p.ask
	}
	return p.allow
}

// rules returns the pack's rules of one verdict, plain or in an entry.
func (p *pack) rules(verdict rule.Verdict) []tested {
	rules := slices.Clone(p.plain(verdict))
	for _, e := range p.entries {
		if e.verdict == verdict {
			rules = append(rules, e.rules...)
		}
	}
	return rules
}

// Presets names the sets of rules that suit any project.
func Presets() []string { return namesOf(presets) }

// Stacks names the stacks that [Detect] knows.
func Stacks() []string { return namesOf(stacks) }

func namesOf(packs []pack) (names []string) {
	for _, p := range packs {
		names = append(names, p.name)
	}
	return names
}

// choose returns the packs that are named, in the order of the table.
func choose(packs []pack, noun string, names []string) (chosen []pack, err error) {
	known := namesOf(packs)
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not a %s: use %s", name, noun, strings.Join(known, ", "))
		}
	}
	for _, p := range packs {
		if slices.Contains(names, p.name) {
			chosen = append(chosen, p)
		}
	}
	return chosen, nil
}

// Restrictions returns the rules for what the presets stop, or stop when it has a consequence.
func Restrictions() (rules []string) {
	for _, p := range presets {
		all := slices.Concat(p.deny, p.ask, p.replaces)
		for _, e := range p.entries {
			if len(e.does) == 0 {
				all = append(all, e.rules...)
			}
		}
		rules = append(rules, textsOf(all)...)
	}
	return rules
}

// textsOf returns each rule once.
func textsOf(rules []tested) (texts []string) {
	for _, r := range rules {
		if !slices.Contains(texts, r.rule) {
			texts = append(texts, r.rule)
		}
	}
	return texts
}
