package justfile

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// task is a recipe of a justfile.
type task struct {
	name   string
	place  recipe.Place
	module *module
	// depth counts the imports that lead to it.
	depth      int
	attributes attributes
	quiet      bool
	parameters []parameter
	// before and after are its dependencies on each side of &&.
	before, after []dependency
	// body is parsed only if the recipe runs.
	body      string
	bodyPlace recipe.Place
}

type parameter struct {
	name     string
	exported bool
	// variadic is "*" or "+" for one that takes all remaining arguments.
	variadic string
	fallback *expression
}

type dependency struct {
	path      []string
	arguments []*expression
}

type assignment struct {
	name     string
	value    *expression
	exported bool
	eager    bool
	file     string
	depth    int
	// variants is its value, once that is worked out.
	variants []recipe.Variant
	sources  []recipe.Command
	started  bool
}

type alias struct {
	name    string
	place   recipe.Place
	path    []string
	private bool
}

// attribute is one such as [arg("name", long="name")]. A keyword without a value has a nil one.
type attribute struct {
	name      string
	arguments []*expression
	keywords  map[string]*expression
}

type attributes []attribute

func (list attributes) find(name string) *attribute {
	if i := slices.IndexFunc(list, func(a attribute) bool { return a.name == name }); i >= 0 {
		return &list[i]
	}
	return nil
}

func (list attributes) has(name string) bool { return list.find(name) != nil }

// enables reports whether an item is meant for an operating system.
func (list attributes) enables(system string) bool {
	isLimited := false
	for _, a := range list {
		switch a.name {
		case "linux", "macos", "unix", "windows", "android", "dragonfly", "freebsd", "netbsd", "openbsd":
			isLimited = true
			if a.name == system || (a.name == "unix" && system != "windows") {
				return true
			}
		}
	}
	return !isLimited
}

// parser reads one file into a module.
type parser struct {
	scanner
	runner     *runner
	module     *module
	depth      int
	attributes attributes
}

// parse reads all items. One that cannot be read is skipped: a newer just may well know it.
func (p *parser) parse() {
	for p.rest != "" && p.Spend(recipe.ItemCost) {
		if p.atLineEnd() {
			p.restOfLine()
			continue
		}
		if p.accept("[") {
			p.list("]", p.attribute)
		} else {
			p.item()
			p.attributes = nil
		}
		if p.failed {
			p.runner.incomplete = true
			p.failed = false
			p.restOfLine()
			p.indentedLines()
		}
	}
}

func (p *parser) attribute() {
	a := attribute{name: p.name()}
	if p.accept(":") {
		a.arguments = append(a.arguments, p.expression())
	} else if p.accept("(") {
		a.keywords = map[string]*expression{}
		p.list(")", func() { p.attributeArgument(&a) })
	}
	p.attributes = append(p.attributes, a)
}

func (p *parser) attributeArgument(a *attribute) {
	argument := p.expression()
	switch {
	case argument.kind != variable || a.name != "arg":
		a.arguments = append(a.arguments, argument)
	case p.accept("="):
		a.keywords[argument.text] = p.expression()
	default:
		a.keywords[argument.text] = nil
	}
}

// item reads one. A keyword may also be the name of a recipe, so a reading that fails is tried again as that.
func (p *parser) item() {
	start := p.scanner
	if p.declaration() && !p.failed {
		return
	}
	p.scanner = start
	p.recipe()
}

// declaration reads an item that is no recipe, and reports whether there is one.
func (p *parser) declaration() bool {
	place := p.place
	keyword := p.name()
	if p.sees(":=") {
		return p.assignment(&assignment{name: keyword})
	}
	switch keyword {
	case "export", "eager":
		return p.assignment(&assignment{name: p.name(), exported: keyword == "export", eager: keyword == "eager"})
	case "unexport":
		p.name()
		return p.atLineEnd()
	case "alias":
		a := alias{name: p.name(), place: place, private: p.attributes.has("private")}
		p.expect(":=")
		a.path = p.namePath()
		if !p.failed {
			p.module.aliases = append(p.module.aliases, a)
		}
		return true
	case "set":
		return p.setting()
	case "import":
		return p.importFile()
	case "mod":
		return p.submodule()
	}
	return false
}

