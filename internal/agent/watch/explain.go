//go:build linux && (amd64 || arm64)

package watch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/decide/operation"
	"github.com/guardrail/guardrail/internal/policy"
)

// describe words a refusal by its first reason: the program, the rule with its line, and what was found.
func describe(p *policy.Policy, result operation.Result) string {
	reason := result.Reasons[0]
	cause := "a built-in guard"
	if r := reason.Rule; r != nil {
		cause = fmt.Sprintf("%s (%s)", brief(r.Text), brief(p.Place(r.Position())))
	}
	var text strings.Builder
	command := audit.Command(result.Process.Request())
	fmt.Fprintf(&text, "guardrail: stopped `%s`, by %s", redact.Brief(command, 200), cause)
	// A text with a summary quotes a command, which only the whole line can mask.
	if reason.Text != "" && reason.Summary == "" {
		text.WriteString(": it " + brief(reason.Text))
	}
	if reason.Entry != nil {
		for _, fact := range reason.Entry.Facts {
			text.WriteString("; " + brief(fact.String()))
		}
		if reason.Entry.Reason != "" {
			text.WriteString("\n  The policy says: " + redact.Brief(reason.Entry.Reason, 1000))
		}
	}
	return text.String() + "\n"
}

// advise words the ways in which a refused operation can be done within the policy. code is that of a permit, or "".
func advise(p *policy.Policy, result operation.Result, code string) string {
	var lines []string
	reason := result.Reasons[0]
	if reason.Entry != nil && reason.Entry.Hint() != "" {
		lines = append(lines, brief(reason.Entry.Hint()))
	}
	if operation.OnlyAsks(reason) && reason.Kind != policy.ByLimit {
		lines = append(lines, "This needs approval, which nobody can give inside a script: run it as its own command.")
	}
	if waiver := waiverText(result); waiver != "" {
		file := brief(p.Place(diag.Position{File: reason.Rule.File}))
		lines = append(lines, `If this is fine, the user can add to "guardrail": {"waive": […]} in `+file+": "+waiver)
	}
	if code != "" {
		offer := "To allow it once, the user can run `guardrail permit " + code + "` in their own terminal."
		lines = append(lines, offer+" Then repeat the command.")
	}
	if len(lines) == 0 {
		return ""
	}
	return "  " + strings.Join(lines, "\n  ") + "\n"
}

// waiverText returns the one waiver that would lift every objection, ready to paste, or "".
func waiverText(result operation.Result) string {
	var rules []string
	var command string
	for _, reason := range result.Reasons {
		command = operation.WaiverFor(result.Process, reason)
		if command == "" || reason.Rule.File != result.Reasons[0].Rule.File {
			return ""
		}
		if text := quote(reason.Rule.Text); !slices.Contains(rules, text) {
			rules = append(rules, text)
		}
	}
	named := strings.Join(rules, ", ")
	if len(rules) > 1 {
		named = "[" + named + "]"
	}
	return redact.Brief(`{"rule": `+named+`, "for": `+quote(command)+"}", 1000)
}

func quote(text string) string {
	data, _ := jsondoc.Encode(text) // A string always has an encoding.
	return strings.TrimSpace(string(data))
}
