package makefile

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// assignment is a line that sets a variable.
type assignment struct {
	name, operator, value string
	origin                origin
	export                export
	private               bool
	// isBlock is set for a define, whose value is in the lines that follow.
	isBlock bool
}

// undefine is the operator of the directive of that name.
const undefine = "undefine"

// parseAssignment reads "name = value" and the like.
func parseAssignment(line string) (a assignment, found bool) {
	line = trimLeft(line)
	afterBlank := false
	for i := 0; i < len(line); i++ {
		operator := operatorAt(line[i:])
		switch {
		case operator != "":
			name := strings.TrimRight(line[:i], blanks)
			return assignment{name: name, operator: operator, value: trimLeft(line[i+len(operator):])}, true
		case isSpace(line[i]):
			afterBlank = true
		case afterBlank || line[i] == ':':
			return a, false
		case line[i] == '$':
			i = referenceEnd(line, i) - 1
		}
	}
	return a, false
}

func operatorAt(text string) string {
	switch text[0] {
	case '=', ':', '+', '?', '!':
		for _, operator := range [...]string{"=", ":=", "::=", ":::=", "+=", "?=", "!="} {
			if strings.HasPrefix(text, operator) {
				return operator
			}
		}
	}
	return ""
}

// parseDeclaration reads an assignment or a define, after words such as export and override.
func parseDeclaration(line string) (a assignment, found bool) {
	modifiers := assignment{origin: fromFile}
	for !found {
		a, found = parseAssignment(line)
		if found {
			break
		}
		var word string
		word, line = cutWord(trimLeft(line))
		switch word {
		case "export":
			modifiers.export = exported
		case "unexport":
			modifiers.export = unexported
		case "override":
			modifiers.origin = fromOverride
		case "private":
			modifiers.private = true
		case "define":
			a, found = parseBlockHead(line)
			if !found {
				return assignment{}, false
			}
		default:
			return assignment{}, false
		}
	}
	a.origin = modifiers.origin
	a.export = modifiers.export
	a.private = modifiers.private
	return a, true
}

func parseBlockHead(head string) (assignment, bool) {
	a, hasOperator := parseAssignment(head)
	if !hasOperator {
		a = assignment{name: strings.TrimSpace(head), operator: "="}
	}
	a.isBlock = true
	return a, a.name != "" && a.name[0] != ':'
}

// assign carries out an assignment to a global variable.
func (m *maker) assign(a assignment) {
	name := strings.TrimSpace(m.expandUsual(a.name))
	v := m.global(name)
	if a.export != unmarked {
		v.export = a.export
	}
	isSet := v.newest != nil && v.newest.action == sets && v.newest.guard == nil
	if a.operator == "?=" && isSet {
		return
	}
	// A value is expanded, and its commands run, even if the command line overrides it.
	d := m.newDefinition(a, v.newest)
	outer := m.guard
	if v.strongest > a.origin || m.hasFlag("e") {
		test := m.Vary(func() string { return answer(m.rank(name) > a.origin) })
		if len(test) > 1 || test[0].Text == yes {
			m.guard = &guard{test: test, want: no, outer: outer}
		}
	}
	m.define(name, d)
	m.noteSpecial(name)
	m.guard = outer
}

// assignFor carries out an assignment that holds for some targets, and for what they need.
func (m *maker) assignFor(targets string, a assignment) {
	name := strings.TrimSpace(m.expandUsual(a.name))
	for word := range strings.FieldsSeq(targets) {
		scope := m.scopeOf(cleanName(word))
		if !m.Spend(len(scope.variables)) {
			return
		}
		v := scope.variable(name)
		if a.export != unmarked {
			v.export = a.export
		}
		var rank origin
		m.Assume(nil, func() { rank = m.rank(name) })
		isSetAlready := a.operator == "?=" && rank != undefined
		isOverridden := a.origin != fromOverride && rank == fromCommandLine
		if isSetAlready || isOverridden {
			continue
		}
		if a.operator == "?=" && v.newest == nil {
			a.operator = "="
		}
		outer := m.job
		m.job = &job{scopes: []*scopeOfTargets{scope}}
		d := m.newDefinition(a, v.newest)
		m.job = outer
		d.guard = m.guard
		d.older = v.newest
		v.newest = d
		v.private = a.private
	}
}

// rank returns how strong a variable's value is. Under -e the environment is as strong as the command line.
func (m *maker) rank(name string) origin {
	from := m.originOf(name)
	if from == fromEnvironment && m.hasFlag("e") {
		return fromCommandLine
	}
	return from
}

func (m *maker) newDefinition(a assignment, older *definition) *definition {
	d := &definition{text: a.value, origin: a.origin}
	switch a.operator {
	case "?=":
		d.action = setsIfUnset
	case "+=":
		d.action = appends
		d.simple = older != nil && older.simple
	case ":=", "::=", ":::=":
		d.simple = true
	case "!=":
		d.simple = true
		d.text = "$(shell " + d.text + ")"
		if !strings.ContainsAny(a.value, "{}") {
			d.text = "${shell " + a.value + "}"
		}
	case undefine:
		d.action = unsets
	}
	if d.simple && strings.Contains(d.text, "$") {
		d.sources = m.Sources(func() { m.expandDefinition(d) })
	}
	return d
}

func (m *maker) expandDefinition(d *definition) {
	variants := m.Vary(func() string {
		text, doubt := m.expandWithDoubt(d.text)
		// What is unknown only under a decision says so by its own marks.
		if len(m.Decisions()) == 0 || !doubt.opaque {
			d.doubt = d.doubt.and(doubt)
		}
		return text
	})
	d.text = variants[0].Text
	if len(variants) > 1 {
		d.variants = variants
	}
}

// noteSpecial takes up a change to a variable that steers make itself.
func (m *maker) noteSpecial(name string) {
	switch name {
	case ".RECIPEPREFIX":
		m.prefix = m.expandUsual("$(.RECIPEPREFIX)")
	case ".DEFAULT_GOAL":
		if m.guard == nil && m.globals[name].newest.text == "" {
			m.globals[name].newest = nil
			m.firstTargets = nil
		}
	}
}

// exportNames carries out an export or unexport without a value.
func (m *maker) exportNames(names string, isExport bool) {
	if names == "" {
		m.exportsAll = isExport
		return
	}
	m.WithOutput(recipe.Exported, func() { names = m.expandUsual(names) })
	for name := range strings.FieldsSeq(names) {
		v := m.global(name)
		v.export = unexported
		if isExport {
			v.export = exported
		}
	}
}
