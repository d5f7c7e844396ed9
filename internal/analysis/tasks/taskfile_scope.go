package tasks

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
	"github.com/guardrail/guardrail/internal/analysis/tasks/template"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// taskScope holds the variables of one task of a Taskfile.
type taskScope struct {
	*taskRun
	task   *foundTask
	values map[string]*jsondoc.Value
	env    []string
	dir    string
}

// fileScope returns the variables of the root and of each file on the way to one that it includes.
func (t *taskRun) fileScope(file *taskfile) *taskScope {
	s := &taskScope{taskRun: t, dir: t.root.workDir, task: &foundTask{owner: file}}
	s.defineFiles()
	return s
}

func (s *taskScope) defineFiles() {
	file := s.task.owner
	s.values = map[string]*jsondoc.Value{
		"CLI_ARGS":         template.String(effect.Join(s.args)),
		"CLI_ARGS_LIST":    template.List(s.args),
		"CLI_FORCE":        template.Bool(s.Has("--force")),
		"MATCH":            template.List(s.task.matches),
		"ROOT_DIR":         template.String(s.root.workDir),
		"ROOT_TASKFILE":    template.String(s.root.file),
		"TASK":             template.String(file.prefix + s.task.name),
		"TASK_DIR":         template.String(file.workDir),
		"TASK_EXE":         template.String("task"),
		"TASKFILE":         template.String(file.file),
		"TASKFILE_DIR":     template.String(file.dir()),
		"USER_WORKING_DIR": template.String(s.Dir),
	}
	for _, setting := range s.given {
		name, value, _ := strings.Cut(setting, "=")
		s.values[name] = template.String(value)
	}
	var chain []*taskfile
	for ; file != nil; file = file.parent {
		chain = append(chain, file)
	}
	for _, each := range slices.Backward(chain) {
		s.define(each, each.Get("env"))
		s.define(each.parent, each.include.Get("vars"))
		s.define(each, each.Get("vars"))
	}
}

// newScope sets the variables in the order in which they override one another: the files', the caller's, its own.
func (t *taskRun) newScope(task *foundTask, given []jsondoc.Value) *taskScope {
	s := &taskScope{taskRun: t, dir: t.root.workDir, task: task}
	s.defineFiles()
	for i := range given {
		s.values[given[i].Name] = &given[i]
	}
	// The folder is needed by dynamic variables, and may itself use the others.
	s.dir = t.within(task.owner.workDir, s.fill(task.Get("dir").Str()))
	s.define(task.owner, task.Get("vars"))
	s.dir = t.within(task.owner.workDir, s.fill(task.Get("dir").Str()))
	s.export(t.root, t.root.Get("env"))
	if task.owner != t.root {
		s.export(task.owner, task.owner.Get("env"))
	}
	s.export(task.owner, task.Get("env"))
	return s
}

func (s *taskScope) define(file *taskfile, table *jsondoc.Value) {
	// The command line overrides the variables of the root, but not those of a task.
	isRoot := table == s.root.Get("vars")
	for name, value := range table.Members() {
		if given, isGiven := settingIn(s.given, name); isGiven && isRoot {
			s.values[name] = template.String(given)
			continue
		}
		evaluated := s.evaluate(file, name, value)
		s.values[name] = &evaluated
	}
}

// export adds a table to the environment. What is set there already stays.
func (s *taskScope) export(file *taskfile, table *jsondoc.Value) {
	for name, value := range table.Members() {
		if _, isSet := s.lookupEnv(name); !isSet {
			evaluated := s.evaluate(file, name, value)
			s.env = append(s.env, name+"="+template.Text(&evaluated))
		}
	}
}

// evaluate returns the value of a variable. The command of a dynamic one runs, and its output is mostly unknown.
func (s *taskScope) evaluate(file *taskfile, name string, value *jsondoc.Value) jsondoc.Value {
	result := *value
	switch {
	case value.Kind() == jsondoc.String:
		result.Text = s.fill(value.Text)
	case value.Get("sh") != nil:
		script := s.fill(value.Get("sh").Text)
		if !s.evaluated[script] {
			s.evaluated[script] = true
			s.add(Step{Place: file.at(value.Get("sh")), Script: s.newRun().ForOutput(script), Dir: s.dir})
		}
		result = *template.String(recipe.Printed(script, s.dir))
	case value.Get("ref") != nil:
		result = jsondoc.Value{Type: jsondoc.Null}
		if referred := template.GoValue(value.Get("ref").Text, s.scope()); referred != nil {
			result = *referred
		}
	case value.Get("map") != nil:
		result = *value.Get("map")
	case value.Kind() == jsondoc.List && s.spend(value.Len()):
		result.Items = slices.Clone(value.Items)
		for i := range result.Items {
			result.Items[i].Text = s.fill(result.Items[i].Text)
		}
	}
	result.Name = name
	return result
}

func (s *taskScope) scope() template.Scope {
	return template.Scope{Variable: s.variable, Function: s.function}
}

// fill returns the certain text of a template. Only a template counts as work, since each task sets all variables anew.
func (s *taskScope) fill(text string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	if !s.spend(len(text)) {
		return effect.Unknown
	}
	filled := template.Go(text, s.scope())[0].Text
	s.spend(len(filled))
	return filled
}

func (s *taskScope) variable(name string) *jsondoc.Value {
	if value := s.values[name]; value != nil {
		return value
	}
	if value, isSet := s.lookupEnv(name); isSet {
		return template.String(value)
	}
	if s.root.Get("dotenv") != nil || s.task.Get("dotenv") != nil {
		return template.MaybeSet()
	}
	return nil
}

func (s *taskScope) function(name string, arguments map[string]*jsondoc.Value) *jsondoc.Value {
	switch name {
	case "OS":
		return template.String(s.Machine.OS)
	case "exeExt":
		return template.String("") // It makes no difference to which program is meant.
	case "env":
		return template.String(s.getenv(arguments[""].Str()))
	default:
		return template.Unknown()
	}
}

// items returns what a "for" goes through. The files of a task and a matrix count as one unknown item.
func (s *taskScope) items(loop *jsondoc.Value) []*jsondoc.Value {
	if loop.Kind() == jsondoc.List {
		list := s.evaluate(s.task.owner, "", loop)
		return oneOrMany(&list)
	}
	if loop.Get("var") == nil {
		return oneOrMany(template.Unknown())
	}
	value := s.variable(loop.Get("var").Str())
	if value.Kind() == jsondoc.List {
		return oneOrMany(value)
	}
	if separator := loop.Get("split").Str(); separator != "" {
		return oneOrMany(template.List(strings.Split(template.Text(value), separator)))
	}
	return oneOrMany(template.List(strings.Fields(template.Text(value))))
}
