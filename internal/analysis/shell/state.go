package shell

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// state is the shell on one path through the line. It is a value, so a branch or a
// subshell is a copy.
type state struct {
	dir       string
	variables *binding
	status    status
	// jump says how far a followed file leaves, and code with what status. The line's own code has neither.
	jump jump
	code status
	history
	// surprises counts what must go wrong for the line to take this path. When there are
	// too many paths, those with the fewest are kept apart.
	surprises int
}

// status is what is known about how the last command ended.
type status uint8

const (
	either status = iota
	succeeded
	failed
	exited // by exit, return, break or continue
)

// negated returns the status of "! command".
func (s status) negated() status {
	switch s {
	case succeeded:
		return failed
	case failed:
		return succeeded
	}
	return s
}

// binding is a variable's value, in front of the older bindings.
type binding struct {
	name string
	variable
	older *binding
	count int // of the bindings from this one on
}

// variable is the value of a name. A scalar has one value.
type variable struct {
	values []string
	// keys has the key of each value, if a followed file has made an associative array.
	keys []string
	// assigned is false while the name has the value that the line was started with.
	assigned bool
	// exported is set when commands surely get this value.
	exported bool
	// withheld is set when commands surely do not get the variable, as after env -u.
	withheld bool
	// guessed is set when the value rests on the default of ${NAME:-default}.
	guessed bool
	// counted is set when each value is one word, even one that is not known.
	counted bool
	// isArray tells an array of one element from a scalar.
	isArray bool
}

// Names that no variable can have, for the rest of the shell's state.
const (
	positionals = "@"
	dirStack    = "<dirs>"
	// unseenChange marks the point at which any older variable may have been changed.
	unseenChange = "<unseen>"
	// shellOptions holds the letters of set that are on, where they are followed.
	shellOptions = "<options>"
	// optionLetter is how many letters of its current word getopts has taken.
	optionLetter = "<letter>"
)

func (s *state) set(name string, values ...string) {
	s.bind(name, variable{values: values, assigned: true})
}

// forget makes variables unknown.
func (s *state) forget(names []string) {
	for _, name := range names {
		s.set(name, effect.Unknown)
	}
}

func (s *state) bind(name string, v variable) {
	// A name that is set again and again, as in a loop, must not make the list longer.
	const recent = 8
	s.variables = s.variables.without(name, recent).push(name, v)
}

func (b *binding) push(name string, v variable) *binding {
	return &binding{name: name, variable: v, older: b, count: b.length() + 1}
}

func (b *binding) length() int {
	if b == nil {
		return 0
	}
	return b.count
}

// without returns the list less a name, if that is among its first few.
func (b *binding) without(name string, few int) *binding {
	if b == nil || few == 0 {
		return b
	}
	if b.name == name {
		return b.older
	}
	older := b.older.without(name, few-1)
	if older == b.older {
		return b
	}
	return older.push(b.name, b.variable)
}

// find returns a variable as the line has left it, and how many bindings it took to find.
func (b *binding) find(name string) (v variable, steps int) {
	for ; b != nil; b = b.older {
		steps++
		if b.name == name {
			return b.variable, steps
		}
	}
	return variable{}, steps
}

// Variable implements [effect.Variables].
func (b *binding) Variable(name string) (value string, assigned bool) {
	v, _ := b.find(name)
	return strings.Join(v.values, " "), v.assigned
}

// Names implements [effect.Variables].
func (b *binding) Names() (names []string) {
	for ; b != nil; b = b.older {
		names = append(names, b.name)
	}
	return names
}

func (a *analyzer) variable(s *state, name string) variable {
	v, steps := s.variables.find(name)
	a.spend(steps)
	if a.inFile() {
		a.noteUsed(name)
	}
	return v
}

// lookup returns a variable's values, and whether the line or the shell has set it.
func (a *analyzer) lookup(s *state, name string) ([]string, bool) {
	if v := a.variable(s, name); v.assigned {
		a.noteUse(name, v)
		return v.values, true
	}
	if values, isSet := a.scriptVariable(s, name); isSet {
		return values, true
	}
	isHome := name == "HOME" || name == a.Machine.HomeVariable()
	given, isGiven := a.Variables[name]
	switch {
	case name == "PWD":
		return []string{s.dir}, true
	case isGiven && !a.elsewhere:
		return []string{given}, true
	case isHome && a.Machine.Home != "" && !a.elsewhere:
		return []string{a.Machine.Home}, true
	case name == "USER" && a.Machine.Getenv(name) != "" && !a.elsewhere:
		return []string{a.Machine.Getenv(name)}, true
	case name == "IFS":
		return []string{" \t\n"}, true
	case name == "SHELL" && a.line.Dialect == Zsh:
		return []string{effect.Unknown + "/zsh"}, true
	case name == "SHELL" || name == "BASH":
		return []string{effect.Unknown + "/bash"}, true
	case name == "TMPDIR":
		return []string{effect.Scratch}, true
	}
	return a.inherit(name)
}

// inherit returns a variable of the environment, which only an observer knows.
func (a *analyzer) inherit(name string) ([]string, bool) {
	if a.Observer != nil {
		if value, found := a.Observer.Variable(a.site.Command(), name); found {
			return []string{value}, true
		}
	}
	isRepeated := len(a.Inherited) > 0 && a.Inherited[len(a.Inherited)-1] == name
	if !isRepeated {
		a.Inherited = append(a.Inherited, name)
	}
	return []string{effect.Unknown}, false
}

// value returns a variable as one string.
func (a *analyzer) value(s *state, name string) string {
	values, _ := a.lookup(s, name)
	return strings.Join(values, " ")
}

// outcomes are states by how the last command ended. A state in which that is not known is in
// both succeeded and failed.
type outcomes struct{ succeeded, failed, exited []state }

func byStatus(states []state) (o outcomes) {
	for _, s := range states {
		switch s.status {
		case exited:
			o.exited = append(o.exited, s)
		case succeeded:
			o.succeeded = append(o.succeeded, s)
		case failed:
			o.failed = append(o.failed, s)
		case either:
			both := s.history
			s.status = succeeded
			s.history = endingIn(both.onSuccess)
			o.succeeded = append(o.succeeded, s)
			s.status = failed
			s.history = endingIn(both.onFailure)
			s.surprises++
			o.failed = append(o.failed, s)
		}
	}
	return o
}

// resume lets the states that left a loop, a function or a script go on after it.
func resume(states []state) []state {
	for i := range states {
		states[i].status = either
		states[i].jump = stays
	}
	return states
}

// only returns the states after a command that may succeed or fail, and changes nothing else.
func only(s state) []state {
	s.status = either
	return []state{s}
}
