package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/entries"
	"github.com/guardrail/guardrail/internal/decide/operation"
	"github.com/guardrail/guardrail/internal/policy"
)

// Waiver is a waiver that would have spared a command some of the watch's refusals.
type Waiver struct {
	// File holds the rule, and so takes the waiver.
	File string `json:"file"`
	Rule string `json:"rule"`
	For  string `json:"for"`
	// Refusals counts those that were made or, under --observe, only logged. Example is the process of one.
	Refusals int    `json:"refusals"`
	Example  string `json:"example"`
}

// Waivers collects waivers from the watch's lines in an audit log.
type Waivers struct {
	Policy *policy.Policy
	// Lines counts the lines that have been added.
	Lines int
	found []Waiver
}

// maxWaivers bounds the memory that a log of any size takes.
const maxWaivers = 1000

// Add takes one line of the watch.
func (w *Waivers) Add(record *audit.Record) {
	w.Lines++
	command := record.Watched
	isPartial := strings.Contains(command, redact.Mask) || strings.Contains(command, redact.Omitted)
	if record.Verdict != audit.Deny || isPartial || strings.HasSuffix(command, "…") {
		return
	}
	for _, logged := range record.Reasons {
		reason := policy.Reason{Kind: logged.Kind, Rule: w.ruleOf(logged)}
		isOwnCommandRule := logged.Entry == nil && command == record.Subject()
		named := operation.WaiverForCommand(command, reason, isOwnCommandRule)
		if named != "" && !w.isWaived(record, reason.Rule) {
			w.count(Waiver{File: reason.Rule.File, Rule: reason.Rule.Text, For: named, Example: record.Subject()})
		}
	}
}

// ruleOf returns the rule of today's policy that a line names, or nil.
func (w *Waivers) ruleOf(logged audit.Reason) *rule.Rule {
	for _, list := range [...]*policy.Restrictions{w.Policy.Enforced(), w.Policy.Block().All()} {
		for _, r := range list.DenyAndAsk() {
			if r.Text == logged.Rule && r.File == logged.File {
				return r
			}
		}
	}
	return nil
}

func (w *Waivers) isWaived(record *audit.Record, r *rule.Rule) bool {
	if !slices.ContainsFunc(w.Policy.Block().Waivers, func(waiver *policy.Waiver) bool { return waiver.Names(r) }) {
		return false
	}
	call := policy.Call{Tool: tool.Bash, Input: map[string]any{"command": record.Watched}, Dir: record.Folder}
	request := w.Policy.NewRequest(call)
	return len(request.Effects().Runs) > 0 && entries.Waived(request, r, 0)
}

func (w *Waivers) count(waiver Waiver) {
	i := slices.IndexFunc(w.found, func(other Waiver) bool {
		return other.File == waiver.File && other.Rule == waiver.Rule && other.For == waiver.For
	})
	if i >= 0 {
		w.found[i].Refusals++
	} else if len(w.found) < maxWaivers {
		waiver.Refusals = 1
		w.found = append(w.found, waiver)
	}
}

// Best returns up to n waivers, those for the most refusals first.
func (w *Waivers) Best(n int) []Waiver {
	slices.SortStableFunc(w.found, func(a, b Waiver) int { return cmp.Compare(b.Refusals, a.Refusals) })
	return w.found[:min(n, len(w.found))]
}
