package enforce

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/entries"
	"github.com/guardrail/guardrail/internal/policy"
)

// entries holds the call against the deny and ask entries of the guardrail block.
func (c *check) entries() {
	b := c.Policy.Block()
	if len(b.Restrictive) == 0 {
		return
	}
	// Trying all their rules together spares a call the look at most entries.
	tried := try(c.Request, b.All())
	// Each is judged apart, so that no entry's exception or condition can hide what another covers.
	for _, entry := range b.Restrictive {
		if tried.concerns(entry) {
			c.entry = entry
			c.entryRules(entry.Restrictions())
		}
	}
	c.entry = nil
}

// entryRules is [check.rules] with the two things that only an entry needs.
func (c *check) entryRules(rules *policy.Restrictions) {
	c.rules(rules)
	if !c.HasEffects() {
		return
	}
	for _, set := range rules.Restrictive() {
		c.everyCommand(set.Bare(tool.Bash))
		c.unknownHosts(set)
	}
}

// triesEntryRules reports whether the rules at hand are those of entries, which Claude Code does not see.
func (c *check) triesEntryRules() bool { return c.entry != nil || c.trial != nil }

// hasExceptions reports whether the rules at hand are those of one entry that has exceptions.
func (c *check) hasExceptions() bool { return c.entry != nil && len(c.entry.Except) > 0 }

// judgesEachCommand reports whether a bare Bash rule means each command of the line, and not the call.
func (c *check) judgesEachCommand(r *rule.Rule) bool {
	return c.triesEntryRules() && c.HasEffects() && r.Spec == "" && r.NamesTool(tool.Bash)
}

// everyCommand holds rules against each command, and against what the shell itself writes.
func (c *check) everyCommand(rules []*rule.Rule) {
	if len(rules) == 0 {
		return
	}
	effects := c.Effects()
	for i := range effects.Runs {
		run := &effects.Runs[i]
		if !isPlainWrapper(run) {
			c.matched(match{rules: rules, site: run.Site, text: launchedText(run)})
		}
	}
	for i := range effects.Files {
		file := &effects.Files[i]
		if file.Redirected && file.Access != effect.Reads && !isStream(file.Path) {
			c.matched(match{rules: rules, site: file.Site, file: file, text: "writes " + c.show(file.Path)})
		}
	}
	if effects.Err != nil {
		c.matched(match{rules: rules, uncertain: true, text: "cannot be read to its end"})
	}
}

// isPlainWrapper reports whether a command only starts another, which is judged in its place.
func isPlainWrapper(run *effect.Run) bool {
	writes := func(option program.Option) bool { return option.Role == program.Write }
	return run.Trait(program.Wrapper) && len(run.Launch) > 0 && !slices.ContainsFunc(run.Options, writes)
}

// launchedText names a command that is not the first word of its part of the line.
func launchedText(run *effect.Run) string {
	isAsWritten := !run.Launched && run.Via == nil
	if isAsWritten || run.IsCmdlet {
		return ""
	}
	return "runs " + effect.Fill(run.Name, "…")
}

func isStream(name string) bool {
	return name == "/dev/stdout" || name == "/dev/stderr" || name == "/dev/tty"
}

// unknownHosts asks about a host that cannot be known, where an entry covers every host.
func (c *check) unknownHosts(set *rule.Set) {
	for _, site := range c.Effects().UnknownHosts {
		c.matched(match{
			rules:     set.Domains(""),
			uncertain: true,
			site:      site,
			host:      &effect.Host{Site: site, Partial: true},
			text:      "reaches a host that cannot be known beforehand",
			hint:      writeItOut,
		})
	}
}

// applyEntry says whether the entry that is being judged applies to a match of one of its rules.
func (c *check) applyEntry(m match, r *rule.Rule, run int) (entries.Truth, *policy.EntryMatch) {
	// A rule about the command has had this test already, unless it names the rehearsal.
	isUntested := !m.isAboutCommand() || namesRehearsal(r)
	if isUntested && run != entries.NoRun && !m.isRedirection() && does.Rehearses(&c.Effects().Runs[run]) {
		return entries.No, nil
	}
	truth := entries.Yes
	if c.hasExceptions() {
		truth = c.outsideExceptions(m, r, run)
	}
	if truth == entries.No {
		return entries.No, nil
	}
	changes := m.file != nil && m.file.Access != effect.Reads
	subject := entries.Subject{Request: c.Request, Run: run, Changes: changes, File: m.file}
	holds, facts := subject.Holds(c.entry)
	return min(truth, holds), &policy.EntryMatch{Entry: c.entry, Facts: facts}
}

