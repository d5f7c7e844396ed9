package makefile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// expand returns a text with its references filled in.
func (m *maker) expand(text string) string {
	dollar := strings.IndexByte(text, '$')
	if !m.Spend(len(text)) || dollar < 0 {
		return text
	}
	if !m.Enter() {
		return effect.Unknown
	}
	defer m.Leave()
	var expanded strings.Builder
	for dollar >= 0 && !m.Exhausted() {
		end := referenceEnd(text, dollar)
		value := m.reference(text[dollar+1 : end])
		isAll := dollar == 0 && end == len(text) && expanded.Len() == 0
		if isAll {
			return value
		}
		expanded.WriteString(text[:dollar])
		expanded.WriteString(value)
		text = text[end:]
		dollar = strings.IndexByte(text, '$')
	}
	expanded.WriteString(text)
	return expanded.String()
}

// expandUsual is expand for a text of which only one version is wanted, such as a name.
func (m *maker) expandUsual(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return m.Usually(func() string { return m.expand(text) })
}

// reference expands what follows a $.
func (m *maker) reference(text string) string {
	if text == "" || text == "$" {
		return "$"
	}
	value := m.Mask(func() string {
		closer := closerOf(text[0])
		if closer == 0 {
			return m.value(text)
		}
		return m.bracketed(joinLines(strings.TrimSuffix(text[1:], string(closer))), text[0])
	})
	if !m.doubt.opaque && !effect.Known(value) {
		m.doubt = doubt{opaque: true}
	}
	return value
}

// bracketed expands a call of a function, a variable, or $(variable:from=to).
func (m *maker) bracketed(body string, opener byte) string {
	if blank := strings.IndexAny(body, " \t\n"); blank > 0 {
		if most, isFunction := arity(body[:blank]); isFunction {
			arguments := splitArguments(strings.TrimLeft(body[blank:], " \t\n"), opener, most)
			return m.function(body[:blank], arguments)
		}
	}
	body = m.expand(body)
	name, change, _ := strings.Cut(body, ":")
	from, to, isSubstitution := strings.Cut(change, "=")
	if !isSubstitution {
		return m.value(body)
	}
	if !parsePattern(from).hasStem {
		from = "%" + from
		to = "%" + to
	}
	return m.patsubst(from, to, m.value(name))
}

// arity returns the most arguments that a function takes. Any number is 0.
func arity(name string) (most int, isFunction bool) {
	switch name {
	case "and", "or", "call":
		return 0, true
	case "strip", "sort", "words", "firstword", "lastword", "dir", "notdir", "suffix", "basename", "wildcard",
		"realpath", "abspath", "value", "eval", "origin", "flavor", "shell", "error", "warning", "info", "guile":
		return 1, true
	case "findstring", "filter", "filter-out", "word", "addsuffix", "addprefix", "join", "file":
		return 2, true
	case "subst", "patsubst", "wordlist", "if", "foreach", "let":
		return 3, true
	case "intcmp":
		return 5, true
	}
	return 0, false
}

// function expands a call. Those that decide which of their arguments to expand come first.
func (m *maker) function(name string, arguments []string) string {
	if name == "intcmp" {
		return m.intcmp(arguments)
	}
	most, _ := arity(name)
	for len(arguments) < most {
		arguments = append(arguments, "")
	}
	switch name {
	case "if":
		holds := false
		m.Unseen(func() { holds = m.isTrue(m.expandWithDoubt(strings.TrimSpace(arguments[0]))) })
		if holds {
			return m.expand(arguments[1])
		}
		return m.expand(arguments[2])
	case "and", "or":
		return m.logical(arguments, name == "or")
	case "foreach":
		return m.foreach(arguments[0], arguments[1], arguments[2])
	case "let":
		return m.let(arguments[0], arguments[1], arguments[2])
	case "info", "warning", "error":
		m.WithOutput(recipe.Shown, func() { m.expand(arguments[0]) })
		if name == "error" {
			m.fail()
		}
		return ""
	}
	for i, argument := range arguments {
		arguments[i] = m.expand(argument)
	}
	return m.apply(name, arguments)
}

// apply runs a function on arguments that are already expanded.
func (m *maker) apply(name string, arguments []string) string {
	switch name {
	case "call":
		return m.call(arguments)
	case "eval":
		m.eval(arguments[0])
		return ""
	case "shell":
		m.addSource(m.shellText(arguments[0]))
		return m.MayPrint(arguments[0], m.Dir)
	case "file":
		return m.file(strings.TrimSpace(arguments[0]))
	case "value":
		return m.rawValue(arguments[0])
	case "origin":
		return m.originOf(arguments[0]).String()
	case "flavor":
		return m.flavor(arguments[0])
	case "wildcard", "realpath", "abspath":
		return m.pathFunction(name, arguments[0])
	}
	return m.textFunction(name, arguments)
}

