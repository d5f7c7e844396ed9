package loss

import (
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/machine"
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

// orders returns each list of runs that may come before one. A command that is reached is taken to succeed.
func (l *Line) orders(run int) (orders [][]int) {
	known := map[trail]*trail{}
	extend := func(before *trail, step int) ([]*trail, bool) {
		key := trail{run: step, before: before}
		if known[key] == nil {
			known[key] = &key
		}
		return []*trail{known[key]}, true
	}
	passes := func(test *effect.FileTest) bool { return l.surelyPasses(test, run) }
	trails, areAll := effect.ReplayWithout(&l.Effects, run, nil, extend, passes)
	if !areAll {
		return l.extremes(run)
	}
	for _, t := range trails {
		if !l.surelyGoesOn(t, trails) {
			orders = append(orders, l.orderOf(t, run))
		}
	}
	if len(orders) > maxOrders {
		return l.extremes(run)
	}
	return orders
}

// extremes stands in for more orders than can be followed: none of the earlier steps has run, or all have.
func (l *Line) extremes(end int) [][]int {
	var all *trail
	for run := range end {
		if l.isStep[run] && !l.isAlternative(run, end) {
			all = &trail{run: run, before: all}
		}
	}
	return [][]int{l.orderOf(nil, end), l.orderOf(all, end)}
}

// surelyPasses reports whether a file is there, and the line cannot have removed it before a run.
func (l *Line) surelyPasses(test *effect.FileTest, run int) bool {
	info, err := l.disk.machine.FS.Stat(test.Path)
	if err != nil {
		return false
	}
	removes := func(file effect.File) bool {
		mayBeAbove := file.Pattern != "" || machine.Within(path.Clean(file.Path), test.Path)
		return file.Access&effect.Removes != 0 && mayBeAbove
	}
	switch {
	case slices.ContainsFunc(l.Files[:l.Runs[run].FilesBefore], removes):
		return false
	case test.Operator == "-d":
		return info.IsDir()
	case test.Operator == "-e":
		return true
	}
	return hasContent(info)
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
		if len(l.files[run]) > 0 && !l.isStep[run] && !l.isAlternative(run, end) {
			order = append(order, run)
		}
	}
	slices.Sort(order)
	return slices.Compact(order)
}

// isAlternative reports whether two runs are one command, which is recorded for each folder that the line may be in.
func (l *Line) isAlternative(first, second int) bool {
	return l.Runs[first].Offset == l.Runs[second].Offset && l.Runs[first].Dir != l.Runs[second].Dir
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
