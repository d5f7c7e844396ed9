// Package enforce finds guardrail's objections to a call: the deny and ask rules that
// match something it would really do, and the built-in guards that fire.
//
// Each rule that matches is handed to check.matched in match.go, and becomes a reason only there.
package enforce

import (
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// Objections returns what speaks against a call. "No rule matched" is not an objection.
func Objections(r *policy.Request) policy.Reasons {
	c := check{Request: r}
	c.everything()
	// Where it is not known which shell runs a line, an objection to either reading counts.
	if other := r.InOtherShell(); other != nil {
		c = check{Request: other, reasons: c.reasons, indexOf: c.indexOf}
		c.everything()
	}
	return c.reasons
}

func (c *check) everything() {
	r := c.Request
	c.followed = followedEffects(r)
	c.configuration()
	c.rules(r.Policy.Enforced())
	c.entries()
	c.guards()
	c.limits()
	if r.HasEffects() && r.Effects().Walker.Err != nil {
		c.tooManyFiles(r.Effects().Walker.Err)
	}
	c.followedFiles()
}

// check gathers the objections to one call.
type check struct {
	*policy.Request
	reasons policy.Reasons
	indexOf map[finding]int // the place of each finding in reasons

	// entry is the entry of the guardrail block whose rules are being tried, if any.
	entry *policy.Entry
	// trial is set while the rules of all entries are tried together, without their conditions.
	trial *trial

	// followed is the line with its scripts and tasks, or nil if it runs none.
	followed *effect.Analysis
	// isFollowing is set while those effects are judged, and lineOnly then has the others.
	isFollowing bool
	lineOnly    *effect.Analysis
	// mustNotQuote reports whether a Read rule covers a followed file.
	mustNotQuote func() bool

	// hookScripts is kept once it is known, because finding it parses every hook's command.
	hookScripts      []string
	knowsHookScripts bool
}

// wholeCall is the site of an objection that is about no one command of a line.
var wholeCall effect.Site

// finding is what makes two objections one: a loop finds the same thing many times.
type finding struct {
	kind   policy.Kind
	offset int
	rule   *rule.Rule
}

// maxReasons bounds what is kept. Beyond it, only a stricter verdict is added.
const maxReasons = 200

// object records an objection. One about an effect that is only inferred never denies.
func (c *check) object(at effect.Site, reason policy.Reason) {
	if c.isFollowing {
		isDoubt := reason.Kind == policy.ByUnknown || reason.Kind == policy.ByLimit
		if isDoubt {
			return
		}
		reason = c.fromFollowed(at, reason)
	}
	inLine := at.InLine()
	reason.Part = inLine.Part
	reason.Offset = inLine.Offset
	reason.Via = at.Via
	if at.Inferred || at.Conditional {
		reason.Verdict = max(reason.Verdict, rule.Ask)
	}
	key := finding{kind: reason.Kind, offset: reason.Offset, rule: reason.Rule}
	if i, repeated := c.indexOf[key]; repeated {
		if reason.Verdict < c.reasons[i].Verdict {
			c.reasons[i] = reason
		}
		return
	}
	if len(c.reasons) >= maxReasons && reason.Verdict >= c.reasons.Verdict() {
		return
	}
	if c.indexOf == nil {
		c.indexOf = map[finding]int{}
	}
	c.indexOf[key] = len(c.reasons)
	c.reasons = append(c.reasons, reason)
}

func (c *check) tooManyFiles(err error) {
	c.object(wholeCall, policy.Reason{
		Verdict: rule.Ask,
		Kind:    policy.ByLimit,
		Text:    err.Error(),
		Hint:    "name a smaller folder",
	})
}

// rules holds the call against deny and ask rules.
func (c *check) rules(rules *policy.Restrictions) {
	for _, set := range rules.Restrictive() {
		c.matched(match{rules: slices.DeleteFunc(c.ToolRules(set), c.judgesEachCommand)})
		c.matched(match{rules: c.SpecifiedRules(set)})
	}
	if c.HasEffects() {
		effects := c.Effects()
		c.commands(effects, rules)
		c.files(effects, rules.Sets)
		c.hosts(effects, rules.Sets)
		c.unanalysed(effects.Err, rules.Sets)
	}
	entry := c.Entry()
	switch {
	case entry.Name == tool.Grep:
		c.search(rules.Sets)
	case entry.Kind == tool.RunsPowerShell:
		c.powerShell(rules.Sets)
	case entry.UncheckedRead != "":
		c.uncheckedRead(rules.Sets)
	}
}

// hosts holds what the line connects to against the WebFetch rules.
func (c *check) hosts(effects *effect.Analysis, sets rule.Sets) {
	for i := range effects.Hosts {
		host := &effects.Hosts[i]
		for _, set := range sets.Restrictive() {
			c.matched(match{rules: set.Domains(host.Name), site: host.Site, host: host, text: "reaches " + host.Name})
		}
	}
}

// unanalysed objects to a line that could not be followed to its end.
func (c *check) unanalysed(err error, sets rule.Sets) {
	if err == nil {
		return
	}
	reason := policy.Reason{Verdict: rule.Ask, Kind: policy.ByLimit}
	// An ask would lift every deny rule for any line that is long enough.
	if len(c.Main()) > effect.MaxSkimmed && len(sets.Deny.All) > 0 {
		reason.Verdict = rule.Deny
	}
	if !effect.IsSyntaxError(err) {
		reason.Text = err.Error()
		reason.Hint = "split it into smaller commands, or write the text to a file with a file tool"
		c.object(wholeCall, reason)
		return
	}
	// A line that does not parse matters only while some rule could apply to it.
	if slices.ContainsFunc(lineTools, sets.Restricts) {
		reason.Summary = "the command does not parse"
		reason.Text = reason.Summary + " (" + err.Error() + ")"
		reason.Hint = "fix its syntax"
		c.object(wholeCall, reason)
	}
}
