package inlinecode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/catalog/program"
)

// Source is something from outside that code prints: a file, or variables of the environment.
type Source struct {
	// File is empty for the environment.
	File string
	// Key is the one variable or member that is taken. It is empty for all.
	Key string
	// Among holds texts of which a name must hold one, where a loop picks some names.
	Among []string
}

// Printing is what some code prints.
type Printing struct {
	Sources []Source
	// Loads are the files of variables that it adds to its environment.
	Loads []string
}

// The names that matter to what is printed.
const (
	printers     = "print pprint puts p pp say echo print_r var_dump printf println"
	printMethods = "log error warn info debug dir table pprint"
	environments = "environ env ENV ENVIRON $ENV $_ENV $_SERVER getenv"
	fileReaders  = "open readFileSync readFile read Path file_get_contents dotenv_values require file"
	// passers are the functions that return what they are given, in another form.
	passers = `str repr dict dumps dump stringify format sorted list tuple join String inspect entries values load
		loads safe_load parse pformat b64encode from text`
	// keepers are the methods that return what they are called on, in another form.
	keepers = `items values copy strip rstrip trim toString read read_text readlines splitlines decode encode to_h
		inspect to_s sort filter map join forEach each text parsed`
)

// Prints returns what code prints of its environment and of files. It follows values through variables,
// strings and the functions that format them. Any other function is taken to use a value, and not to return it.
// With printsResult, the value of the last statement is printed too.
func Prints(language program.Language, code, unknown string, printsResult bool) Printing {
	f := flow{language: language, unknown: unknown, variables: map[string][]Source{}, remaining: 50 * maxTokens}
	tokens := tokensOf(language, code, unknown)
	// A name may be bound after its use, as in [print(v) for v in values].
	for range 2 {
		f.Printing = Printing{}
		for i := range tokens {
			f.step(tokens, i)
		}
	}
	if printsResult {
		last := tokens
		for end := last.statementEnd(); end < len(last)-1; end = last.statementEnd() {
			last = last[end+1:]
		}
		f.Sources = append(f.Sources, f.value(last)...)
	}
	if strings.Contains(code, "dotenv") {
		f.Loads = append(f.Loads, ".env")
	}
	for i := range f.Sources {
		f.Sources[i].Among = f.among
	}
	return f.Printing
}

type flow struct {
	Printing
	language  program.Language
	unknown   string
	variables map[string][]Source
	among     []string
	remaining int // of the tokens that may be looked at
}

func (l tokenList) statementEnd() int { return l.outermost(func(i int) bool { return l[i].is(";\n") }) }

// step takes what starts at one token: a print, an assignment or a loop.
func (f *flow) step(tokens tokenList, i int) {
	t := tokens[i]
	rest := tokens[i+1:]
	if f.remaining < 0 {
		return
	}
	isMethod := tokens.at(i - 1).is(".")
	writesStream := t.isName("write") && tokens.at(i-2).isName("stdout stderr")
	switch {
	case t.kind == stringToken && rest.at(0).isName("in") && !rest.at(1).isName("os"):
		f.among = append(f.among, t.value)
	case t.isName("startswith startsWith includes endswith endsWith"):
		f.among = append(f.among, rest.arguments().strings()...)
	case t.isName("load_dotenv config"):
		f.Loads = append(f.Loads, rest.arguments().strings()...)
	case writesStream, isMethod && t.isName(printMethods), !isMethod && t.isName(printers) && f.isCalled(rest):
		f.Sources = append(f.Sources, f.value(f.printed(rest))...)
	case t.isName("for"):
		f.loop(rest)
	case t.isName("as"):
		f.variables[rest.at(0).value] = f.value(tokens[:i].lastAfter("with"))
	case t.isName("forEach map each"):
		f.callback(tokens, i)
	case t.isName("const let var") && rest.at(0).is("{"):
		f.destructure(rest)
	case t.kind == nameToken && !isMethod && rest.at(0).is("=") && !rest.at(1).is("=>"):
		f.variables[t.value] = f.value(rest[1:][:rest[1:].expressionEnd()])
	}
}

// destructure binds the names of "{a, b} = value".
func (f *flow) destructure(rest tokenList) {
	names := rest.inside()
	value := rest[min(len(rest), len(names)+3):]
	sources := f.value(value[:value.expressionEnd()])
	f.remaining -= len(names)
	for _, name := range names {
		if name.kind == nameToken {
			f.variables[name.value] = withKey(sources, name.value)
		}
	}
}

