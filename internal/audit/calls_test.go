package audit

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

func tallyOf(lines ...Record) (tally Tally) {
	calls := Calls{Visit: tally.Add}
	for _, line := range lines {
		calls.Add(&line)
	}
	calls.Flush()
	return tally
}

func TestEachCallCountsOnce(t *testing.T) {
	line := func(id string, millisecond int64, observed bool) Record {
		return Record{Time: time.UnixMilli(millisecond), Verdict: Deny, ID: id, Observed: observed}
	}
	for name, c := range map[string]struct {
		lines []Record
		want  Totals
	}{
		"two entries":       {[]Record{line("a", 1, false), line("a", 3, false)}, Totals{Denied: 1}},
		"one observes":      {[]Record{line("a", 1, true), line("a", 3, false)}, Totals{Denied: 1}},
		"it observes later": {[]Record{line("a", 1, false), line("a", 3, true)}, Totals{Denied: 1}},
		"two calls":         {[]Record{line("a", 1, true), line("b", 1, false)}, Totals{Denied: 1, Observed: 1}},
		"an id used again":  {[]Record{line("a", 1, false), line("a", 60_000, false)}, Totals{Denied: 2}},
		"no id, made again": {[]Record{line("", 1, false), line("", 3, false)}, Totals{Denied: 2}},
		"no id, two entries, made again": {
			[]Record{line("", 1, true), line("", 2, false), line("", 3, true), line("", 4, false)},
			Totals{Denied: 2},
		},
		"no calls": {[]Record{{Verdict: Ask, Session: CanarySession}, {Verdict: Allow, Permit: "1"}}, Totals{}},
	} {
		if got := tallyOf(c.lines...).Totals; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestOverlappingFilesChangeNoCount(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var lines []Record
	for i := range 5000 {
		call := Record{Time: time.Unix(int64(i), 0), Verdict: Verdicts()[random.IntN(5)], ID: strconv.Itoa(i)}
		twin := call
		twin.Observed = true
		lines = append(lines, twin, call)
	}
	want := tallyOf(lines...).Totals
	for range 5 {
		lines = append(lines, lines[random.IntN(5000):5000+random.IntN(5000)]...)
	}
	if got := tallyOf(lines...).Totals; got != want || want.All() != 5000 || want[Observed] != 0 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyOneRuleDecides(t *testing.T) {
	reasons := []Reason{{Verdict: Deny, Rule: "force"}, {Verdict: Ask, Rule: "push"}, {Verdict: Ask, Rule: "push"}}
	tally := tallyOf(
		Record{ID: "1", Verdict: Deny, Reasons: reasons},
		Record{ID: "2", Verdict: Deny, Reasons: reasons, Observed: true},
		Record{ID: "3", Verdict: Ask, Reasons: reasons[1:]},
		Record{ID: "4", Verdict: Pass, Reasons: reasons[1:], Permit: "1"},
	)
	for i, want := range []RuleCount{
		{RuleKey: RuleKey{Name: "force"}, Calls: 2, Observed: 1},
		{RuleKey: RuleKey{Name: "push"}, Calls: 1, AlsoMatched: 3},
	} {
		if got := tally.Ranked()[i]; *got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
