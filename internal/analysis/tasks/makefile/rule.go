package makefile

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// rule is a line such as "a b: c | d", with its recipe.
type rule struct {
	place recipe.Place
	guard *guard
	// prerequisites is split into names only if a goal needs the rule.
	prerequisites string
	// static is the pattern in "targets: pattern: prerequisites".
	static      pattern
	doubleColon bool
	// expandsTwice is set after .SECONDEXPANSION.
	expandsTwice bool
	lines        []line
}

// line is a line of a recipe, before it is expanded.
type line struct {
	text   string
	number int
	guard  *guard
}

type patternRule struct {
	*rule
	target pattern
}

type target struct {
	name  string
	rules []*rule
	scope *scopeOfTargets
	phony bool
	state state
}

// scopeOfTargets holds the variables of one target, or of those that match a pattern.
type scopeOfTargets struct {
	pattern   pattern
	variables []*variable
}

type guardedName struct {
	name  string
	guard *guard
}

type rules struct {
	targets       map[string]*target
	targetList    []*target
	patternRules  []patternRule
	patternScopes []*scopeOfTargets
	searchPaths   []searchPath
	// firstTargets holds those that may be the default goal.
	firstTargets []guardedName
	// makefiles holds those that were read or missed, and reading those that are being read.
	makefiles []string
	reading   []string
	// prefix is the value of .RECIPEPREFIX.
	prefix string
}

func (m *maker) target(name string) *target {
	t := m.targets[name]
	if t == nil {
		t = &target{name: name}
		m.targets[name] = t
		m.targetList = append(m.targetList, t)
	}
	return t
}

// isDeclared reports whether a special target such as .ONESHELL is in the makefiles.
func (m *maker) isDeclared(name string) bool { return m.targets[name] != nil }

// addRule records an expanded rule line. It returns nil if the line is no rule.
func (m *maker) addRule(text string) *rule {
	targets, rest, isRule := cutOutside(text, ':')
	if !isRule {
		return nil
	}
	r := &rule{place: m.place, guard: m.guard, expandsTwice: m.isDeclared(".SECONDEXPANSION")}
	r.prerequisites, r.doubleColon = strings.CutPrefix(rest, ":")
	static, prerequisites, isStatic := cutOutside(r.prerequisites, ':')
	if isStatic && strings.Contains(static, "%") {
		r.static = parsePattern(cleanName(strings.TrimSpace(static)))
		r.prerequisites = prerequisites
	}
	for _, name := range m.fileNames(strings.TrimSuffix(targets, "&")) {
		if p := parsePattern(name); p.hasStem && !r.static.hasStem {
			m.patternRules = append(m.patternRules, patternRule{rule: r, target: p})
			continue
		}
		t := m.target(name)
		t.rules = append(t.rules, r)
		m.noteFirstTarget(name)
	}
	return r
}

func (m *maker) noteFirstTarget(name string) {
	isSettled := len(m.firstTargets) > 0 && m.firstTargets[len(m.firstTargets)-1].guard == nil
	isSpecial := strings.HasPrefix(name, ".") && !strings.Contains(name, "/")
	if !isSettled && !isSpecial {
		m.firstTargets = append(m.firstTargets, guardedName{name: name, guard: m.guard})
	}
}

func (m *maker) firstTarget() string {
	for _, first := range m.firstTargets {
		if m.holds(first.guard) {
			return first.name
		}
	}
	return ""
}

// finishRules takes up the special targets, once all makefiles are read.
func (m *maker) finishRules() {
	for _, name := range m.listedUnder(".PHONY") {
		m.target(name).phony = true
	}
	m.exportsAll = m.exportsAll || m.isDeclared(".EXPORT_ALL_VARIABLES")
	m.addSearchPath("%", m.expandUsual("$(VPATH)"))
	m.addSuffixRules()
	m.place = recipe.Place{}
}

// listedUnder returns the prerequisites of a special target.
func (m *maker) listedUnder(special string) (names []string) {
	if t := m.targets[special]; t != nil {
		for _, r := range t.rules {
			names = append(names, m.fileNames(r.prerequisites)...)
		}
	}
	return names
}

// addSuffixRules reads the rule ".c.o:" as "%.o: %.c".
func (m *maker) addSuffixRules() {
	const builtIn = ".out .a .ln .o .c .cc .C .cpp .p .f .F .m .r .y .l .s .S .h .info .dvi .tex .texi .w .sh .el"
	var suffixes []string
	for _, t := range m.targetList {
		if !strings.HasPrefix(t.name, ".") || t.name == ".PHONY" {
			continue
		}
		if suffixes == nil {
			suffixes = append(strings.Fields(builtIn), m.listedUnder(".SUFFIXES")...)
		}
		for i := 0; i < len(suffixes) && m.Spend(len(suffixes)); i++ {
			to, found := strings.CutPrefix(t.name, suffixes[i])
			if found && (to == "" || slices.Contains(suffixes, to)) {
				m.addSuffixRule(t, suffixes[i], to)
			}
		}
	}
}

func (m *maker) addSuffixRule(t *target, from, to string) {
	for _, r := range t.rules {
		converted := *r
		converted.prerequisites = "%" + from
		m.patternRules = append(m.patternRules, patternRule{rule: &converted, target: parsePattern("%" + to)})
	}
}

