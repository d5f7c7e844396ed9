package enforce

import (
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/policy"
)

// The functions in this file judge one effect of a request by itself, for a caller that sees each
// effect as it happens.

// ToRun returns the objections to starting one command, whatever it goes on to open.
func ToRun(r *policy.Request, run int) policy.Reasons {
	c := check{Request: r}
	only := &effect.Analysis{Effects: effect.Effects{Runs: r.Effects().Runs[run : run+1]}}
	c.withEachList(func(rules *policy.Restrictions) {
		c.commands(only, rules)
		if c.entry == nil || isPlainWrapper(&only.Runs[0]) {
			return
		}
		for _, set := range rules.Restrictive() {
			c.matched(match{rules: set.Bare(tool.Bash), site: only.Runs[0].Site})
		}
	})
	return c.reasons
}

// ToWholeFolders returns the objections to a command that destroys a critical folder. Those have to be
// found before it starts, since no one file in such a folder is critical.
func ToWholeFolders(r *policy.Request, run int) policy.Reasons {
	c := check{Request: r}
	effects := r.Effects()
	for i := range effects.Files {
		file := &effects.Files[i]
		if file.Command() == run && file.Access != effect.Reads && !file.Presumed {
			c.critical(effects, file)
		}
	}
	return c.reasons
}

// ToFile returns the objections to one access.
func ToFile(r *policy.Request, file effect.File) policy.Reasons {
	c := check{Request: r}
	only := &effect.Analysis{Effects: effect.Effects{Files: []effect.File{file}}}
	only.Walker.Machine = r.Policy.Machine
	c.withEachList(func(rules *policy.Restrictions) { c.files(only, rules.Sets) })
	if file.Access != effect.Reads || file.Presumed {
		c.guardFile(only, &only.Files[0])
	}
	if only.Walker.Err != nil {
		c.tooManyFiles(only.Walker.Err)
	}
	return c.reasons
}

// ToHost returns the objections to one connection.
func ToHost(r *policy.Request, host effect.Host) policy.Reasons {
	c := check{Request: r}
	only := &effect.Analysis{Effects: effect.Effects{Hosts: []effect.Host{host}}}
	c.withEachList(func(rules *policy.Restrictions) { c.hosts(only, rules.Sets) })
	return c.reasons
}

// withEachList judges by the plain rules, and then by those of each entry.
func (c *check) withEachList(judge func(*policy.Restrictions)) {
	judge(c.Policy.Enforced())
	for _, entry := range c.Policy.Block().Restrictive {
		c.entry = entry
		judge(entry.Restrictions())
	}
	c.entry = nil
}

// Guarded returns every path that a guard protects, as it is written and as it resolves.
func Guarded(p *policy.Policy) (paths []string) {
	survey := p.Machine.NewSurvey()
	for _, name := range slices.Concat(p.Guardrails(), hookconfig.Scripts(p)) {
		if !path.IsAbs(name) {
			continue
		}
		paths = append(paths, name)
		if target, isLinked := survey.Target("/", name[1:]); isLinked {
			paths = append(paths, target)
		}
	}
	return paths
}

// MayGuard is a quick test of whether a guard could object to a change of one file. It may say yes wrongly.
func MayGuard(guarded []string, name string) bool {
	return isDisk(name) || slices.ContainsFunc(guarded, func(each string) bool { return hasPrefixFold(name, each) })
}

// IsDisposable reports whether a path without symlinks is one that a script may remove to clean up.
func IsDisposable(r *policy.Request, name string) bool {
	c := check{Request: r}
	return c.isDisposable([]string{name})
}
