package enforce

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// files holds what the line reads and writes against the Read and Edit rules.
func (c *check) files(effects *effect.Analysis, all rule.Sets) {
	for i := range effects.Files {
		file := &effects.Files[i]
		if c.skips(file) {
			continue
		}
		sets := c.setsFor(file, all)
		if file.Access&effect.Reads != 0 {
			for found := range c.contacts(effects, file, sets.Deny.Reads(), sets.Ask.Reads()) {
				if !staysCovered(file, found, sets) && !isInPassing(file, found) {
					c.matchedPath(file, found, readVerb(file), hintFor(file, found))
				}
			}
		}
		if file.Access&^effect.Reads != 0 {
			for found := range c.contacts(effects, file, sets.Deny.Edits(), sets.Ask.Edits()) {
				if !isInPassing(file, found) {
					c.matchedPath(file, found, writeVerb(file), hintFor(file, found))
				}
			}
		}
	}
}

// setsFor leaves out the rules that are waived for an access. A search stops at a denied folder, so
// a waived rule would otherwise hide the rules about what is inside.
func (c *check) setsFor(file *effect.File, all rule.Sets) rule.Sets {
	if file.Below == nil || len(c.Policy.Block().Waivers) == 0 {
		return all
	}
	rules := all.DenyAndAsk()
	if kept := c.withoutWaived(rules, file.Command()); len(kept) < len(rules) {
		return rule.NewComposedSets(kept)
	}
	return all
}

// matchedPath says that an access comes to a covered path. file is nil for a tool's own access.
func (c *check) matchedPath(file *effect.File, found contact, verb, hint string) {
	c.matched(match{
		rules: found.rules,
		site:  found.site,
		file:  file,
		path:  effect.Fill(found.path, "…"),
		text:  verb + c.show(found.path),
		hint:  hint,
	})
}

// isInPassing reports whether a walk only counts a covered file's lines, or sets its mode,
// along with every other file's.
func isInPassing(file *effect.File, found contact) bool {
	return file.Superficial && found.isBelowOperand()
}

func readVerb(file *effect.File) string {
	switch {
	case file.Presumed:
		return "is presumed to read "
	case file.To != "":
		return "moves "
	}
	return "reads "
}

func writeVerb(file *effect.File) string {
	if file.Access&effect.Removes != 0 {
		return "removes "
	}
	return "writes "
}

// show returns a path as a message has it.
func (c *check) show(name string) string {
	return effect.Fill(c.Policy.Machine.Display(c.Policy.Start, name), "…")
}

// staysCovered reports whether a file inside a moved folder is as unreadable in its new place.
func staysCovered(file *effect.File, found contact, sets rule.Sets) bool {
	rest, inside := strings.CutPrefix(found.path, path.Clean(file.Path))
	if file.To == "" || !inside || rest == "" {
		return false
	}
	moved := file.To + rest
	covering := append(sets.Deny.Reads().Match(moved), sets.Ask.Reads().Match(moved)...)
	for _, r := range found.rules {
		if !slices.Contains(covering, r) {
			return false
		}
	}
	return true
}

// hintFor says how a recursive command can leave the covered files out.
func hintFor(file *effect.File, found contact) string {
	if !found.isBelowOperand() || file.Via != nil {
		return ""
	}
	// A change that left these files out could still reach the guardrails.
	if file.Access != effect.Reads || file.Presumed {
		return "name only the files that are meant"
	}
	if file.Fix == nil {
		return "name only the files that are needed, " +
			"or use a program that can leave some out, such as rsync or tar with --exclude"
	}
	var leftOut []effect.Exclusion
	for _, hit := range found.hits {
		if exclusion := exclusionOf(hit); !slices.Contains(leftOut, exclusion) {
			leftOut = append(leftOut, exclusion)
		}
	}
	return "run " + file.Fix(leftOut) + " instead"
}

// exclusionOf prefers the rule's own glob to a file's name, since one such as *.pem covers many files.
func exclusionOf(hit *filewalk.Hit) effect.Exclusion {
	pattern := path.Base(hit.Rules[0].Spec)
	isOnlyWildcards := strings.Trim(pattern, "*?") == ""
	if !hit.IsDir && !isOnlyWildcards && glob.Name(pattern, hit.Name) {
		return effect.Exclusion{Name: pattern}
	}
	return effect.Exclusion{Name: glob.Quote(hit.Name), IsDir: hit.IsDir}
}