func (p *parser) assignment(a *assignment) bool {
	if !p.accept(":=") {
		return false
	}
	a.value = p.expression()
	a.file = p.place.File
	a.depth = p.depth
	a.exported = a.exported || p.attributes.has("export")
	if p.failed || !p.atLineEnd() {
		return false
	}
	old := p.module.variables[a.name]
	if old == nil {
		p.module.variableNames = append(p.module.variableNames, a.name)
	}
	if old == nil || p.replaces(old.file, old.depth) {
		p.module.variables[a.name] = a
	}
	return true
}

// replaces reports whether an item replaces one of the same name. A file's own come before those it imports.
func (p *parser) replaces(file string, depth int) bool {
	return p.depth < depth || file == p.place.File
}

func (p *parser) setting() bool {
	name := p.name()
	var values []*expression
	switch {
	case !p.accept(":="):
		values = append(values, p.node(variable, "true"))
	case p.accept("["):
		p.list("]", func() { values = append(values, p.expression()) })
	default:
		values = append(values, p.expression())
	}
	if p.failed || !p.atLineEnd() {
		return false
	}
	p.module.settings[name] = values
	return true
}

// fileName reads the path of an import or a module.
func (p *parser) fileName() (file string, found bool) {
	name := p.value()
	isString := name.kind == literal || name.kind == shellExpanded
	if p.failed || !isString || !p.atLineEnd() {
		return "", false
	}
	return p.runner.path(path.Dir(p.place.File), p.runner.evaluate(name, &scope{module: p.module})), true
}

func (p *parser) importFile() bool {
	optional := p.accept("?")
	file, found := p.fileName()
	if found {
		isRead := p.runner.read(p.module, file, p.depth+1)
		p.runner.incomplete = p.runner.incomplete || (!isRead && !optional)
	}
	return found
}

func (p *parser) submodule() bool {
	optional := p.accept("?")
	name := p.name()
	place := path.Join(path.Dir(p.place.File), name)
	candidates := []string{place + ".just"}
	if p.failed {
		return false
	}
	if !p.atLineEnd() {
		var found bool
		place, found = p.fileName()
		if !found {
			return false
		}
		candidates = []string{place}
	}
	candidates = append(candidates, path.Join(place, "mod.just"))
	child := p.runner.loadFirst(candidates, p.module)
	if child == nil {
		child = p.runner.loadIn(place, p.module)
	}
	if child == nil {
		p.runner.incomplete = p.runner.incomplete || !optional
		return true
	}
	child.name = name
	child.private = p.attributes.has("private")
	p.module.children = append(p.module.children, child)
	return true
}

func (p *parser) recipe() {
	t := &task{place: p.place, module: p.module, depth: p.depth, attributes: p.attributes}
	t.quiet = p.accept("@")
	t.name = p.name()
	for !p.failed && !p.accept(":") {
		t.parameters = append(t.parameters, p.parameter())
	}
	t.before = p.dependencies()
	if p.accept("&&") {
		t.after = p.dependencies()
	}
	if p.failed || !p.atLineEnd() {
		p.failed = true
		return
	}
	p.restOfLine()
	t.bodyPlace = p.place
	t.body = p.indentedLines()
	old := p.module.recipes[t.name]
	isNew := old == nil || p.replaces(old.place.File, old.depth)
	if isNew && t.attributes.enables(p.runner.system()) {
		p.module.recipes[t.name] = t
		p.module.recipeList = append(p.module.recipeList, t)
	}
}

func (p *parser) parameter() (param parameter) {
	if p.sees("*") || p.sees("+") {
		param.variadic = p.advance(1)
	}
	param.exported = p.accept("$")
	param.name = p.name()
	if p.accept("=") {
		param.fallback = p.value()
	}
	return param
}

func (p *parser) dependencies() (list []dependency) {
	for !p.failed && !p.atLineEnd() && !p.sees("&&") {
		if !p.accept("(") {
			list = append(list, dependency{path: p.namePath()})
			continue
		}
		p.brackets++
		d := dependency{path: p.namePath()}
		for !p.failed && !p.accept(")") {
			d.arguments = append(d.arguments, p.expression())
		}
		p.brackets--
		list = append(list, d)
	}
	return list
}

// indentedLines takes the lines that are indented or empty.
func (p *parser) indentedLines() string {
	start := p.rest
	for p.rest != "" && (isBlank(p.rest[0]) || p.rest[0] == '\n') {
		p.restOfLine()
	}
	return strings.TrimRight(start[:len(start)-len(p.rest)], " \t\n")
}
