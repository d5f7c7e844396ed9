package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/template"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

const poeFiles = "poe_tasks.toml poe_tasks.yaml poe_tasks.json"

// poeRun is one call of poe. Tasks that are Python code are not followed.
type poeRun struct {
	*reader
	// configs holds the project's table, and then those that it includes.
	configs []poeConfig
}

type poeConfig struct {
	document
	workDir string
}

// poeCall is what a task gets from the one that starts it.
type poeCall struct {
	config    poeConfig
	args, env []string
	dir       string
}

func (r *reader) poe() {
	name, args := r.cutTask()
	if name == "" || r.wantsHelp() || r.Has("--dry-run") {
		return
	}
	root := r.nearestTool(r.dirAfter("--directory"), "poe", pyprojectName+" "+poeFiles)
	p := poeRun{reader: r, configs: []poeConfig{{document: root, workDir: root.dir()}}}
	env := []string{"POE_ROOT=" + root.dir(), "POE_PWD=" + r.Dir}
	for _, include := range oneOrMany(root.Get("include")) {
		included := toolTable(r.load(r.within(root.dir(), fieldOr(include, "path").Str())), "poe")
		workDir := r.within(root.dir(), include.Get("cwd").Str())
		p.configs = append(p.configs, poeConfig{document: included, workDir: workDir})
		env = p.withEnv(env, included.Get("env"))
	}
	env = p.withEnv(env, root.Get("env"))
	r.eachNamed(root.Get("tasks"), name, func(name string) { p.named(append([]string{name}, args...), env) })
}

// named runs the task that the first of some words names.
func (p poeRun) named(words, env []string) {
	if len(words) == 0 {
		return
	}
	for _, config := range p.configs {
		task := config.Get("tasks", words[0])
		for _, group := range config.Get("groups").Members() {
			task = cmp.Or(task, group.Get("tasks", words[0]))
		}
		if task != nil {
			call := poeCall{config: config, args: words[1:], env: env, dir: config.workDir}
			kind := cmp.Or(config.Get("default_task_type").Str(), "cmd")
			p.once(slices.Concat(words, env), func() { p.task(task, kind, call) })
			return
		}
	}
}

// task runs a task. kind is what it is if it is only a string.
func (p poeRun) task(task *jsondoc.Value, kind string, call poeCall) {
	if !p.spend(0) {
		return
	}
	body := func(name string) *jsondoc.Value {
		isShort := task.Kind() == jsondoc.String && name == kind
		if isShort || (task.Kind() == jsondoc.List && name == "sequence") {
			return task
		}
		return task.Get(name)
	}
	call = p.prepare(task, call)
	step := Step{Env: call.env, Dir: call.dir}
	if command := body("cmd"); command != nil {
		step.Place = call.config.at(command)
		step.Script = poeCommand(command.Str(), call.args)
		p.add(step)
	}
	if shell := body("shell"); shell != nil && !strings.Contains(task.Get("interpreter").Str(), "python") {
		step.Place = call.config.at(shell)
		step.Script = strings.ReplaceAll(shell.Str(), "$POE_EXTRA_ARGS", effect.Join(call.args))
		p.add(step)
	}
	if ref := body("ref"); ref != nil {
		p.named(append(splitWords(p.expand(ref.Str(), call.env)), call.args...), call.env)
	}
	p.choose(task, call)
	call.args = nil
	itemKind := cmp.Or(task.Get("default_item_type"), call.config.Get("default_array_item_task_type")).Str()
	for item := range cmp.Or(body("sequence"), body("parallel")).Elements() {
		p.task(item, cmp.Or(itemKind, "ref"), call)
	}
}

