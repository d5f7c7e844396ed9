package justfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// ranKey is a recipe with its arguments. Each runs only once.
type ranKey struct {
	task      *task
	arguments string
}

// run adds the commands of a recipe and of its dependencies.
func (r *runner) run(call invocation, isDependency bool) {
	if call.task == nil || r.stopped {
		return
	}
	key := ranKey{task: call.task, arguments: call.argumentText()}
	size := len(key.arguments) + len(call.parameters) + len(call.attributes)
	if !r.Spend(size) || r.ran[key] || !r.Enter() {
		return
	}
	defer r.Leave()
	r.ran[key] = true
	// Whether the question gets a yes depends on the standard input.
	r.unconfirmed = r.unconfirmed || (call.attributes.has("confirm") && !r.Confirmed)
	s := r.scopeOf(call)
	s.isDependency = isDependency
	r.runDependencies(call.before, s)
	r.runBody(call.task, s)
	// The dependencies after && run even if they have run before.
	if call.after != nil {
		outer := r.ran
		r.ran = map[ranKey]bool{key: true}
		r.runDependencies(call.after, s)
		r.ran = outer
	}
}

func (call invocation) argumentText() string {
	var text strings.Builder
	for i, words := range call.arguments {
		for _, variant := range slices.Concat(words...) {
			fmt.Fprintf(&text, "%d%q", i, variant.Text)
		}
	}
	return text.String()
}

func (r *runner) scopeOf(call invocation) *scope {
	s := &scope{module: call.module, parameters: map[string][]value{}}
	for i, p := range call.parameters {
		words := call.arguments[i]
		if words == nil && p.fallback != nil {
			words = []value{r.versionsOf(p.fallback, s)}
		}
		s.parameters[p.name] = words
	}
	return s
}

func (r *runner) runDependencies(list []dependency, s *scope) {
	if r.NoDependencies {
		return
	}
	for _, d := range list {
		if r.Spend(len(s.module.aliases) + len(s.module.children)) {
			r.run(r.dependencyCall(d, s), true)
		}
	}
}

// bodyLine is a line of a recipe.
type bodyLine struct {
	*expression
	// source is the line as it is written, without the recipe's indentation.
	source string
}

func (r *runner) bodyOf(t *task) (lines []bodyLine) {
	s := scanner{Run: r.Run, rest: t.body, place: t.bodyPlace}
	indent := ""
	for s.rest != "" && r.Spend(recipe.ItemCost) {
		source, _, _ := strings.Cut(s.rest, "\n")
		r.Spend(len(source))
		if indent == "" && strings.TrimSpace(source) == "" {
			s.restOfLine()
			continue
		}
		if indent == "" {
			indent = indentOf(source)
		}
		s.rest = strings.TrimPrefix(s.rest, indent)
		line := bodyLine{expression: s.line(), source: strings.TrimPrefix(source, indent)}
		// What cannot be read is at the end of the line, since the reading stops there.
		if s.failed {
			line.operands[len(line.operands)-1] = s.node(literal, effect.Unknown)
			s.failed = false
		}
		lines = append(lines, line)
		s.restOfLine()
	}
	return lines
}

func (r *runner) runBody(t *task, s *scope) {
	lines := r.bodyOf(t)
	if len(lines) == 0 {
		return
	}
	command := r.commandFor(t, s)
	if strings.HasPrefix(lines[0].source, "#!") || t.attributes.has("script") {
		r.runScript(t, lines, command, s)
		return
	}
	for len(lines) > 0 {
		isComment := strings.HasPrefix(lines[0].source, "#") && t.module.isOn("ignore-comments")
		count := 1
		for !isComment && count < len(lines) && strings.HasSuffix(lines[count-1].source, `\`) {
			count++
		}
		if !isComment {
			r.runLine(t, lines[:count], command, s)
		}
		lines = lines[count:]
	}
}

// commandFor returns what all commands of a recipe have in common.
func (r *runner) commandFor(t *task, s *scope) recipe.Command {
	m := t.module
	command := recipe.Command{Dir: r.dirOf(m), Env: r.exports(m), Conditional: r.unconfirmed}
	if a := t.attributes.find("working-directory"); a != nil && len(a.arguments) == 1 {
		command.Dir = r.path(command.Dir, r.usually(a.arguments[0], m))
	} else if t.attributes.has("no-cd") || m.isOn("no-cd") {
		command.Dir = r.Dir
	}
	for _, a := range t.attributes {
		if a.name == "env" && len(a.arguments) == 2 {
			command.Env = append(command.Env, strings.Join(r.texts(a.arguments, m), "="))
		}
	}
	isPositional := m.isOn("positional-arguments") || t.attributes.has("positional-arguments")
	for _, p := range t.parameters {
		var words []string
		for _, word := range s.parameters[p.name] {
			words = append(words, r.Usually(func() string { return r.Mask(func() string { return r.Pick(word) }) }))
		}
		if p.exported || m.isOn("export") {
			command.Env = append(command.Env, p.name+"="+strings.Join(words, " "))
		}
		if isPositional {
			command.Args = append(command.Args, words...)
		}
	}
	return command
}

// runLine adds a line, with the lines that continue it.
func (r *runner) runLine(t *task, lines []bodyLine, command recipe.Command, s *scope) {
	signs := "@-"
	if t.module.isOn("guards") {
		signs += "?"
	}
	source := lines[0].source
	prefix := source[:len(source)-len(strings.TrimLeft(source, signs))]
	isQuiet := strings.Contains(prefix, "@") != t.quiet || t.module.isOn("quiet")
	joined := func() string {
		var text strings.Builder
		for i, line := range lines {
			part := r.evaluate(line.expression, s)
			if i > 0 {
				part = strings.TrimPrefix(part, indentOf(line.source))
			}
			if strings.HasSuffix(line.source, `\`) {
				part = strings.TrimSuffix(part, `\`)
			}
			text.WriteString(part)
		}
		return strings.TrimPrefix(text.String(), prefix)
	}
	command.Place = lines[0].place
	r.WithOutput(recipe.OutputIn(source, isQuiet), func() {
		r.Versions(joined, func(script string) {
			if strings.TrimSpace(script) != "" {
				r.add(command, recipe.ShellText(r.shellOf(t.module), script))
			}
		})
	})
}

// runScript adds a recipe that is one script.
func (r *runner) runScript(t *task, lines []bodyLine, command recipe.Command, s *scope) {
	whole := func() string {
		var text strings.Builder
		for _, line := range lines {
			output := recipe.OutputIn(line.source, true)
			r.WithOutput(output, func() { text.WriteString(r.evaluate(line.expression, s)) })
			text.WriteByte('\n')
		}
		return text.String()
	}
	command.Place = lines[0].place
	r.Versions(whole, func(script string) {
		interpreter := r.interpreterOf(t, script)
		if recipe.IsShell(interpreter) {
			r.add(command, script)
			return
		}
		end := "END"
		for strings.Contains(script, end) {
			end += end
		}
		r.add(command, effect.Join(interpreter)+" <<'"+end+"'\n"+script+end)
	})
}

func (r *runner) interpreterOf(t *task, script string) []string {
	a := t.attributes.find("script")
	switch {
	case a == nil:
		first, _, _ := strings.Cut(script, "\n")
		return strings.Fields(strings.TrimPrefix(first, "#!"))
	case a.arguments != nil:
		return r.texts(a.arguments, t.module)
	}
	return r.texts(t.module.settings["script-interpreter"], t.module)
}

func (r *runner) add(command recipe.Command, script string) {
	if !r.DryRun && !r.stopped {
		command.Script = script
		r.Add(command)
	}
}
