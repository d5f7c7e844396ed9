package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/guardrail/guardrail/internal/audit"
)

// counts are a summary's cells for page.js, which describes their form. They hold only numbers:
// a machine, a rule or a setup is given by its place in the page.
type counts struct{ cells [][]any }

func (c counts) String() string {
	text, _ := json.Marshal(c.cells) // Numbers always encode.
	return string(text)
}

func newCounts(s *Summary, rules map[audit.RuleKey]int, machines map[string]machinePlace) counts {
	inOrder := func(a, b cellKey) int { return cmp.Or(a.start.Compare(b.start), cmp.Compare(a.machine, b.machine)) }
	var all counts
	for _, key := range slices.SortedFunc(maps.Keys(s.cells), inOrder) {
		c := s.cells[key]
		machine := machines[key.machine]
		var ruleCounts [][]int
		for _, each := range c.Ranked() {
			ruleCounts = append(ruleCounts, []int{rules[each.RuleKey], each.Calls, each.Observed, each.AlsoMatched})
		}
		var uses [][]int64
		for each, used := range c.setups {
			uses = append(uses, []int64{int64(machine.setups[each]), int64(used.calls), used.last.UnixMilli()})
		}
		slices.SortFunc(uses, slices.Compare)
		all.cells = append(all.cells, []any{key.start.UnixMilli(), machine.row, c.Totals, ruleCounts, uses})
	}
	return all
}
