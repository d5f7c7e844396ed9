package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// jump is how far a path of a followed file leaves the code that it is in.
type jump uint8

const (
	stays jump = iota
	continues
	breaks
	returns
	exits
)

// ending returns the states after a command whose status may be known.
func ending(s state, outcome status) []state {
	s.status = outcome
	return []state{s}
}

func (s *state) leave(how jump, code status) {
	s.status = exited
	s.jump = how
	s.code = code
}

// jumpBuiltin runs exit, return, break or continue.
func (a *analyzer) jumpBuiltin(c *command) []state {
	s := c.state
	s.status = exited
	if !a.inFile() {
		return []state{s}
	}
	code := either
	if len(c.words) > 1 {
		if number, err := strconv.Atoi(c.words[1]); err == nil {
			code = statusOf(number == 0)
		}
	}
	switch c.words[0] {
	case "continue":
		s.leave(continues, either)
	case "break":
		s.leave(breaks, either)
	case "return":
		s.leave(returns, code)
	default:
		s.leave(exits, code)
	}
	return []state{s}
}

// codeOf returns the status of a subshell that ends in any of some states.
func codeOf(ends []state) status {
	code := func(s state) status {
		if s.status == exited {
			return s.code
		}
		return s.status
	}
	for _, end := range ends[1:] {
		if code(end) != code(ends[0]) {
			return either
		}
	}
	return code(ends[0])
}

// returned lets the states that have left a function or a sourced file go on after it. The line's
// own code goes on even after an exit.
func (a *analyzer) returned(states []state) []state {
	if !a.inFile() {
		return resume(states)
	}
	for i := range states {
		if s := &states[i]; s.jump != stays && s.jump != exits {
			s.status = s.code
			s.jump = stays
		}
	}
	return states
}

// endStatement ends a followed script where a statement has failed under set -e, or has lacked an
// argument. The statement has opened some of [effect.Effects.Files] itself.
func (a *analyzer) endStatement(stmt *syntax.Stmt, states []state, firstOpened, afterOpened int) {
	if afterOpened > firstOpened && exportsLines(stmt.Cmd) {
		a.noteLoaded(firstOpened, afterOpened)
	}
	lacksArgument := a.doubts.lacksArgument
	a.doubts.lacksArgument = false
	for i := range states {
		s := &states[i]
		failureEnds := !a.tested && failsAsOne(stmt.Cmd) && a.isOn(s, 'e')
		switch {
		case lacksArgument, failureEnds && s.status == failed:
			s.leave(exits, failed)
		case failureEnds && s.status == either:
			s.history = endingIn(s.onSuccess)
		}
	}
}

// failsAsOne reports whether set -e looks at the status of a command, and not only at those of its parts.
func failsAsOne(cmd syntax.Command) bool {
	switch cmd.(type) {
	case *syntax.CallExpr, *syntax.Subshell, *syntax.TestClause:
		return true
	}
	return false
}

// The letters of the options of set that are followed in a file, and in the line itself for an observer.
const (
	fileOptions     = "aeux"
	observedOptions = "ax"
)

func (a *analyzer) followedOptions() string {
	switch {
	case a.inFile():
		return fileOptions
	case a.Observer != nil:
		return observedOptions
	}
	return ""
}

// isOn reports whether an option of set that is followed is on.
func (a *analyzer) isOn(s *state, letter rune) bool {
	return slices.Contains(a.variable(s, shellOptions).values, string(letter))
}

// setOptions takes the words of set, or of a shell's command line, up to the first that is no option.
func (a *analyzer) setOptions(followed string, words []string, s *state) {
	if followed == "" {
		return
	}
	on := slices.Clone(a.variable(s, shellOptions).values)
	for len(words) > 0 && words[0] != "--" && strings.IndexAny(words[0], "-+") == 0 {
		word := words[0]
		words = words[1:]
		letters := word[1:]
		if strings.HasSuffix(word, "o") && len(words) > 0 {
			letters += optionLetterOf(words[0])
			words = words[1:]
		}
		for letter := range strings.SplitSeq(followed, "") {
			if strings.HasPrefix(word, "--") || !strings.Contains(letters, letter) {
				continue
			}
			on = slices.DeleteFunc(on, func(each string) bool { return each == letter })
			if word[0] == '-' {
				on = append(on, letter)
			}
		}
	}
	slices.Sort(on)
	s.set(shellOptions, on...)
}

func optionLetterOf(name string) string {
	switch name {
	case "allexport":
		return "a"
	case "errexit":
		return "e"
	case "nounset":
		return "u"
	case "xtrace":
		return "x"
	}
	return ""
}

// setFileTrap notes a trap of a followed file. Only one on EXIT is sure to run, and only until it is replaced.
func (a *analyzer) setFileTrap(c *command) {
	words := c.operands()
	if len(words) < 2 {
		return
	}
	isExit := func(signal string) bool { return signal == "0" || strings.EqualFold(signal, "EXIT") }
	onExit := slices.ContainsFunc(words[1:], isExit)
	for i := range a.follower.traps {
		earlier := &a.follower.traps[i]
		if onExit && earlier.text != words[0] {
			earlier.context.site.Conditional = true
		}
	}
	set := trap{text: effect.Plain(words[0]), context: a.context}
	set.context.site.Conditional = a.site.Conditional || !onExit
	isSame := func(other trap) bool {
		return other.text == set.text && other.context.site.Conditional == set.context.site.Conditional
	}
	if words[0] != "-" && !slices.ContainsFunc(a.follower.traps, isSame) {
		a.follower.traps = append(a.follower.traps, set)
	}
}

// runFileTraps runs the traps of a followed shell in the states in which it ends.
func (a *analyzer) runFileTraps(ends []state) {
	traps := a.follower.traps
	for _, each := range traps {
		for _, s := range resume(slices.Clone(ends)) {
			a.bounded(func() {
				a.context = each.context
				a.nested(each.text, s)
			})
		}
	}
}
