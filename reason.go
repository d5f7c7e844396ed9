package guardrail

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/policy"
)

// Kind is the sort of thing that a [Reason] rests on. Later releases may add kinds.
type Kind = string

// The kinds of reason.
const (
	KindRule        Kind = "rule"        // a rule matches
	KindMode        Kind = "mode"        // the permission mode, or a switch in the settings
	KindDefault     Kind = "default"     // no rule matches, so the tool's own default holds
	KindReadOnly    Kind = "read-only"   // it only reads
	KindSyntax      Kind = "syntax"      // Claude Code does not check such a command line
	KindBackground  Kind = "background"  // the command is left running with &
	KindProtected   Kind = "protected"   // a write that no allow rule opens
	KindCritical    Kind = "critical"    // a path that cannot be restored
	KindInteraction Kind = "interaction" // the tool is a question to the user
	KindUnavailable Kind = "unavailable" // the tool is not there, or the call is not valid
	KindHook        Kind = "hook"        // a hook has answered
	KindGuard       Kind = "guard"       // a change to the guardrails themselves
	KindUnknown     Kind = "unknown"     // what runs cannot be known, and a rule may apply
	KindLimit       Kind = "limit"       // the call is past what guardrail can analyse
	KindSettings    Kind = "settings"    // settings that cannot be read
	KindSubagent    Kind = "subagent"    // outside what a subagent's definition lists
	KindApproval    Kind = "approval"    // [Options.Approve] has lifted a prompt
	KindUser        Kind = "user"        // the answer to a [Question]
)

// Reason is one finding about a call. Credentials in its texts are masked.
type Reason struct {
	// Verdict is what this finding alone calls for.
	Verdict Verdict `json:"verdict"`
	Kind    Kind    `json:"kind"`
	// Part is the piece of a command line that it is about, and Offset is the byte at which that
	// starts. Part is empty for the whole call.
	Part   string `json:"part,omitempty"`
	Offset int    `json:"offset"`
	// Via leads from Part through scripts and task files to what was found. It is nil where Part itself does that.
	Via *Chain `json:"via,omitempty"`
	// Entry is the rule that matches or may apply, with its position. It is nil if there is none.
	Entry *Rule `json:"rule,omitempty"`
	// Block is the entry of the guardrail block that has that rule, with its facts. It is nil for a plain rule.
	Block *BlockEntry `json:"entry,omitempty"`
	// Text says what was found. It may be empty where the rule speaks for itself.
	Text string `json:"text,omitempty"`
	// Hint says how to do the work within the policy, where that is known.
	Hint string `json:"hint,omitempty"`

	// Rule is the text of Entry and Source is its "file:line", ready to print. Without one they are empty.
	Rule   string `json:"-"`
	Source string `json:"-"`
}

// String gives the reason as a clause.
func (r Reason) String() string {
	text := r.Text
	if r.Rule != "" {
		text = strings.TrimPrefix(text+", "+r.ruleClause(), ", ")
	}
	if r.Part != "" {
		text = "`" + r.Via.After(r.Part) + "`: " + text
	}
	if r.Hint != "" {
		text += "; " + r.Hint
	}
	return text
}

// ruleClause names the rule. That of an entry says too much without its terms and facts.
func (r Reason) ruleClause() string {
	if r.Block == nil {
		return "rule " + r.Rule + " (" + r.Source + ")"
	}
	text := strings.TrimSpace("entry "+r.Rule+" "+r.Block.Terms) + " (" + r.Source + ")"
	if r.Kind == KindUnknown {
		text += " may apply"
	}
	clauses := []string{text}
	for _, fact := range r.Block.Facts {
		clauses = append(clauses, fact.String())
	}
	if r.Block.Reason != "" {
		clauses = append(clauses, "the policy says: "+redact.Line(r.Block.Reason))
	}
	return strings.Join(clauses, ", ")
}

// MarshalJSON writes "offset" only together with "part", so that 0 always means the start of the line.
func (r Reason) MarshalJSON() ([]byte, error) {
	fields := struct {
		Verdict Verdict     `json:"verdict"`
		Kind    Kind        `json:"kind"`
		Part    string      `json:"part,omitempty"`
		Offset  *int        `json:"offset,omitempty"`
		Via     *Chain      `json:"via,omitempty"`
		Entry   *Rule       `json:"rule,omitempty"`
		Block   *BlockEntry `json:"entry,omitempty"`
		Text    string      `json:"text,omitempty"`
		Hint    string      `json:"hint,omitempty"`
	}{Verdict: r.Verdict, Kind: r.Kind, Part: r.Part, Entry: r.Entry, Block: r.Block, Text: r.Text, Hint: r.Hint}
	fields.Via = r.Via
	if r.Part != "" {
		fields.Offset = &r.Offset
	}
	return jsondoc.Encode(fields)
}

// newReasons returns some of a decision's reasons, with their secrets masked.
func newReasons(r *policy.Request, found policy.Reasons) []Reason {
	// Some secrets show themselves only in the whole line.
	line := redact.NewCommandLine(r.Main())
	reasons := make([]Reason, len(found))
	for i, each := range found {
		reason := &reasons[i]
		reason.Verdict = Verdict(each.Verdict)
		reason.Kind = Kind(each.Kind)
		reason.Offset = each.Offset
		reason.Via = newChain(r.Policy, each.Via)
		reason.Part, reason.Text = line.Part(each.Offset, each.Part, each.Text)
		reason.Hint = redact.Text(each.Hint)
		if each.Rule != nil {
			entry := newRule(r.Policy, each.Rule)
			reason.Entry = &entry
			reason.Rule = entry.Text
			reason.Source = entry.Position.String()
		}
		if each.Entry != nil {
			reason.Block = matchedEntry(r.Policy, line, each)
		}
	}
	return reasons
}

// invalidCall is the reason for denying a call that is not judged.
func invalidCall(why error) []Reason {
	return []Reason{{Verdict: Deny, Kind: KindUnavailable, Text: redact.Text(why.Error())}}
}