// outsideExceptions reports whether what a rule has matched is outside the exceptions of its entry.
func (c *check) outsideExceptions(m match, r *rule.Rule, run int) entries.Truth {
	exceptions := c.entry.Exceptions
	var excepted bool
	switch {
	case c.isExceptedTask(m.site, r):
		return entries.No
	case m.host != nil && m.host.Partial:
		return entries.Maybe // The unknown piece may end the host's name, or complete it.
	case m.host != nil:
		excepted = len(exceptions.Set().Domains(m.host.Name)) > 0
	case m.path != "":
		return entries.Yes // The search for paths has left the excepted ones out already.
	case run != entries.NoRun:
		excepted = entries.CoversRun(c.Request, exceptions, &c.Effects().Runs[run]) != nil ||
			exceptions.Commands().CertainPipe(c.Policy.Machine, c.Effects().Runs, run)
	case r.Tool == tool.PowerShell:
		excepted = c.exceptsStatements(r)
	case c.ReadsFile() || c.WritesFile():
		excepted = c.exceptsPath(r, c.Forms()) || entries.CoversCall(c.Request, exceptions, c.Forms()) != nil
	default:
		excepted = entries.CoversCall(c.Request, exceptions, nil) != nil
	}
	if excepted {
		return entries.No
	}
	return entries.Yes
}

// exceptsStatements reports whether the entry's exceptions cover each PowerShell statement that a rule covers.
func (c *check) exceptsStatements(r *rule.Rule) bool {
	exceptions := c.entry.Exceptions.Set().Specified(tool.PowerShell)
	excepted := false
	for _, statement := range c.statements() {
		if strings.TrimSpace(statement) == "" || !coversStatement(r, statement) {
			continue
		}
		covers := func(exception *rule.Rule) bool { return coversStatement(exception, statement) }
		excepted = slices.ContainsFunc(exceptions, covers)
		if !excepted {
			return false
		}
	}
	return excepted
}

// exceptsPath reports whether the entry's exceptions take a path out from under one of its rules.
// They must cover each form of the path that the rule covers, so a symlink does not borrow an exception.
func (c *check) exceptsPath(r *rule.Rule, forms []string) bool {
	if !c.hasExceptions() || r.Spec == "" {
		return false
	}
	paths := (*rule.Set).Edits
	if r.Tool == tool.Read {
		paths = (*rule.Set).Reads
	}
	own := c.entry.Restrictions().Ask
	if r.Verdict == rule.Deny {
		own = c.entry.Restrictions().Deny
	}
	covered := slices.DeleteFunc(slices.Clone(forms), func(form string) bool {
		return !slices.Contains(paths(own).Match(form), r)
	})
	return policy.AllowsPath(paths(c.entry.Exceptions.Set()), covered) != nil
}

// withoutExcepted narrows what a program takes below a folder to the files that the entry does not except.
func (c *check) withoutExcepted(taken *filewalk.Selection, dir string, rules []*rule.Paths) *filewalk.Selection {
	if !c.hasExceptions() {
		return taken
	}
	narrowed := *taken
	narrowed.Choose = func(entry filewalk.Entry) filewalk.Choice {
		if entry.IsDir {
			return taken.Choice(entry)
		}
		forms := []string{path.Join(dir, entry.Rel)}
		// A program that follows symlinks may have come here through one that leads to a folder.
		if entry.IsLink || taken.Follow {
			forms = c.FormsOf(forms[0])
		}
		isObjecting := func(r *rule.Rule) bool { return !c.exceptsPath(r, forms) }
		for _, paths := range rules {
			if slices.ContainsFunc(policy.MatchPath(paths, forms), isObjecting) {
				return taken.Choice(entry)
			}
		}
		return 0
	}
	return &narrowed
}
