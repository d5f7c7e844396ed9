package makefile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// origin is where a value comes from. A later one overrides an earlier one.
type origin uint8

const (
	undefined origin = iota
	fromDefault
	fromEnvironment
	fromFile
	fromCommandLine
	fromOverride
	automatic
)

func (o origin) String() string {
	return [...]string{"undefined", "default", "environment", "file", "command line", "override", "automatic"}[o]
}

type export uint8

const (
	unmarked export = iota
	exported
	unexported
)

type action uint8

const (
	sets action = iota
	setsIfUnset
	appends
	unsets
)

// definition is one assignment. The older ones are kept, since its guard may not hold.
type definition struct {
	action action
	origin origin
	// simple is set if the text is already expanded. If that gave several texts, they are in variants.
	simple   bool
	text     string
	variants []recipe.Variant
	sources  []recipe.Command
	doubt    doubt
	guard    *guard
	older    *definition
}

type variable struct {
	name   string
	newest *definition
	// strongest is the strongest origin of any of its definitions.
	strongest origin
	export    export
	private   bool
}

// local is a variable of $(foreach), $(let) or $(call).
type local struct{ name, value string }

type variables struct {
	globals    map[string]*variable
	globalList []*variable
	locals     []local
	// calls holds the calls that are being expanded, with their arguments.
	calls      [][]string
	exportsAll bool
	// doubt is that of the expansion so far.
	doubt doubt
	// required names the variables without which make has stopped.
	required []string
	// missedInclude is set once a file that may set any variable could not be read.
	missedInclude bool
}

func (m *maker) global(name string) *variable {
	v := m.globals[name]
	if v == nil {
		v = &variable{name: name}
		m.globals[name] = v
		m.globalList = append(m.globalList, v)
	}
	return v
}

func (m *maker) define(name string, d *definition) {
	v := m.global(name)
	d.guard = m.guard
	d.older = v.newest
	v.newest = d
	v.strongest = max(v.strongest, d.origin)
}

// definitions appends the definitions that make up a variable's value now, oldest first.
func (m *maker) definitions(found []*definition, name string) []*definition {
	if value, isLocal := m.local(name); isLocal {
		return append(found, &definition{text: value, simple: true, origin: automatic})
	}
	complete := false
	for i := 0; m.job != nil && i < len(m.job.scopes) && !complete; i++ {
		v := m.job.scopes[i].find(name)
		m.Spend(len(m.job.scopes[i].variables))
		isInherited := i >= len(m.job.scopes)-m.job.inherited
		if v != nil && (!v.private || !isInherited) {
			found, complete = m.collect(found, v.newest)
		}
	}
	if v := m.globals[name]; v != nil && !complete {
		found, complete = m.collect(found, v.newest)
	}
	if !complete {
		if d := m.predefined(name); d != nil {
			found = append(found, d)
		}
	}
	slices.Reverse(found)
	if len(found) < 2 {
		return found
	}
	others := slices.DeleteFunc(found[1:], func(d *definition) bool { return d.action == setsIfUnset })
	return found[:1+len(others)]
}

// collect appends the definitions that count, newest first. It reports whether older ones are replaced.
func (m *maker) collect(found []*definition, newest *definition) (all []*definition, complete bool) {
	for d := newest; d != nil && m.Spend(recipe.ItemCost); d = d.older {
		if !m.holds(d.guard) {
			continue
		}
		if d.action == unsets {
			return found, true
		}
		found = append(found, d)
		if d.action == sets {
			return found, true
		}
	}
	return found, false
}

func (m *maker) local(name string) (value string, found bool) {
	for _, l := range slices.Backward(m.locals) {
		if l.name == name {
			return l.value, true
		}
	}
	if number, isArgument := argumentNumber(name); isArgument && len(m.calls) > 0 {
		if call := m.calls[len(m.calls)-1]; number < len(call) {
			return call[number], true
		}
	}
	if m.job != nil && m.job.name != "" {
		return m.automatic(name)
	}
	return "", false
}

