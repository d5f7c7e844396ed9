package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/diag"
)

func (v *logRun) printCounts(files []string) error {
	var tally audit.Tally
	if err := v.readCalls(files, tally.Add); err != nil {
		return err
	}
	if v.json {
		for _, count := range tally.Ranked() {
			if err := v.out.writeJSON(count); err != nil {
				return err
			}
		}
		return nil
	}
	calls := tally.Totals.All()
	if calls == 0 {
		v.sayNone(files)
		return nil
	}
	v.out.printf("Calls: %d (%s)\n", calls, totalsText(tally.Totals))
	v.out.table(v.countRows(tally.Ranked(), len(strconv.Itoa(calls))))
	return nil
}

func totalsText(totals audit.Totals) string {
	names := [len(totals)]string{
		audit.Denied:   "deny",
		audit.Asked:    "ask",
		audit.Failed:   "error",
		audit.Observed: "only observed",
		audit.Approved: "allow",
		audit.Passed:   "pass",
	}
	var texts []string
	for status, calls := range totals {
		if calls > 0 {
			texts = append(texts, fmt.Sprint(calls, " ", names[status]))
		}
	}
	return strings.Join(texts, ", ")
}

// countRows lists the calls that each rule has decided, aligned to the right in so many digits.
func (v *logRun) countRows(counts []*audit.RuleCount, digits int) (rows []row) {
	for _, count := range counts {
		place := ""
		if count.File != "" {
			position := diag.Position{File: v.machine.Display(v.machine.Dir, count.File), Line: count.Line}
			place = fmt.Sprintf("%s (%s)", position, count.Scope)
		}
		number := fmt.Sprintf("%*d", digits, count.Calls)
		cells := row{plain(number), plain(string(count.List)), plain(count.Name), dim(place), dim(otherCounts(count))}
		rows = append(rows, cells)
		rows = append(rows, notesRows(2, count.Terms, teamsReason(count.Reason))...)
	}
	return rows
}

func otherCounts(count *audit.RuleCount) string {
	var texts []string
	if count.Observed > 0 {
		texts = append(texts, fmt.Sprint(count.Observed, " only observed"))
	}
	if count.AlsoMatched > 0 {
		texts = append(texts, fmt.Sprint("also matched ", count.AlsoMatched))
	}
	return strings.Join(texts, "; ")
}