// isCalled reports whether the name before some tokens is a call. Only some languages need no parentheses.
func (f *flow) isCalled(rest tokenList) bool {
	needsNone := f.language == program.Ruby || f.language == program.Awk
	return rest.at(0).is("(") || (needsNone && !rest.at(0).is("=.,)"))
}

func (f *flow) printed(rest tokenList) tokenList {
	if rest.at(0).is("(") {
		return rest.inside()
	}
	return rest[:rest.statementEnd()]
}

func (l tokenList) expressionEnd() int {
	return l.outermost(func(i int) bool { return l[i].is(";\n,") })
}

func (l tokenList) strings() (texts []string) {
	for _, t := range l {
		if t.kind == stringToken {
			texts = append(texts, t.value)
		}
	}
	return texts
}

// lastAfter returns what follows the last use of a keyword in the last statement.
func (l tokenList) lastAfter(keywords string) tokenList {
	for i, t := range slices.Backward(l) {
		if t.isName(keywords) || t.is(";\n") {
			return l[i+1:]
		}
	}
	return l
}

// loop binds the last name of "for k, v in items". One name alone takes the keys of the environment.
func (f *flow) loop(rest tokenList) {
	const maxNames = 10
	in := slices.IndexFunc(rest[:min(len(rest), maxNames)], func(t token) bool { return t.isName("in of") })
	if in < 1 {
		return
	}
	names := slices.DeleteFunc(slices.Clone(rest[:in]), func(t token) bool { return t.kind != nameToken })
	items := rest[in+1:]
	items = items[:items.outermost(func(i int) bool { return items[i].is(":;\n") || items[i].isName("if for") })]
	if len(names) == 0 {
		return
	}
	name := names[len(names)-1].value
	sources := f.value(items)
	takesValues := slices.ContainsFunc(items, func(t token) bool { return t.isName("items values entries") })
	if !takesValues {
		sources = slices.DeleteFunc(sources, func(s Source) bool { return s.File == "" })
	}
	f.variables[name] = sources
	if len(sources) == 0 {
		f.among = append(f.among, items.strings()...)
	}
}

// callback binds the last parameter of the function that forEach and its like are given.
func (f *flow) callback(tokens tokenList, i int) {
	parameters := tokens[i+1:].arguments()
	parameters = parameters[:max(0, slices.IndexFunc(parameters, func(t token) bool { return t.is("=") }))]
	for _, t := range slices.Backward(parameters) {
		if t.kind == nameToken {
			f.variables[t.value] = f.value(tokens[:i].lastAfter("return"))
			return
		}
	}
}

// value returns the sources whose text is in the value of some expressions.
func (f *flow) value(tokens tokenList) (sources []Source) {
	f.remaining -= 1 + len(tokens)
	if f.remaining < 0 || len(tokens) == 0 {
		return nil
	}
	// A comprehension binds its names after their use.
	if loop := tokens.outermost(func(i int) bool { return tokens[i].isName("for") }); tokens.at(loop).isName("for") {
		f.loop(tokens[loop+1:])
		tokens = tokens[:loop]
	}
	for len(tokens) > 0 {
		end := tokens.expressionEnd()
		sources = append(sources, f.expression(tokens[:end])...)
		tokens = tokens[min(end+1, len(tokens)):]
	}
	const maxSources = 64
	return sources[:min(len(sources), maxSources)]
}

// expression leaves out what only decides: a condition, or the sides of a comparison.
func (f *flow) expression(e tokenList) (sources []Source) {
	find := func(passes func(i int) bool) (int, bool) {
		i := e.outermost(passes)
		return i, i < len(e) && !e[i].is(")]}")
	}
	isTernary := func(i int) bool { return e[i].is("?") && !e.at(i+1).is("?.") && !e.at(i-1).is("?") }
	if i, found := find(isTernary); found {
		return f.value(e[i+1:])
	}
	if i, found := find(func(i int) bool { return e[i].isName("if") }); found {
		otherwise, _ := find(func(i int) bool { return e[i].isName("else") })
		return append(f.value(e[:i]), f.value(e[min(otherwise+1, len(e)):])...)
	}
	if i, found := find(func(i int) bool { return e[i].is("&") || e[i].isName("and") }); found {
		return f.value(e[i+1:])
	}
	compares := func(i int) bool {
		isEquality := e[i].is("=") && e.at(i+1).is("=")
		return isEquality || e[i].is("!") || e[i].isName("in is not typeof defined exists keys length")
	}
	if _, found := find(func(i int) bool { return compares(i) && !e.at(i-1).is(".") }); found {
		return nil
	}
	for len(e) > 0 {
		var more []Source
		more, e = f.chain(e)
		sources = append(sources, more...)
	}
	return sources
}

