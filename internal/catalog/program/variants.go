package program

import (
	"slices"
	"strings"
)

// Variants returns other commands that this one also amounts to. A rule that stops one of them
// stops this one, but none of them is certain enough for an exception.
func (inv *Invocation) Variants() []*Invocation {
	switch {
	case inv.Also != "":
		other := *inv
		other.Path = []string{inv.Also}
		return []*Invocation{&other}
	case inv.Handler == HandleFind:
		return []*Invocation{inv.withExpressionAsOptions()}
	case strings.HasPrefix(inv.roles, string(Resource)):
		return inv.eachResource()
	}
	return nil
}

// withExpressionAsOptions lets a rule such as "find -delete" meet that action after any folders and tests.
func (inv *Invocation) withExpressionAsOptions() *Invocation {
	other := *inv
	other.Options = slices.Clone(inv.Options)
	other.Operands = slices.Clone(inv.Operands)
	for i, operand := range inv.Operands {
		other.Operands[i].MaybeValue = true
		if strings.HasPrefix(operand.Text, "-") {
			option := Option{Spellings: operand.Text, Unlisted: true, Argument: Argument{Index: operand.Index}}
			other.Options = append(other.Options, option)
		}
	}
	return &other
}

// eachResource returns a command for each object of "get pods,secrets a b" or of "get pod/a secret/b".
func (inv *Invocation) eachResource() (others []*Invocation) {
	const maxObjects = 256
	add := func(operands ...Argument) {
		other := *inv
		other.Operands = operands
		others = append(others, &other)
	}
	for i, operand := range inv.Operands {
		if kind, name, isNamed := strings.Cut(operand.Text, "/"); isNamed {
			add(operand.as(Resource, kind), operand.as(Text, name))
			add(operand.as(Resource, operand.Text))
			continue
		}
		for kind := range strings.SplitSeq(operand.Text, ",") {
			add(operand.as(Resource, kind))
			for _, name := range inv.Operands[i+1:] {
				if len(others) < maxObjects {
					add(operand.as(Resource, kind), name)
					add(operand.as(Resource, kind+"/"+name.Text))
				}
			}
		}
		if !operand.MaybeValue {
			break // The rest are names.
		}
	}
	return others
}

func (a Argument) as(role Role, text string) Argument {
	return Argument{Text: text, Role: role, Index: a.Index}
}
