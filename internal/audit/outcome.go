package audit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// Bounds on a record, which keep a line below maxLine whatever the call holds.
const (
	maxName    = 200 // characters
	maxPath    = 500
	maxPaths   = 64
	maxMatches = 8 // of one glob
	maxReasons = 16
)

// CanarySession names the session of the call with which doctor tries the hook. No agent made that call.
const CanarySession = "guardrail-doctor"

// Outcome is what became of one call.
type Outcome struct {
	// Host is the agent's name, and Session and ID are its names for the session and the call.
	Host, Session, ID string
	// Request is the call as it was judged. It is nil when the guard failed.
	Request *policy.Request
	// Reasons are the objections, or the approval. With none the hook is silent.
	Reasons policy.Reasons
	// Failure says why the guard failed, if it did.
	Failure string
	// Permit is the code of the permit that has lifted the objections, if one has.
	Permit string
}

// NewRecord returns what the log may hold of an outcome. The caller then calls [Record.Stamp].
func NewRecord(o Outcome) Record {
	record := Record{
		Version: Version,
		Verdict: Pass,
		Agent:   o.Host,
		Session: mask(o.Session, maxName),
		ID:      mask(o.ID, maxName),
	}
	r := o.Request
	if r == nil {
		record.Verdict = Error
		record.Reasons = []Reason{{Verdict: Error, Kind: byFailure, Text: mask(o.Failure, maxName)}}
		return record
	}
	record.Subagent = mask(r.Agent, maxName)
	record.Mode = string(r.Mode)
	record.Tool = mask(r.Tool, maxName)
	record.Project = mask(r.Policy.Start, maxPath)
	record.Folder = mask(r.Dir, maxPath)
	record.Input = keptInput(r)
	record.Policy, record.Managed = Fingerprints(r.Policy)
	record.addBundle(r.Policy)
	record.addPaths(r)
	hasOmission := bytes.Contains(record.Input, []byte(redact.Omitted))
	hasSecret := bytes.Contains(record.Input, []byte(redact.Mask))
	record.Reasons = keptReasons(o.Request.Policy, o.Reasons, hasOmission || hasSecret)
	if len(record.Reasons) > 0 {
		record.Verdict = record.Reasons[0].Verdict
	}
	if hasOmission && record.Verdict.Stops() {
		record.SQL = keptSQL(r)
	}
	if o.Permit != "" {
		record.Permit = o.Permit
		record.Verdict = Pass
	}
	return record
}

// mask is [redact.Cut], without the cost of counting the characters of a short text.
func mask(text string, limit int) string {
	if len(text) <= limit {
		return redact.Text(text)
	}
	return redact.Cut(text, limit)
}

// RuleName returns a rule's text as the log has it.
func RuleName(r *rule.Rule) string { return mask(r.Text, maxName) }

// keptReasons returns the objections or the approval, strictest first and each rule once.
// The part of the command that a reason is about may be a file's content, and is left out.
// So are the arguments of a command that a reason quotes, when a part of the input is hidden.
func keptReasons(p *policy.Policy, reasons policy.Reasons, inputIsPartlyHidden bool) (kept []Reason) {
	for verdict := rule.Deny; verdict <= rule.Allow; verdict++ {
		for _, found := range reasons {
			// The agent applies allow rules itself. The hook allows a call only by approving it.
			isHooksOwn := found.Verdict != rule.Allow || found.Kind == policy.ByApproval || found.Entry != nil
			if found.Verdict != verdict || !isHooksOwn {
				continue
			}
			if inputIsPartlyHidden && found.Summary != "" {
				found.Text = found.Summary
			}
			reason := newReason(found)
			reason.Via = chainOf(p, found)
			if !slices.ContainsFunc(kept, reason.equals) {
				kept = append(kept, reason)
			}
			if len(kept) == maxReasons {
				return kept
			}
		}
	}
	return kept
}

func chainOf(p *policy.Policy, found policy.Reason) string {
	var places []string
	for _, place := range found.Chain() {
		places = append(places, p.Place(place))
	}
	return mask(strings.Join(places, policy.Arrow), maxPath)
}

func newReason(found policy.Reason) Reason {
	reason := Reason{
		Verdict: Verdict(found.Verdict.String()),
		Kind:    found.Kind,
		Text:    mask(found.Text, maxName),
		Path:    mask(found.Path, maxPath),
	}
	if r := found.Rule; r != nil {
		reason.Rule = RuleName(r)
		reason.List = Verdict(r.Verdict.String())
		reason.Scope = r.Scope
		reason.File = mask(r.File, maxPath)
		reason.Line = int(r.Line)
	}
	if found.Entry != nil {
		reason.Entry = newBlockEntry(found.Entry)
	}
	return reason
}
