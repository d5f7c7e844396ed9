package shell

import (
	"regexp"
	"strings"
)

// regexp compiles a regular expression within the budget. It returns nil for one that Go cannot read.
func (a *analyzer) regexp(text string) *regexp.Regexp {
	const repeatCost = 40 * commandCost
	a.spend(len(text) * commandCost)
	if strings.Contains(text, "{") {
		a.spend(len(text) * repeatCost) // A count may repeat it a thousand times.
	}
	compiled, _ := regexp.Compile(text)
	return compiled
}
