package shell

import (
	"cmp"
	"iter"
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// These bound the paths that are followed side by side, which keeps the cost linear in the line.
const (
	// Past maxStates, the states in one folder become one.
	maxStates = 8
	// Past maxFolders, the least likely folders become one that is not known.
	maxFolders = 12
)

// merge drops repeated states, and keeps the rest within the bounds.
func (a *analyzer) merge(states []state) []state {
	if len(states) < 2 {
		return states
	}
	merged := a.mergeBy(states, a.same)
	if len(merged) > maxStates {
		merged = a.mergeBy(merged, inSameFolder)
	}
	if len(merged) > maxFolders {
		slices.SortStableFunc(merged, func(s, t state) int { return cmp.Compare(s.surprises, t.surprises) })
		forgetFolders(merged[maxFolders-1:])
		merged = a.mergeBy(merged, inSameFolder)
	}
	return merged
}

func inSameFolder(s, t state) bool { return s.dir == t.dir }

// forgetFolders moves states to an unknown folder below the one that holds all of theirs.
func forgetFolders(states []state) {
	above := states[0].dir
	for _, s := range states {
		for !effect.Known(above) || !machine.Within(above, s.dir) {
			above = path.Dir(above)
		}
	}
	for i := range states {
		states[i].dir = path.Join(above, effect.Unknown)
	}
}

// mergeBy makes one state of those that are alike. The variables that they disagree on are unknown in it.
func (a *analyzer) mergeBy(states []state, alike func(s, t state) bool) []state {
	var merged []state
	for _, s := range states {
		a.spend(len(merged))
		i := slices.IndexFunc(merged, func(t state) bool {
			endsAlike := (s.status == exited) == (t.status == exited) && s.jump == t.jump
			return endsAlike && (s.jump == exits || alike(s, t))
		})
		if i < 0 {
			merged = append(merged, s)
			continue
		}
		into := &merged[i]
		into.forget(a.differences(*into, s))
		into.history = meet(*into, s)
		if into.status != s.status {
			into.status = either
		}
		if into.code != s.code {
			into.code = either
		}
		into.surprises = min(into.surprises, s.surprises)
	}
	return merged
}

func (a *analyzer) same(s, t state) bool {
	if s.dir != t.dir {
		return false
	}
	for name := range a.setSinceParting(s, t) {
		if !a.agreeOn(name, s, t) {
			return false
		}
	}
	return true
}

// differences returns the variables that two states disagree on.
func (a *analyzer) differences(s, t state) (names []string) {
	for name := range a.setSinceParting(s, t) {
		a.spend(len(names))
		if !slices.Contains(names, name) && !a.agreeOn(name, s, t) {
			names = append(names, name)
		}
	}
	return names
}

// setSinceParting yields the names that were set since the paths of two states parted.
func (a *analyzer) setSinceParting(s, t state) iter.Seq[string] {
	return func(yield func(string) bool) {
		longer := s.variables
		shorter := t.variables
		for longer != shorter {
			if longer.length() < shorter.length() {
				longer, shorter = shorter, longer
			}
			a.spend(wordCost)
			if !yield(longer.name) {
				return
			}
			longer = longer.older
		}
	}
}

func (a *analyzer) agreeOn(name string, s, t state) bool {
	first, firstSteps := s.variables.find(name)
	second, secondSteps := t.variables.find(name)
	a.spend(firstSteps + secondSteps)
	sameKind := first.assigned == second.assigned && first.exported == second.exported
	sameValues := slices.Equal(first.values, second.values) && slices.Equal(first.keys, second.keys)
	return sameKind && sameValues && first.guessed == second.guessed
}
