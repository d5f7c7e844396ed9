package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
)

var unknownValue = []string{effect.Unknown}

// parameter returns the values that $name or ${…} expands to.
func (a *analyzer) parameter(p *syntax.ParamExp, s *state) []string {
	if p.Param == nil {
		return unknownValue
	}
	name := p.Param.Value
	if p.Excl {
		name = a.value(s, name)
	}
	values, set := a.elements(name, p.Index, s)
	switch {
	case p.Length && set && a.inFile():
		return []string{length(p, values)}
	case p.Exp == nil && a.lacks(name, s) && a.isOn(s, 'u'):
		a.doubts.lacksArgument = true
	case p.Length || p.Names != 0:
		return unknownValue
	case p.Slice != nil:
		return a.slice(p, values, s)
	case p.Repl != nil:
		return a.replace(p.Repl, values, s)
	case p.Exp != nil:
		return a.operate(p, values, set, s)
	}
	return values
}

// length returns what ${#name} or ${#name[@]} expands to.
func length(p *syntax.ParamExp, values []string) string {
	text := strings.Join(values, " ")
	index, _ := p.Index.(*syntax.Word)
	switch {
	case effect.HasMarks(text):
		return effect.Unknown
	case p.Param.Value == "@", index != nil && index.Lit() == "@":
		return strconv.Itoa(len(values))
	case index != nil, p.Param.Value == "*":
		return effect.Unknown
	}
	return strconv.Itoa(utf8.RuneCountInString(text))
}

// replace knows ${name/old/new} where old is plain text.
func (a *analyzer) replace(replace *syntax.Replace, values []string, s *state) []string {
	old := a.text(replace.Orig, s)
	replacement := a.text(replace.With, s)
	return transform(values, func(value string) string {
		a.spend(len(value) * (1 + len(replacement)))
		if old == "" || effect.HasMarks(old) || strings.ContainsAny(old, glob.Meta+"#%") {
			return effect.Unknown
		}
		if replace.All {
			return strings.ReplaceAll(value, old, replacement)
		}
		return strings.Replace(value, old, replacement, 1)
	})
}

// elements returns a variable, or the elements of it that an index picks.
func (a *analyzer) elements(name string, index syntax.ArithmExpr, s *state) ([]string, bool) {
	which := "0"
	if word, ok := index.(*syntax.Word); ok {
		which = a.text(word, s)
	} else if index != nil {
		a.expression(index, s)
		which = effect.Unknown
	}
	if position, err := strconv.Atoi(name); err == nil && position > 0 {
		which = strconv.Itoa(position - 1)
		name = positionals
	} else if name == "@" || name == "*" {
		which = name
		name = positionals
	}
	values, set := a.lookup(s, name)
	position, err := strconv.Atoi(which)
	switch {
	case which == "@":
		return values, set
	case which == "*":
		return []string{strings.Join(values, " ")}, set
	case err != nil || position < 0:
		return a.byKey(name, which, s), set
	case position < len(values):
		return values[position : position+1], set
	case name == positionals && a.lacks(strconv.Itoa(position+1), s):
		return []string{""}, set
	case slices.ContainsFunc(values, effect.HasMarks):
		return unknownValue, set // An unknown word may have been several.
	}
	return []string{""}, set
}

// byKey returns an element of an associative array.
func (a *analyzer) byKey(name, key string, s *state) []string {
	v := a.variable(s, name)
	if v.keys == nil || effect.HasMarks(key) {
		return unknownValue
	}
	if i := slices.Index(v.keys, key); i >= 0 {
		return v.values[i : i+1]
	}
	return []string{""}
}

// table returns the associative array with which a followed file picks a command. It reports
// false unless each element has a plain key.
func (a *analyzer) table(assign *syntax.Assign, s *state) (variable, bool) {
	if !a.inFile() || assign.Append {
		return variable{}, false
	}
	v := variable{assigned: true}
	for _, element := range assign.Array.Elems {
		if element.Index == nil {
			return variable{}, false
		}
		key := strings.Trim(a.script.Text(element.Index), `"'`)
		if strings.ContainsAny(key, "$`\\") || strings.Trim(key, "0123456789") == "" {
			return variable{}, false
		}
		v.keys = append(v.keys, key)
		v.values = append(v.values, a.text(element.Value, s))
	}
	return v, true
}

