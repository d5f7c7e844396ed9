package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// function is one definition of a shell function. A name may have several, on different paths.
type function struct {
	body     *syntax.Stmt
	script   *Script
	site     effect.Site
	origin   *origin // if a followed file defines it
	called   bool
	exported bool
	active   int // how many calls of it are running
}

// frame is one call of a function.
type frame struct {
	// prefix starts the names under which the state keeps what the call's locals hide.
	prefix string
	locals []string // on any path through the call
}

func (a *analyzer) define(decl *syntax.FuncDecl) {
	if decl.Name == nil || decl.Body == nil {
		return
	}
	if a.functions == nil {
		a.functions = map[string][]*function{}
	}
	name := decl.Name.Value
	for _, f := range a.functions[name] {
		a.spend(1)
		if f.body == decl.Body {
			return
		}
	}
	// In a followed file it is known which definition comes last.
	if a.inFile() && a.site.Conditional == a.origin.caller.Conditional {
		a.functions[name] = nil
	}
	defined := &function{body: decl.Body, script: a.script, site: a.site, origin: a.origin}
	a.functions[name] = append(a.functions[name], defined)
}

func (a *analyzer) exportFunction(name string) {
	for _, f := range a.functions[name] {
		f.exported = true
	}
}

// exportedFunctions returns the functions that a new shell inherits.
func exportedFunctions(functions map[string][]*function) map[string][]*function {
	exported := maps.Clone(functions)
	maps.DeleteFunc(exported, func(_ string, definitions []*function) bool { return !definitions[0].exported })
	return exported
}

// runFunctions runs the functions that have the name of a command in a followed file. It also
// reports whether one of them is surely defined.
func (a *analyzer) runFunctions(words []string, s state) (states []state, isSure bool) {
	for _, f := range a.functions[words[0]] {
		states = append(states, a.callFunction(f, words[1:], s)...)
		isUnconditional := f.origin == nil || f.site.Conditional == f.origin.caller.Conditional
		isSure = isSure || isUnconditional || !program.Listed(words[0])
	}
	return states, isSure
}

func (a *analyzer) alias(definitions []string) {
	for _, definition := range definitions {
		if name, text, ok := strings.Cut(definition, "="); ok {
			if a.aliases == nil {
				a.aliases = map[string]string{}
			}
			a.aliases[name] = text
		}
	}
}

// runDefined runs the functions and the alias that have a command's name.
func (a *analyzer) runDefined(words []string, s state) (states []state) {
	if a.inFile() {
		return nil // A script has no aliases, and what a program launches is no function.
	}
	name := words[0]
	for _, f := range a.functions[name] {
		states = append(states, a.callFunction(f, words[1:], s)...)
	}
	if text, ok := a.aliases[name]; ok {
		delete(a.aliases, name) // An alias does not expand within itself.
		states = append(states, a.nested(text+" "+effect.Join(words[1:]), s)...)
		a.aliases[name] = text
	}
	return states
}

func (a *analyzer) callFunction(f *function, args []string, s state) []state {
	// A script's main function may call itself with other arguments.
	const maxFileRecursion = 2
	if f.active > maxFileRecursion || (f.active > 0 && f.origin == nil) {
		return only(s)
	}
	f.active++
	defer func() { f.active-- }()
	openTests := a.doubts.tests
	outer := a.context
	a.script = f.script
	if a.site.Part == "" {
		a.site = f.site
	}
	if f.origin != nil {
		a.returnTo(f)
	}
	start := s
	call := &frame{prefix: "<" + strconv.Itoa(a.depth) + ">"}
	a.frame = call
	a.makeLocal(positionals, &s)
	before := a.variable(&s, positionals)
	s.setArguments(args, a.counted && a.inFile())

	f.called = true
	states := only(s)
	body := func() { states = a.statement(f.body, s) }
	if f.origin != nil && !a.follower.isBounded {
		a.bounded(body)
	} else {
		body()
	}
	a.context = outer
	a.doubts.tests = openTests
	for i := range states {
		a.dropLocals(call, &states[i])
		if before.counted {
			states[i].bind(positionals, before)
		}
		if a.inFile() {
			a.shorten(start, &states[i])
		}
	}
	return a.returned(states)
}

// returnTo makes the followed file that defines a function the code that is running again.
func (a *analyzer) returnTo(f *function) {
	if a.inFile() && a.origin.script == f.origin.script {
		return
	}
	again := *f.origin
	again.caller = a.site
	again.outer = a.origin
	a.origin = &again
	a.call = nil
	a.site.Via = &effect.Link{File: again.File, Line: again.Line, Caller: again.caller}
}

// runUncalledFunctions analyses the functions that the line defines and never calls.
func (a *analyzer) runUncalledFunctions(end state) {
	a.context = context{script: a.line, speculative: true}
	for _, name := range slices.Sorted(maps.Keys(a.functions)) {
		for _, f := range a.functions[name] {
			if !f.called && f.origin == nil {
				a.callFunction(f, unknownValue, end)
			}
		}
	}
}

// makeLocal hides a variable until the function returns. It reports false if it is local already.
func (a *analyzer) makeLocal(name string, s *state) bool {
	if a.variable(s, a.frame.prefix+name).assigned {
		return false
	}
	a.spend(len(a.frame.locals))
	if !slices.Contains(a.frame.locals, name) {
		a.frame.locals = append(a.frame.locals, name)
	}
	hidden := a.variable(s, name)
	if !hidden.assigned {
		hidden.values = inheritedValue
	}
	s.set(a.frame.prefix+name, hidden.values...)
	return true
}

// inheritedValue is kept in place of a hidden variable that the line had not set.
var inheritedValue = []string{effect.Reserved}

// dropLocals brings back the variables that a call's locals hid.
func (a *analyzer) dropLocals(call *frame, s *state) {
	for _, name := range call.locals {
		hidden := a.variable(s, call.prefix+name)
		if !hidden.assigned {
			continue // This path did not make it local.
		}
		s.bind(call.prefix+name, variable{})
		if slices.Equal(hidden.values, inheritedValue) {
			hidden = variable{}
		}
		s.bind(name, hidden)
	}
}
