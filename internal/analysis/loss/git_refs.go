package loss

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/facts"
	"github.com/guardrail/guardrail/internal/analysis/gitstate"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/glob"
)

// This file has the git commands that make, move and delete refs.

func (g *gitCommand) branch() {
	switch {
	case gitstate.ListsBranches(g.run):
		return
	case g.has("-d"):
		g.deleteBranches()
	case g.has("--move", "--copy"):
		g.renameBranch()
	case !g.isCheckedOut(git.Heads + g.operand(0)):
		g.create(git.Heads+g.operand(0), g.operand(1))
	}
}

// create makes a ref at a revision. Only -f replaces one.
func (g *gitCommand) create(name, start string) {
	id := g.target(cmp.Or(start, "HEAD"))
	if id != "" && (g.refs.values[name] == "" || g.has("-f")) {
		g.refs.set(name, id, g.doubt)
	}
}

func (g *gitCommand) isCheckedOut(name string) bool {
	for _, each := range g.refs.heads {
		if git.Heads+each.branch == name {
			return true
		}
	}
	return false
}

func (g *gitCommand) deleteBranches() {
	for _, name := range g.namedRefs(git.Heads, g.operands) {
		upstream := g.refs.values[g.upstreamOf(strings.TrimPrefix(name, git.Heads))]
		// Without -f, git deletes only a branch that is merged.
		mayGo := g.has("-f") || g.refs.holds(cmp.Or(upstream, g.headCommit()), g.refs.values[name])
		if mayGo && !g.isCheckedOut(name) {
			g.refs.set(name, "", g.doubt)
		}
	}
}

// namedRefs returns the refs that some words name. An unknown word puts the command in doubt.
func (g *gitCommand) namedRefs(prefix string, words []string) (names []string) {
	for _, word := range words {
		if effect.Known(word) {
			names = append(names, prefix+word)
			continue
		}
		g.doubt = true
		for _, name := range g.listedRefs(prefix) {
			if glob.Name(effect.Fill(glob.Quote(prefix+word), "*"), name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (g *gitCommand) renameBranch() {
	from := g.head().branch
	to := g.operands[len(g.operands)-1]
	if len(g.operands) > 1 {
		from = g.operands[0]
	}
	id := g.refs.values[git.Heads+from]
	isInTheWay := g.refs.values[git.Heads+to] != "" && (!g.has("-f") || g.isCheckedOut(git.Heads+to))
	if id == "" || isInTheWay {
		return
	}
	g.refs.set(git.Heads+to, id, false)
	if g.has("--copy") {
		return
	}
	g.refs.set(git.Heads+from, "", false)
	if g.head().branch == from {
		g.setHead(head{branch: to})
	}
}

func (g *gitCommand) tag() {
	if g.has("-d") {
		for _, name := range g.namedRefs(git.Tags, g.operands) {
			g.refs.set(name, "", g.doubt)
		}
	} else if len(g.operands) > 0 && !g.has("-l", "-v", "--contains", "--points-at") {
		g.create(git.Tags+g.operand(0), g.operand(1))
	}
}

func (g *gitCommand) updateRef() {
	name := g.operand(0)
	if name == "HEAD" && g.head().branch != "" {
		name = git.Heads + g.head().branch
	}
	switch {
	case name == stashRef && g.has("-d"):
		g.dropStashesFrom(0)
	case strings.HasPrefix(name, git.Remotes):
		return // The remote still has the commits.
	case g.has("-d"):
		for _, each := range g.namedRefs("", []string{name}) {
			g.refs.set(each, "", g.doubt)
		}
	case strings.HasPrefix(name, "refs/"):
		if id := g.target(g.operand(1)); id != "" {
			g.refs.set(name, id, g.doubt)
		}
	}
}

// reflog follows the end of the reflog, which is the last way back to the commits that only it names.
func (g *gitCommand) reflog() {
	if g.operand(0) == "delete" {
		for _, word := range g.operands[1:] {
			g.dropStash(stashPlace(word))
		}
		return
	}
	isNow := func(option string) bool {
		when, _ := g.run.Value(option)
		return when == "now" || when == "all" || when == "0"
	}
	expiresAll := g.operand(0) == "drop" || isNow("--expire")
	if !expiresAll && !isNow("--expire-unreachable") {
		return
	}
	logs := g.operands[1:]
	if g.has("--all") {
		logs = append(g.refs.names(git.Heads), "HEAD", stashRef)
	}
	for _, name := range logs {
		if name == stashRef || name == "stash" {
			g.dropStashesFrom(1) // The ref itself still names the latest.
			continue
		}
		for _, id := range g.checkout.Log(cmp.Or(g.fullName(name), "HEAD")) {
			g.refs.drop(tip{id: id, name: "the reflog"})
		}
	}
}

// fetch follows the refspecs that force a local branch to a remote's.
func (g *gitCommand) fetch() {
	g.refs.fetched = true
	for _, refspec := range g.operands[min(1, len(g.operands)):] {
		from, to, _ := strings.Cut(refspec, ":")
		branch, isBranch := gitstate.LocalBranch(to)
		if isBranch && g.has("-f") && !g.isCheckedOut(git.Heads+branch) {
			g.create(git.Heads+branch, g.operand(0)+"/"+shortName(strings.TrimPrefix(from, "+")))
		}
	}
}

// push moves the refs that track the remote. What the remote has gained since the last fetch is not seen.
func (g *gitCommand) push() {
	remote := cmp.Or(g.operand(0), gitstate.RemoteFor(g.checkout.config(), g.head().branch))
	prefix := git.Remotes + remote + "/"
	refspecs := g.operands[min(1, len(g.operands)):]
	branches := facts.Branch(g.disk.machine, &g.Effects, g.index).Values
	isUnknown := func(word string) bool { return !effect.Known(word) }
	if slices.ContainsFunc(refspecs, isUnknown) {
		for _, name := range g.namedRefs(prefix, []string{effect.Unknown}) {
			branches = append(branches, strings.TrimPrefix(name, prefix))
		}
	}
	for _, branch := range branches {
		name := prefix + branch
		id, deletes := g.pushed(branch, refspecs)
		switch {
		case id == "" && !deletes:
			continue
		case !g.run.Discards() && g.refs.values[name] != "":
			id = g.refs.makeCommit(nil, id, g.refs.values[name]) // Without force, the remote loses nothing.
		}
		g.refs.set(name, id, g.doubt)
	}
}

// pushed returns the commit that a push gives to a branch of the remote, or reports that it deletes the branch.
func (g *gitCommand) pushed(branch string, refspecs []string) (id git.ID, deletes bool) {
	own := g.refs.values[git.Heads+branch]
	for _, refspec := range refspecs {
		from, to, hasColon := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		switch {
		case hasColon && shortName(to) == branch:
			return g.revision(from), from == ""
		case !hasColon && (shortName(from) == branch || !effect.Known(from)) && g.has("-d"):
			return "", true
		}
	}
	if g.has("--mirror", "--prune") {
		return own, own == ""
	}
	if len(refspecs) == 0 && !g.has("--all") {
		return g.headCommit(), false
	}
	return own, false
}