func argumentNumber(name string) (int, bool) {
	if name == "" || name[0] < '0' || name[0] > '9' {
		return 0, false
	}
	number, err := strconv.Atoi(name)
	return number, err == nil
}

// predefined returns the definition of a variable that no makefile has set, or nil.
func (m *maker) predefined(name string) *definition {
	if value, found := m.ownVariable(name); found {
		return &definition{text: value, simple: true, origin: fromDefault}
	}
	if value, isSet := m.Getenv(name); isSet {
		return &definition{text: value, origin: fromEnvironment}
	}
	if value := defaultProgram(name); value != "" && !m.hasFlag("R") {
		return &definition{text: value, origin: fromDefault}
	}
	m.Spend(len(m.required))
	if m.TakenAsSet(name) || slices.Contains(m.required, name) {
		return &definition{text: effect.Unknown, origin: fromEnvironment}
	}
	return nil
}

// ownVariable returns a variable that make sets, whatever is in the environment.
func (m *maker) ownVariable(name string) (value string, found bool) {
	switch name {
	case "MAKE", "MAKE_COMMAND":
		return "make", true
	case "CURDIR":
		return m.Dir, true
	case "PWD":
		return m.StartDir, true
	case "HOME":
		_, assigned := m.Variable(name)
		return m.Machine.Home, !assigned && m.Machine.Home != ""
	case "SHELL":
		return "/bin/sh", true
	case ".SHELLFLAGS":
		return "-c", true
	case "MAKECMDGOALS":
		return strings.Join(m.goals, " "), true
	case "MAKEFLAGS":
		return m.inheritedFlags(), true
	case "MFLAGS":
		return strings.TrimSuffix("-"+m.Flags, "-"), true
	case "MAKELEVEL":
		return strconv.Itoa(m.level()), true
	case "MAKEFILE_LIST", "MAKE_RESTARTS", "MAKEOVERRIDES":
		return "", true
	case ".DEFAULT_GOAL":
		return m.firstTarget(), true
	case "MAKE_VERSION", "MAKE_HOST", ".FEATURES", ".VARIABLES", ".SHELLSTATUS", "MAKE_TERMOUT":
		return effect.Unknown, true
	}
	return "", false
}

func defaultProgram(name string) string {
	switch name {
	case "AR", "AS", "CC", "LD", "LEX", "YACC", "TEX", "MAKEINFO", "TEXI2DVI":
		return strings.ToLower(name)
	case "ARFLAGS":
		return "rv"
	case "CXX":
		return "g++"
	case "CPP":
		return "$(CC) -E"
	case "COMPILE.c":
		return "$(CC) $(CFLAGS) $(CPPFLAGS) -c"
	case "COMPILE.cc", "COMPILE.cpp":
		return "$(CXX) $(CXXFLAGS) $(CPPFLAGS) -c"
	case "LINK.c":
		return "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS)"
	case "LINK.cc", "LINK.cpp":
		return "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS)"
	case "LINK.o":
		return "$(CC) $(LDFLAGS)"
	case "FC":
		return "f77"
	case "RM":
		return "rm -f"
	}
	return ""
}

// value returns the expanded value of a variable.
func (m *maker) value(name string) string {
	var few [4]*definition
	found := m.definitions(few[:0], name)
	if len(found) == 0 {
		return m.unsetValue(name)
	}
	if len(found) == 1 {
		return m.valueOf(found[0])
	}
	var value strings.Builder
	for _, d := range found {
		isEmpty := d.text == "" && d.variants == nil
		if value.Len() > 0 && !isEmpty {
			value.WriteByte(' ')
		}
		value.WriteString(m.valueOf(d))
	}
	return value.String()
}

