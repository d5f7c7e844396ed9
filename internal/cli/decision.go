package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/guardrail/guardrail"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/bridge"
	"github.com/guardrail/guardrail/internal/decide/engine"
)

// explanationOf returns the public form of a decision that a command has made itself.
func explanationOf(d engine.Decision) guardrail.Explanation {
	return bridge.Explain(d).(guardrail.Explanation)
}

// explanation prints the verdict, then each part of the call with the reasons that decided it and
// the rules that they override, then the hooks.
func (p *printer) explanation(e guardrail.Explanation) {
	p.printf("%s", colored(e.Verdict))
	if e.Mode != guardrail.ModeDefault && e.Mode != "" {
		p.printf(" %s", dim("in "+string(e.Mode)+" mode"))
	}
	p.printf("\n\n")
	var rows []row
	for _, part := range groupByPart(e.Reasons) {
		rows = append(rows, partRows(part)...)
	}
	p.table(rows)
	p.lifts(e.Lifted)
	p.firedHooks(e.Hooks)
	if e.UpdatedInput != nil {
		p.printf("\nA hook rewrote the input, and this is what was judged: ")
		_ = p.writeJSON(e.UpdatedInput) // It was read from JSON, and Flush reports a failed write.
	}
	if e.Native != e.Verdict {
		p.printf("\nClaude Code alone would %s.\n", colored(e.Native))
	}
	p.waivers(e.Waivers)
}

func colored(verdict guardrail.Verdict) styled { return verdictWord(rule.Verdict(verdict)) }

// groupByPart groups reasons by the part of the command that they are about, in its order and
// the strictest first. Those about the whole call come last.
func groupByPart(reasons []guardrail.Reason) (parts [][]guardrail.Reason) {
	placeOf := func(reason guardrail.Reason) int {
		if reason.Part == "" {
			return math.MaxInt
		}
		return reason.Offset
	}
	reasons = slices.Clone(reasons)
	slices.SortStableFunc(reasons, func(a, b guardrail.Reason) int {
		return cmp.Or(cmp.Compare(placeOf(a), placeOf(b)), cmp.Compare(a.Verdict, b.Verdict))
	})
	for i, reason := range reasons {
		if i == 0 || placeOf(reasons[i-1]) != placeOf(reason) {
			parts = append(parts, nil)
		}
		last := len(parts) - 1
		parts[last] = append(parts[last], reason)
	}
	return parts
}

// partRows returns the rows for the reasons about one part, of which the first is the strictest.
func partRows(reasons []guardrail.Reason) []row {
	strictest := reasons[0]
	table := reasonRows{seen: map[reasonLine]bool{}}
	table.add(bold(short(strictest.Part)), nil)
	for _, reason := range reasons {
		if reason.Verdict == strictest.Verdict {
			table.addDeciding(reason)
		} else {
			table.addOverridden(reason, strictest)
		}
	}
	if len(table.rows) > 0 {
		table.rows[0][0] = colored(strictest.Verdict)
	}
	return table.rows
}

// reasonRows gathers rows, and leaves out those that are empty or repeated.
type reasonRows struct {
	rows []row
	seen map[reasonLine]bool
}

type reasonLine struct{ text, place, under string }

// add adds a text, with the position of the rule that it is about, if any.
func (t *reasonRows) add(text styled, about *guardrail.Rule) {
	line := reasonLine{text: text.text}
	if about != nil {
		line.place = fmt.Sprintf("%s (%s)", about.Position, about.Scope)
	}
	t.addLine(line, text)
}

// addUnder adds a text that belongs to the rule above it, which under identifies.
func (t *reasonRows) addUnder(under string, text styled) {
	t.addLine(reasonLine{text: text.text, under: under}, text)
}

func (t *reasonRows) addLine(line reasonLine, text styled) {
	if line.text == "" || t.seen[line] {
		return
	}
	t.seen[line] = true
	t.rows = append(t.rows, row{{}, text, dim(line.place)})
}

func (t *reasonRows) addDeciding(reason guardrail.Reason) {
	if reason.Via != nil {
		t.add(dim(reason.Via.After(short(reason.Part))), nil)
	}
	t.add(plain(reason.Text), nil)
	if r := reason.Entry; r != nil {
		text := short(r.Text)
		onlyMayApply := reason.Kind == guardrail.KindUnknown || r.Verdict < reason.Verdict
		if onlyMayApply {
			text = mayApply + r.Verdict.String() + " " + text
		}
		t.add(plain(text), r)
		if reason.Block != nil {
			t.addEntry(reason.Block, r)
		}
		if r.Ignored != "" {
			t.add(dim("kept by guardrail: "+r.Ignored), nil)
		}
	}
	for hint := range strings.Lines(reason.Hint) {
		t.add(dim(strings.TrimSuffix(hint, "\n")), nil)
	}
}

// mayApply marks a rule that has not matched for certain.
const mayApply = "may apply: "

// addOverridden shows what a reader could have expected to decide: a rule, a hook, or a prompt that
// the mode has refused.
func (t *reasonRows) addOverridden(reason, strictest guardrail.Reason) {
	overrides := "overrides " + reason.Verdict.String()
	if reason.Entry != nil {
		t.add(dim(overrides+" "+ruleOf(reason)), reason.Entry)
		return
	}
	isRefusedPrompt := reason.Verdict == guardrail.Ask && reason.Part == "" && strictest.Kind == guardrail.KindMode
	if reason.Kind == guardrail.KindHook || isRefusedPrompt {
		t.add(dim(overrides+": "+reason.Text), nil)
	}
}

func (p *printer) firedHooks(hooks []guardrail.FiredHook) {
	var rows []row
	for _, hook := range hooks {
		answer := dim(hook.Answer)
		if hook.Verdict != nil {
			answer = colored(*hook.Verdict)
		}
		var took string
		if hook.Finished {
			took = fmt.Sprint(hook.Milliseconds, " ms")
		}
		place := hook.Position.String()
		rows = append(rows, row{answer, plain(short(hook.Runs)), dim(took), dim(place), dim(hook.Note)})
	}
	p.titled("Hooks", rows)
}
