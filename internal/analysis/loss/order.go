package loss

import (
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// maxOrders bounds the ways through a line that are followed for one command.
const maxOrders = 16

// trail is a step of the line's history, after the steps that came before it on one way. Nil is the start.
type trail struct {
	run    int
	before *trail
}

func (t *trail) last() int {
	if t == nil {
		return noRun
	}
	return t.run
}

// orders returns each list of runs that may come before one, and reports whether those are all.
// A command that is reached is taken to succeed.
func (l *Line) orders(run int) (orders [][]int, areAll bool) {
	known := map[trail]*trail{}
	extend := func(before *trail, step int) ([]*trail, bool) {
		key := trail{run: step, before: before}
		if known[key] == nil {
			known[key] = &key
		}
		return []*trail{known[key]}, true
	}
	trails, areAll := effect.Replay(&l.Effects, run, nil, extend)
	if !areAll {
		return [][]int{l.orderOf(nil, run)}, false
	}
	for _, t := range trails {
		if !l.surelyGoesOn(t, trails) {
			orders = append(orders, l.orderOf(t, run))
		}
	}
	if len(orders) > maxOrders {
		return [][]int{l.orderOf(nil, run), orders[len(orders)-1]}, false
	}
	return orders, true
}

// surelyGoesOn reports whether a trail is the start of another, whose next step nothing real can hold back.
func (l *Line) surelyGoesOn(short *trail, trails []*trail) bool {
	for _, t := range trails {
		for ; t != nil; t = t.before {
			if t.before == short && !l.mayBeHeldBack(short.last(), t.run) {
				return true
			}
		}
	}
	return false
}

// mayBeHeldBack reports whether a command between two steps may decide that the second does not run.
func (l *Line) mayBeHeldBack(first, second int) bool {
	for i := first + 1; i < second; i++ {
		run := &l.Runs[i]
		isInsideSecond := run.Offset >= l.Runs[second].Offset
		startsSecond := l.AfterDescendants(i) > second
		if !isInsideSecond && !startsSecond && !l.isNoObstacle(i) {
			return true
		}
	}
	return false
}

// isNoObstacle reports whether a command does not fail, or only tests that there is something to save.
func (l *Line) isNoObstacle(i int) bool {
	run := &l.Runs[i]
	switch run.Name {
	case "cd", "mkdir", "echo", "date":
		return true
	case "test", "[":
		return run.Has("-f", "-d", "-e", "-s") || (i > 0 && asksForChanges(&l.Runs[i-1]))
	}
	return asksForChanges(run)
}

func asksForChanges(run *effect.Run) bool {
	return run.Name == "git" && slices.Contains([]string{"status", "diff", "diff-index"}, run.Word(0))
}

// orderOf returns the steps of a trail, together with the earlier runs that are steps of no history.
func (l *Line) orderOf(t *trail, end int) (order []int) {
	for ; t != nil; t = t.before {
		order = append(order, t.run)
	}
	for run := range end {
		if len(l.files[run]) > 0 && !l.isStep[run] {
			order = append(order, run)
		}
	}
	slices.Sort(order)
	return slices.Compact(order)
}

// runsBefore returns the runs that come before an effect on a file.
func (l *Line) runsBefore(file *effect.File) (order []int) {
	for run := range l.Runs {
		if l.Runs[run].InLine().Offset < file.InLine().Offset {
			order = append(order, run)
		}
	}
	return order
}
