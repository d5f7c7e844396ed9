package loss

import (
	"cmp"
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/analysis/gitstate"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// This file has the git commands that discard what is in the working tree and the index.

// allFiles picks every file of a checkout.
var allFiles git.Pathspecs

func (g *gitCommand) checkOut() {
	if g.has("-p", "--patch") {
		return
	}
	if branch, creates := gitstate.NewBranch(g.run); creates {
		g.checkOutNew(branch)
		return
	}
	target := ""
	if g.beforeDashes > 0 && (g.run.Is("git switch") || g.namesCommit(g.operands[0])) {
		target = g.operands[0]
	}
	paths := g.operands
	if target != "" {
		paths = paths[1:]
	}
	switch {
	case len(paths) == 0 && !g.has("--pathspec-from-file"):
		g.switchTo(cmp.Or(target, "HEAD"))
	case target == "":
		g.destroy(g.trackedSpots(g.pathspecs(paths)))
	default:
		g.checkOutPaths(g.target(target), g.pathspecs(paths))
	}
}

// namesCommit reports whether git checkout takes its first operand for a branch or a commit.
func (g *gitCommand) namesCommit(word string) bool {
	if g.run.Dashes < len(g.run.Argv) || word == "-" {
		return true
	}
	if !effect.Known(word) {
		_, isListing := effect.ListingNumber(word)
		return !isListing && g.listerFor(g.index, listsFiles) == nil
	}
	name := path.Join(g.dir, word)
	isPath := word == "." || g.checkout.entry(name) != nil || g.checkout.tracksBelow(name)
	return g.revision(word) != "" || (!isPath && (g.remoteBranch(word) != "" || g.mayBeFetched(word)))
}

func (g *gitCommand) mayBeFetched(word string) bool { return g.refs.fetched && git.IsValidRef(word) }

// remoteBranch returns the commit of a remote's branch of some name, or the empty ID.
func (g *gitCommand) remoteBranch(name string) git.ID {
	for _, remote := range g.checkout.config().Subsections("remote") {
		if id := g.refs.values[git.Remotes+remote+"/"+name]; id != "" {
			return id
		}
	}
	return ""
}

func (g *gitCommand) checkOutNew(branch string) {
	if g.refs.values[git.Heads+branch] != "" && !g.has("-B", "-C") {
		return
	}
	start := g.target(cmp.Or(g.operand(0), "HEAD"))
	if start == "" && len(g.operands) > 0 {
		return
	}
	if g.has("-f") {
		g.discardAll(start)
	}
	if !g.has("--orphan") {
		g.refs.set(git.Heads+branch, start, g.doubt)
	}
	g.setHead(head{branch: branch})
}

func (g *gitCommand) switchTo(word string) {
	if word == "-" {
		word = cmp.Or(g.head().previous, g.checkout.Previous())
	}
	isNew := g.revision(word) == ""
	if start := g.remoteBranch(word); isNew && start != "" {
		g.refs.set(git.Heads+word, start, false)
	}
	next := head{branch: word}
	if g.refs.values[git.Heads+word] == "" || g.has("-d", "--detach") {
		next = head{detached: g.target(word)}
	}
	if g.refs.valueOf(next) == "" {
		return
	}
	if g.has("-f") {
		g.doubt = false // The changes go, whichever commit it is.
		g.discardAll(g.refs.valueOf(next))
	}
	if word != "HEAD" || g.has("-d", "--detach") {
		g.setHead(next)
	}
}

// checkOutPaths overwrites the files that a commit has, and leaves the others.
func (g *gitCommand) checkOutPaths(commit git.ID, specs git.Pathspecs) {
	if commit == "" {
		return
	}
	tree := g.refs.treeOf(commit)
	isSpared := func(s spot) bool { return tree != "" && g.fileIn(tree, s.path) == "" }
	g.destroy(slices.DeleteFunc(g.trackedSpots(specs), isSpared))
	g.destroy(g.inTheWay(commit, specs))
	for _, s := range g.takeStaged(specs) {
		if isSpared(s) {
			g.keepStaged(s)
		} else {
			g.destroyStaged([]spot{s})
		}
	}
}

// inTheWay returns the work in the untracked files that a commit has too.
func (g *gitCommand) inTheWay(commit git.ID, specs git.Pathspecs) (spots []spot) {
	for _, change := range g.refs.changes(g.headCommit(), commit) {
		name := g.checkout.absolute(change.Path)
		if specs.Match(change.Path) && !g.isTracked(g.checkout, name) {
			spots = append(spots, g.at(name)...)
		}
	}
	return spots
}

// discardAll makes the index and the tracked files those of a commit.
func (g *gitCommand) discardAll(commit git.ID) {
	g.destroy(g.trackedSpots(allFiles))
	g.destroyStaged(g.takeStaged(allFiles))
	g.destroy(g.inTheWay(commit, allFiles))
	if g.has("--recurse-submodules") {
		for _, inner := range g.inSubmodules(allFiles) {
			inner.discardAll(inner.headCommit())
		}
	}
}

func (g *gitCommand) restore() {
	specs := g.pathspecs(g.operands)
	lacksPaths := len(g.operands) == 0 && !g.has("--pathspec-from-file")
	if g.has("-p") || lacksPaths {
		return
	}
	if g.has("-S") && !g.has("-W") {
		g.unstage(specs)
		return
	}
	if source, isGiven := g.run.Value("-s"); isGiven {
		commit := g.target(source)
		if commit == "" {
			return
		}
		g.destroy(g.inTheWay(commit, specs))
	}
	g.destroy(g.trackedSpots(specs))
	if g.has("-S") {
		g.destroyStaged(g.takeStaged(specs))
	}
}

func (g *gitCommand) reset() {
	hasMode := g.has("--hard", "--soft", "--mixed", "--merge", "--keep")
	paths := g.operands
	word := "HEAD"
	if g.beforeDashes > 0 && (hasMode || g.namesCommit(paths[0])) {
		word = paths[0]
		paths = paths[1:]
	}
	if g.has("-p") || (len(paths) > 0 && hasMode) {
		return
	}
	if len(paths) > 0 {
		g.unstage(g.pathspecs(paths))
		return
	}
	commit := g.target(word)
	if commit == "" && word != "HEAD" {
		return
	}
	old := g.headCommit()
	wasInDoubt := g.doubt
	g.doubt = false // The changes go, whichever commit it is.
	switch {
	case g.has("--hard"):
		g.discardAll(commit)
	case g.has("--merge"):
		g.destroyStaged(g.takeStaged(allFiles))
	case !g.has("--keep"):
		g.uncommit(old, commit)
	}
	g.doubt = wasInDoubt
	g.moveHead(commit)
	if !g.has("--hard", "--soft", "--merge") {
		g.unstage(allFiles)
	}
}

// uncommit turns what the commits between two hold into staged changes.
func (g *gitCommand) uncommit(old, commit git.ID) {
	var works []*work
	for _, change := range g.refs.changes(commit, old) {
		works = append(works, g.checkout.blobWork(change))
	}
	kept := g.refs.madeBelow(commit)
	for _, made := range g.refs.madeBelow(old) {
		if !slices.Contains(kept, made) {
			works = append(works, made.works...)
		}
	}
	for _, s := range spotsOfWorks(works) {
		g.keepStaged(s)
	}
}

// abort gives up a merge or its like, with the conflicts that have been resolved by hand.
func (g *gitCommand) abort() {
	if !g.checkout.IsBusy() {
		return
	}
	if g.run.Is("git rebase") {
		g.discardAll(g.headCommit())
		return
	}
	// The others keep the changes to files that they have not touched.
	isUntouched := func(s spot) bool {
		entry := g.checkout.entry(s.path)
		return entry == nil || !entry.Unmerged
	}
	g.destroy(slices.DeleteFunc(g.trackedSpots(allFiles), isUntouched))
	g.destroyStaged(g.takeStaged(allFiles))
}

// applyInReverse follows "git diff | git apply -R". A patch in a file keeps what it takes back.
func (g *gitCommand) applyInReverse() {
	if !g.run.Input.Piped || g.index == 0 || !g.Runs[g.index-1].Is("git diff") {
		return
	}
	for _, diff := range g.gitCommands(g.index - 1) {
		g.destroy(diff.shownByDiff())
	}
}

// plumbing follows the rarer commands that overwrite tracked files.
func (g *gitCommand) plumbing() {
	switch {
	case g.run.Word(0) == "checkout-index" && g.has("-a", "--all") && !g.has("--prefix"):
		g.destroy(g.trackedSpots(g.pathspecs([]string{"."})))
	case g.run.Word(0) == "checkout-index" && len(g.operands) > 0 && !g.has("--prefix"):
		g.destroy(g.trackedSpots(g.pathspecs(g.operands)))
	case g.run.Word(0) == "read-tree" && g.has("-u"):
		g.discardAll(g.revision(g.operand(0)))
	case g.run.Word(0) == "filter-repo" && g.has("-f", "--force") && !g.has("--dry-run", "--analyze"):
		g.discardAll(g.headCommit())
	}
}

func (g *gitCommand) rm() {
	specs := g.pathspecs(g.operands)
	switch {
	case len(g.operands) == 0:
		return
	case g.has("--cached"):
		spots := g.trackedSpots(specs)
		g.unstage(specs)
		for _, s := range spots {
			g.indexOf(g.checkout).tracks[s.path] = false
		}
	case g.has("-f"): // Without it, git refuses to remove a file that has changes.
		g.destroy(g.trackedSpots(specs))
		g.destroyStaged(g.takeStaged(specs))
		for _, inner := range g.inSubmodules(specs) {
			inner.removeCheckout()
		}
	}
}

func (g *gitCommand) clean() {
	setting := g.checkout.config().Last("clean.requireforce")
	isAllowed := g.has("-f") || (setting.Key != "" && !setting.IsTrue())
	if !isAllowed || (g.has("-i") && g.run.Input.Text == "") {
		return
	}
	g.destroy(g.untrackedSpots(cleaning{
		specs:           g.pathspecs(g.operandsOrHere()),
		excluded:        g.run.Values("-e"),
		entersFolders:   g.has("-d") || len(g.operands) > 0,
		entersCheckouts: len(g.run.Values("-f")) > 1,
		takesIgnored:    g.has("-x", "-X"),
		sparesOrdinary:  g.has("-X"),
	}))
}

// cleaning is a choice of untracked files.
type cleaning struct {
	specs git.Pathspecs
	// excluded are more ignore patterns, which hold even where the others do not.
	excluded []string
	// entersFolders is about the folders without a tracked file, and entersCheckouts about nested repositories.
	entersFolders, entersCheckouts bool
	// sparesOrdinary leaves the files that are not ignored.
	takesIgnored, sparesOrdinary bool
}

func (g *gitCommand) untrackedSpots(c cleaning) []spot {
	return g.below(g.checkout.Top, func(name string, isDir bool) filewalk.Choice {
		if name == g.checkout.Top || g.cleans(c, name, isDir) {
			return filewalk.Take | filewalk.Descend
		}
		return filewalk.Skip
	})
}

// cleans reports whether a cleaning takes a file, or looks inside a folder.
func (g *gitCommand) cleans(c cleaning, name string, isDir bool) bool {
	if around := g.disk.folder(path.Dir(name)).checkout; around != g.checkout && c.entersCheckouts {
		return true // A nested repository goes as a whole.
	}
	relative := g.checkout.relative(name)
	isExcluded := slices.ContainsFunc(c.excluded, func(pattern string) bool {
		return glob.ParsePath(pattern).Matches(relative, isDir)
	})
	if relative == ".git" || g.isTracked(g.checkout, name) || (isExcluded && !c.sparesOrdinary) {
		return false
	}
	isIgnored := isExcluded || g.disk.isIgnored(name, isDir)
	isOfWrongSort := (isIgnored && !c.takesIgnored) || (!isIgnored && c.sparesOrdinary)
	switch {
	case !isDir:
		return !isOfWrongSort && c.specs.Match(relative)
	case g.disk.machine.Exists(name + "/.git"):
		return c.entersCheckouts && c.entersFolders && !isOfWrongSort && c.specs.Match(relative)
	case isIgnored && !c.takesIgnored:
		return false
	}
	// With -X, git looks for ignored files in the folders that it has to leave.
	isSearched := c.sparesOrdinary && !isIgnored
	isOnTheWay := machine.Within(name, g.dir)
	mayEnter := c.entersFolders || isSearched || isOnTheWay || g.tracksBelow(name)
	return mayEnter && c.specs.Reach(relative)
}
