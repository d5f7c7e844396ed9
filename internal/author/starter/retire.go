package starter

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/jsonedit"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/block"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// findOutdated lists the plain rules of some presets whose work an entry of the settings now does.
func (p *planner) findOutdated(chosen []pack) {
	entries := readWritten(p.settings).entries
	note := func(verdict rule.Verdict, text string, by entry, as string) {
		isSuccessor := func(e *block.Entry) bool {
			return slices.ContainsFunc(e.Rules, isWrittenAs(as)) && by.isHeldBy(e)
		}
		if p.written.hasPlain(text, verdict) && slices.ContainsFunc(entries, isSuccessor) {
			p.Outdated = append(p.Outdated, Rule{Verdict: verdict, Text: text})
		}
	}
	for _, preset := range chosen {
		for _, text := range textsOf(preset.replaces) {
			note(rule.Ask, text, preset.entries[0], tool.Bash)
		}
		for _, e := range preset.entries {
			if len(e.does) > 0 {
				continue
			}
			for _, text := range textsOf(e.rules) {
				note(e.verdict, text, e, text)
			}
		}
	}
}

// isHeldBy reports whether an entry of the settings is as strict as this one, and has no other condition or exception.
func (e entry) isHeldBy(written *block.Entry) bool {
	isOtherException := func(r *rule.Rule) bool { return !slices.Contains(e.except, packForm(r.Text)) }
	isNarrower := func(test block.Test) bool {
		isMissing := func(consequence string) bool { return !slices.Contains(test.Values, consequence) }
		return len(e.does) == 0 || test.Fact != block.Does || slices.ContainsFunc(e.does, isMissing)
	}
	isAsStrict := written.Verdict == e.verdict || written.Verdict == rule.Deny
	hasGaps := len(written.Unless) > 0 || slices.ContainsFunc(written.Except, isOtherException)
	return isAsStrict && !hasGaps && !slices.ContainsFunc(written.When, isNarrower)
}

// retire removes the outdated rules from the settings.
func (p *planner) retire() (err error) {
	for _, verdict := range verdicts {
		doc, _ := jsondoc.Parse(p.settings.Name, p.settings.Data) // It has been checked.
		removals := map[int][]string{}
		for i, element := range slices.Collect(doc.Get("permissions", verdict.String()).Elements()) {
			if slices.Contains(p.Outdated, Rule{Verdict: verdict, Text: packForm(element.Str())}) {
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
