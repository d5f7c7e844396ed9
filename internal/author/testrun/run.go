package testrun

import (
	"fmt"
	"maps"
	"slices"

	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/engine"
	"github.com/guardrail/guardrail/internal/policy"
)

// Options choose what a run does.
type Options struct {
	// Variants also judges other spellings of each denied command.
	Variants bool
	// Override tests the subject's settings even where a file names its own.
	Override bool
}

// Report is the outcome of a run.
type Report struct {
	Results []Result
	// Unreached are the rules that match no test's call, in the order written.
	Unreached []*rule.Rule
	// Entries has the entry of each rule that is written in the guardrail block.
	Entries map[*rule.Rule]*policy.Entry

	// reached knows rules by where they are written, since groups may load their own.
	reached map[diag.Position]bool
}

// Add takes in the report of another run. A rule that either run has reached is reached.
func (r *Report) Add(other *Report) {
	if r.Entries == nil {
		r.Entries = map[*rule.Rule]*policy.Entry{}
		r.reached = map[diag.Position]bool{}
	}
	r.Results = append(r.Results, other.Results...)
	maps.Copy(r.Entries, other.Entries)
	maps.Copy(r.reached, other.reached)
	r.setUnreached(slices.Concat(r.Unreached, other.Unreached))
}

func (r *Report) setUnreached(rules []*rule.Rule) {
	rules = slices.DeleteFunc(rules, func(each *rule.Rule) bool { return r.reached[each.Position()] })
	slices.SortFunc(rules, func(a, b *rule.Rule) int { return a.Position().Compare(b.Position()) })
	r.Unreached = slices.CompactFunc(rules, func(a, b *rule.Rule) bool { return a.Position() == b.Position() })
}

// Result is the outcome of one test.
type Result struct {
	Test
	Group string
	// Policy is what the call was judged against.
	Policy   *policy.Policy
	Decision engine.Decision
	Variants []Variant
}

// Passed reports whether the call got its verdict, and each of its variants too.
func (r Result) Passed() bool {
	return r.Decision.Verdict == r.Want && !slices.ContainsFunc(r.Variants, Variant.Escapes)
}

// Failed counts the tests that did not pass.
func (r *Report) Failed() (n int) {
	for _, result := range r.Results {
		if !result.Passed() {
			n++
		}
	}
	return n
}

// Passed reports whether some test ran, and none failed.
func (r *Report) Passed() bool { return len(r.Results) > 0 && r.Failed() == 0 }

// Run judges the tests of some files. It reads no file and runs nothing, hooks included.
// An error means that the settings or the tests are invalid. A test that fails is not an error.
func Run(subject Subject, files []*File, options Options) (*Report, error) {
	r := runner{
		Report:   Report{Entries: map[*rule.Rule]*policy.Entry{}, reached: map[diag.Position]bool{}},
		options:  options,
		policies: map[string]*policy.Policy{},
		rules:    map[diag.Position]*rule.Rule{},
	}
	for _, file := range files {
		own := subject
		if len(file.Settings) > 0 && !options.Override {
			own.Settings = file.Settings
		}
		for _, group := range file.Groups {
			if err := r.group(own, group); err != nil {
				return nil, err
			}
		}
	}
	r.setUnreached(slices.Collect(maps.Values(r.rules)))
	return &r.Report, nil
}

// runner is one run.
type runner struct {
	Report
	options  Options
	policies map[string]*policy.Policy // The keys come from policyKey.
	rules    map[diag.Position]*rule.Rule
}

func (r *runner) group(subject Subject, group Group) error {
	policies := map[bool]*policy.Policy{} // with and without the search tools
	for _, test := range group.Tests {
		// Not every session has Grep and Glob, and a test of them is about those that do.
		searches := test.Call.Entry().Offered == tool.WithoutBash
		if policies[searches] == nil {
			p, err := r.load(subject, group, searches)
			if err != nil {
				return err
			}
			policies[searches] = p
		}
		if err := r.test(policies[searches], group, test); err != nil {
			return err
		}
	}
	return nil
}

// load returns a group's policy. Groups in the same conditions share one, or a run would
// take the time of its files times its rules.
func (r *runner) load(subject Subject, group Group, searches bool) (*policy.Policy, error) {
	key := policyKey(subject, group, searches)
	if p := r.policies[key]; p != nil {
		return p, nil
	}
	var flags settings.Flags
	if searches {
		flags.Tools = tool.Names(func(t *tool.Tool) bool { return t.Offered == tool.WithoutBash })
	}
	p, err := subject.load(group, flags)
	if err != nil {
		return nil, err
	}
	r.policies[key] = p
	for _, each := range p.Written() {
		r.rules[each.Position()] = each
		if entry := p.Block().EntryOf(each); entry != nil {
			r.Entries[each] = entry
		}
	}
	return p, nil
}

// policyKey holds everything that can differ between the policies of one run.
func policyKey(subject Subject, group Group, searches bool) string {
	servers := serversOf(group)
	slices.Sort(servers)
	key := fmt.Appendf(nil, "%t %q %q %q", searches, group.Files, group.Surroundings, slices.Compact(servers))
	for _, each := range subject.Settings {
		key = fmt.Appendf(key, " %s %q %d %s", each.Scope, each.Name, len(each.Data), each.Data)
	}
	return string(key)
}

func (r *runner) test(p *policy.Policy, group Group, test Test) error {
	if name := test.Call.Agent; name != "" && p.Extensions.Agent(name) == nil {
		return &diag.Problem{
			Code:     invalidTest,
			Position: test.Position,
			Message:  "no subagent " + name + " loads",
			Hint:     "define it in .claude/agents; tests do not see personal ones",
		}
	}
	if test.Call.Mode != "" && !p.Usable(test.Call.Mode) {
		test.Call.Mode = "" // Claude Code falls back in this way for --permission-mode.
	}
	if group.OtherwiseAllow {
		p = withToolAllowed(p, test.Call.Tool)
	}
	decision := engine.Decide(p, test.Call, engine.Options{Native: group.Native, Approve: group.Approve})
	for _, matched := range decision.Reasons.Matched() {
		r.reached[matched.Position()] = true
	}
	result := Result{Test: test, Group: group.Name, Policy: p, Decision: decision}
	if r.options.Variants && test.Want == rule.Deny && result.Passed() {
		result.Variants = variants(p, test.Call)
	}
	r.Results = append(r.Results, result)
	return nil
}

// withToolAllowed adds the rule that "otherwise: allow" means.
func withToolAllowed(p *policy.Policy, toolName string) *policy.Policy {
	origin := p.NewOrigin(rule.Flag, "otherwise: allow")
	allow := &rule.Rule{Text: toolName, Tool: tool.Canonical(toolName), Verdict: rule.Allow, Origin: &origin}
	return p.With([]*rule.Rule{allow}, nil)
}
