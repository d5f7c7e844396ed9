package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// declaration is one export, declare, local or readonly.
type declaration struct {
	builtin string
	letters string // of its options
}

func (d declaration) exports() bool {
	if d.builtin == "export" {
		return !strings.Contains(d.letters, "n")
	}
	return strings.Contains(d.letters, "x")
}

// declare runs a declaration that the parser has read as one.
func (a *analyzer) declare(clause *syntax.DeclClause, s *state) {
	d := declaration{builtin: clause.Variant.Value}
	words := []string{d.builtin}
	firstRead := len(a.Files)
	before := *s // Every word is expanded before any is assigned.
	// The assignments in front hold for this command alone, but their substitutions run.
	own := *s
	assignments := a.assignAll(clause.Assigns, &own)
	for _, arg := range clause.Args {
		switch {
		case !arg.Naked:
			assigned := before
			words = append(words, a.assign(arg, &assigned))
			a.declareValue(d, arg.Name.Value, a.variable(&assigned, arg.Name.Value), s)
		case arg.Name != nil:
			words = append(words, arg.Name.Value)
			a.declareValue(d, arg.Name.Value, a.keptValue(d, clause, arg.Name.Value, &own), s)
		default:
			fields := a.fields([]*syntax.Word{arg.Value}, &before)
			words = append(words, fields...)
			a.declareWords(&d, fields, s)
		}
	}
	a.noteLoaded(firstRead, len(a.Files))
	c := command{run: len(a.Runs), words: words, state: *s}
	c.Invocation = a.record(words, assignments, *s)
	a.observe(&c)
}

// keptValue returns the value that a declared name keeps from an assignment in front of the
// declaration, as A does after "A=1 export A".
func (a *analyzer) keptValue(d declaration, clause *syntax.DeclClause, name string, own *state) variable {
	exportsOrFixes := d.builtin == "export" || d.builtin == "readonly" || strings.ContainsAny(d.letters, "xr")
	if !exportsOrFixes && a.frame == nil {
		return variable{}
	}
	for _, assign := range clause.Assigns {
		if assign.Name.Value == name {
			return a.variable(own, name)
		}
	}
	return variable{}
}

// declareWords takes the options, names and NAME=value words of a declaration.
func (a *analyzer) declareWords(d *declaration, words []string, s *state) {
	noteUnknownNames(words, s)
	for _, word := range words {
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case strings.HasPrefix(word, "-"):
			d.letters += word[1:]
		case syntax.ValidName(name):
			a.declareValue(*d, name, variable{values: []string{effect.Plain(value)}, assigned: assigns}, s)
		}
	}
}

func (a *analyzer) declareValue(d declaration, name string, v variable, s *state) {
	if d.exports() && strings.Contains(d.letters, "f") {
		a.exportFunction(name)
	}
	if a.inZsh() && strings.Contains(d.letters, "A") {
		s.set(associativePrefix + name)
	}
	onlyInFunctions := d.builtin == "local" && !a.inZsh()
	if strings.ContainsAny(d.letters, "fFp") || (onlyInFunctions && a.frame == nil) {
		return // It is about functions, it only prints, or it fails.
	}
	global := d.builtin == "export" || d.builtin == "readonly" || strings.Contains(d.letters, "g")
	if !global && a.frame != nil {
		isNew := a.makeLocal(name, s)
		if isNew {
			s.set(name, "")
		}
	}
	// With -n a value is another variable's name, and with -i, -l or -u it changes.
	if d.builtin != "export" && strings.ContainsAny(d.letters, "nilu") {
		s.set(name, effect.Unknown)
	} else if v.assigned {
		s.bind(name, v)
	}
	if d.exports() {
		a.markExported(name, s)
	}
}

// unset empties variables. With -f the names are functions.
func unset(c *command, s *state) {
	if c.Has("-f") {
		return
	}
	for _, name := range c.operands() {
		if array, _, isElement := strings.Cut(effect.Plain(name), "["); isElement {
			s.set(array, effect.Unknown)
		} else if name == "IFS" {
			s.bind(name, variable{}) // The shell then splits as it does by default.
		} else {
			s.set(name)
		}
	}
}

// setAll sets the variables of NAME=value words.
func setAll(assignments []string, s *state) {
	for _, assignment := range assignments {
		if name, value, ok := strings.Cut(assignment, "="); ok && syntax.ValidName(name) {
			s.export(name, effect.Plain(value))
		}
	}
}
