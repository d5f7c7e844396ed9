package justfile

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// scope is where an expression stands: in a module, and perhaps in a recipe.
type scope struct {
	module *module
	// parameters holds the words of each parameter of the recipe.
	parameters   map[string][]value
	isDependency bool
}

// evaluateModule works out the variables of a module and of those below it, as just does before any recipe runs.
func (r *runner) evaluateModule(m *module) {
	for _, name := range m.variableNames {
		a := m.variables[name]
		isNeeded := a.eager || a.exported || m.isOn("export")
		if isNeeded || !m.isOn("lazy") {
			r.valueOf(a, m)
		}
	}
	m.evaluated = true
	for _, child := range m.children {
		r.evaluateModule(child)
	}
}

// valueOf returns the value of a variable, which is worked out once.
func (r *runner) valueOf(a *assignment, m *module) value {
	if a.started {
		return orUnknown(a.variants)
	}
	a.started = true
	name := a.name
	for at := m; at.parent != nil; at = at.parent {
		name = at.name + "::" + name
	}
	if text, isOverridden := r.overrides[name]; isOverridden {
		a.variants = value{{Text: text}}
	} else {
		a.sources = r.Sources(func() {
			r.Afresh(func() { a.variants = r.versionsOf(a.value, &scope{module: m}) })
		})
	}
	return a.variants
}

// orUnknown stands in for a variable that is defined by itself.
func orUnknown(v value) value {
	if v == nil {
		return value{{Text: effect.Unknown}}
	}
	return v
}

func (r *runner) versionsOf(e *expression, s *scope) value {
	return r.Vary(func() string { return r.evaluate(e, s) })
}

func (r *runner) variable(name string, s *scope) string {
	if words, isParameter := s.parameters[name]; isParameter {
		texts := make([]string, len(words))
		for i, word := range words {
			texts[i] = r.Pick(word)
			r.Spend(recipe.ItemCost + len(texts[i]))
		}
		return strings.Join(texts, " ")
	}
	if a := s.module.variables[name]; a != nil {
		text := r.Pick(r.valueOf(a, s.module))
		r.UseSources(a.sources)
		return text
	}
	return effect.Unknown
}

func (r *runner) evaluate(e *expression, s *scope) string {
	if !r.Enter() {
		return effect.Unknown
	}
	text := r.Mask(func() string {
		switch e.kind {
		case shellExpanded:
			return r.expandAsShell(e.text)
		case backtick:
			if r.DryRun {
				return effect.Unknown
			}
			return r.output(e.text, nil, e.place, s)
		case variable:
			return r.variable(e.text, s)
		case call:
			return r.call(e, s)
		case choice:
			if r.compare(e, s) {
				return r.evaluate(e.operands[2], s)
			}
			return r.evaluate(e.operands[3], s)
		default:
			return e.text
		}
	})
	r.Leave()
	if !r.Spend(len(text)) {
		return ""
	}
	return text
}

func (r *runner) compare(e *expression, s *scope) bool {
	var left, right string
	r.Unseen(func() {
		left = r.evaluate(e.operands[0], s)
		right = r.evaluate(e.operands[1], s)
	})
	isNegated := e.text[0] == '!'
	if effect.Known(left) && effect.Known(right) {
		if !strings.Contains(e.text, "~") {
			return (left == right) != isNegated
		}
		if pattern := r.compile(right, left); pattern != nil {
			return pattern.MatchString(left) != isNegated
		}
	}
	question := e.operands[0].text + "\x00" + left + "\x00" + e.text[1:] + right
	return r.Decide(recipe.Condition{Text: question}) != isNegated
}

// compile returns a regular expression for use on a text. It is nil if Go does not know its syntax.
func (r *runner) compile(pattern, text string) *regexp.Regexp {
	if !r.Spend(len(pattern) * (recipe.FileCost + len(text))) {
		return nil
	}
	compiled, _ := regexp.Compile(pattern)
	return compiled
}

// expandAsShell fills in the ~ and the variables of a string such as x'~/$NAME'.
func (r *runner) expandAsShell(text string) string {
	if text == "~" || strings.HasPrefix(text, "~/") {
		text = r.Machine.Home + text[1:]
	}
	return os.Expand(text, func(reference string) string {
		name, fallback, _ := strings.Cut(reference, ":-")
		found, _ := r.Getenv(name)
		return cmp.Or(found, fallback, effect.Unknown)
	})
}

// output adds a command that runs for its output, and returns that.
func (r *runner) output(script string, args []string, place recipe.Place, s *scope) string {
	dir := r.dirOf(s.module)
	if !r.stopped {
		r.AddSource(recipe.Command{
			Place:       place,
			Script:      recipe.ShellText(r.shellOf(s.module), script),
			Args:        args,
			Env:         r.exports(s.module),
			Dir:         dir,
			Conditional: r.unconfirmed || r.InDoubt(),
		})
	}
	return r.MayPrint(script, dir)
}

// usually returns the one value of an expression, for a setting or an attribute.
func (r *runner) usually(e *expression, m *module) string {
	return r.Usually(func() string { return r.evaluate(e, &scope{module: m}) })
}

func (r *runner) texts(list []*expression, m *module) (texts []string) {
	for _, e := range list {
		texts = append(texts, r.usually(e, m))
	}
	return texts
}

// dirOf returns the folder in which a module's commands run.
func (r *runner) dirOf(m *module) string {
	dir := path.Dir(m.file)
	if m.parent == nil && r.Global {
		dir = r.projectDir()
	}
	if m.parent == nil && r.WorkingDir != "" {
		dir = r.WorkingDir
	}
	for _, below := range r.texts(m.settings["working-directory"], m) {
		dir = r.path(dir, below)
	}
	return dir
}

// projectDir returns the top of the repository that just is started in, or else that folder itself.
func (r *runner) projectDir() string {
	for dir := r.Dir; path.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
		if r.Machine.Exists(path.Join(dir, ".git")) {
			return dir
		}
	}
	return r.Dir
}

// shellOf returns the command that a module's lines are given to, or nil for the usual one.
func (r *runner) shellOf(m *module) []string {
	isWindows := r.system() == "windows"
	switch {
	case r.Shell != nil:
		return r.Shell
	case isWindows && m.settings["windows-shell"] != nil:
		return r.texts(m.settings["windows-shell"], m)
	case isWindows && m.isOn("windows-powershell"):
		return []string{"powershell.exe", "-NoLogo", "-Command"}
	}
	return r.texts(m.settings["shell"], m)
}

// exports returns the variables that a module and those above it export. A variable's own backticks get none of them.
func (r *runner) exports(m *module) []string {
	if m == nil {
		return nil
	}
	env := r.exports(m.parent)
	for _, name := range m.variableNames {
		a := m.variables[name]
		isExported := a.exported || m.isOn("export")
		if r.Spend(recipe.ItemCost) && isExported && m.evaluated {
			env = append(env, name+"="+r.usually(&expression{kind: variable, text: name}, m))
		}
	}
	return env
}
