package loss

import (
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/gitstate"
	"github.com/guardrail/guardrail/internal/base/git"
)

// revision returns the commit that a word of gitrevisions(7) names, or the empty ID.
func (g *gitCommand) revision(word string) git.ID {
	name, steps := git.CutSteps(word)
	commit := git.Ancestor(g.refs.commit(g.named(name)), steps, func(id git.ID) *git.Commit {
		if !g.disk.spend(1) {
			return nil
		}
		return g.refs.commit(id)
	})
	if commit == nil {
		return ""
	}
	return commit.ID
}

// target is revision for a command that goes on whatever the word names. A commit that cannot be
// known holds no other, and puts the command in doubt. It is empty only where git would refuse.
func (g *gitCommand) target(word string) git.ID {
	if id := g.revision(word); id != "" {
		return id
	}
	isComputed := !effect.Known(word) || strings.ContainsAny(word, "{:") || strings.HasSuffix(word, "_HEAD")
	if !isComputed && !g.refs.fetched {
		return ""
	}
	g.doubt = true
	return g.refs.makeCommit(nil)
}

// itemAt returns the zero value where a list has no such place.
func itemAt[T any](list []T, i int) (item T) {
	if i >= 0 && i < len(list) {
		return list[i]
	}
	return item
}

// named returns the object that a revision without ~ and ^ names.
func (g *gitCommand) named(word string) git.ID {
	if name, selector, hasSelector := git.CutSelector(word); hasSelector {
		return g.selectedBy(name, selector)
	}
	switch {
	case word == "HEAD" || word == "@":
		return g.headCommit()
	case word == "stash":
		return g.selectedBy(word, "0")
	case word == "FETCH_HEAD" && g.refs.fetched:
		return g.refs.values[g.upstreamOf(g.head().branch)]
	case strings.HasSuffix(word, "_HEAD") && git.IsValidRef(word):
		return g.checkout.Pointer(word)
	}
	if name := g.fullName(word); name != "" {
		return g.refs.values[name]
	}
	return g.checkout.store.objects.Expand(word, g.refs.anyID())
}

// fullName returns the ref that a short name means, or "".
func (g *gitCommand) fullName(short string) string {
	for _, name := range git.FullNames(short) {
		if g.refs.values[name] != "" {
			return name
		}
		if !strings.HasSuffix(name, "/HEAD") {
			continue
		}
		if target, _ := g.checkout.Refs().Resolve(name); g.refs.values[target] != "" {
			return target
		}
	}
	return ""
}

// selectedBy reads name@{selector}.
func (g *gitCommand) selectedBy(name, selector string) git.ID {
	branch := name
	if name == "" || name == "HEAD" {
		branch = g.head().branch
	}
	if selector == "u" || selector == "upstream" || selector == "push" {
		return g.refs.values[g.upstreamOf(branch)]
	}
	count, err := strconv.Atoi(selector)
	switch {
	case err != nil:
		return ""
	case name == "stash":
		if found := itemAt(g.refs.stashes, count); found != nil {
			return found.id
		}
		return ""
	case name == "HEAD":
		return itemAt(g.checkout.Log(name), count)
	}
	return itemAt(g.checkout.Log(g.fullName(branch)), count)
}

// upstreamOf returns the full name of the ref that tracks a branch's upstream, or "".
func (g *gitCommand) upstreamOf(branch string) string {
	config := g.checkout.config()
	upstream := config.Get("branch." + branch + ".merge")
	remote := gitstate.RemoteFor(config, branch)
	if upstream == "" || remote == "." {
		return upstream
	}
	return git.Remotes + remote + "/" + strings.TrimPrefix(upstream, git.Heads)
}