// prepare runs the tasks that a task needs, and sets its variables and its folder.
func (p poeRun) prepare(task *jsondoc.Value, call poeCall) poeCall {
	call.env = p.withEnv(call.env, task.Get("env"))
	if parameters := poeParameters(task.Get("args")); len(parameters) > 0 {
		named, rest := cutAtDashes(call.args)
		values := bind(parameters, named)
		for _, each := range parameters {
			call.env = append(slices.Clip(call.env), each.variable()+"="+strings.Join(values[each.name], " "))
		}
		call.args = rest
	}
	for _, dependency := range task.Get("deps").Strings() {
		p.named(splitWords(p.expand(dependency, call.env)), call.env)
	}
	for name, source := range task.Get("uses").Members() {
		p.named(splitWords(p.expand(source.Str(), call.env)), call.env)
		call.env = append(slices.Clip(call.env), name+"="+effect.Unknown)
	}
	if folder := task.Get("cwd").Str(); folder != "" {
		call.dir = p.within(call.config.workDir, p.expand(folder, call.env))
	}
	return call
}

// choose runs the case of a switch. It is known only where the control is one variable, or the platform.
func (p poeRun) choose(task *jsondoc.Value, call poeCall) {
	control := task.Get("control")
	if control == nil {
		return
	}
	p.task(control, "cmd", poeCall{config: call.config, env: call.env, dir: call.dir})
	expression := control.Get("expr").Str()
	value, isKnown := settingIn(call.env, strings.Trim(expression, "${}"))
	if expression == "sys.platform" && p.Machine.OS != "windows" {
		value = p.Machine.OS
		isKnown = true
	}
	isKnown = isKnown && effect.Known(value)
	cases := oneOrMany(task.Get("switch"))
	fits := func(each *jsondoc.Value) bool { return slices.Contains(stringsOf(each.Get("case")), value) }
	anyFits := slices.ContainsFunc(cases, fits)
	for _, each := range cases {
		isDefault := each.Get("case") == nil
		if !isKnown || fits(each) || (isDefault && !anyFits) {
			p.unsure(!isKnown, func() { p.task(each, "cmd", call) })
		}
	}
}

func (p poeRun) withEnv(env []string, table *jsondoc.Value) []string {
	for name, value := range table.Members() {
		text := p.expand(template.Text(fieldOr(value, "default")), env)
		if value.Kind() == jsondoc.Object {
			given, _ := settingIn(env, name)
			text = cmp.Or(given, p.getenv(name), text)
		}
		if p.spend(len(text)) {
			env = append(slices.Clip(env), name+"="+text)
		}
	}
	return env
}

// expand fills in each ${NAME} of a setting.
func (p poeRun) expand(text string, env []string) string {
	return fillBraces(strings.ReplaceAll(text, "${", "{$"), func(field string) (string, bool) {
		name, isVariable := strings.CutPrefix(field, "$")
		if value, isSet := settingIn(env, name); isSet {
			return value, isVariable
		}
		return cmp.Or(p.getenv(name), effect.Unknown), isVariable
	})
}

// poeCommand writes a command that may span lines, with comments between them.
func poeCommand(text string, args []string) string {
	var lines []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(" "+strings.TrimSpace(line), " # ")
		lines = append(lines, strings.TrimSuffix(line, `\`))
	}
	command := strings.Join(lines, "")
	placed := strings.NewReplacer("$POE_EXTRA_ARGS", effect.Join(args), "${POE_EXTRA_ARGS}", effect.Join(args))
	if strings.Contains(command, "POE_EXTRA_ARGS") {
		return placed.Replace(command)
	}
	return withArgs(command, args)
}

// poeParameters reads the arguments that a task declares: a list of names or of tables, or a table by name.
func poeParameters(declared *jsondoc.Value) (parameters []parameter) {
	if declared == nil {
		return nil
	}
	for i := range declared.Items {
		item := &declared.Items[i]
		each := parameter{
			name:      cmp.Or(fieldOr(item, "name").Str(), item.Name),
			spellings: item.Get("options").Strings(),
			isSwitch:  item.Get("type").Str() == "boolean",
			takesRest: item.Get("multiple").IsSet(),
			fallback:  strings.TrimPrefix(template.Text(item.Get("default")), "false"),
		}
		isPositional := item.Get("positional").True() || item.Get("positional").Str() != ""
		if len(each.spellings) == 0 && !isPositional {
			each.spellings = []string{"--" + each.name}
		}
		parameters = append(parameters, each)
	}
	return parameters
}
