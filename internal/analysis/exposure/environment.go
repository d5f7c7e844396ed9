package exposure

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/credential"
	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// An environment is a list of NAME=value, in which the last of a name holds.

const listNames = "list the names alone with `cut -d= -f1`"

// ownEnvironment returns the environment that the agent's shell starts with.
func (t *tracer) ownEnvironment() []string {
	if !t.knowsEnvironment {
		t.knowsEnvironment = true
		for _, setting := range t.machine.Env {
			name, value, _ := strings.Cut(setting, "=")
			for _, found := range credential.InVariable(name, value) {
				t.note(secret{value: found, name: name, place: "from the environment", hint: testVariable})
			}
		}
	}
	return slices.Clip(t.machine.Env)
}

// Variable implements [effect.Observer].
func (t *tracer) Variable(run int, name string) (string, bool) {
	value, found := lookUp(t.given(run), name)
	return value, found && !effect.HasMarks(value)
}

func lookUp(environment []string, name string) (string, bool) {
	for _, setting := range slices.Backward(environment) {
		if own, value, _ := strings.Cut(setting, "="); own == name {
			return value, true
		}
	}
	return "", false
}

// given returns the environment that a run gives to what it starts, without what the line's shells set.
func (t *tracer) given(index int) []string {
	if index < 0 {
		return t.ownEnvironment()
	}
	if _, isKnown := t.environments[index]; !isKnown {
		t.environments[index] = t.inheritedAndLoaded(index)
	}
	return t.environments[index]
}

func (t *tracer) inheritedAndLoaded(index int) []string {
	run := &t.Runs[index]
	outer := t.given(run.Parent)
	environment := outer
	switch {
	case run.Is("env") && run.Has("-i"), run.Is("docker run"), run.Is("podman run"):
		environment = nil
	case run.Trait(program.Elsewhere):
		environment = t.sampleOfElsewhere(run)
	}
	risks := run.Risks()
	if risks == nil || risks.Loads == nil {
		return environment
	}
	loads := risks.Loads
	if loads.Store && (loads.Needs == "" || does.Gives(run, loads.Needs)) {
		environment = slices.Concat(environment, t.sampleEnvironment("the secrets that "+run.Name+" loads", ""))
	}
	for _, name := range loadedFiles(run) {
		environment = slices.Concat(environment, t.settingsIn(t.machine.Abs(run.WorkDir, name)))
	}
	for _, setting := range does.Values(run, loads.Sets) {
		if value, isPassedOn := lookUp(outer, setting); isPassedOn {
			setting += "=" + value
		}
		environment = append(slices.Clip(environment), setting)
	}
	return environment
}

// sampleOfElsewhere also has the names that the line uses, which is all that a shell there could ask for.
func (t *tracer) sampleOfElsewhere(run *effect.Run) []string {
	what := "the variables of a container"
	if run.Handler == program.HandleLogin {
		what = "the variables of another machine"
	}
	return t.sampleEnvironment(what, "ask for one harmless name with `printenv NAME`, or "+listNames)
}

func loadedFiles(run *effect.Run) []string {
	loads := run.Risks().Loads
	if files := does.Values(run, loads.Options); files != nil {
		return files
	}
	return strings.Fields(loads.Default)
}

// settingsIn returns the variables of a file, if any of them is a credential.
func (t *tracer) settingsIn(name string) (environment []string) {
	text, _ := t.File(name, false)
	for line := range strings.Lines(text) {
		key, value, isSetting := credential.CutSetting(line)
		if isSetting && !strings.HasPrefix(line, "#") {
			environment = append(environment, key+"="+value)
		}
	}
	return environment
}

// environmentOf returns a command's environment. With all, it also has the variables that are not exported.
func (t *tracer) environmentOf(index int, all bool) []string {
	run := &t.Runs[index]
	environment := slices.Clone(t.given(index))
	var names []string
	if run.Variables != nil {
		names = run.Variables.Names()
	}
	for _, name := range append(names, run.Values("--unset")...) {
		setting := run.Setting(name)
		isUnset := run.Is("env") && slices.Contains(run.Values("--unset"), name)
		if !setting.Assigned && !isUnset {
			continue
		}
		_, isInherited := lookUp(environment, name)
		environment = slices.DeleteFunc(environment, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		isExported := setting.Exported || isInherited
		if !isUnset && (all || isExported) {
			environment = append(environment, name+"="+setting.Value)
		}
	}
	return append(environment, run.Invocation.Assignments...)
}

// printedEnvironment is what env or printenv prints.
func (t *tracer) printedEnvironment(index int) string {
	run := &t.Runs[index]
	environment := t.environmentOf(index, false)
	names := append(run.Values("-p"), run.Positionals()...)
	if len(names) == 0 {
		return textOf(environment)
	}
	var values []string
	for _, name := range names {
		value, _ := lookUp(environment, name)
		values = append(values, value)
	}
	return textOf(values)
}

// listsVariables reports whether set, export or declare prints variables, and sets none.
func listsVariables(run *effect.Run) bool {
	if run.Name == "set" || run.Has("-f", "-F") {
		return len(run.Argv) == 1
	}
	return len(run.Operands) == 0 || (run.Name == "declare" && run.Has("-p"))
}

func (t *tracer) printedVariables(index int) string {
	run := &t.Runs[index]
	environment := t.environmentOf(index, run.Name != "export" && !run.Has("-x"))
	isOther := func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return len(run.Operands) > 0 && !slices.Contains(run.Positionals(), name)
	}
	environment = slices.DeleteFunc(environment, isOther)
	for i, setting := range environment {
		switch run.Name {
		case "compgen":
			environment[i], _, _ = strings.Cut(setting, "=")
		case "declare", "export":
			environment[i] = "declare -x " + setting
		}
	}
	return textOf(environment)
}
