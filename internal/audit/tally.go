package audit

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/guardrail/guardrail/internal/config/rule"
)

// RuleKey tells rules apart on any machine, wherever their file is. For a guard, Name alone is set.
type RuleKey struct {
	Name  string     `json:"rule"`
	List  Verdict    `json:"list,omitempty"`
	Scope rule.Scope `json:"scope,omitempty"`
	// Terms tell apart the entries that have the same rule.
	Terms string `json:"terms,omitempty"`
}

func (r *Reason) key() RuleKey {
	return RuleKey{Name: r.Name(), List: r.List, Scope: r.Scope, Terms: r.Terms()}
}

// Status is what became of a call, as a reviewer tells them apart.
type Status int

// The statuses.
const (
	Denied Status = iota
	Asked
	Failed
	Observed // it would have been stopped
	Approved
	Passed
	statusCount
)

// Status returns what became of the call.
func (r *Record) Status() Status {
	switch {
	case r.Verdict.Stops() && r.Observed:
		return Observed
	case r.Verdict == Deny:
		return Denied
	case r.Verdict == Ask:
		return Asked
	case r.Verdict == Error:
		return Failed
	case r.Verdict == Allow && !r.Observed:
		return Approved
	}
	return Passed
}

// Totals count calls by their status.
type Totals [statusCount]int

// Objections counts the calls that were stopped, or would have been.
func (t Totals) Objections() int { return t[Denied] + t[Asked] + t[Failed] + t[Observed] }

// All counts every call.
func (t Totals) All() int { return t.Objections() + t[Approved] + t[Passed] }

// RuleCount says in how many calls a rule or a guard had a part, and where and when it last did.
type RuleCount struct {
	RuleKey
	// Calls are those that it decided. Observed are those among them whose verdict was only logged.
	Calls    int `json:"calls"`
	Observed int `json:"observed"`
	// AlsoMatched are the calls that it matched, and that something else decided.
	AlsoMatched int       `json:"also_matched"`
	File        string    `json:"file,omitempty"`
	Line        int       `json:"line,omitzero"`
	Last        time.Time `json:"last"`
	// Reason is the team's own words, for an entry.
	Reason string `json:"reason,omitempty"`
}

// Tally is what some calls add up to. Every count that guardrail shows of a log comes from one.
type Tally struct {
	Totals Totals
	Rules  map[RuleKey]*RuleCount
}

// Add counts a call, which [Calls] has picked from the lines.
func (t *Tally) Add(r *Record) {
	t.Totals[r.Status()]++
	for i := range r.Reasons {
		reason := &r.Reasons[i]
		if slices.ContainsFunc(r.Reasons[:i], func(earlier Reason) bool { return earlier.key() == reason.key() }) {
			continue
		}
		count := RuleCount{
			RuleKey: reason.key(),
			File:    reason.File,
			Line:    reason.Line,
			Last:    r.Time,
			Reason:  reason.TeamsReason(),
		}
		// One objection is enough to stop a call, but an approval needs each of its reasons.
		decides := r.Verdict == Allow || (i == 0 && r.Verdict.Stops())
		if !decides {
			count.AlsoMatched = 1
		} else {
			count.Calls = 1
		}
		if decides && r.Observed {
			count.Observed = 1
		}
		t.addRule(count)
	}
}

// Merge adds the calls of another tally.
func (t *Tally) Merge(other *Tally) {
	for status, calls := range other.Totals {
		t.Totals[status] += calls
	}
	for _, count := range other.Rules {
		t.addRule(*count)
	}
}

func (t *Tally) addRule(more RuleCount) {
	if t.Rules == nil {
		t.Rules = map[RuleKey]*RuleCount{}
	}
	count := t.Rules[more.RuleKey]
	if count == nil {
		count = &RuleCount{RuleKey: more.RuleKey}
		t.Rules[more.RuleKey] = count
	}
	count.Calls += more.Calls
	count.Observed += more.Observed
	count.AlsoMatched += more.AlsoMatched
	if !more.Last.Before(count.Last) {
		count.File = more.File
		count.Line = more.Line
		count.Last = more.Last
		count.Reason = more.Reason
	}
}

// Ranked returns the counts of the rules, the busiest first.
func (t *Tally) Ranked() []*RuleCount {
	return slices.SortedFunc(maps.Values(t.Rules), func(a, b *RuleCount) int {
		return cmp.Or(
			b.Calls-a.Calls,
			b.AlsoMatched-a.AlsoMatched,
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Scope, b.Scope),
			cmp.Compare(a.List, b.List),
			cmp.Compare(a.Terms, b.Terms),
		)
	})
}
