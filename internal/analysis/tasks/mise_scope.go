package tasks

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/template"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// miseScope holds what the templates of one task see.
type miseScope struct {
	*miseRun
	root       string
	env, vars  []string // NAME=value
	parameters []parameter
	// values is nil while the parameters are being collected.
	values map[string][]string
	// unnamed counts the calls of arg() without a name.
	unnamed int
}

func (m *miseRun) newScope(task miseTask, args, given []string) *miseScope {
	s := &miseScope{miseRun: m}
	for _, config := range m.configs {
		s.root = config.root
		s.define(&s.vars, config.Get("vars"))
		s.define(&s.env, config.Get("env"))
		s.extendPath(config.Get("env"))
	}
	s.root = task.root
	s.define(&s.vars, task.Get("vars"))
	s.define(&s.env, task.Get("env"))
	s.extendPath(task.Get("env"))
	s.env = append(s.env, given...)
	s.env = append(s.env,
		"MISE_TASK_NAME="+task.name,
		"MISE_PROJECT_ROOT="+task.root,
		"MISE_CONFIG_ROOT="+task.root,
		"MISE_ORIGINAL_CWD="+m.workDir,
	)
	s.parameters = usageParameters(cmp.Or(task.usage, task.Get("usage").Str()))
	// A first pass finds the parameters that calls such as arg() declare.
	for _, command := range stringsOf(fieldOr(task.Value, "run")) {
		s.fill(command)
	}
	s.unnamed = 0
	s.values = bind(s.parameters, args)
	for _, each := range s.parameters {
		s.env = append(s.env, "usage_"+each.variable()+"="+strings.Join(s.values[each.name], " "))
	}
	return s
}

// define adds the variables of a table, or of a list of them. The member _ holds directives.
func (s *miseScope) define(settings *[]string, tables *jsondoc.Value) {
	for _, table := range oneOrMany(tables) {
		for name, value := range table.Members() {
			if given := fieldOr(value, "value"); name != "_" && given != nil {
				*settings = append(*settings, name+"="+s.fill(template.Text(given)))
			}
		}
	}
}

// extendPath puts the folders of the directive _.path before those that PATH has.
func (s *miseScope) extendPath(tables *jsondoc.Value) {
	for _, table := range oneOrMany(tables) {
		for _, folder := range slices.Backward(stringsOf(fieldOr(table.Get("_", "path"), "path"))) {
			rest, _ := settingIn(s.env, "PATH")
			s.env = append(s.env, "PATH="+s.within(s.root, s.fill(folder))+":"+cmp.Or(rest, effect.Unknown))
		}
	}
}

func (s *miseScope) scope() template.Scope {
	return template.Scope{Variable: s.variable, Function: s.function}
}

func (s *miseScope) fill(text string) string {
	filled := template.Jinja(text, s.scope())[0].Text
	if !s.spend(len(text) + len(filled)) {
		return effect.Unknown
	}
	return filled
}

func (s *miseScope) variable(path string) *jsondoc.Value {
	table, name, _ := strings.Cut(path, ".")
	switch table {
	case "config_root":
		return template.String(s.root)
	case "cwd":
		return template.String(s.workDir)
	case "env":
		return s.environment(name)
	case "usage":
		return s.argument(name)
	case "vars":
		if value, isSet := settingIn(s.vars, name); isSet {
			return template.String(value)
		}
		return template.MaybeSet()
	default:
		return template.Unknown()
	}
}

func (s *miseScope) environment(name string) *jsondoc.Value {
	if value, isSet := settingIn(s.env, name); isSet {
		return template.String(value)
	}
	if value, isSet := s.lookupEnv(name); isSet {
		return template.String(value)
	}
	return template.MaybeSet()
}

func (s *miseScope) argument(name string) *jsondoc.Value {
	at := slices.IndexFunc(s.parameters, func(p parameter) bool { return p.variable() == name })
	if at < 0 {
		return template.Unknown()
	}
	values := s.values[s.parameters[at].name]
	switch {
	case s.parameters[at].isSwitch:
		return template.Bool(slices.Contains(values, "true"))
	case s.parameters[at].takesRest:
		return template.List(values)
	case len(values) == 0:
		return nil
	default:
		return template.String(values[0])
	}
}

func (s *miseScope) function(name string, arguments map[string]*jsondoc.Value) *jsondoc.Value {
	switch name {
	case "arg", "option", "flag":
		return s.declared(name, arguments)
	case "get_env":
		if value := s.environment(arguments["name"].Str()); value.IsSet() {
			return value
		}
		return cmp.Or(arguments["default"], template.Unknown())
	case "os":
		return template.String(strings.Replace(s.Machine.OS, "darwin", "macos", 1))
	default:
		return template.Unknown()
	}
}

// declared returns the value of a parameter that a template declares by using it.
func (s *miseScope) declared(kind string, arguments map[string]*jsondoc.Value) *jsondoc.Value {
	p := parameter{
		name:      cmp.Or(template.Text(arguments["name"]), template.Text(arguments["i"])),
		isSwitch:  kind == "flag",
		takesRest: arguments["var"].True(),
		fallback:  template.Text(arguments["default"]),
	}
	if p.name == "" {
		p.name = strconv.Itoa(s.unnamed)
		s.unnamed++
	}
	if kind != "arg" {
		p.spellings = []string{"--" + p.name, "-" + arguments["short"].Str()}
	}
	isNew := !slices.ContainsFunc(s.parameters, func(other parameter) bool { return other.name == p.name })
	if s.values == nil && isNew && s.spend(len(s.parameters)) {
		s.parameters = append(s.parameters, p)
	}
	if p.isSwitch {
		return template.Bool(slices.Contains(s.values[p.name], "true"))
	}
	return template.String(effect.Join(s.values[p.name]))
}

// usageParameters reads lines such as: flag "-s --stage <stage>" default="dev".
func usageParameters(usage string) (parameters []parameter) {
	for line := range strings.Lines(usage) {
		words := splitWords(line)
		if len(words) < 2 || (words[0] != "arg" && words[0] != "flag") {
			continue
		}
		p := parameter{isSwitch: words[0] == "flag", takesRest: strings.Contains(words[1], "...")}
		for part := range strings.FieldsSeq(words[1]) {
			if part[0] == '-' {
				p.spellings = append(p.spellings, part)
				p.name = strings.TrimLeft(part, "-")
			} else {
				p.isSwitch = false
				p.name = cmp.Or(p.name, strings.Trim(part, "<>[]."))
			}
		}
		fallback, _ := settingIn(words, "default")
		p.fallback = strings.TrimPrefix(fallback, "#")
		p.takesRest = p.takesRest || slices.Contains(words, "var=#true")
		parameters = append(parameters, p)
	}
	return parameters
}
