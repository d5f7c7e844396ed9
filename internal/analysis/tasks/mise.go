package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
	"github.com/guardrail/guardrail/internal/analysis/tasks/template"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// miseRun is one call of mise run.
type miseRun struct {
	*reader
	workDir string
	// configs and tasks come in the order in which they override one another, weakest first.
	configs []miseConfig
	tasks   []miseTask
}

func (r *reader) mise() {
	isShort := r.subcommand() == "" && len(r.Operands) > 0
	if !isShort && r.subcommand() != "run" && r.subcommand() != "watch" {
		return
	}
	name, args := r.cutTask()
	own, _ := cutAtDashes(args)
	if r.wantsHelp() || slices.Contains(own, "--help") || r.Has("--dry-run", "-n", "--no-config") {
		return
	}
	m := &miseRun{reader: r, workDir: r.dirAfter("--cd")}
	dirs := slices.Collect(upwards(m.workDir))
	if len(dirs) > 0 && r.Machine.Home != "" && !slices.Contains(dirs, r.Machine.Home) {
		dirs = append(dirs, r.Machine.Home)
	}
	for _, dir := range slices.Backward(dirs) {
		m.loadFolder(dir, cmp.Or(strings.Join(r.Values("--env"), ","), r.getenv("MISE_ENV")))
	}
	words := append([]string{cmp.Or(name, "default")}, args...)
	for len(words) > 0 {
		end := slices.Index(words, ":::")
		if end < 0 {
			end = len(words)
		}
		m.start(withoutDashes(words[:end]), nil)
		words = words[min(end+1, len(words)):]
	}
}

// start runs the tasks that the first of some words names. It may be an alias or a glob.
func (m *miseRun) start(words, env []string) {
	if len(words) == 0 || effect.Fill(words[0], "") == "" {
		return
	}
	pattern := effect.Fill(words[0], "*")
	isDefined := slices.ContainsFunc(m.tasks, func(task miseTask) bool { return task.name == pattern })
	for _, task := range m.tasks {
		isAlias := !isDefined && slices.Contains(stringsOf(cmp.Or(task.Get("alias"), task.Get("aliases"))), pattern)
		matches := func(each string) bool { return glob.Name(each, task.name) }
		if isAlias || task.fileName == pattern || slices.ContainsFunc(alternatives(pattern), matches) {
			m.unsure(!effect.Known(words[0]), func() {
				m.once(slices.Concat([]string{task.name}, words[1:], env), func() { m.run(task, words[1:], env) })
			})
		}
	}
}

func (m *miseRun) run(task miseTask, args, given []string) {
	s := m.newScope(task, args, given)
	m.dependencies(s, task.Get("depends"))
	folder := s.fill(cmp.Or(task.Get("dir"), task.defaults.Get("dir")).Str())
	step := Step{Env: s.env, Dir: m.within(task.root, folder)}
	if file := cmp.Or(task.script, s.fill(task.Get("file").Str())); file != "" {
		step.Place = task.at(task.Value)
		step.Script = withArgs(effect.Quote(m.within(task.root, file)), args)
		m.add(step)
	}
	commands := oneOrMany(fieldOr(task.Value, "run"))
	for i, command := range commands {
		if command.Kind() == jsondoc.Object {
			m.call(s, command)
			continue
		}
		// The arguments go to the last command, unless the task declares them.
		var rest []string
		if i == len(commands)-1 && len(s.parameters) == 0 {
			rest = args
		}
		step.Place = task.at(command)
		m.command(step, task, template.Jinja(command.Str(), s.scope()), rest)
	}
	m.dependencies(s, task.Get("depends_post"))
}

// command runs a text in the shell, or in the interpreter that its first line or the task names.
func (m *miseRun) command(step Step, task miseTask, renderings []template.Rendering, args []string) {
	interpreter := splitWords(task.Get("shell").Str())
	firstLine, _, _ := strings.Cut(strings.TrimSpace(renderings[0].Text), "\n")
	named, hasShebang := strings.CutPrefix(firstLine, "#!")
	if hasShebang {
		interpreter = splitWords(named)
		step.Args = args
		args = nil
	}
	if !recipe.IsShell(interpreter) {
		for i, each := range renderings {
			renderings[i].Text = recipe.ShellText(interpreter, each.Text)
			if hasShebang {
				renderings[i].Text = effect.Join(interpreter) + " <<<" + effect.Quote(each.Text)
			}
		}
	}
	m.addRendered(step, renderings, args)
}

func (m *miseRun) dependencies(s *miseScope, list *jsondoc.Value) {
	if m.Has("--skip-deps") {
		return
	}
	for _, dependency := range oneOrMany(list) {
		m.call(s, dependency)
	}
}

// call starts other tasks. An entry is a command line, a list of words or a table.
func (m *miseRun) call(s *miseScope, entry *jsondoc.Value) {
	lines := append(stringsOf(fieldOr(entry, "task")), entry.Get("tasks").Strings()...)
	if entry.Kind() == jsondoc.List {
		lines = []string{effect.Join(lines)}
	}
	for _, line := range lines {
		words := splitWords(s.fill(withArgs(line, entry.Get("args").Strings())))
		env := settingsOf(nil, entry.Get("env"))
		for len(words) > 0 && isAssignment(words[0]) {
			env = append(env, words[0])
			words = words[1:]
		}
		m.start(words, env)
	}
}

func (r *reader) listMise() (tasks []Task) {
	m := &miseRun{reader: r}
	m.loadFolder(r.Dir, "")
	for _, task := range m.tasks {
		if !task.Get("hide").True() && !strings.HasPrefix(task.name, "-") {
			words := []string{"mise", "run", task.name}
			tasks = append(tasks, Task{Place: task.at(task.Value), Name: task.name, Words: words})
		}
	}
	return tasks
}
