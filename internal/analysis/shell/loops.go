package shell

import (
	"path"
	"slices"
	"strings"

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
		if a.inFile() {
			return a.iterate(unknownValue, clause.Do, s, func(string, *state) {})
		}
		return a.repeat(nil, clause.Do, s)
	}
	items := a.loopItems(loop, clause.Do, &s)
	a.takePending(&s)
	if len(items) == 0 && a.inFile() {
		return a.ruleOut(clause.Do, only(s))
	}
	if len(items) == 0 || (clause.Select && a.inFile()) {
		items = unknownValue
	}
	if a.Exact && slices.ContainsFunc(items, func(item string) bool { return !effect.Known(item) }) {
		a.Guessed = true // The body may run any number of times.
	}
	if loop.Name == nil {
		return a.iterateGroups(loop.Names, items, clause.Do, s)
	}
	return a.iterate(items, clause.Do, s, func(item string, s *state) { s.set(loop.Name.Value, item) })
}

func (a *analyzer) loopItems(loop *syntax.WordIter, body []*syntax.Stmt, s *state) (items []string) {
	if !loop.InPos.IsValid() && !loop.Lparen.IsValid() {
		items, _ = a.lookup(s, positionals)
		return items
	}
	for _, word := range a.fields(loop.Items, s) {
		matches := a.Expand(s.dir, word)
		// A lone * stays one, since it says "everything here".
		isEverything := effect.Plain(path.Base(word)) == "*"
		staysGlob := len(matches) > maxMatches || (isEverything && !a.inFile())
		switch {
		case staysGlob && !a.Exact:
			if len(matches) > 1 && movesFiles(body) {
				// Only files that are followed one by one show whether they get the same name.
				items = append(items, matches[:min(len(matches), maxMatches)]...)
			}
			items = append(items, word)
		case isEverything && effect.IsGlob(word) && matches[0] == effect.Plain(word) && a.inFile():
			// The folder is empty or missing now, and the script will have filled it.
			items = append(items, strings.TrimSuffix(matches[0], "*")+effect.Unknown)
		default:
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
		var left []state
		states, left = a.endRound(states)
		broken = a.merge(append(broken, left...))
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
	readsLines := a.in != "" && isOnlyRead(clause.Cond)
	if !readsLines && a.inFile() {
		return a.unroll(clause, s)
	}
	if !readsLines {
		return a.repeat(clause.Cond, clause.Do, s)
	}
	// "while read line" over text that is known takes each of its lines.
	return a.iterate(lines(a.in), clause.Do, s, func(line string, s *state) {
		a.in = line
		a.inFiles = nil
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

// endRound splits the states after a loop's body into those that go round again and those that leave.
func (a *analyzer) endRound(states []state) (again, left []state) {
	if !a.inFile() {
		left = resume(byStatus(states).exited)
		return resume(states), left
	}
	for _, s := range states {
		switch s.jump {
		case stays, continues:
			again = append(again, s)
		case breaks:
			left = append(left, resume([]state{s})...)
		case returns, exits:
			left = append(left, s)
		}
	}
	return resume(again), left
}

// unroll runs a while loop of a followed file round by round, as long as its condition is known.
// After that it is like [analyzer.repeat].
func (a *analyzer) unroll(clause *syntax.WhileClause, s state) (after []state) {
	const lastOpenRound = 3
	// Only the arguments are worth counting through, and each letter may be an option.
	knownRounds := min(len(a.value(&s, positionals)), maxMatches)
	openRounds := 0
	states := only(s)
	seen := only(s)
	isSeen := func(s state) bool {
		return slices.ContainsFunc(seen, func(t state) bool { return a.same(s, t) })
	}
	for round := 0; len(states) > 0 && openRounds < lastOpenRound; round++ {
		before := states[0]
		outcome := a.condition(clause.Cond, states)
		entering, leaving := outcome.split(!clause.Until)
		if round == 0 && len(entering) == 0 {
			leaving = a.ruleOut(clause.Do, leaving)
		}
		if len(leaving) > 0 || round >= knownRounds {
			openRounds++
		}
		var left []state
		states, left = a.endRound(a.statements(clause.Do, entering))
		after = a.merge(slices.Concat(after, resume(leaving), outcome.exited, left))
		if openRounds == lastOpenRound-1 {
			for i := range states {
				states[i].forget(a.differences(before, states[i]))
			}
		}
		states = slices.DeleteFunc(states, isSeen)
		seen = append(seen, states...)
	}
	after = append(after, states...)
	if len(after) == 0 {
		return only(s) // The loop never ends, unless in a way that is not seen here.
	}
	return a.merge(after)
}
