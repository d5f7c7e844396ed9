package policy

import (
	"slices"
	"strings"
	"sync"

	"github.com/guardrail/guardrail/internal/config/block"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// WithBlock returns a policy that has other deny and ask entries, and other waivers.
func (p *Policy) WithBlock(restrictive []*Entry, waivers []*Waiver) *Policy {
	b := *p.Block()
	b.Restrictive = restrictive
	b.Waivers = waivers
	b.all = sync.OnceValue(b.restrictions)
	next := *p
	next.block = func() *Block { return &b }
	return &next
}

// restrictions indexes the rules of every deny and ask entry.
func (b *Block) restrictions() *Restrictions {
	var rules []*rule.Rule
	for _, e := range b.Restrictive {
		rules = append(rules, e.Meant...)
	}
	// A negation belongs to its own entry. Here it would undo the rules of others too.
	return NewRestrictions(slices.DeleteFunc(rules, func(r *rule.Rule) bool { return strings.HasPrefix(r.Spec, "!") }))
}

// NewWaiver makes a waiver ready to be matched.
func NewWaiver(written *block.Waiver) *Waiver {
	return &Waiver{Waiver: written, Commands: newPermissions(written.For)}
}
