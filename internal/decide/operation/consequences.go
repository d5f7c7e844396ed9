package operation

import (
	"slices"

	"github.com/guardrail/guardrail/internal/config/block"
	"github.com/guardrail/guardrail/internal/policy"
)

// lacksConsequence reports whether an entry objects for a consequence that a command inside a script does
// not really have. The consequences are defined for a line that an agent types, and whose output it reads.
func (j *Judge) lacksConsequence(e Exec, r *policy.Request, run int, reason policy.Reason) bool {
	if reason.Entry == nil {
		return false
	}
	facts := slices.DeleteFunc(slices.Clone(reason.Entry.Facts), func(fact policy.Fact) bool {
		return fact.Name != block.Does
	})
	isReal := func(fact policy.Fact) bool {
		switch fact.Value {
		case block.PrintSecret:
			return e.IsShown() // A pipe or a file takes the output, and the script goes on to use it.
		case block.LoseWork, block.DropData:
			return !j.changesOnlyScratch(r, run)
		case "":
			return !j.mayDoubt(reason.Entry.Entry)
		}
		return true
	}
	return len(facts) > 0 && !slices.ContainsFunc(facts, isReal)
}

// mayDoubt reports whether an entry lets a command pass of which nobody can say what it does. Most that a
// build runs are such, so an entry that waits for harm lets them. One that wants proof of read-only does not.
func (j *Judge) mayDoubt(entry *policy.Entry) bool {
	isAboutDoes := func(test block.Test) bool { return test.Fact == block.Does }
	return !j.options.Strict && !slices.ContainsFunc(entry.Unless, isAboutDoes)
}

// hasConsequence reports whether an objection rests on what a command does.
func hasConsequence(reason policy.Reason) bool {
	return reason.Entry != nil && reason.Entry.Tests(block.Does)
}
