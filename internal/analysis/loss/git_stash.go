package loss

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/git"
)

// stash is one entry of the stash. One that the line makes has no ID.
type stash struct {
	id git.ID
	// tracked and untracked are its work, once it has been read.
	tracked, untracked []spot
	isRead             bool
}

// contents returns all of a stash's work.
func (r *refs) contents(s *stash) []spot {
	if s.id != "" && !s.isRead {
		s.isRead = true
		if commit := r.commit(s.id); commit != nil {
			s.tracked = r.spotsOf(r.changes(itemAt(commit.Parents, 0), s.id))
			s.untracked = r.spotsOf(r.changes("", itemAt(commit.Parents, 2)))
		}
	}
	return slices.Concat(s.tracked, s.untracked)
}

func (r *refs) spotsOf(changes []git.Change) (spots []spot) {
	for _, change := range changes {
		spots = append(spots, spot{path: r.checkout.absolute(change.Path), work: r.checkout.blobWork(change)})
	}
	return spots
}

func (g *gitCommand) stash() {
	action := itemAt(g.run.Path, 1)
	switch action {
	case "":
		// Git takes any other word only after --.
		if g.beforeDashes == 0 {
			g.pushStash(g.operands)
		}
	case "push":
		if g.run.Argv[g.run.PathEnd] == "save" {
			g.pushStash(nil)
		} else {
			g.pushStash(g.operands[1:])
		}
	case "apply", "pop":
		g.applyStash(stashPlace(g.operand(1)), action == "pop")
	case "branch":
		g.refs.set(git.Heads+g.operand(1), g.headCommit(), false)
		g.setHead(head{branch: g.operand(1)})
		g.applyStash(stashPlace(g.operand(2)), true)
	case "drop":
		g.dropNamedStash(g.operand(1))
	case "clear":
		g.dropStashesFrom(0)
	}
}

func (g *gitCommand) pushStash(paths []string) {
	if g.has("-p", "--patch") {
		return
	}
	specs := g.pathspecs(paths)
	made := &stash{}
	staged := g.takeStaged(specs)
	if !g.has("-S", "--staged") {
		made.tracked = g.trackedSpots(specs)
	}
	if g.has("-u", "--include-untracked", "-a", "--all") {
		others := cleaning{specs: specs, entersFolders: true, takesIgnored: g.has("-a", "--all")}
		made.untracked = g.untrackedSpots(others)
	}
	for _, s := range g.refs.contents(made) {
		g.vacate(s)
	}
	made.tracked = append(made.tracked, staged...)
	if g.has("-k", "--keep-index") {
		g.stage(staged)
	}
	// On a clean tree git makes no stash, so a later drop takes an older one.
	if len(g.refs.contents(made)) > 0 || g.hasWritten() {
		g.refs.stashes = slices.Insert(g.refs.stashes, 0, made)
	}
}

// hasWritten reports whether the line itself has written a tracked file.
func (g *gitCommand) hasWritten() bool {
	for name := range g.made {
		if g.checkout.entry(name) != nil {
			return true
		}
	}
	return false
}

// stashPlace reads "stash@{2}" or "2". Anything else is no place in the list.
func stashPlace(word string) int {
	if word == "" || word == "stash" {
		return 0
	}
	_, number, _ := strings.Cut(strings.TrimSuffix(word, "}"), "stash@{")
	place, err := strconv.Atoi(cmp.Or(number, word))
	if err != nil {
		return -1
	}
	return place
}

func (g *gitCommand) applyStash(place int, drops bool) {
	found := itemAt(g.refs.stashes, place)
	if found == nil {
		return
	}
	for _, s := range g.refs.contents(found) {
		g.place(s.path, s.work)
	}
	for _, s := range found.tracked {
		if !g.isTracked(g.checkout, s.path) {
			g.keepStaged(s)
		}
	}
	if drops {
		g.dropStash(place)
	}
}

func (g *gitCommand) dropNamedStash(word string) {
	if effect.Known(word) {
		g.dropStash(stashPlace(word))
		return
	}
	g.doubt = true
	g.dropStashesFrom(0)
}

func (g *gitCommand) dropStashesFrom(first int) {
	for place := len(g.refs.stashes) - 1; place >= first; place-- {
		g.dropStash(place)
	}
}

func (g *gitCommand) dropStash(place int) {
	found := itemAt(g.refs.stashes, place)
	if found == nil {
		return
	}
	g.refs.stashes = slices.Delete(g.refs.stashes, place, place+1)
	for _, s := range g.refs.contents(found) {
		g.release(release{spot: s, kind: stashed, holder: "stash@{" + strconv.Itoa(place) + "}"})
	}
}
