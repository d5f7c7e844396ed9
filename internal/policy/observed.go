package policy

import "github.com/guardrail/guardrail/internal/base/machine"

// SeenFrom returns a policy with the same rules, whose facts and files are those of another machine,
// such as one with the environment of a running process.
func (p *Policy) SeenFrom(m *machine.Machine) *Policy {
	moved := *p.Settings
	moved.Machine = m
	next := *p
	next.Settings = &moved
	return &next
}

// TakeLiterally makes a clean path its own only form, for a caller that has followed the symlinks itself.
func (r *Request) TakeLiterally(name string) {
	copy(r.resolved[1:], r.resolved[:])
	r.resolved[0] = resolvedPath{name: name, forms: []string{name}}
}