// chain reads an operand with its members, calls and indexes.
func (f *flow) chain(e tokenList) (sources []Source, rest tokenList) {
	name := ""
	t := e[0]
	switch {
	case t.is("([{"):
		sources = f.value(e.inside())
		e = e[len(e.inside())+1:]
	case t.kind == stringToken:
		inserted := t.inserted
		if start := strings.Index(t.value, "$ENV{"); start >= 0 {
			inserted = t.value[start:] // Perl needs no braces around it.
		}
		for code := range strings.SplitSeq(inserted, "\n") {
			sources = append(sources, f.value(tokensOf(f.language, code, f.unknown))...)
		}
	case t.kind == nameToken:
		name = t.value
		sources = f.member(f.variables[name], name, true)
	default:
		return nil, e[1:]
	}
	for e = e[min(1, len(e)):]; len(e) > 0; e = e[min(1, len(e)):] {
		isPerlIndex := e[0].is("{") && name == "$ENV"
		switch {
		case e[0].is("?") && e.at(1).is("."):
			continue
		case e[0].is(".") && e.at(1).kind == nameToken && !strings.HasPrefix(e[1].value, "$"):
			e = e[1:]
			name = e[0].value
			sources = f.member(sources, name, e.at(1).is("("))
		case e[0].is("("):
			sources = f.call(sources, name, e.inside())
			e = e[len(e.inside())+1:]
		case e[0].is("["), isPerlIndex:
			sources = indexed(sources, e.inside(), isPerlIndex)
			e = e[len(e.inside())+1:]
		default:
			return sources, e
		}
	}
	return sources, nil
}

// member returns the value of a name after a dot. What a call does to it is left to [flow.call].
func (f *flow) member(of []Source, name string, isCalled bool) []Source {
	switch {
	case len(of) == 0 && program.Lists(environments, name):
		return []Source{{}}
	case name == "stdin":
		return []Source{{File: "/dev/stdin"}}
	case isCalled || program.Lists(keepers, name):
		return of
	case program.Lists("length size keys", name):
		return nil
	}
	return withKey(of, name)
}

func (f *flow) call(on []Source, name string, arguments tokenList) []Source {
	first := arguments.at(0)
	switch {
	case program.Lists("get getenv fetch", name):
		return indexed(on, arguments, false)
	case name == "dotenv_values":
		return []Source{{File: arguments.firstString(".env")}}
	case program.Lists(fileReaders, name) && len(on) == 0 && len(arguments) > 0:
		file := arguments.firstString("")
		if !strings.ContainsAny(file, "./") {
			return nil // It is a module, or is computed.
		}
		return []Source{{File: file}}
	case name == "map":
		return f.value(arguments[max(0, slices.IndexFunc(arguments, func(t token) bool { return t.is(">") })):])
	case program.Lists("list sorted join", name) && isEnvironment(arguments):
		return nil // These take its names alone.
	case program.Lists(passers, name):
		return append(slices.Clone(on), f.value(arguments)...)
	case program.Lists(keepers, name), name == "split" && first.value == "\n":
		return on
	}
	return nil
}

func isEnvironment(e tokenList) bool { return e.at(len(e) - 1).isName("environ") }

// indexed returns a member. An index that is computed may be any, and a slice is taken for a mask.
func indexed(of []Source, index tokenList, isBare bool) []Source {
	first := index.at(0)
	switch {
	case first.kind == stringToken || (isBare && !strings.HasPrefix(first.value, "$")):
		return withKey(of, first.value)
	case slices.ContainsFunc(index, func(t token) bool { return t.is(":") }):
		return nil
	}
	return of
}

func withKey(of []Source, key string) []Source {
	keyed := slices.Clone(of)
	for i := range keyed {
		if keyed[i].File == "" {
			keyed[i].Key = cmp.Or(keyed[i].Key, key)
		} else {
			keyed[i].Key = key // The last of a path names the value.
		}
	}
	return keyed
}
