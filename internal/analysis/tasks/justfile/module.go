package justfile

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// module is a justfile with its imports.
type module struct {
	name     string
	private  bool
	file     string
	parent   *module
	children []*module
	// files holds its own file and those that it imports.
	files []string

	variables     map[string]*assignment
	variableNames []string
	recipes       map[string]*task
	recipeList    []*task
	aliases       []alias
	settings      map[string][]*expression
	// evaluated is set once its variables are worked out.
	evaluated bool
}

// load reads a justfile. It returns nil if there is none.
func (r *runner) load(file string, parent *module) *module {
	for above := parent; above != nil; above = above.parent {
		if above.file == file {
			return nil
		}
	}
	m := &module{
		file:      file,
		parent:    parent,
		variables: map[string]*assignment{},
		recipes:   map[string]*task{},
		settings:  map[string][]*expression{},
	}
	if !r.read(m, file, 0) {
		return nil
	}
	return m
}

func (r *runner) loadFirst(files []string, parent *module) *module {
	for _, file := range files {
		if m := r.load(file, parent); m != nil {
			return m
		}
	}
	return nil
}

// loadIn reads the justfile of a folder. The case of its name does not count.
func (r *runner) loadIn(dir string, parent *module) *module {
	usual := []string{path.Join(dir, "justfile"), path.Join(dir, "Justfile"), path.Join(dir, ".justfile")}
	if m := r.loadFirst(usual, parent); m != nil || !effect.Known(dir) {
		return m
	}
	for _, entry := range r.Machine.List(dir) {
		r.Spend(recipe.ItemCost)
		if strings.EqualFold(strings.TrimPrefix(entry.Name(), "."), "justfile") {
			return r.load(path.Join(dir, entry.Name()), parent)
		}
	}
	return nil
}

// search reads the justfile of a folder, or else the nearest one above it.
func (r *runner) search(dir string) *module {
	for effect.Known(dir) && path.IsAbs(dir) {
		m := r.loadIn(dir, nil)
		if m != nil || dir == "/" || dir == r.Ceiling {
			return m
		}
		dir = path.Dir(dir)
	}
	return nil
}

// read adds the items of a file to a module, and reports whether there is such a file.
func (r *runner) read(m *module, file string, depth int) bool {
	if slices.Contains(m.files, file) {
		return true
	}
	text, found := r.Text(file)
	if !found || !r.Enter() {
		return false
	}
	m.files = append(m.files, file)
	start := scanner{Run: r.Run, rest: text, place: recipe.Place{File: file, Line: 1}}
	p := parser{scanner: start, runner: r, module: m, depth: depth}
	p.parse()
	r.Leave()
	return true
}

func (m *module) child(name string) *module {
	if i := slices.IndexFunc(m.children, func(c *module) bool { return c.name == name }); i >= 0 {
		return m.children[i]
	}
	return nil
}

// descend returns the module that some names lead to, or nil.
func (m *module) descend(names []string) *module {
	for i := 0; m != nil && i < len(names); i++ {
		m = m.child(names[i])
	}
	return m
}

// find returns the recipe that a path such as db::reset names, or nil.
func (m *module) find(names []string) *task {
	last := len(names) - 1
	m = m.descend(names[:last])
	if m == nil {
		return nil
	}
	if t := m.recipes[names[last]]; t != nil {
		return t
	}
	for _, a := range m.aliases {
		if a.name != names[last] {
			continue
		}
		if owner := m.descend(a.path[:len(a.path)-1]); owner != nil {
			return owner.recipes[a.path[len(a.path)-1]]
		}
	}
	return nil
}

// defaultRecipe returns the recipe that runs when none is named, or nil.
func (m *module) defaultRecipe() *task {
	i := slices.IndexFunc(m.recipeList, func(t *task) bool { return t.attributes.has("default") })
	if i < 0 {
		i = slices.IndexFunc(m.recipeList, func(t *task) bool { return t.depth == 0 && m.recipes[t.name] == t })
	}
	if i < 0 {
		return nil
	}
	return m.recipeList[i]
}

// isOn reports whether a setting such as "set export" is on.
func (m *module) isOn(setting string) bool {
	values := m.settings[setting]
	return len(values) == 1 && values[0].text == "true"
}

// targets returns the public recipes and aliases of a module and of those below it.
func (m *module) targets(prefix string) (targets []recipe.Target) {
	add := func(name string, place recipe.Place, private bool) {
		if !private && !strings.HasPrefix(name, "_") {
			targets = append(targets, recipe.Target{Place: place, Name: prefix + name})
		}
	}
	for _, t := range m.recipeList {
		if m.recipes[t.name] == t {
			add(t.name, t.place, t.attributes.has("private"))
		}
	}
	for _, a := range m.aliases {
		add(a.name, a.place, a.private)
	}
	for _, child := range m.children {
		if !child.private {
			targets = append(targets, child.targets(prefix+child.name+"::")...)
		}
	}
	return targets
}
