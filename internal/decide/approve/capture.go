package approve

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/policy"
)

// What a $(…) prints is unknown, and may only be printed again, unless its few possible outputs are
// known. The line is then judged once for each of them.

// captures is one choice of outputs.
type captures struct {
	// choices holds the index of the output that each capture is taken to print. It is nil to leave them all unknown.
	choices []int
	// counts holds the number of possible outputs of each capture that the analysis has come to.
	counts []int
	// passedOver is set if a capture was left unknown for want of choices.
	passedOver bool
	// origins holds what each stand-in for an id stands for: one revision, or the merge base of two.
	origins map[string][]string
	// branchRuns holds the places of the runs that print the current branch.
	branchRuns []int
}

// approveEachOutcome returns the reasons for a line that is approved whatever its substitutions print.
func approveEachOutcome(newLine func(choices []int) *line) policy.Reasons {
	const maxOutcomes = 100
	l := newLine(nil)
	reasons := l.approve()
	if reasons != nil || !l.passedOver {
		return reasons
	}
	choices := []int{}
	for range maxOutcomes {
		l = newLine(choices)
		outcome := l.approve()
		if outcome == nil || !l.hasTime() {
			return nil
		}
		if reasons == nil {
			reasons = outcome
		}
		choices = l.nextChoices()
		if choices == nil {
			return reasons
		}
	}
	return nil
}

// nextChoices counts up like an odometer. It returns nil after the last choices.
func (c *captures) nextChoices() []int {
	for i, count := range slices.Backward(c.counts) {
		if c.choices[i]+1 < count {
			return append(slices.Clone(c.choices[:i]), c.choices[i]+1)
		}
	}
	return nil
}

// choose returns the output that the next capture is taken to print.
func (c *captures) choose(outputs []string) string {
	if len(outputs) == 0 {
		return effect.Unknown
	}
	if c.choices == nil {
		c.passedOver = true
		return effect.Unknown
	}
	at := len(c.counts)
	c.counts = append(c.counts, len(outputs))
	if at == len(c.choices) {
		c.choices = append(c.choices, 0)
	}
	return outputs[c.choices[at]]
}

// substitute is [shell.Environment.Substitute].
func (l *line) substitute(list []*syntax.Stmt, run *effect.Run, guess string) string {
	if len(list) != 1 || run.Launched || len(run.Assignments) > 0 {
		return effect.Unknown
	}
	if printsHereDocument(list[0]) {
		return guess
	}
	if !isPlainCall(list[0]) || slices.ContainsFunc(run.Words, effect.HasMarks) {
		return effect.Unknown
	}
	switch run.Argv[0] {
	case "pwd":
		if len(run.Argv) == 1 {
			return guess
		}
	case "basename", "dirname":
		if len(run.Argv) == 2 && isPlainName(run.Argv[1]) && path.Clean(run.Argv[1]) == run.Argv[1] {
			return guess
		}
	case "git":
		return l.choose(l.gitOutputs(run))
	}
	return effect.Unknown
}

// printsHereDocument reports whether a statement is cat with a here-document, and no more.
func printsHereDocument(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 1 || call.Args[0].Lit() != "cat" {
		return false
	}
	return len(stmt.Redirs) == 1 && stmt.Redirs[0].Op == syntax.Hdoc && stmt.Redirs[0].N == nil
}

// isPlainName reports whether a name means the same to a shell, to xargs and to a program that takes options.
func isPlainName(name string) bool {
	isOdd := func(c rune) bool {
		isLetter := (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
		isDigit := c >= '0' && c <= '9'
		return !isLetter && !isDigit && !strings.ContainsRune("/._-+@", c)
	}
	return name != "" && name[0] != '-' && !strings.ContainsFunc(name, isOdd)
}