func (m *maker) valueOf(d *definition) string {
	if !d.simple {
		return m.expand(d.text)
	}
	m.doubt = m.doubt.and(d.doubt)
	m.UseSources(d.sources)
	text := d.text
	if d.variants != nil {
		text = m.Pick(d.variants)
	}
	if !m.Spend(len(text)) {
		return ""
	}
	return text
}

// unsetValue returns the value of a variable that is set nowhere.
func (m *maker) unsetValue(name string) string {
	_, isArgument := argumentNumber(name)
	mayBeSet := m.missedInclude && !isArgument && len(name) > 1
	if mayBeSet || !effect.Known(name) {
		return effect.Unknown
	}
	if mayBeInEnvironment(name) {
		m.doubt = m.doubt.and(doubt{unset: name})
	}
	return ""
}

// mayBeInEnvironment reports whether a name is written as those of the environment are. Windows itself
// sets OS, and guardrail would see it too.
func mayBeInEnvironment(name string) bool {
	return isShellName(name) && name[0] != '_' && name == strings.ToUpper(name) && name != "OS"
}

func isShellName(name string) bool {
	isOther := func(c rune) bool {
		isLetter := (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
		isDigit := c >= '0' && c <= '9'
		return !isLetter && !isDigit && c != '_'
	}
	return name != "" && name[0] > '9' && !strings.ContainsFunc(name, isOther)
}

// rawValue returns a variable's value without expanding it.
func (m *maker) rawValue(name string) string {
	var texts []string
	for _, d := range m.definitions(nil, name) {
		if d.simple {
			texts = append(texts, m.valueOf(d))
		} else if m.Spend(len(d.text)) {
			texts = append(texts, d.text)
		}
	}
	if texts == nil {
		return m.unsetValue(name)
	}
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " ")
}

// isDefined is the test of ifdef.
func (m *maker) isDefined(name string) bool {
	if m.TakenAsSet(name) {
		return true
	}
	outer := m.doubt
	m.doubt = sure
	value := m.rawValue(name)
	d := m.doubt
	m.doubt = outer
	if isGoal(value) {
		return true
	}
	if value != "" {
		d = doubt{opaque: true, source: "$(" + name + ")"}
	}
	return m.isTrue(value, d)
}

func (m *maker) originOf(name string) origin {
	found := m.definitions(nil, name)
	if len(found) == 0 {
		return undefined
	}
	return found[len(found)-1].origin
}

// environment returns the variables that make adds to the environment of the present recipe.
func (m *maker) environment() []string {
	hasOwn := len(m.job.scopes) > 0
	if m.commonEnv != nil && !hasOwn {
		return m.commonEnv
	}
	all := m.globalList
	for _, scope := range slices.Backward(m.job.scopes) {
		all = append(slices.Clip(all), scope.variables...)
	}
	env := []string{"MAKEFLAGS=" + m.inheritedFlags(), "MAKELEVEL=" + strconv.Itoa(m.level()+1)}
	for _, v := range all {
		if m.Spend(recipe.ItemCost) && m.isExported(v) {
			env = append(env, v.name+"="+m.Usually(func() string { return m.exportedValue(v.name) }))
		}
	}
	if !hasOwn && len(m.Decisions()) == 0 {
		m.commonEnv = env
	}
	return env
}

func (m *maker) exportedValue(name string) string {
	return m.Mask(func() string { return m.value(name) })
}

func (m *maker) isExported(v *variable) bool {
	mark := v.export
	if global := m.globals[v.name]; mark == unmarked && global != nil {
		mark = global.export
	}
	isOwn := v.name == "MAKEFLAGS" || v.name == "MAKEFILE_LIST" || v.name == "SHELL"
	isHidden := mark == unexported || isOwn || !isShellName(v.name)
	if isHidden || v.newest == nil {
		return false
	}
	if mark == exported || m.exportsAll || v.strongest == fromCommandLine {
		return true
	}
	_, isSet := m.Getenv(v.name)
	return isSet
}
