package enforce

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/entries"
	"github.com/guardrail/guardrail/internal/policy"
)

// match is some deny and ask rules, with the one thing in a call that they cover.
type match struct {
	rules []*rule.Rule
	// uncertain is set when a part of the thing is unknown, so that the rules only may cover it.
	uncertain bool

	// site is the command that does the thing. It is empty for the call as a whole.
	site effect.Site
	// At most one of these is the effect that is covered. With neither it is the command, or the call.
	file *effect.File
	host *effect.Host

	// These become the fields of the same names in [policy.Reason].
	path, text, summary, hint string
}

func (m match) isRedirection() bool { return m.file != nil && m.file.Redirected }

func (m match) isAboutCommand() bool {
	return m.site.Command() != entries.NoRun && m.file == nil && m.host == nil
}

// matched turns a match into objections. No other code in this package gives a rule's verdict, so
// this is where waivers, exceptions and conditions apply.
func (c *check) matched(m match) {
	if len(m.rules) == 0 || (c.trial != nil && c.trial.hasMetAll(m.rules)) {
		return
	}
	run := m.site.Command()
	rules := c.withoutWaived(m.rules, run)
	// A dry run may still read a file or reach a host, so only the rules about commands let it pass.
	if m.isAboutCommand() && does.Rehearses(&c.Effects().Runs[run]) {
		rules = slices.DeleteFunc(slices.Clone(rules), func(r *rule.Rule) bool { return !namesRehearsal(r) })
	}
	if c.trial != nil {
		c.trial.meet(rules)
		return
	}
	for _, r := range rules {
		reason := policy.Reason{
			Verdict: r.Verdict,
			Kind:    policy.ByRule,
			Rule:    r,
			Path:    m.path,
			Text:    m.text,
			Summary: m.summary,
			Hint:    m.hint,
		}
		applies := entries.Yes
		if c.entry != nil {
			applies, reason.Entry = c.applyEntry(m, r, run)
		}
		if applies == entries.No {
			continue
		}
		if reason.Entry != nil {
			reason.Hint = cmp.Or(reason.Entry.Hint(), reason.Hint)
		}
		if m.uncertain || applies == entries.Maybe {
			reason.Verdict = rule.Ask
			reason.Kind = policy.ByUnknown
		}
		// Where several rules may apply, none of them is to blame.
		if m.uncertain && len(rules) > 1 && c.entry == nil {
			reason.Rule = nil
		}
		c.object(m.site, reason)
	}
}

// namesRehearsal reports whether a rule is itself about a dry run or a call for help.
func namesRehearsal(r *rule.Rule) bool {
	isNamed := func(option string) bool { return strings.Contains(r.Spec, option) }
	return slices.ContainsFunc([]string{"-dry", "-help", " help", "-version"}, isNamed)
}

// withoutWaived returns the rules that no waiver lifts for a command.
func (c *check) withoutWaived(rules []*rule.Rule, run int) []*rule.Rule {
	if run == entries.NoRun || len(c.Policy.Block().Waivers) == 0 {
		return rules
	}
	return slices.DeleteFunc(slices.Clone(rules), func(r *rule.Rule) bool { return entries.Waived(c.Request, r, run) })
}
