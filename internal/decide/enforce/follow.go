package enforce

import (
	"slices"
	"strings"
	"sync"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/entries"
	"github.com/guardrail/guardrail/internal/policy"
)

// A line that runs scripts or tasks is judged twice: first as it is written, and then with what
// those files do. So following can only add objections, and what is unknown counts only the first time.

// lineTools are the tools whose rules can apply to a command line.
var lineTools = []string{tool.Bash, tool.Read, tool.Edit, tool.WebFetch}

// followedEffects returns the effects of a line with its scripts and tasks, or nil. No file is
// read under a policy that restricts nothing which a line could do.
func followedEffects(r *policy.Request) *effect.Analysis {
	if !r.HasEffects() {
		return nil
	}
	hasEntries := len(r.Policy.Block().Restrictive) > 0
	if !hasEntries && !slices.ContainsFunc(lineTools, r.Policy.Enforced().Restricts) {
		return nil
	}
	return r.FollowedEffects()
}

// followedFiles holds what the line's scripts and tasks do against the rules, the entries and the guards.
func (c *check) followedFiles() {
	if c.followed == nil {
		return
	}
	c.lineOnly = c.Effects()
	c.mustNotQuote = sync.OnceValue(c.FollowsUnreadable)
	c.Request = c.Having(c.followed)
	c.isFollowing = true
	c.rules(c.Policy.Enforced())
	c.entries()
	c.guards()
}

// fromFollowed words an objection that rests on followed files.
func (c *check) fromFollowed(at effect.Site, reason policy.Reason) policy.Reason {
	if c.mustNotQuote() {
		reason.Text = "does something that is not shown here, since a Read rule covers a file that it runs"
		reason.Summary = ""
		reason.Path = ""
		reason.Hint = ""
		if reason.Entry != nil {
			reason.Entry = &policy.EntryMatch{Entry: reason.Entry.Entry}
		}
	}
	if at.Conditional {
		const condition = " under a condition that cannot be known beforehand"
		reason.Text = strings.TrimSpace(reason.Text + condition)
	}
	return reason
}

// skips reports whether an access is left out when the followed files are judged: it only loads
// settings, it rests on something unknown, or it has been judged with the line itself.
func (c *check) skips(file *effect.File) bool {
	if file.Via != nil {
		return file.Loaded || strings.HasPrefix(file.Path, "/"+effect.Unknown)
	}
	return c.isFollowing && slices.ContainsFunc(c.lineOnly.Files, func(judged effect.File) bool {
		return judged.Offset == file.Offset && judged.Path == file.Path && judged.Access == file.Access
	})
}

// isResolved reports whether a program that the line leaves unknown is a script that has been
// followed, as in "cat build.sh | sh".
func (c *check) isResolved(run *effect.Run) bool {
	if c.followed == nil || !slices.Contains(c.followed.Resolved, run.Offset) || c.followed.Err != nil {
		return false
	}
	// In a loop the same shell may get other text too.
	return !slices.ContainsFunc(c.followed.Runs, func(other effect.Run) bool {
		return other.Offset == run.Offset && !effect.Known(other.Name)
	})
}

// isExceptedTask reports whether an entry for every command excepts one that has led into a followed
// file. Whoever excepts "npm test" from such an entry means what it runs.
func (c *check) isExceptedTask(at effect.Site, r *rule.Rule) bool {
	if at.Via == nil || r.Spec != "" || !r.NamesTool(tool.Bash) {
		return false
	}
	runs := c.Effects().Runs
	for _, link := range at.Via.Chain() {
		for run := link.Caller.Command(); run >= 0 && runs[run].Offset == link.Caller.Offset; run = runs[run].Parent {
			if entries.CoversRun(c.Request, c.entry.Exceptions, &runs[run]) != nil {
				return true
			}
		}
	}
	return false
}
