package tasks

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

const pyprojectName = "pyproject.toml"

// toolTable returns a tool's table of pyproject.toml, or all of a file that is the tool's own.
func toolTable(d document, tool string) document {
	if strings.HasSuffix(d.file, pyprojectName) || d.Get("tool", tool) != nil {
		return d.below("tool", tool)
	}
	return d
}

// nearestTool returns the nearest table of a tool, from one of some blank-separated files.
func (r *reader) nearestTool(dir, tool, names string) document {
	for at := range upwards(dir) {
		for name := range strings.FieldsSeq(names) {
			if table := toolTable(r.loadFirst(at, name), tool); table.exists() {
				return table
			}
		}
	}
	return document{}
}

// wordsOf returns the words of a command that is written as a list or as one string.
func wordsOf(command *jsondoc.Value) []string {
	if command.Kind() == jsondoc.List {
		return command.Strings()
	}
	return splitWords(command.Str())
}

// argsField gives {args} and {args:default} their text.
func argsField(field string, args []string) (string, bool) {
	name, fallback, _ := strings.Cut(field, ":")
	if len(args) == 0 {
		return fallback, name == "args"
	}
	return effect.Join(args), name == "args"
}

// rye reads rye run. It has no shell.
func (r *reader) rye() {
	if name, args := r.cutTask(); r.subcommand() == "run" && name != "" && !r.wantsHelp() {
		project := r.nearest(r.Dir, pyprojectName)
		if r.Has("--pyproject") {
			project = r.load(r.dirAfter("--pyproject"))
		}
		r.ryeScript(project.below("tool", "rye", "scripts"), name, args)
	}
}

func (r *reader) ryeScript(scripts document, name string, args []string) {
	r.once(append([]string{name}, args...), func() {
		script := scripts.Get(name)
		if script == nil {
			return
		}
		step := Step{Place: scripts.at(script), Env: settingsOf(nil, script.Get("env")), Dir: r.Dir}
		if words := wordsOf(fieldOr(script, "cmd")); len(words) > 0 {
			step.Script = effect.Join(append(words, args...))
			r.add(step)
		}
		for link := range script.Get("chain").Elements() {
			words := wordsOf(link)
			if len(words) > 0 && scripts.Get(words[0]) != nil {
				r.ryeScript(scripts, words[0], words[1:])
			} else {
				step.Script = effect.Join(words)
				r.add(step)
			}
		}
	})
}

// taskipy passes the words after the name of a task on to it.
func (r *reader) taskipy() {
	word, args := r.cutTask()
	if word == "" || r.wantsHelp() || r.Has("--list") {
		return
	}
	config := r.nearest(r.Dir, pyprojectName).below("tool", "taskipy")
	r.eachNamed(config.Get("tasks"), word, func(name string) {
		if config.Get("tasks", name) != nil {
			r.taskipyTask(config, "pre_"+name, nil)
			r.taskipyTask(config, name, args)
			r.taskipyTask(config, "post_"+name, nil)
		}
	})
}

func (r *reader) taskipyTask(config document, name string, args []string) {
	task := config.Get("tasks", name)
	if task == nil {
		return
	}
	setting := func(name string) *jsondoc.Value {
		if own := task.Get(name); own != nil {
			return own
		}
		return config.Get("settings", name)
	}
	script := fieldOr(task, "cmd").Str()
	if setting("use_vars").True() {
		variable := func(field string) (string, bool) {
			value := config.Get("variables", field)
			return fieldOr(value, "var").Str(), value != nil
		}
		script = fillBraces(fillBraces(script, variable), variable) // A variable may name another.
	}
	script = strings.TrimSpace(config.Get("settings", "runner").Str() + " " + script)
	dir := r.within(config.dir(), setting("cwd").Str())
	r.add(Step{Place: config.at(task), Script: withArgs(script, args), Dir: dir})
}

func (r *reader) listPython() []Task {
	project := r.loadFirst(r.Dir, pyprojectName)
	own := func(tool, names string) document {
		if d := toolTable(r.loadFirst(r.Dir, names), tool); d.exists() {
			return d
		}
		return project.below("tool", tool)
	}
	return slices.Concat(
		project.below("tool", "pdm", "scripts").tasks("pdm", "run"),
		project.below("tool", "rye", "scripts").tasks("rye", "run"),
		project.below("tool", "taskipy", "tasks").tasks("task"),
		own("poe", poeFiles).below("tasks").tasks("poe"),
		own("hatch", "hatch.toml").below("envs", "default", "scripts").tasks("hatch", "run"),
		own("pixi", "pixi.toml").below("tasks").tasks("pixi", "run"),
	)
}
