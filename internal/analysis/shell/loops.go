package shell

import (
	"path"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// maxMatches bounds the files that a loop over a glob is followed for one by one. Past it
// the loop's variable stays a glob, which represents them all.
const maxMatches = 32

func (a *analyzer) forLoop(clause *syntax.ForClause, s state) []state {
	loop, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		a.expression(clause.Loop, &s)
		return a.repeat(nil, clause.Do, s)
	}
	items := a.loopItems(loop, &s)
	a.takePending(&s)
	if len(items) == 0 {
		items = unknownValue
	}
	if a.Exact && slices.ContainsFunc(items, func(item string) bool { return !effect.Known(item) }) {
		a.Guessed = true // The body may run any number of times.
	}
	return a.iterate(items, clause.Do, s, func(item string, s *state) { s.set(loop.Name.Value, item) })
}

func (a *analyzer) loopItems(loop *syntax.WordIter, s *state) (items []string) {
	if !loop.InPos.IsValid() {
		items, _ = a.lookup(s, positionals)
		return items
	}
	for _, word := range a.fields(loop.Items, s) {
		matches := a.Expand(s.dir, word)
		// A lone * stays one, since it says "everything here".
		staysGlob := len(matches) > maxMatches || effect.Plain(path.Base(word)) == "*"
		if staysGlob && !a.Exact {
			items = append(items, word)
		} else {
			items = append(items, matches...)
		}
	}
	return items
}

// iterate runs a body once for each item.
func (a *analyzer) iterate(items []string, body []*syntax.Stmt, start state, bind func(string, *state)) []state {
	states := only(start)
	since := a.mark()
	var broken []state
	for _, item := range items {
		for i := range states {
			bind(item, &states[i])
		}
		states = a.statements(body, states)
		broken = a.merge(append(broken, resume(byStatus(states).exited)...))
		states = resume(states)
	}
	// What a loop over unknown items assigns, it may also never assign.
	if !effect.Known(items[0]) {
		states = append(states, only(start)...)
		bind(items[0], &start)
		a.goRoundAgain(since, body, start)
	}
	return a.merge(append(states, broken...))
}

func (a *analyzer) whileLoop(clause *syntax.WhileClause, s state) []state {
	if a.in == "" || !isOnlyRead(clause.Cond) {
		return a.repeat(clause.Cond, clause.Do, s)
	}
	// "while read line" over text that is known takes each of its lines.
	return a.iterate(lines(a.in), clause.Do, s, func(line string, s *state) {
		a.in = line
		*s = a.statement(clause.Cond[0], *s)[0]
		a.in = effect.Unknown
	})
}

func isOnlyRead(condition []*syntax.Stmt) bool {
	if len(condition) != 1 {
		return false
	}
	call, ok := condition[0].Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == "read"
}

// repeat runs a loop of unknown length until it reaches no new state. What still changes
// after two rounds is unknown in a third.
func (a *analyzer) repeat(condition, body []*syntax.Stmt, s state) []state {
	const lastRound = 3
	a.takePending(&s)
	since := a.mark()
	seen := only(s)
	isSeen := func(s state) bool {
		return slices.ContainsFunc(seen, func(t state) bool { return a.same(s, t) })
	}
	states := seen
	for round := 1; round <= lastRound && len(states) > 0; round++ {
		before := states[0]
		states = resume(a.statements(condition, slices.Clone(states)))
		states = resume(a.statements(body, states))
		if round == lastRound-1 {
			for i := range states {
				states[i].forget(a.differences(before, states[i]))
			}
		}
		states = slices.DeleteFunc(states, isSeen)
		seen = append(seen, states...)
	}
	a.goRoundAgain(since, slices.Concat(condition, body), s)
	return a.merge(seen)
}

// progress is how much had been recorded when a loop began.
type progress struct{ runs, steps int }

func (a *analyzer) mark() progress { return progress{runs: len(a.Runs), steps: len(a.steps)} }

// goRoundAgain lets the commands of a loop of unknown length follow all that its earlier rounds
// have switched or written. It leaves the loop's steps pending.
func (a *analyzer) goRoundAgain(since progress, body []*syntax.Stmt, s state) {
	if steps := len(a.steps); steps > since.steps {
		a.taken = since.steps
		a.takePending(&s)
		out := a.out
		a.out = nil // What the body prints has been gathered already.
		a.statements(body, only(s))
		a.out = out
		a.steps = a.steps[:steps]
		a.taken = since.steps
	}
	for i := since.runs; i < len(a.Runs); i++ {
		a.Runs[i].FilesBefore = len(a.Files)
	}
}