// operate applies an operator such as that of ${name:-default} or ${name%suffix}.
func (a *analyzer) operate(p *syntax.ParamExp, values []string, set bool, s *state) []string {
	empty := strings.Join(values, "") == ""
	op := p.Exp.Op
	needsNoDefault := op == syntax.DefaultUnsetOrNull && !empty && effect.Known(values[0])
	if needsNoDefault && a.inFile() {
		return values
	}
	lacksArgument := a.doubts.lacksArgument
	operand := a.text(p.Exp.Word, s)
	a.doubts.lacksArgument = lacksArgument
	switch op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		hasValue := set && !empty
		staysUnknown := !set && operand == ""
		if hasValue || staysUnknown {
			return values
		}
		// The default says what the author means the variable to be.
		a.Guessed = true
		if !set {
			a.doubts.guesses++
		}
		if op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull {
			s.bind(p.Param.Value, variable{values: []string{operand}, assigned: true, guessed: !set && a.inFile()})
		}
		return []string{operand}
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		a.Guessed = true
		if !effect.Known(strings.Join(values, "")) {
			a.doubts.guesses++
		}
		if empty {
			return []string{""}
		}
		return []string{operand}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		a.doubts.lacksArgument = lacksArgument || a.lacks(p.Param.Value, s)
		if len(values) == 1 && values[0] == effect.Unknown {
			return []string{effect.Scratch} // It is not empty, so "${DIR:?}"/* is never /*.
		}
		return values
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		if operand == "/" && op == syntax.RemSmallSuffix && len(values) == 1 {
			return []string{strings.TrimSuffix(values[0], "/")}
		}
		return transform(values, func(value string) string { return a.trim(value, operand, op) })
	case syntax.UpperAll:
		return transform(values, strings.ToUpper)
	case syntax.LowerAll:
		return transform(values, strings.ToLower)
	case syntax.OtherParamOps:
		if a.Observer != nil && operand == "Q" {
			return values // Quotes hide nothing of a value.
		}
	}
	return unknownValue
}

// transform applies a change to the values that are plain text. The others become unknown.
func transform(values []string, change func(string) string) []string {
	changed := make([]string, len(values))
	for i, value := range values {
		if effect.HasMarks(value) {
			changed[i] = effect.Unknown
		} else {
			changed[i] = change(value)
		}
	}
	return changed
}

// trim removes the shortest or the longest prefix or suffix that matches a glob.
func (a *analyzer) trim(value, pattern string, op syntax.ParExpOperator) string {
	const maxLength = 256
	if effect.HasMarks(pattern) || len(value) > maxLength {
		return effect.Unknown
	}
	a.spend(len(value) * len(value) * len(pattern) / 8)
	longestFirst := op == syntax.RemLargePrefix || op == syntax.RemLargeSuffix
	isSuffix := op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix
	for length := range len(value) + 1 {
		if longestFirst {
			length = len(value) - length
		}
		kept := len(value) - length
		if isSuffix && glob.Name(pattern, value[kept:]) {
			return value[:kept]
		}
		if !isSuffix && glob.Name(pattern, value[:length]) {
			return value[length:]
		}
	}
	return value
}

// slice knows "${@:2}", with which a function passes the rest of its arguments on.
func (a *analyzer) slice(p *syntax.ParamExp, values []string, s *state) []string {
	for _, bound := range [...]syntax.ArithmExpr{p.Slice.Offset, p.Slice.Length} {
		if bound != nil {
			a.expression(bound, s)
		}
	}
	if word, ok := p.Slice.Offset.(*syntax.Word); ok && p.Param.Value == "@" && p.Slice.Length == nil {
		if from, err := strconv.Atoi(word.Lit()); err == nil && from > 0 && from <= len(values) {
			return values[from-1:]
		}
		if a.lacks(word.Lit(), s) {
			return nil
		}
	}
	isText := p.Index == nil && p.Param.Value != "@" && p.Param.Value != "*"
	if (a.Observer != nil || (a.inFile() && isText)) && len(values) == 1 {
		return []string{substring(p.Slice, values[0])}
	}
	return unknownValue
}

// assignAll is assign for the assignments in front of a command.
func (a *analyzer) assignAll(assigns []*syntax.Assign, s *state) (assignments []string) {
	for _, assign := range assigns {
		assignments = append(assignments, a.assign(assign, s))
	}
	return assignments
}

// assign sets a variable, and returns the assignment as NAME=value.
func (a *analyzer) assign(assign *syntax.Assign, s *state) string {
	name := assign.Name.Value
	var old []string
	if assign.Append || assign.Index != nil {
		old, _ = a.lookup(s, name)
		a.spend(len(old) * wordCost)
	}
	if assign.Array != nil {
		if table, isTable := a.table(assign, s); isTable {
			s.bind(name, table)
			return name + "=" + effect.Unknown
		}
		values := slices.Clone(old)
		for _, element := range assign.Array.Elems {
			if element.Value != nil {
				values = append(values, a.fields([]*syntax.Word{element.Value}, s)...)
			}
		}
		if a.inZsh() && assign.Index != nil {
			a.expression(assign.Index, s)
			values = unknownValue
		}
		s.bind(name, variable{values: values, assigned: true, isArray: true})
		return name + "=" + effect.Unknown
	}
	guesses := a.doubts.guesses
	value := a.text(assign.Value, s)
	if assign.Index != nil {
		a.expression(assign.Index, s)
		s.set(name, effect.Unknown)
		return name + "=" + effect.Unknown
	}
	if assign.Append && a.inZsh() && a.variable(s, name).isArray {
		s.bind(name, variable{values: append(slices.Clone(old), value), assigned: true, isArray: true})
		return name + "=" + effect.Unknown
	}
	value = strings.Join(old, " ") + value
	a.spend(len(value))
	v := variable{values: []string{value}, assigned: true}
	v.guessed = a.inFile() && a.doubts.guesses > guesses
	if a.followedOptions() != "" {
		v.exported = a.variable(s, name).exported || a.isOn(s, 'a')
	}
	s.bind(name, v)
	return name + "=" + value
}
