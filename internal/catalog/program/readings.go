package program

import (
	"slices"
	"strings"
)

// An option that the table lacks may take the next word, or not. [Parse] reads it as a switch.
// Where that decides what runs, the other readings count too.

// MaxReadings bounds the other readings of one command.
const MaxReadings = 32

// OtherReadings returns the command as it is read if some of its unknown options take a value.
// It reports false if there are more than [MaxReadings].
func (inv *Invocation) OtherReadings(argv []string) (others []*Invocation, areAll bool) {
	for waiting := []*Invocation{inv}; len(waiting) > 0; waiting = waiting[1:] {
		for _, index := range waiting[0].doubts {
			if len(others) == MaxReadings {
				return others, false
			}
			other := parse(argv, append(slices.Clip(waiting[0].values), index))
			others = append(others, other)
			waiting = append(waiting, other)
		}
	}
	return others, true
}

// HasOtherReadings reports whether [Invocation.OtherReadings] would return any.
func (inv *Invocation) HasOtherReadings() bool { return len(inv.doubts) > 0 }

// doubt notes that the current word may be a value, and that the rest of the line would then be read otherwise.
func (p *parser) doubt() {
	isLast := p.next == len(p.argv)
	// Each set of values is tried once, so a reading adds only those after its own.
	isSettled := len(p.values) > 0 && p.current() < p.values[len(p.values)-1]
	if !isLast && !isSettled {
		p.doubts = append(p.doubts, p.current())
	}
}

// neverValues are programs that are often given the name of another, and whose own name is no likely
// value of an option, nor an image.
const neverValues = "echo printf which whereis man grep egrep rg ls stat wc cat head tail"

// decidesWhatRuns reports whether the next operand is a command or a script, or is counted to find one.
func (p *parser) decidesWhatRuns(role Role) bool {
	if role == Command || role == Words {
		return !Lists(neverValues, p.argv[p.current()])
	}
	if role != "" {
		return p.next < len(p.argv) && !Lists(neverValues, p.argv[p.next])
	}
	if len(p.Operands) > 0 {
		return false
	}
	namesTool := p.entry.has(RunsTools) && p.entry.Commands != nil
	endsOptions := p.entry.has(InOrder) && roleAt(p.entry.Operands, 0, -1) == ScriptFile
	return namesTool || endsOptions
}

// surplusValues returns the places of the operands that must be values of unknown options, since the
// program takes no more than some number. Those that look least like paths are chosen first.
func (p *parser) surplusValues() (places []int) {
	surplus := len(p.Operands) - fixedCount(p.roles)
	if surplus <= 0 || surplus == len(p.Operands) {
		return nil
	}
	for _, mayBePath := range [...]bool{false, true} {
		for i, operand := range slices.Backward(p.Operands) {
			if len(places) < surplus && operand.MaybeValue && looksLikePath(operand.Text) == mayBePath {
				places = append(places, i)
			}
		}
	}
	return places
}

// fixedCount returns how many operands some roles are for, or 0 if that may vary.
func fixedCount(roles string) int {
	if roles == "" || strings.Contains(roles, "...") || endsInCommand(roles) {
		return 0
	}
	return strings.Count(roles, " ") + 1
}

func looksLikePath(word string) bool { return strings.ContainsAny(word, "./") }
