package enforce

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/policy"
)

// guards runs the checks that need no rule.
func (c *check) guards() {
	if c.WritesFile() {
		forms := c.Forms()
		if rules := policy.MatchPath(c.guardrails(forms, false), forms); len(rules) > 0 {
			c.guard(wholeCall, "writes "+c.show(forms[0]))
			c.guardPermits(wholeCall, rules, "writes "+c.show(forms[0]))
		}
	}
	if !c.HasEffects() {
		return
	}
	effects := c.Effects()
	for i := range effects.Files {
		file := &effects.Files[i]
		mayChange := file.Access != effect.Reads || (file.Presumed && file.Via == nil)
		if mayChange && !c.skips(file) {
			c.guardFile(effects, file)
		}
	}
	for _, site := range effects.Unseen {
		c.object(site, policy.Reason{
			Verdict: rule.Ask,
			Kind:    policy.ByUnknown,
			Text:    "applies a patch that cannot be known beforehand, and so may change any file",
			Hint:    "write the patch out, or give it to the patch tool",
		})
	}
	for i := range effects.Runs {
		c.switches(&effects.Runs[i])
	}
	c.selfPermits(effects)
}

// guardFile checks an access that may change a file.
func (c *check) guardFile(effects *effect.Analysis, file *effect.File) {
	verb := "may change "
	if !file.Presumed {
		c.critical(effects, file)
		verb = writeVerb(file)
	}
	var names []string
	for _, name := range append(effects.Matches(file), file.Path) {
		names = append(names, c.accessedForms(file, name)...)
	}
	for found := range c.contacts(effects, file, c.guardrails(names, file.Below != nil)) {
		// A hook script needs its mode, and a settings file does not.
		isHarmless := isInPassing(file, found) && strings.HasSuffix(found.path, ".json")
		if !isHarmless {
			c.guard(found.site, verb+c.show(found.path))
		}
		if mayForgePermit(file, found) {
			c.guardPermits(found.site, found.rules, verb+c.show(found.path))
		}
	}
}

func (c *check) guard(at effect.Site, text string) {
	text += ", which is part of the guardrails"
	c.object(at, policy.Reason{Verdict: rule.Ask, Kind: policy.ByGuard, Text: text})
}

// guardrails returns, as path rules, the guardrails that a change to some paths could
// touch. Usually there is none, and no rule is compiled.
func (c *check) guardrails(names []string, recursive bool) *rule.Paths {
	var rules []*rule.Rule
	for _, list := range [...][]string{c.Policy.Guardrails(), c.furtherGuardrails(names, recursive)} {
		for _, guarded := range list {
			if path.IsAbs(guarded) && mayReach(names, recursive, guarded) {
				rules = append(rules, guardRule(guarded))
			}
		}
	}
	if rules == nil {
		return &rule.Paths{}
	}
	return rule.NewPaths(rules)
}

// guardRule returns an ask rule on a path and all that is below it.
func guardRule(name string) *rule.Rule {
	return &rule.Rule{Tool: tool.Edit, Spec: "/" + glob.Quote(name), Verdict: rule.Ask, Origin: &rule.Origin{}}
}

// mayReach is a quick test of whether a change to some paths could touch another. It may say yes wrongly.
func mayReach(names []string, recursive bool, guarded string) bool {
	for _, name := range names {
		isInside := hasPrefixFold(name, guarded)
		isAbove := hasPrefixFold(guarded, name)
		if isInside || (recursive && isAbove) {
			return true
		}
	}
	return false
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// furtherGuardrails returns those that take work to find, where one could be among the paths:
// files that are kept behind a symlink, as in a dotfiles repository, and hooks' scripts.
func (c *check) furtherGuardrails(names []string, recursive bool) (paths []string) {
	for _, name := range names {
		paths = append(paths, c.Policy.LinkedAgentFiles(name)...)
		if strings.Contains(name, "/guardrail") {
			paths = append(paths, c.permitFolders()...)
		}
	}
	isJSON := func(name string) bool { return strings.HasSuffix(name, ".json") }
	if recursive || slices.ContainsFunc(names, isJSON) {
		paths = append(paths, c.linkedSettings()...)
	}
	if slices.ContainsFunc(names, func(name string) bool { return c.mayBeHookScript(name, recursive) }) {
		if !c.knowsHookScripts {
			c.hookScripts = hookconfig.Scripts(c.Policy)
			c.knowsHookScripts = true
		}
		paths = append(paths, c.hookScripts...)
	}
	return paths
}

// linkedSettings returns the targets of the settings files that are behind a symlink.
func (c *check) linkedSettings() (targets []string) {
	for _, source := range c.Policy.Sources {
		if source.State != settings.Absent && path.IsAbs(source.File) {
			targets = append(targets, c.Policy.Forms(source.File)[1:]...)
		}
	}
	return targets
}

// mayBeHookScript reports whether it is worth finding the hooks' scripts for a path. That means
// reading every plugin and subagent.
func (c *check) mayBeHookScript(name string, recursive bool) bool {
	inUsualFolder := strings.Contains(name, "/hooks/") || strings.Contains(name, "/.claude/")
	if inUsualFolder || strings.HasSuffix(name, ".sh") {
		return true
	}
	for _, hooks := range c.Policy.Values("hooks") {
		if recursive || mentions(hooks, path.Base(name)) {
			return true
		}
	}
	return false
}

// mentions reports whether any string in a JSON value holds a text.
func mentions(v *jsondoc.Value, text string) bool {
	if strings.Contains(v.Text, text) {
		return true
	}
	for i := range v.Items {
		if mentions(&v.Items[i], text) {
			return true
		}
	}
	return false
}