// logical is $(or), which ends at the first argument that is true, or $(and), at the first that is not.
func (m *maker) logical(arguments []string, endsAt bool) string {
	last := len(arguments) - 1
	for _, argument := range arguments[:last] {
		value, doubt := m.expandWithDoubt(strings.TrimSpace(argument))
		if m.isTrue(value, doubt) != endsAt {
			continue
		}
		if !endsAt {
			return ""
		}
		if value == "" {
			return effect.Unknown
		}
		return value
	}
	return m.expand(strings.TrimSpace(arguments[last]))
}

// intcmp is $(intcmp left,right,less,equal,greater).
func (m *maker) intcmp(arguments []string) string {
	if len(arguments) < 3 {
		return effect.Unknown
	}
	left, leftErr := strconv.Atoi(strings.TrimSpace(m.expand(arguments[0])))
	right, rightErr := strconv.Atoi(strings.TrimSpace(m.expand(arguments[1])))
	if leftErr != nil || rightErr != nil {
		return effect.Unknown
	}
	if len(arguments) == 3 {
		arguments = append(arguments, "")
	}
	return m.expand(arguments[min(3+cmp.Compare(left, right), len(arguments)-1)])
}

func (m *maker) foreach(name, list, body string) string {
	name = strings.TrimSpace(m.expand(name))
	var results []string
	for word := range strings.FieldsSeq(m.expand(list)) {
		if !m.Spend(recipe.ItemCost) {
			break
		}
		m.locals = append(m.locals, local{name: name, value: word})
		results = append(results, m.expand(body))
		m.locals = m.locals[:len(m.locals)-1]
	}
	return strings.Join(results, " ")
}

func (m *maker) let(names, list, body string) string {
	outer := len(m.locals)
	variables := strings.Fields(m.expand(names))
	rest := strings.TrimSpace(m.expand(list))
	for i, name := range variables {
		value := rest
		if i < len(variables)-1 {
			value, rest = cutWord(rest)
		}
		m.locals = append(m.locals, local{name: name, value: value})
	}
	m.Spend(len(m.locals) * len(body))
	result := m.expand(body)
	m.locals = m.locals[:outer]
	return result
}

func (m *maker) call(arguments []string) string {
	arguments[0] = strings.TrimSpace(arguments[0])
	if _, isFunction := arity(arguments[0]); isFunction && len(arguments) > 1 {
		if !m.Enter() {
			return effect.Unknown
		}
		defer m.Leave()
		for i, argument := range arguments {
			arguments[i] = strings.ReplaceAll(argument, "$", "$$")
		}
		return m.function(arguments[0], arguments[1:])
	}
	// A recursion over what is not known would never end.
	isRepeated := slices.ContainsFunc(m.calls, func(call []string) bool { return call[0] == arguments[0] })
	if isRepeated && slices.ContainsFunc(arguments, effect.HasMarks) {
		return effect.Unknown
	}
	m.calls = append(m.calls, arguments)
	result := m.value(arguments[0])
	m.calls = m.calls[:len(m.calls)-1]
	return result
}

// eval reads a text as a makefile. Its lines count only under the decisions that have led here.
func (m *maker) eval(text string) {
	if m.Repeats() {
		return
	}
	outer := m.guard
	outerDoubt := m.doubt
	if decisions := m.Decisions(); len(decisions) > 0 {
		m.guard = &guard{test: []recipe.Variant{{Text: no}, {Text: yes, Decisions: slices.Clone(decisions)}}, want: yes}
	}
	m.Unseen(func() { m.parse(text, m.place, true) })
	m.guard = outer
	m.doubt = outerDoubt
	m.commonEnv = nil
}

// file is $(file >name,text) or $(file <name).
func (m *maker) file(operation string) string {
	name := effect.Quote(strings.TrimLeft(operation, "<> \t"))
	if strings.HasPrefix(operation, "<") {
		m.addSource("cat -- " + name)
		return effect.Unknown
	}
	redirection := " >"
	if strings.HasPrefix(operation, ">>") {
		redirection = " >>"
	}
	m.addEffect("echo " + effect.Unknown + redirection + name)
	return ""
}

func (m *maker) flavor(name string) string {
	found := m.definitions(nil, name)
	switch {
	case len(found) == 0:
		return "undefined"
	case found[0].simple:
		return "simple"
	}
	return "recursive"
}

// command returns a command of the present line.
func (m *maker) command(script string) recipe.Command {
	return recipe.Command{Place: m.place, Script: script, Dir: m.Dir, Conditional: m.isUnsure() || m.InDoubt()}
}

func (m *maker) addEffect(script string) {
	if !m.Repeats() && !m.stopped {
		m.AddOnce(m.command(script))
	}
}

func (m *maker) addSource(script string) {
	if !m.stopped {
		m.AddSource(m.command(script))
	}
}
