package starter

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/jsonedit"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// findOutdated lists the plain rules that the entries of some presets have replaced.
func (p *planner) findOutdated(chosen []pack) {
	note := func(verdict rule.Verdict, rules []tested) {
		for _, text := range textsOf(rules) {
			if p.written.hasPlain(text, verdict) {
				p.Outdated = append(p.Outdated, Rule{Verdict: verdict, Text: text})
			}
		}
	}
	for _, preset := range chosen {
		note(rule.Ask, preset.replaces)
		for _, e := range preset.entries {
			if len(e.does) == 0 {
				note(e.verdict, slices.DeleteFunc(slices.Clone(e.rules), p.hasOwnEntry(e.verdict)))
			}
		}
	}
}

// hasOwnEntry returns a test for the rules that the team has put in a weaker or a narrower entry.
// Such an entry does not replace the plain rule.
func (p *planner) hasOwnEntry(verdict rule.Verdict) func(tested) bool {
	return func(r tested) bool {
		for _, e := range p.written.entries {
			isWeaker := e.Verdict != verdict || len(e.When)+len(e.Unless) > 0
			if isWeaker && slices.ContainsFunc(e.Rules, isWrittenAs(r.rule)) {
				return true
			}
		}
		return false
	}
}

// retire removes the outdated rules from the settings.
func (p *planner) retire() (err error) {
	for _, verdict := range verdicts {
		doc, _ := jsondoc.Parse(p.settings.Name, p.settings.Data) // It has been checked.
		removals := map[int][]string{}
		for i, text := range doc.Get("permissions", verdict.String()).Strings() {
			if slices.Contains(p.Outdated, Rule{Verdict: verdict, Text: packForm(text)}) {
				removals[i] = nil
			}
		}
		if len(removals) == 0 {
			continue
		}
		file := &p.settings
		file.Data, err = jsonedit.Rewrite(file.Name, file.Data, removals, "permissions", verdict.String())
		if err != nil {
			return err
		}
	}
	return nil
}

// withoutRetiredTests removes from a test file the lines that an older starter wrote for the rules that
// a consequence has replaced. Those calls now ask only where something would be lost.
func (p *planner) withoutRetiredTests(text []byte) ([]byte, error) {
	var retired []string
	for _, preset := range presets {
		for _, r := range preset.replaces {
			if slices.Contains(p.Outdated, Rule{Verdict: rule.Ask, Text: r.rule}) {
				retired = append(retired, "- "+r.call)
			}
		}
	}
	kept := []byte{} // Nil would remove the file.
	for line := range strings.Lines(string(text)) {
		if !slices.Contains(retired, strings.TrimSpace(line)) {
			kept = append(kept, line...)
		}
	}
	return kept, nil
}
