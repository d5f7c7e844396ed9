package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// After a choice that is not known, a followed file goes on along several paths, whose variables
// differ. What a statement does on all of them is certain. The rest is conditional.

// liveStatements is [analyzer.statements] for a followed file, whose dead code is not judged.
func (a *analyzer) liveStatements(list []*syntax.Stmt, states []state) []state {
	for i, stmt := range list {
		if !slices.ContainsFunc(states, isLive) {
			break
		}
		a.spend(wordCost)
		// A statement that costs too much must not hide those after it.
		a.shared(len(list)-i, func() { states = a.merge(a.onEachPath(stmt, states)) })
	}
	return states
}

func isLive(s state) bool { return s.status != exited }

// onEachPath runs a statement from each of some states. Most statements use none of the variables
// that those differ in, and are then analysed only once.
func (a *analyzer) onEachPath(stmt *syntax.Stmt, states []state) (next []state) {
	var paths []stretch
	waiting := slices.Clone(states)
	for len(waiting) > 0 {
		s := waiting[0]
		waiting = waiting[1:]
		if !isLive(s) {
			next = append(next, s)
			continue
		}
		from := a.recorded()
		steps := len(a.steps)
		a.follower.clock++
		since := a.follower.clock
		ends := a.statement(stmt, s)
		next = append(next, ends...)
		paths = append(paths, stretch{from: from, to: a.recorded(), givesUp: allGiveUp(ends)})
		if len(a.steps) > steps || !slices.ContainsFunc(waiting, isLive) {
			continue
		}
		for _, end := range ends {
			a.noteChanges(s, end)
		}
		var different []state
		for _, other := range waiting {
			if same, ok := a.sameEnds(s, other, ends, since); ok {
				next = append(next, same...)
			} else {
				different = append(different, other)
			}
		}
		waiting = different
	}
	if len(paths) > 1 {
		a.markDisputed(paths)
	}
	return next
}

// noteUsed notes that the code which is running depends on a variable, or sets it.
func (a *analyzer) noteUsed(name string) {
	if a.follower.used == nil {
		a.follower.used = map[string]int{}
	}
	a.follower.used[name] = a.follower.clock
}

// noteChanges notes each variable that was set between two states, even to the value that it had.
func (a *analyzer) noteChanges(before, after state) {
	for name := range a.setSinceParting(before, after) {
		a.noteUsed(name)
	}
}

// sameEnds returns the ends that a statement would have from another state than s. It reports
// false if the statement has used something in which the two differ.
func (a *analyzer) sameEnds(s, other state, ends []state, since int) (same []state, ok bool) {
	if !isLive(other) || other.dir != s.dir {
		return nil, false
	}
	names := a.differences(s, other)
	if slices.ContainsFunc(names, func(name string) bool { return a.follower.used[name] >= since }) {
		return nil, false
	}
	for _, end := range ends {
		a.copyVariables(names, other, &end)
		end.history = other.settled()
		same = append(same, end)
	}
	return same, true
}

func (a *analyzer) copyVariables(names []string, from state, to *state) {
	for _, name := range names {
		v, steps := from.variables.find(name)
		a.spend(steps)
		if name != unseenChange {
			to.bind(name, v)
		} else if len(v.values) > 0 {
			to.noteSourced(v.values[0])
		}
	}
}

// shorten drops the bindings that a function has made and undone, which would slow every later look-up.
func (a *analyzer) shorten(before state, after *state) {
	a.noteChanges(before, *after)
	long := *after
	after.variables = before.variables
	a.copyVariables(a.differences(before, long), long, after)
}

// counts are how many effects of each kind have been recorded.
type counts struct{ runs, files, hosts int }

func (a *analyzer) recorded() counts {
	return counts{runs: len(a.Runs), files: len(a.Files), hosts: len(a.Hosts)}
}

// stretch is the effects of one statement on one path.
type stretch struct {
	from, to counts
	// givesUp is set when the script fails on this path, which is then no alternative to the others.
	givesUp bool
}

func allGiveUp(ends []state) bool {
	for _, end := range ends {
		if end.jump != exits || end.code != failed {
			return false
		}
	}
	return true
}

// action is what makes the effects of two paths the same.
type action struct {
	file string
	line int
	what string
}

// markDisputed makes the effects conditional that some path lacks.
func (a *analyzer) markDisputed(paths []stretch) {
	alternatives := 0
	shared := map[action]int{}
	for _, path := range paths {
		if path.givesUp {
			continue
		}
		a.eachAction(path, func(each action, _ *effect.Site) {
			if shared[each] == alternatives {
				shared[each]++
			}
		})
		alternatives++
	}
	for _, path := range paths {
		a.eachAction(path, func(each action, site *effect.Site) {
			site.Conditional = site.Conditional || shared[each] < alternatives
		})
	}
}

func (a *analyzer) eachAction(path stretch, visit func(action, *effect.Site)) {
	at := func(site *effect.Site, what string) {
		a.spend(wordCost)
		if site.Via != nil {
			visit(action{file: site.Via.File, line: site.Via.Line, what: what}, site)
		}
	}
	for i := path.from.runs; i < path.to.runs; i++ {
		run := &a.Runs[i]
		command := outline(run)
		at(&run.Site, command)
		for _, option := range run.Options {
			at(&run.Site, command+" "+option.Spellings)
		}
	}
	for i := path.from.files; i < path.to.files; i++ {
		at(&a.Files[i].Site, a.Files[i].Path)
	}
	for i := path.from.hosts; i < path.to.hosts; i++ {
		at(&a.Hosts[i].Site, a.Hosts[i].Name)
	}
}

// outline returns a command without its options and values: its program and subcommands.
func outline(run *effect.Run) string {
	words := append([]string{run.Name}, run.Path...)
	if run.Open() && len(run.Operands) > 0 {
		words = append(words, run.Operands[0].Text) // It may be a subcommand that the table lacks.
	}
	return strings.Join(words, " ")
}
