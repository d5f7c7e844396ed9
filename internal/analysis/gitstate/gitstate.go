// Package gitstate works out how a git command finds its repository: as it is on the disk, and
// as the earlier commands of the line may have changed it. It runs nothing.
package gitstate

import (
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// Views returns each way in which one of effects.Runs may find its repository. There is at least one.
func Views(m *machine.Machine, effects *effect.Effects, run int) []*View {
	l := &line{machine: m, effects: effects}
	worlds, followed := effect.Replay(effects, run, nil, l.transition)
	if !followed {
		worlds = []*change{{kind: lostAll}}
	}
	views := make([]*View, len(worlds))
	for i, world := range worlds {
		views[i] = l.view(world, run)
	}
	return views
}

// Locate returns the repository that a git command finds on the disk, or nil if it finds none.
// It also reports whether that is known.
func Locate(m *machine.Machine, effects *effect.Effects, run int) (*git.Repository, bool) {
	l := &line{machine: m, effects: effects}
	found := l.place(run).repository
	if found == nil {
		return nil, false
	}
	top := l.getenv(run, "GIT_WORK_TREE")
	for _, option := range globalOptions(&effects.Runs[run]) {
		if option.Is("--work-tree") {
			top = option.Text
		}
	}
	if found.disk == nil || top == "" {
		return found.disk, true
	}
	return git.Open(m, found.disk.Dir, m.Abs(effects.Runs[run].WorkDir, top)), !effect.HasMarks(top)
}

// line holds what the views of one question share, so that each file is read once.
type line struct {
	machine *machine.Machine
	effects *effect.Effects

	places  map[int]*place // by run
	configs map[configKey]*diskConfig
}

type configKey struct {
	run         int
	dir, branch string
}

type diskConfig struct {
	git.Config
	known bool
}

// change is one thing that the line has done, in front of the older ones. A list of them is a
// world: one way in which the line may have gone. Nil is the disk as it is.
type change struct {
	kind changeKind
	// dir is the git folder that has changed. It is empty where any may have.
	dir string
	// name is a branch, a full ref name or a folder. It may hold [effect.Unknown] pieces.
	name  string
	entry git.Entry
	// made is the repository that a new folder holds.
	made  *repository
	older *change
}

type changeKind uint8

const (
	switched   changeKind = iota // HEAD is the branch name, or is detached if that is empty
	madeRef                      // the ref name exists
	deletedRef                   // it does not
	added                        // the configuration has the entry too
	unset                        // it has no more the entry's key in the entry's scope
	madeFolder                   // the folder name is the top of a checkout
	busy                         // a merge or its like may have stopped half-way
	lostRefs                     // any ref may exist
	lostConfig                   // the configuration is not known
	lostAll                      // nothing is known
)
