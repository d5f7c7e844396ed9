package shell

import (
	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// otherReadings analyses a command again for each way in which its unknown options could take
// values. What those readings do is only inferred. caller is the run that has started the command.
func (a *analyzer) otherReadings(c *command, assignments []string, s state, caller int) {
	if !c.HasOtherReadings() {
		return
	}
	a.Guessed = true
	argv := a.argv(c.words)
	others, areAll := c.OtherReadings(argv)
	if !areAll {
		panic(limit{effect.ErrTooComplex})
	}
	outer := a.context
	taken := a.taken
	for _, other := range others {
		a.spend(commandCost + wordCost*len(argv))
		a.site.Runs = caller
		a.site.Inferred = true
		a.speculative = true
		a.out = nil
		reading := &command{Invocation: other, words: c.words, state: s, run: len(a.Runs)}
		a.recordAs(other, argv, c.words, assignments, s)
		a.program(reading)
		a.context = outer
		a.taken = taken
	}
}
