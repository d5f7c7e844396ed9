package enforce

import (
	"cmp"
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// This file checks the tools that read more than Claude Code holds against the Read rules.

// search checks the Grep tool, which reads hidden files but not those that git ignores.
func (c *check) search(sets rule.Sets) {
	exposed := sets.Restricting(tool.Read)
	if !c.Capabilities.PlainSearch && !c.triesEntryRules() {
		// Claude Code keeps denied files out of the results, but not under an ask rule or an ignored one.
		hidesFiles := func(r *rule.Rule) bool { return r.Verdict == rule.Deny && r.Ignored == "" }
		exposed = slices.DeleteFunc(exposed, hidesFiles)
	}
	if len(exposed) == 0 {
		return
	}
	sets = rule.NewComposedSets(exposed)
	effects := shell.AnalyzeCommand(c.RipgrepWords(), shell.Environment{Machine: c.Policy.Machine, Dir: c.Dir})
	for i := range effects.Files {
		file := &effects.Files[i]
		for found := range c.contacts(effects, file, sets.Deny.Reads(), sets.Ask.Reads()) {
			found.site = wholeCall // The command is guardrail's own, and no part of the call.
			c.matchedPath(file, found, "searches ", "search a narrower path, or give a glob that leaves it out")
		}
	}
	if err := cmp.Or(effects.Err, effects.Walker.Err); err != nil {
		c.tooManyFiles(err)
	}
}

// uncheckedRead checks a tool such as LSP, which shows parts of a file and which no rule names by path.
func (c *check) uncheckedRead(sets rule.Sets) {
	name := c.Text(c.Entry().UncheckedRead)
	forms := c.FormsOf(c.Policy.Machine.Abs(c.Dir, name))
	for _, set := range sets.Restrictive() {
		isExcepted := func(r *rule.Rule) bool { return c.exceptsPath(r, forms) }
		rules := slices.DeleteFunc(policy.MatchPath(set.Reads(), forms), isExcepted)
		c.matchedPath(nil, contact{path: forms[0], rules: rules}, "reads ", "")
	}
}
