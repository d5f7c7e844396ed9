package starter

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/author/testrun"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/jsonedit"
	"github.com/guardrail/guardrail/internal/config/block"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// written is the rules that a settings file had before any change, in the form that the packs write them.
type written struct {
	plain   map[rule.Verdict][]string
	entries []*block.Entry
}

func readWritten(file testrun.Settings) written {
	doc, _ := jsondoc.Parse(file.Name, file.Data) // The caller has checked it.
	w := written{plain: map[rule.Verdict][]string{}}
	for _, verdict := range verdicts {
		for _, text := range doc.Get("permissions", verdict.String()).Strings() {
			w.plain[verdict] = append(w.plain[verdict], packForm(text))
		}
	}
	if b := block.Read(rule.Origin{Scope: file.Scope, File: file.Name}, doc); b != nil {
		w.entries = b.Entries
	}
	return w
}

func packForm(text string) string {
	return strings.NewReplacer(":*)", " *)", "Read(./", "Read(").Replace(text)
}

func isWrittenAs(text string) func(*rule.Rule) bool {
	return func(r *rule.Rule) bool { return packForm(r.Text) == packForm(text) }
}

// hasPlain reports whether a rule is in the list of some verdicts.
func (w written) hasPlain(text string, among ...rule.Verdict) bool {
	isListed := func(verdict rule.Verdict) bool { return slices.Contains(w.plain[verdict], packForm(text)) }
	return slices.ContainsFunc(among, isListed)
}

// hasInEntry reports whether some entry has a rule, and tests for each of some consequences.
func (w written) hasInEntry(text string, consequences []string) bool {
	var found bool
	var testedFor []string
	for _, e := range w.entries {
		if !slices.ContainsFunc(e.Rules, isWrittenAs(text)) {
			continue
		}
		found = true
		for _, test := range e.When {
			testedFor = append(testedFor, test.Values...)
		}
	}
	isMissing := func(consequence string) bool { return !slices.Contains(testedFor, consequence) }
	return found && !slices.ContainsFunc(consequences, isMissing)
}

// add appends to the settings the rules of some packs that they lack. In a new file the plain rules come first.
func (p *planner) add(packs ...pack) error {
	for _, from := range packs {
		for _, verdict := range verdicts {
			if err := p.addPlain(verdict, from.plain(verdict)); err != nil {
				return err
			}
		}
	}
	for _, from := range packs {
		for _, e := range from.entries {
			if err := p.addEntry(e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *planner) addPlain(verdict rule.Verdict, rules []tested) error {
	for _, text := range textsOf(rules) {
		if p.written.hasPlain(text, verdicts...) || p.written.hasInEntry(text, nil) {
			continue
		}
		if err := p.append(text, "permissions", verdict.String()); err != nil {
			return err
		}
		p.Added = append(p.Added, Rule{Verdict: verdict, Text: text})
	}
	return nil
}

// entryJSON is an entry as a settings file has it.
type entryJSON struct {
	Rule   []string            `json:"rule"`
	Except []string            `json:"except,omitempty"`
	When   map[string][]string `json:"when,omitempty"`
	Reason string              `json:"reason,omitempty"`
}

func (p *planner) addEntry(e entry) error {
	// A plain rule of the same verdict is an older starter's, which the entry is to replace.
	// Under another verdict it is the team's own choice.
	others := slices.DeleteFunc(slices.Clone(verdicts), func(verdict rule.Verdict) bool { return verdict == e.verdict })
	isSettled := func(text string) bool {
		isOverruled := len(e.does) == 0 && p.written.hasPlain(text, others...)
		return isOverruled || p.written.hasInEntry(text, e.does)
	}
	value := entryJSON{Rule: slices.DeleteFunc(textsOf(e.rules), isSettled), Except: e.except, Reason: e.reason}
	if len(value.Rule) == 0 {
		return nil
	}
	if len(e.does) > 0 {
		value.When = map[string][]string{string(block.Does): e.does}
	}
	for _, text := range value.Rule {
		p.Added = append(p.Added, Rule{Verdict: e.verdict, Text: text, InEntry: true})
	}
	if err := p.makeList(e.verdict); err != nil {
		return err
	}
	return p.append(value, block.Key, e.verdict.String())
}

// makeList puts brackets around one entry that is written in the place of a list, as the block allows.
func (p *planner) makeList(verdict rule.Verdict) (err error) {
	file := &p.settings
	doc, _ := jsondoc.Parse(file.Name, file.Data) // It has been checked.
	if kind := doc.Get(block.Key, verdict.String()).Kind(); kind == jsondoc.String || kind == jsondoc.Object {
		file.Data, err = jsonedit.Editor{}.WrapInList(file.Name, file.Data, block.Key, verdict.String())
	}
	return err
}

func (p *planner) append(value any, names ...string) error {
	data, err := jsonedit.Append(p.settings.Name, p.settings.Data, value, names...)
	if err == nil {
		p.settings.Data = data
	}
	return err
}
