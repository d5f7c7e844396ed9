package policy

import (
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// Kind is the sort of thing that a reason rests on.
type Kind string

// The kinds of reason that both readings give.
const (
	ByRule     Kind = "rule"
	ByMode     Kind = "mode"     // the permission mode, or a switch in the settings
	ByCritical Kind = "critical" // a path that cannot be restored
)

// The kinds that only Claude Code's own decision gives.
const (
	ByDefault     Kind = "default"     // no rule matched, so the tool's own default holds
	ByReadOnly    Kind = "read-only"   // it only reads
	BySyntax      Kind = "syntax"      // Claude Code does not check such a command line
	ByBackground  Kind = "background"  // the command is left running with &
	ByProtected   Kind = "protected"   // a write that no allow rule opens
	ByInteraction Kind = "interaction" // the tool is a question to the user
	ByUnavailable Kind = "unavailable" // the tool is not there, or would refuse its input
	ByHook        Kind = "hook"
)

// The kinds that only guardrail gives.
const (
	ByGuard    Kind = "guard"    // a change to the guardrails themselves
	ByUnknown  Kind = "unknown"  // what runs cannot be known, and a rule may apply
	ByLimit    Kind = "limit"    // the call is past what guardrail can analyse
	BySettings Kind = "settings" // a settings file that nobody can read
	BySubagent Kind = "subagent" // outside what a subagent's definition lists
	ByApproval Kind = "approval" // --approve lifted a prompt
)

// Cause marks the few findings that logic has to tell apart from others of their kind.
type Cause uint8

// The causes. Most reasons have none.
const (
	ReadBlock     Cause = iota + 1 // the settings block reads outside the working directories
	NotPlain                       // the line's syntax keeps a command from passing without a rule
	PathCheck                      // Claude Code asks about the paths that one command names
	RefusedPrompt                  // the mode or the settings deny what would be asked
	DroppedPrompt                  // Claude Code would not show guardrail's prompt, so guardrail denies
)

// Reason is one finding about a call, or about a part of it.
type Reason struct {
	Verdict rule.Verdict
	Kind    Kind
	Cause   Cause
	// Part is the piece of the command line that this is about; empty for the whole call.
	Part string
	// Offset is where Part starts in the command line.
	Offset int
	// Via is the line of a script or a task file, to which Part leads, that this is about. It is nil for Part itself.
	Via *effect.Link
	// Rule is the rule that matched or may apply, if any.
	Rule *rule.Rule
	// Entry is the entry of the guardrail block that the rule belongs to, if any.
	Entry *EntryMatch
	// Text says what was found, as a clause: "reads .env". A rule may speak for itself.
	Text string
	// Summary is Text without the arguments that it quotes, for a log that keeps none. It is empty where Text has none.
	Summary string
	// Path is the covered file or folder that a rule has matched, where it was found behind the call.
	Path string
	// Hint says how to do the work within the policy, where that is known.
	Hint string
}

// Reasons are the findings about one call. The strictest decides.
type Reasons []Reason

// Verdict returns the strictest verdict. With no reasons there is nothing against the call.
func (reasons Reasons) Verdict() rule.Verdict {
	verdict := rule.Allow
	for i := range reasons {
		verdict = min(verdict, reasons[i].Verdict)
	}
	return verdict
}

// WithRules adds a reason like the given one for each rule, with that rule's verdict.
func (reasons Reasons) WithRules(like Reason, rules []*rule.Rule) Reasons {
	like.Kind = ByRule
	for _, r := range rules {
		like.Verdict = r.Verdict
		like.Rule = r
		reasons = append(reasons, like)
	}
	return reasons
}

// Because returns the one reason that is given.
func Because(verdict rule.Verdict, kind Kind, text string) Reasons {
	return Reasons{{Verdict: verdict, Kind: kind, Text: text}}
}

// Chain returns the places in scripts and task files that lead from Part to what was found.
func (r *Reason) Chain() (places []diag.Position) {
	for _, link := range r.Via.Chain() {
		places = append(places, diag.Position{File: link.File, Line: link.Line})
	}
	return places
}

// Arrow joins the steps of a chain.
const Arrow = " → "
