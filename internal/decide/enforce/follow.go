package enforce

import (
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/tool"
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
	c.Request = c.Having(c.followed)
	c.isFollowing = true
	c.rules(c.Policy.Enforced())
	c.entries()
	c.guards()
}
