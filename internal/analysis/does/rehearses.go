package does

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// Rehearses reports whether a command is for certain a dry run or a call for help. A program that
// the table lacks never is, since it may ignore the option.
func Rehearses(run *effect.Run) bool {
	c := command{Run: run, harmless: run.Harmless()}
	if c.asksToolForHelp() {
		return true
	}
	if !c.isInstalled() {
		return false
	}
	if c.asksOnlyForHelp() {
		return true
	}
	if c.harmless == nil {
		return false
	}
	for i := range c.harmless.DryRuns {
		if c.fits(&c.harmless.DryRuns[i]) == Yes {
			return true
		}
	}
	return false
}

// asksToolForHelp reports whether a tool that is known to answer is given --help last, and no other option.
func (c *command) asksToolForHelp() bool {
	last := len(c.Argv) - 1
	if c.Argv[last] != "--help" || strings.Contains(c.Argv[0], "/") || !c.AnswersHelp() {
		return false
	}
	mayBeOption := func(word string) bool { return strings.HasPrefix(word, "-") || effect.HasMarks(word) }
	passesItOn := len(c.Launch) > 0 || c.Takes(program.Words)
	return !passesItOn && !slices.ContainsFunc(c.Words[:last], mayBeOption)
}

// asksOnlyForHelp reports whether the one argument is --help or --version. Beside an operand
// that is not certain: on a Mac, "rm a --help" removes a.
func (c *command) asksOnlyForHelp() bool {
	if len(c.Argv) != 2 || (c.Argv[1] != "--help" && c.Argv[1] != "--version") {
		return false
	}
	return c.harmless == nil || !c.harmless.NoHelp
}
