package makefile

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// age says whether a target is remade.
type age uint8

const (
	// upToDate is what the files say now. An earlier command may change them, so its recipe is conditional.
	upToDate age = iota
	maybeStale
	stale
)

// state is what is known about a target once it has been considered.
type state struct {
	started bool
	// inDoubt is set if it was needed only under a decision that may be wrong.
	inDoubt  bool
	finished bool
	age      age
	located  string
	modified time.Time
}

// job is a target that is being brought up to date.
type job struct {
	name, stem string
	// uses holds its rules, that of the recipe first.
	uses []use
	// scopes holds its variables, the strongest first. The last few are inherited from the targets that need it.
	scopes    []*scopeOfTargets
	inherited int
	// chain holds the pattern rules that have led to it.
	chain []*rule
	// unsure is set if it may be up to date.
	unsure bool
	// forMakefile is set while the makefiles themselves are remade.
	forMakefile bool
}

// remakeMakefiles runs the rules that make the makefiles, as make does first even under -n.
func (m *maker) remakeMakefiles() {
	for _, name := range slices.Backward(m.makefiles) {
		hasRule := m.isDeclared(name) || (len(m.patternRules) > 0 && !m.exists(name))
		if hasRule && !slices.Contains(m.goals, name) {
			m.update(name, &job{forMakefile: true})
		}
	}
}

// update brings a target up to date, for a job that needs it or as a goal.
func (m *maker) update(name string, parent *job) state {
	if name == "" || m.done() {
		return state{}
	}
	t := m.target(cleanName(name))
	isNowCertain := t.state.finished && t.state.inDoubt && !m.InDoubt()
	if (t.state.started && !isNowCertain) || !m.Enter() {
		return t.state
	}
	t.state = state{started: true, inDoubt: m.InDoubt(), located: t.name}
	outer := m.job
	m.job = &job{name: t.name, scopes: m.scopesFor(t)}
	if parent != nil {
		m.job.scopes = append(m.job.scopes, parent.scopes...)
		m.job.inherited = len(parent.scopes)
		m.job.chain = parent.chain
		m.job.forMakefile = parent.forMakefile
	}
	if !slices.Contains(m.OldFiles, t.name) {
		m.remake(t)
	}
	t.state.finished = true
	m.job = outer
	m.Leave()
	return t.state
}

func (m *maker) remake(t *target) {
	exists := false
	if !t.phony {
		t.state.located, t.state.modified, exists = m.locate(t.name)
	}
	uses := m.usesFor(t, exists)
	isForced := m.hasFlag("B") && len(uses) > 0 && !m.job.forMakefile
	if !exists || isForced || slices.Contains(m.NewFiles, t.name) {
		t.state.age = stale
	}
	if len(t.rules) == 0 || !t.rules[0].doubleColon {
		t.state.age = m.runRules(uses, t.state)
		return
	}
	before := t.state
	for _, u := range uses {
		own := before
		if len(u.normal) == 0 {
			own.age = stale
		}
		t.state.age = max(t.state.age, m.runRules([]use{u}, own))
	}
}

// usesFor returns the rules that apply to a target, in the order of the makefiles.
func (m *maker) usesFor(t *target, exists bool) (uses []use) {
	hasRecipe := false
	for _, r := range t.rules {
		stem, _ := r.static.match(t.name)
		uses = append(uses, m.useOf(r, "", stem))
		m.job.uses = uses
		hasRecipe = hasRecipe || (len(r.lines) > 0 && r.guard == nil)
	}
	if hasRecipe || t.phony {
		return uses
	}
	// Any file may exist if its name is not known, so "%: common-%" would apply without end.
	if effect.Known(t.name) {
		m.job.chain = nil
	}
	implicit := m.implicitRules(t.name, m.job.chain)
	for _, u := range implicit {
		m.job.chain = append(slices.Clip(m.job.chain), u.rule)
	}
	uses = append(implicit, uses...)
	if fallback := m.targets[".DEFAULT"]; uses == nil && fallback != nil && !exists {
		for _, r := range fallback.rules {
			uses = append(uses, use{rule: r})
		}
	}
	return uses
}

// runRules updates the prerequisites of some rules, and then runs the last recipe among them.
func (m *maker) runRules(uses []use, own state) age {
	j := m.job
	var recipes []use
	j.uses = nil
	for _, u := range uses {
		if !m.Spend(len(j.uses)) {
			break
		}
		if len(u.lines) > 0 {
			recipes = slices.Insert(recipes, 0, u)
		}
		// The prerequisites of a rule with a recipe come first.
		m.Assume(nil, func() {
			if m.hasRecipe(u.rule) {
				j.uses = slices.Insert(j.uses, 0, u)
			} else {
				j.uses = append(j.uses, u)
			}
		})
	}
	for _, u := range j.uses {
		m.under(u.guard, func() { own.age = max(own.age, m.updatePrerequisites(u, own.modified)) })
	}
	if j.forMakefile && own.age == upToDate {
		return own.age
	}
	j.unsure = own.age != stale
	// A recipe runs if its guard holds, and that of no later one does.
	var replaced *guard
	for _, u := range recipes {
		j.stem = u.stem
		m.under(replaced, func() { m.under(u.guard, func() { m.runRecipe(u.rule) }) })
		test := m.Vary(func() string { return answer(m.hasRecipe(u.rule)) })
		replaced = &guard{test: test, want: no, outer: replaced}
	}
	return own.age
}

func (m *maker) hasRecipe(r *rule) bool {
	return m.holds(r.guard) && slices.ContainsFunc(r.lines, func(l line) bool { return m.holds(l.guard) })
}

// updatePrerequisites returns the age that a rule's prerequisites give to a file of some time.
func (m *maker) updatePrerequisites(u use, modified time.Time) (result age) {
	for _, name := range u.normal {
		needed := m.update(name, m.job)
		result = max(result, needed.age)
		if needed.modified.After(modified) {
			result = stale
		}
	}
	for _, name := range u.orderOnly {
		m.update(name, m.job)
	}
	if m.InDoubt() {
		return min(result, maybeStale)
	}
	return result
}

// automatic returns a variable such as $@ or $(<D).
func (m *maker) automatic(name string) (value string, found bool) {
	if name == "" || len(name) > 2 || !strings.ContainsAny(name[:1], "@<^+?*|%") {
		return "", false
	}
	switch name[0] {
	case '@':
		value = m.job.name
	case '*':
		value = m.job.stem
	case '<':
		value = endWord(m.prerequisites(false), true)
	case '+':
		value = strings.Join(m.prerequisites(false), " ")
	case '^', '?', '|':
		seen := map[string]bool{}
		value = m.mapWords(strings.Join(m.prerequisites(name[0] == '|'), " "), func(word string) string {
			if seen[word] {
				return ""
			}
			seen[word] = true
			return word
		})
	}
	switch name[1:] {
	case "D":
		return m.mapWords(value, path.Dir), true
	case "F":
		return m.mapWords(value, path.Base), true
	}
	return value, len(name) == 1
}

// prerequisites returns those of the present job, by the names under which they were found.
func (m *maker) prerequisites(orderOnly bool) (names []string) {
	for _, u := range m.job.uses {
		listed := u.normal
		if orderOnly {
			listed = u.orderOnly
		}
		if !m.Spend(len(listed)) || !m.holds(u.guard) {
			continue
		}
		for _, name := range listed {
			t := m.targets[name]
			isCircular := t != nil && t.state.started && !t.state.finished
			if t != nil && t.state.finished && t.state.age != stale {
				name = t.state.located
			}
			if !isCircular {
				names = append(names, name)
			}
		}
	}
	return names
}
