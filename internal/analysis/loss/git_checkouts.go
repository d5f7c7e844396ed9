package loss

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/git"
)

// This file has what removes a whole checkout or repository.

func (g *gitCommand) worktree() {
	switch g.operand(0) {
	case "add":
		g.hasCloned = true
		if branch, isGiven := g.run.Value("-B"); isGiven && !g.isCheckedOut(git.Heads+branch) {
			if id := g.target(cmp.Or(g.operand(2), "HEAD")); id != "" {
				g.refs.set(git.Heads+branch, id, g.doubt)
			}
		}
	case "remove":
		word := g.operand(1)
		g.doubt = !effect.Known(word)
		named := g.resolve(g.disk.machine.Join(g.dir, word), true)
		for _, each := range g.checkout.Checkouts()[1:] {
			c := g.disk.checkout(each)
			// Git also takes the last names of a path.
			if g.doubt || c.Top == named || strings.HasSuffix(c.Top, "/"+path.Clean(word)) {
				g.newGitCommand(g.index, c, c.Top).removeCheckout()
			}
		}
	}
}

// removeCheckout removes a worktree or a submodule. Without -f, git refuses if it has changes or
// untracked files, but not for ignored ones.
func (g *gitCommand) removeCheckout() {
	spots := g.below(g.checkout.Top, everything)
	isShown := func(s spot) bool {
		return s.work.kind == changed || (s.work.kind != gitFolder && !g.disk.isIgnored(s.path, false))
	}
	isDirty := slices.ContainsFunc(spots, isShown) || len(g.indexOf(g.checkout).staged) > 0
	if isDirty && !g.has("-f", "--force") {
		return
	}
	g.destroy(spots)
	g.noteRemoved(g.checkout.Top)
	if g.run.Is("git worktree remove") {
		g.setHead(head{})
	}
}

func (g *gitCommand) submodule() {
	for _, inner := range g.inSubmodules(g.pathspecs(g.operands[1:])) {
		if g.operand(0) == "deinit" {
			inner.removeCheckout()
			continue
		}
		if g.has("-f", "--force") {
			inner.discardAll(inner.headCommit())
		}
		if !g.has("--merge", "--rebase", "--remote") {
			inner.setHead(head{detached: g.checkout.entry(inner.checkout.Top).ID})
		}
	}
}

// loseGitFolder releases what a .git folder or file holds, now that no copy of it is left.
func (w *world) loseGitFolder(lost release) {
	c := lost.work.checkout
	g := &gitCommand{world: w, checkout: c, refs: w.refsOf(c)}
	w.doubt = lost.perhaps
	isWhole := lost.work.path == c.store.common
	isWorktree := c.Dir != c.store.common
	if !isWhole && !isWorktree {
		return // A submodule's repository stays in the one above.
	}
	g.unstage(allFiles)
	g.setHead(head{})
	if !isWhole {
		return
	}
	g.dropStashesFrom(0)
	clear(g.refs.heads)
	g.refs.heads[c.Dir] = head{}
	hasRemote := len(c.config().Subsections("remote")) > 0
	for _, name := range g.refs.names("refs/") {
		// A remote nearly always has the tags too, and nothing on the disk says which it lacks.
		isLocal := strings.HasPrefix(name, git.Heads) || !hasRemote
		if isLocal {
			g.refs.set(name, "", w.doubt)
		}
	}
}
