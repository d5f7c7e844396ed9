package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/template"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// taskRun is one call of go-task. A task that may be up to date counts as one that runs.
type taskRun struct {
	*reader
	root *taskfile
	// given holds the NAME=value operands, and args the words after --.
	given, args []string
	// guard is shell text that has to succeed for the commands at hand to run.
	guard string
	// evaluated holds the sh commands of variables that have their step already.
	evaluated map[string]bool
}

func (r *reader) taskfile() {
	t := &taskRun{reader: r, evaluated: map[string]bool{}}
	operands, args := r.aroundDashes()
	t.args = args
	var names []string
	for _, operand := range operands {
		if strings.Contains(operand, "=") {
			t.given = append(t.given, operand)
		} else {
			names = append(names, operand)
		}
	}
	t.root = t.openRoot()
	if len(names) == 0 {
		names = []string{"default"}
	}
	// One name that is missing, or internal, stops them all.
	isRefused := func(name string) bool {
		task := t.find(t.root, name, 0)
		return effect.Known(name) && (task == nil || task.isInternal())
	}
	if !t.root.exists() || slices.ContainsFunc(names, isRefused) {
		r.taskipy()
		return
	}
	if r.wantsHelp() || r.Has("--list", "--list-all", "--summary", "--init", "--version", "--completion") {
		return
	}
	for _, name := range names {
		r.eachNamed(t.root.Get("tasks"), name, func(name string) { t.start(t.root, name, nil) })
	}
}

// start runs a task that a file names, with some variables.
func (t *taskRun) start(from *taskfile, name string, given []jsondoc.Value) {
	name, isAbsolute := strings.CutPrefix(name, ":")
	task := t.find(from, name, 0)
	if isAbsolute || task == nil {
		task = t.find(t.root, name, 0)
	}
	if task == nil || !t.isForThisPlatform(task.Value) {
		return
	}
	key := []string{task.owner.prefix, task.name, t.guard}
	for i := range given {
		key = append(key, given[i].Name, given[i].Text)
		for _, item := range given[i].Items {
			key = append(key, item.Name, item.Text)
		}
	}
	t.once(key, func() { t.run(task, given) })
}

func (t *taskRun) run(task *foundTask, given []jsondoc.Value) {
	s := t.newScope(task, given)
	for required := range task.Get("requires", "vars").Elements() {
		if s.variable(fieldOr(required, "name").Str()) == nil {
			return
		}
	}
	defer t.guarded(s, task.Value)()
	if !t.Has("--status") {
		for dependency := range task.Get("deps").Elements() {
			t.each(s, dependency, func() { t.call(s, dependency) })
		}
		for precondition := range task.Get("preconditions").Elements() {
			t.command(s, fieldOr(precondition, "sh"))
		}
	}
	// These run even in a dry run.
	for status := range task.Get("status").Elements() {
		t.command(s, status)
	}
	if t.Has("--status") {
		return
	}
	for _, entry := range oneOrMany(cmp.Or(fieldOr(task.Value, "cmds"), task.Get("cmd"))) {
		t.each(s, entry, func() { t.entry(s, entry) })
	}
}

func (t *taskRun) entry(s *taskScope, entry *jsondoc.Value) {
	entry = cmp.Or(entry.Get("defer"), entry)
	if entry.Get("task") != nil {
		t.call(s, entry)
	} else if !t.Has("--dry") {
		t.command(s, fieldOr(entry, "cmd"))
	}
}

func (t *taskRun) call(s *taskScope, entry *jsondoc.Value) {
	var given []jsondoc.Value
	for name, value := range entry.Get("vars").Members() {
		given = append(given, s.evaluate(s.task.owner, name, value))
	}
	owner := s.task.owner
	t.eachNamed(owner.Get("tasks"), s.fill(fieldOr(entry, "task").Str()), func(name string) {
		t.start(owner, name, given)
	})
}

func (t *taskRun) command(s *taskScope, command *jsondoc.Value) {
	if command.Kind() != jsondoc.String {
		return
	}
	renderings := template.Go(command.Text, s.scope())
	for i, each := range renderings {
		if t.guard != "" && strings.TrimSpace(each.Text) != "" {
			renderings[i].Text = "if " + t.guard + "; then " + each.Text + "\nfi"
		}
	}
	t.addRendered(Step{Place: s.task.owner.at(command), Env: s.env, Dir: s.dir}, renderings, nil)
}

// guarded adds the "if" of a task or an entry to the guard, and returns the function that takes it off again.
func (t *taskRun) guarded(s *taskScope, value *jsondoc.Value) (restore func()) {
	outer := t.guard
	if condition := strings.TrimSpace(s.fill(template.Text(value.Get("if")))); condition != "" {
		t.guard = strings.TrimPrefix(outer+" && { "+condition+"; }", " && ")
	}
	return func() { t.guard = outer }
}

// each reads an entry once, or for each item of its "for".
func (t *taskRun) each(s *taskScope, entry *jsondoc.Value, read func()) {
	if !t.isForThisPlatform(entry) {
		return
	}
	name := cmp.Or(entry.Get("for", "as").Str(), "ITEM")
	outer := s.values[name]
	items := []*jsondoc.Value{outer}
	if loop := entry.Get("for"); loop != nil {
		items = s.items(loop)
	}
	for _, item := range items {
		if !t.spend(0) {
			break
		}
		s.values[name] = item
		restore := t.guarded(s, entry)
		read()
		restore()
	}
	s.values[name] = outer
}

func (t *taskRun) isForThisPlatform(value *jsondoc.Value) bool {
	platforms := value.Get("platforms").Strings()
	return len(platforms) == 0 || slices.ContainsFunc(platforms, func(platform string) bool {
		system, _, _ := strings.Cut(platform, "/")
		// Any other word is a processor, which may be this one.
		return system == t.Machine.OS || !slices.Contains([]string{"linux", "darwin", "windows", "freebsd"}, system)
	})
}
