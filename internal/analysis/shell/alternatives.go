package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// After a choice that is not known, a followed file goes on along several paths, whose variables
// differ. What a statement does on all of them is certain. The rest is conditional.

// liveStatements is [analyzer.statements] for a followed file, whose dead code is not judged.
func (a *analyzer) liveStatements(list []*syntax.Stmt, states []state) []state {
	for _, stmt := range list {
		var next []state
		var paths []stretch
		for _, s := range states {
			if s.status == exited {
				next = append(next, s)
				continue
			}
			from := a.recorded()
			ends := a.statement(stmt, s)
			next = append(next, ends...)
			paths = append(paths, stretch{from: from, to: a.recorded(), givesUp: allGiveUp(ends)})
		}
		if len(paths) == 0 {
			break
		}
		if len(paths) > 1 {
			a.markDisputed(paths)
		}
		states = a.merge(next)
	}
	return states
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
		at(&a.Runs[i].Site, outline(&a.Runs[i]))
	}
	for i := path.from.files; i < path.to.files; i++ {
		at(&a.Files[i].Site, a.Files[i].Path)
	}
	for i := path.from.hosts; i < path.to.hosts; i++ {
		at(&a.Hosts[i].Site, a.Hosts[i].Name)
	}
}

// outline returns a command without most of its values: its program, subcommands and options.
func outline(run *effect.Run) string {
	words := append([]string{run.Name}, run.Path...)
	for _, option := range run.Options {
		words = append(words, option.Spellings)
	}
	if run.Open() && len(run.Operands) > 0 {
		words = append(words, run.Operands[0].Text) // It may be a subcommand that the table lacks.
	}
	return strings.Join(words, " ")
}
