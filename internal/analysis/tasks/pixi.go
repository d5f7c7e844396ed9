package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/tasks/template"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// pixiRun is one call of pixi run.
type pixiRun struct {
	*reader
	config document
}

func (r *reader) pixi() {
	name, args := r.cutTask()
	if r.subcommand() != "run" || name == "" || r.wantsHelp() || r.Has("--dry-run", "--executable") {
		return
	}
	start := r.dirAfter("--manifest-path")
	p := pixiRun{reader: r, config: r.nearestTool(start, "pixi", "pixi.toml "+pyprojectName)}
	if strings.HasSuffix(start, ".toml") {
		p.config = toolTable(r.load(start), "pixi")
	}
	if !p.config.exists() {
		return
	}
	environment := r.option("--environment")
	words := splitWords(name)
	switch {
	case len(words) > 0 && p.find(environment, words[0]) != nil:
		p.task(environment, words[0], append(words[1:], args...), nil)
	case len(words) > 1 && len(args) == 0:
		// One word is shell text.
		r.add(Step{Place: p.config.at(p.config.Value), Script: name, Dir: r.Dir})
	}
}

// find returns a task of an environment. Without one it may come from any feature.
func (p pixiRun) find(environment, name string) *jsondoc.Value {
	var tables []*jsondoc.Value
	for _, feature := range fieldOr(p.config.Get("environments", environment), "features").Strings() {
		tables = append(tables, p.config.Get("feature", feature))
	}
	tables = append(tables, p.config.Value)
	for _, feature := range p.config.Get("feature").Members() {
		tables = append(tables, feature)
	}
	for _, table := range tables {
		for platform, target := range table.Get("target").Members() {
			if task := target.Get("tasks", name); task != nil && p.isOn(platform) {
				return task
			}
		}
		if task := table.Get("tasks", name); task != nil {
			return task
		}
	}
	return nil
}

func (p pixiRun) isOn(platform string) bool {
	system, _, _ := strings.Cut(platform, "-")
	switch p.Machine.OS {
	case "windows":
		return system == "win"
	case "darwin":
		return system == "osx" || system == "unix"
	default:
		return system == "linux" || system == "unix"
	}
}

// task runs a task. The named arguments are NAME=value settings.
func (p pixiRun) task(environment, name string, args, named []string) {
	task := p.find(environment, name)
	p.once(slices.Concat([]string{environment, name}, args, named), func() {
		scope, rest := pixiScope(task, args, named)
		fill := func(text string) string { return template.Jinja(text, scope)[0].Text }
		dependencies := cmp.Or(task.Get("depends-on"), task.Get("depends_on"))
		command := fieldOr(task, "cmd")
		if task.Kind() == jsondoc.List {
			dependencies = task
			command = nil
		}
		if !p.Has("--skip-deps") {
			for _, dependency := range oneOrMany(dependencies) {
				p.dependency(environment, dependency, fill)
			}
		}
		if command == nil {
			return
		}
		env := settingsOf([]string{"PIXI_PROJECT_ROOT=" + p.config.dir(), "INIT_CWD=" + p.Dir}, task.Get("env"))
		step := Step{Place: p.config.at(command), Env: env, Dir: p.within(p.config.dir(), task.Get("cwd").Str())}
		p.addRendered(step, template.Jinja(strings.Join(stringsOf(command), " "), scope), rest)
	})
}

func (p pixiRun) dependency(environment string, dependency *jsondoc.Value, fill func(string) string) {
	var args, named []string
	for arg := range dependency.Get("args").Elements() {
		if arg.Kind() == jsondoc.String {
			args = append(args, fill(arg.Text))
		}
		for name, value := range arg.Members() {
			named = append(named, name+"="+fill(value.Text))
		}
	}
	environment = cmp.Or(dependency.Get("environment").Str(), environment)
	p.task(environment, fieldOr(dependency, "task").Str(), args, named)
}

// pixiScope gives the arguments that a task declares their values, and returns those that go at its end.
func pixiScope(task *jsondoc.Value, args, named []string) (scope template.Scope, rest []string) {
	var parameters []parameter
	for arg := range task.Get("args").Elements() {
		name := fieldOr(arg, "arg").Str()
		given, _ := settingIn(named, name)
		parameters = append(parameters, parameter{name: name, fallback: cmp.Or(given, arg.Get("default").Str())})
	}
	rest = args
	if len(parameters) > 0 {
		args, rest = cutAtDashes(args)
	}
	values := bind(parameters, args)
	scope.Variable = func(name string) *jsondoc.Value {
		if !slices.ContainsFunc(parameters, func(p parameter) bool { return p.name == name }) {
			return template.Unknown()
		}
		return template.String(strings.Join(values[name], " "))
	}
	scope.Function = func(string, map[string]*jsondoc.Value) *jsondoc.Value { return template.Unknown() }
	return scope, rest
}
