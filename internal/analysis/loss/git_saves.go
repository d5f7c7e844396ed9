package loss

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/base/git"
)

// This file has the git commands that put work in a safer place.

func (g *gitCommand) add() {
	hasPaths := len(g.operands) > 0 || g.has("-A", "-u")
	if !hasPaths || g.has("-p", "-i", "--interactive") {
		return
	}
	specs := g.pathspecs(g.operands)
	g.stageRemovals(specs)
	spots := g.trackedSpots(specs)
	if !g.has("-u") {
		others := cleaning{specs: specs, entersFolders: true, takesIgnored: g.has("-f")}
		spots = append(spots, g.untrackedSpots(others)...)
	}
	if !g.has("-N", "--intent-to-add") {
		g.stage(spots)
		return
	}
	for _, s := range spots {
		g.indexOf(g.checkout).tracks[s.path] = true
	}
}

// stageRemovals drops what the index holds for files that are gone.
func (g *gitCommand) stageRemovals(specs git.Pathspecs) {
	for _, s := range g.takeStaged(specs) {
		if g.exists(s.path) {
			g.keepStaged(s)
		} else {
			g.destroyStaged([]spot{s})
		}
	}
}

// commit takes an amended commit for a parent, since the new one holds what that did.
func (g *gitCommand) commit() {
	specs := g.pathspecs(g.operands)
	if g.has("-a") || len(g.operands) > 0 {
		g.stage(g.trackedSpots(specs))
	}
	g.moveHead(g.refs.makeCommit(worksOf(g.takeStaged(specs)), g.headCommit()))
}

func worksOf(spots []spot) (works []*work) {
	for _, s := range spots {
		works = append(works, s.work)
	}
	return works
}

// merge follows the commands that bring other commits into the current branch, whole or as copies.
func (g *gitCommand) merge() {
	if g.has("--abort", "--skip") {
		g.abort()
		return
	}
	if g.has("--quit", "--continue") {
		return
	}
	words := g.operands
	if g.run.Is("git pull") {
		g.refs.fetched = true
		words = nil
	}
	parents := []git.ID{g.headCommit()}
	if len(words) == 0 {
		words = []string{"@{u}"}
	}
	for _, word := range words {
		parents = append(parents, g.revision(word))
	}
	if g.run.Is("git rebase") && len(words) > 1 {
		g.switchTo(words[1])
		parents[0] = g.headCommit()
	}
	g.moveHead(g.refs.makeCommit(nil, parents...))
}

// export follows the commands that write changes or commits to a file.
func (g *gitCommand) export() {
	if !g.run.Is("git diff") {
		g.exportCommits()
		return
	}
	for _, s := range g.shownByDiff() {
		g.place(g.outputOf(g.index), s.work)
	}
}

// shownByDiff returns the work whose lines git diff prints.
func (g *gitCommand) shownByDiff() (spots []spot) {
	if g.has("--stat", "--name-only", "--name-status", "--numstat", "--shortstat", "--quiet") {
		return nil
	}
	paths := g.operands
	namesCommit := g.beforeDashes > 0 && g.revision(paths[0]) != ""
	if namesCommit {
		paths = paths[1:]
	}
	specs := g.pathspecs(paths)
	if namesCommit || g.has("--cached", "--staged") {
		spots = g.takeStaged(specs)
		for _, s := range spots {
			g.keepStaged(s)
		}
	}
	if !g.has("--cached", "--staged") {
		spots = append(spots, g.trackedSpots(specs)...)
	}
	return spots
}

// exportCommits keeps the commits of a bundle or of patches under a name that no command can reach.
func (g *gitCommand) exportCommits() {
	var ids []git.ID
	if g.has("--all", "--branches") {
		ids = g.refs.tips()
	}
	for _, word := range g.operands {
		if _, end, isRange := strings.Cut(word, ".."); isRange {
			word = cmp.Or(end, "HEAD")
		}
		ids = append(ids, g.revision(word))
	}
	if g.run.Word(0) == "format-patch" && !slices.ContainsFunc(g.operands, isRange) {
		ids = append(ids, g.headCommit())
	}
	g.refs.values["~exported "+strconv.Itoa(g.index)] = g.refs.makeCommit(nil, ids...)
}

func isRange(word string) bool { return strings.Contains(word, "..") }
