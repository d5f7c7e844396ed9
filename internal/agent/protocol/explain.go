package protocol

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// maxReasons keeps the reply short: the agent pays for every word of it.
const maxReasons = 5

// explain words the reasons for the agent, and for the user who is asked.
func explain(p *policy.Policy, reasons policy.Reasons) string {
	verdict := reasons.Verdict()
	if verdict == rule.Allow {
		return "guardrail: every part of this call is allowed by a rule, or only reads."
	}
	lines := []string{"guardrail: this call needs the user's approval."}
	if verdict == rule.Deny {
		lines[0] = "guardrail: the policy refuses this call."
	}
	reasons = slices.DeleteFunc(slices.Clone(reasons), func(r policy.Reason) bool { return r.Verdict == rule.Allow })
	// Of equal verdicts, what would be lost or shown is read first.
	slices.SortStableFunc(reasons, func(a, b policy.Reason) int {
		return cmp.Or(cmp.Compare(a.Verdict, b.Verdict), cmp.Compare(len(consequences(b)), len(consequences(a))))
	})
	hinted := false
	for _, reason := range reasons[:min(len(reasons), maxReasons)] {
		line := "- " + describe(p, reason)
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
		hinted = hinted || reason.Hint != ""
	}
	if verdict == rule.Deny && !hinted {
		lines = append(lines, "Do not try another spelling. Go on without it, or ask the user.")
	}
	return strings.Join(lines, "\n")
}

func describe(p *policy.Policy, reason policy.Reason) string {
	var clauses []string
	if reason.Text != "" {
		clauses = append(clauses, brief(reason.Text))
	}
	clauses = append(clauses, consequences(reason)...)
	verb := "matches"
	if len(clauses) > 0 {
		verb = "see"
	}
	if r := reason.Rule; r != nil {
		place := brief(p.Place(r.Position()))
		citation := fmt.Sprintf("the %s rule %s at %s (%s)", r.Verdict, brief(r.Text), place, r.Scope)
		clauses = append(clauses, verb+" "+citation)
		if r.Ignored != "" {
			clauses = append(clauses, "it holds although "+brief(r.Ignored))
		}
	}
	if reason.Entry != nil {
		for _, fact := range reason.Entry.Facts {
			if !fact.DescribesConsequence() {
				clauses = append(clauses, brief(fact.String()))
			}
		}
	}
	var text strings.Builder
	if reason.Part != "" {
		text.WriteString("`" + brief(reason.Part))
		for _, place := range reason.Chain() {
			text.WriteString(policy.Arrow + brief(p.Place(place)))
		}
		text.WriteString("`: ")
	}
	text.WriteString(strings.Join(clauses, "; ") + ".")
	if reason.Entry != nil && reason.Entry.Reason != "" {
		text.WriteString("\n  The policy says: " + redact.Brief(reason.Entry.Reason, 1000))
	}
	// A hint may be a command to run as it is, so it keeps its lines.
	for line := range strings.Lines(redact.Text(reason.Hint)) {
		text.WriteString("\n  " + redact.Brief(strings.TrimSuffix(line, "\n"), 2000))
	}
	return text.String()
}

// consequences says what a command would lose, show or wipe, as in "wipes every row of users (drop-data)".
func consequences(reason policy.Reason) (clauses []string) {
	if reason.Entry == nil {
		return nil
	}
	for _, fact := range reason.Entry.Facts {
		if fact.DescribesConsequence() {
			clauses = append(clauses, brief(fact.Source)+" ("+fact.Value+")")
		}
	}
	return clauses
}

func brief(text string) string { return redact.Brief(text, 300) }
