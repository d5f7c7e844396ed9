package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// Severity ranks findings, the most serious first.
type Severity uint8

// The severities.
const (
	// Error is for a protection that does not hold, and for what Claude Code refuses or discards.
	Error Severity = iota
	// Warning is for what does not do what it says, or allows more than it seems to.
	Warning
	// Note is for clutter.
	Note
)

func (s Severity) String() string { return [...]string{"error", "warning", "note"}[s] }

// MarshalText writes the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Finding is one problem. Its texts hold no secret, but may hold control characters.
type Finding struct {
	diag.Problem
	Severity Severity `json:"severity"`
	// Subject is the rule, key or name that the finding is about. With the code and the
	// file, it tells the finding from others wherever its line moves.
	Subject string `json:"subject"`
	// Corrected is the rule as it was meant, where that can be told.
	Corrected string `json:"corrected,omitempty"`
	// Fixable is set when [Fix] tries to correct it: with the corrected rule, or else by removal.
	Fixable bool `json:"fixable,omitzero"`

	scope rule.Scope // of a fixable finding's file
	// beside keeps the old rule next to the corrected one, because it still stops something.
	beside bool
	// effect says how the corrected rule reaches beyond what the old one names.
	effect string
}

// Errors returns the findings of the most serious kind.
func Errors(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Severity != Error })
}

func found(code diag.Code, severity Severity, message, hint string) *Finding {
	return &Finding{Problem: diag.Problem{Code: code, Message: message, Hint: hint}, Severity: severity}
}

// fixableIf marks a finding for [Fix].
func (f *Finding) fixableIf(safe bool) *Finding {
	f.Fixable = safe
	return f
}

// errorIf returns Error for a problem that makes a protection fail, and Warning for any other.
func errorIf(protectionFails bool) Severity {
	if protectionFails {
		return Error
	}
	return Warning
}

// Merge returns the findings of several checks in one order, without repeats.
func Merge(lists ...[]Finding) []Finding { return ranked(slices.Concat(lists...)) }

// ranked sorts findings by severity, code and place, and drops repeats.
func ranked(findings []Finding) []Finding {
	rank := func(f Finding) int {
		return slices.IndexFunc(codes[:], func(code Code) bool { return code.Name == f.Code })
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(a.Severity, b.Severity),
			cmp.Compare(a.File, b.File),
			cmp.Compare(rank(a), rank(b)),
			a.Compare(b.Position),
			cmp.Compare(a.Message, b.Message),
		)
	})
	return slices.Compact(findings)
}

// quote fits a user's text into a message.
func quote(text string) string { return redact.Cut(text, 120) }

// some names the first few of many rules.
func some(rules []*rule.Rule) string {
	return listed(rules, 5, func(r *rule.Rule) string { return quote(r.Text) })
}

// Lines lists the numbers of some lines, as in "lines 3, 8 and 20 more".
func Lines(numbers []int) string {
	if len(numbers) == 1 {
		return "line " + strconv.Itoa(numbers[0])
	}
	return "lines " + listed(numbers, 12, strconv.Itoa)
}

func listed[T any](items []T, shown int, word func(T) string) string {
	var words []string
	for _, item := range items[:min(shown, len(items))] {
		words = append(words, word(item))
	}
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), len(items)-shown)
	}
	return strings.Join(words, ", ")
}
