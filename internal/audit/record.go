// Package audit keeps the hook's log: one line of JSON for each call.
//
// [NewRecord] says what a line may hold, [Log] stores and rotates the lines, and a [Reader]
// streams them back through a [Filter]. Writing runs before every tool call, so it uses no
// reflection, no time zone and few system calls.
package audit

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// Version is the format of a line. A new field does not change it; a new meaning does.
const Version = 1

// Verdict is what the hook decided about a call.
type Verdict string

// The verdicts.
const (
	Deny  Verdict = "deny"
	Ask   Verdict = "ask"
	Error Verdict = "error" // the guard failed, which blocks the call
	Allow Verdict = "allow" // --approve lifted a prompt
	Pass  Verdict = "pass"  // no objection: the agent may still ask, or refuse
)

// Verdicts returns every verdict, those that stop a call first.
func Verdicts() []Verdict { return []Verdict{Deny, Ask, Error, Allow, Pass} }

// Stops reports whether the verdict keeps a call from running, either finally or until somebody agrees.
func (v Verdict) Stops() bool { return v == Deny || v == Ask || v == Error }

// Record is one line of the log. Its paths are in guardrail's slash form.
type Record struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Verdict Verdict   `json:"verdict"`
	// Observed is set under --observe: the verdict was logged and not given.
	Observed bool `json:"observed"`
	// Permit is the code of a permit. With [Allow] the user has granted it, and with [Pass] the call has used it.
	Permit   string `json:"permit"`
	Machine  string `json:"machine"`
	User     string `json:"user"`
	Agent    string `json:"agent"`
	Session  string `json:"session"`
	ID       string `json:"id"`
	Subagent string `json:"subagent"`
	Mode     string `json:"mode"`
	// Project is where the agent was started, and Folder where it made the call.
	Project string `json:"project"`
	Folder  string `json:"folder"`
	Tool    string `json:"tool"`
	// Watched is set if the line is about a process under the watch. It is the outermost command that has led to it.
	Watched string `json:"watched"`
	// Input is an object with what may be kept of the tool's input.
	Input jsontext.Value `json:"input"`
	// SQL has the verbs and tables of a stopped call's statements, where Input leaves some of it out.
	SQL []string `json:"sql"`
	// Reads and Writes are the paths that the call touches. "dir/**" is all that is below dir.
	Reads  []string `json:"reads"`
	Writes []string `json:"writes"`
	// Reasons has the deciding one first.
	Reasons []Reason `json:"reasons"`
	Setup
}

// Setup is what a call was judged with.
type Setup struct {
	// Policy and Managed are the [Fingerprints] of the whole policy, and of its managed scope if it has one.
	Policy  string `json:"policy"`
	Managed string `json:"managed"`
	// Serial and Group are those of the signed bundle that is in force, if one is.
	Serial int    `json:"serial"`
	Group  string `json:"group"`
	// Release is guardrail's version.
	Release string `json:"version"`
}

// IsGrant reports whether a line is the user's grant of a permit, and so no call.
func (r *Record) IsGrant() bool { return r.Permit != "" && r.Verdict == Allow }

// Reason explains a verdict: a rule with its origin, or a built-in guard.
type Reason struct {
	Verdict Verdict     `json:"verdict"`
	Kind    policy.Kind `json:"kind"`
	Text    string      `json:"text"`
	// Path is the covered file that the call would reach, which a search through a folder does not name.
	Path string `json:"path"`
	// Via has the lines of scripts and task files that lead to what was found, as "file:line → file:line".
	Via  string `json:"via"`
	Rule string `json:"rule"`
	// List is the list that the rule is in. A deny rule only asks when it is not certain that it applies.
	List  Verdict    `json:"list"`
	Scope rule.Scope `json:"scope"`
	File  string     `json:"file"`
	Line  int        `json:"line"`
	// Entry is set if the rule is that of an entry of the guardrail block.
	Entry *BlockEntry `json:"entry"`
}

// byFailure is the kind of the reason for an [Error].
const byFailure policy.Kind = "failure"

// Name returns the rule, or else the kind of guard in brackets.
func (r *Reason) Name() string {
	if r.Rule != "" {
		return r.Rule
	}
	return "(" + string(r.Kind) + ")"
}

// Subject returns what a call is about: its command, path or URL, or else its whole input.
func (r *Record) Subject() string {
	if len(r.SQL) > 0 {
		return "SQL: " + strings.Join(r.SQL, "; ") + ", in " + r.mainInput()
	}
	return r.mainInput()
}

func (r *Record) mainInput() string {
	input, _ := jsondoc.Parse("", r.Input)
	main := input.Get(tool.Lookup(r.Tool).MainInput).Str()
	switch {
	case tool.Lookup(r.Tool).Searches:
		return strings.TrimSpace(input.Get("pattern").Str() + " " + main)
	case main != "" || input.Len() == 0:
		return main
	}
	return string(r.Input)
}