// scopeOf returns the variables of a target or a pattern, to add to.
func (m *maker) scopeOf(name string) *scopeOfTargets {
	p := parsePattern(name)
	if !p.hasStem {
		t := m.target(name)
		if t.scope == nil {
			t.scope = &scopeOfTargets{}
		}
		return t.scope
	}
	m.Spend(len(m.patternScopes))
	i := slices.IndexFunc(m.patternScopes, func(s *scopeOfTargets) bool { return s.pattern == p })
	if i >= 0 {
		return m.patternScopes[i]
	}
	m.patternScopes = append(m.patternScopes, &scopeOfTargets{pattern: p})
	return m.patternScopes[len(m.patternScopes)-1]
}

// scopesFor returns the scopes of a target itself, the strongest first.
func (m *maker) scopesFor(t *target) (scopes []*scopeOfTargets) {
	m.Spend(len(m.patternScopes))
	for _, scope := range slices.Backward(m.patternScopes) {
		if stem, matches := scope.pattern.match(t.name); matches && stem != "" {
			scopes = append(scopes, scope)
		}
	}
	slices.SortStableFunc(scopes, func(a, b *scopeOfTargets) int {
		return len(b.pattern.fill("")) - len(a.pattern.fill(""))
	})
	if t.scope != nil {
		return slices.Insert(scopes, 0, t.scope)
	}
	return scopes
}

func (s *scopeOfTargets) find(name string) *variable {
	if i := slices.IndexFunc(s.variables, func(v *variable) bool { return v.name == name }); i >= 0 {
		return s.variables[i]
	}
	return nil
}

func (s *scopeOfTargets) variable(name string) *variable {
	v := s.find(name)
	if v == nil {
		v = &variable{name: name}
		s.variables = append(s.variables, v)
	}
	return v
}

// use is a rule as it applies to one target.
type use struct {
	*rule
	stem              string
	normal, orderOnly []string
}

// useOf works out a rule's prerequisites for the present job. Those of a pattern are in the folder dir.
func (m *maker) useOf(r *rule, dir, stem string) use {
	u := use{rule: r, stem: dir + stem}
	text := r.prerequisites
	if r.expandsTwice && strings.Contains(text, "$") {
		m.job.stem = u.stem
		text = m.expandUsual(text)
	}
	if stem != "" {
		text = m.mapWords(text, func(word string) string {
			if p := parsePattern(word); p.hasStem {
				return dir + p.fill(stem)
			}
			return word
		})
	}
	normal, orderOnly, _ := strings.Cut(text, "|")
	u.normal = slices.DeleteFunc(m.fileNames(normal), func(name string) bool { return name == ".WAIT" })
	u.orderOnly = m.fileNames(orderOnly)
	return u
}

// implicitRules returns the pattern rule that makes a file. Under conditions there may be several, the best last.
// Those in chain are already in use for the files that need this one.
func (m *maker) implicitRules(name string, chain []*rule) (uses []use) {
	candidates := m.candidates(name, chain)
	for _, mayChain := range [...]bool{false, true} {
		for _, u := range candidates {
			isMissing := func(needed string) bool {
				canBeMade := mayChain && !u.doubleColon
				return !m.isAvailable(needed) && (!canBeMade || !m.canMake(needed, append(slices.Clip(chain), u.rule)))
			}
			if slices.ContainsFunc(u.normal, isMissing) || slices.ContainsFunc(u.orderOnly, isMissing) {
				continue
			}
			uses = slices.Insert(uses, 0, u)
			if u.guard == nil {
				return uses
			}
		}
		if uses != nil {
			break
		}
	}
	return uses
}

// candidates returns the pattern rules whose target matches a name, the shortest stem first.
func (m *maker) candidates(name string, chain []*rule) (uses []use) {
	var general []use
	hasSpecific := false
	for _, r := range m.patternRules {
		dir := ""
		if !strings.Contains(r.target.prefix, "/") && !strings.Contains(r.target.suffix, "/") {
			dir = name[:strings.LastIndexByte(name, '/')+1]
		}
		stem, matches := r.target.match(name[len(dir):])
		if !m.Spend(recipe.ItemCost) || !matches || stem == "" {
			continue
		}
		hasSpecific = hasSpecific || !r.target.matchesAnything()
		if len(r.lines) == 0 || slices.Contains(chain, r.rule) {
			continue
		}
		if r.target.matchesAnything() && !r.doubleColon {
			general = m.addCandidate(general, m.useOf(r.rule, dir, stem))
		} else {
			uses = m.addCandidate(uses, m.useOf(r.rule, dir, stem))
		}
	}
	// A rule for any file gives way to every other, and makes no file in the middle of a chain.
	if !hasSpecific && len(chain) == 0 {
		uses = append(uses, general...)
	}
	slices.SortStableFunc(uses, func(a, b use) int { return len(a.stem) - len(b.stem) })
	return uses
}

// addCandidate adds a rule. It goes in front of an earlier one with the same patterns, which it replaces.
func (m *maker) addCandidate(uses []use, u use) []use {
	m.Spend(recipe.ItemCost * len(uses))
	isSame := func(old use) bool { return old.stem == u.stem && slices.Equal(old.normal, u.normal) }
	if i := slices.IndexFunc(uses, isSame); i >= 0 {
		return slices.Insert(uses, i, u)
	}
	return append(uses, u)
}

// isAvailable reports whether a file exists, or is a target.
func (m *maker) isAvailable(name string) bool {
	if t := m.targets[name]; t != nil && (t.phony || t.rules != nil) {
		return true
	}
	_, _, found := m.locate(name)
	return found || !effect.Known(name)
}

func (m *maker) canMake(name string, chain []*rule) bool {
	const maxChain = 4
	return len(chain) <= maxChain && m.implicitRules(name, chain) != nil
}
