package loss

import (
	"maps"
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// index is the index of one checkout in a world. Its paths are absolute.
type index struct {
	// staged is the work that it holds, and HEAD does not.
	staged map[string][]*work
	// tracks overrides the disk's index on whether a file is tracked.
	tracks map[string]bool
}

// indexOf compares the index with HEAD when it is first needed.
func (w *world) indexOf(c *checkout) *index {
	if known := w.indexes[c]; known != nil {
		return known
	}
	found := &index{staged: map[string][]*work{}, tracks: map[string]bool{}}
	w.indexes[c] = found
	tree := c.headTree()
	entries := c.index()
	w.disk.spend(len(entries) / cheap)
	for i := range entries {
		entry := &entries[i]
		if !entry.IsFile() || entry.Unmerged || entry.Intended {
			continue
		}
		committed, err := c.store.objects.File(tree, entry.Path)
		if err != nil {
			w.disk.note(err)
			break
		}
		if committed != entry.ID && !entry.ID.IsEmptyBlob() {
			staged := c.blobWork(git.Change{Path: entry.Path, Before: committed, After: entry.ID})
			found.staged[c.absolute(entry.Path)] = []*work{staged}
		}
	}
	return found
}

// isTracked takes a nil checkout too.
func (w *world) isTracked(c *checkout, name string) bool {
	if known := w.indexes[c]; known != nil {
		if isTracked, isSet := known.tracks[name]; isSet {
			return isTracked
		}
	}
	return c != nil && c.entry(name) != nil
}

func (g *gitCommand) picks(specs git.Pathspecs, name string) bool {
	return machine.Within(g.checkout.Top, name) && specs.Match(g.checkout.relative(name))
}

// trackedSpots returns the work in the tracked files that some pathspecs pick.
func (g *gitCommand) trackedSpots(specs git.Pathspecs) (spots []spot) {
	names := slices.Collect(maps.Keys(g.placed))
	for _, each := range g.disk.changedFiles(g.checkout, specs) {
		names = append(names, each.path)
	}
	if known := g.indexes[g.checkout]; known != nil {
		names = slices.AppendSeq(names, maps.Keys(known.tracks))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if g.picks(specs, name) && g.isTracked(g.checkout, name) {
			spots = append(spots, g.at(name)...)
		}
	}
	return spots
}

// takeStaged takes the work that some pathspecs pick out of the index.
func (g *gitCommand) takeStaged(specs git.Pathspecs) (spots []spot) {
	staged := g.indexOf(g.checkout).staged
	for _, name := range slices.Sorted(maps.Keys(staged)) {
		if !g.picks(specs, name) {
			continue
		}
		for _, each := range staged[name] {
			spots = append(spots, spot{path: name, work: each})
		}
		delete(staged, name)
	}
	return spots
}

// destroyStaged is [world.destroy] for the index.
func (g *gitCommand) destroyStaged(spots []spot) {
	for _, s := range spots {
		g.release(release{spot: s, kind: changed})
	}
}

// stage puts the work of files in the index, in place of what that has for them.
func (g *gitCommand) stage(spots []spot) {
	index := g.indexOf(g.checkout)
	for _, s := range spots {
		delete(index.staged, s.path)
	}
	for _, s := range spots {
		g.keepStaged(s)
	}
}

// keepStaged adds to the work that the index holds for a file.
func (g *gitCommand) keepStaged(s spot) {
	index := g.indexOf(g.checkout)
	index.staged[s.path] = append(index.staged[s.path], s.work)
	index.tracks[s.path] = true
}

// unstage resets the index. A file that is as it was staged is then the only place of that work.
func (g *gitCommand) unstage(specs git.Pathspecs) {
	tree := g.refs.treeOf(g.headCommit())
	for _, s := range g.takeStaged(specs) {
		g.indexOf(g.checkout).tracks[s.path] = g.fileIn(tree, s.path) != ""
		switch {
		case !g.exists(s.path):
			g.destroyStaged([]spot{s})
		case len(g.at(s.path)) == 0:
			g.place(s.path, s.work)
		}
	}
}

// fileIn returns the blob that a tree has for a file of the checkout.
func (g *gitCommand) fileIn(tree git.ID, name string) git.ID {
	id, err := g.checkout.store.objects.File(tree, g.checkout.relative(name))
	g.disk.note(err)
	return id
}

// tracksBelow reports whether a folder holds a tracked file.
func (g *gitCommand) tracksBelow(dir string) bool {
	if known := g.indexes[g.checkout]; known != nil {
		for name, isTracked := range known.tracks {
			if isTracked && machine.Within(dir, path.Dir(name)) {
				return true
			}
		}
	}
	return g.checkout.tracksBelow(dir)
}
