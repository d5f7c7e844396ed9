package tasks

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

func stepsIn(m *machine.Machine, words ...string) ([]Step, error) {
	call := Call{Machine: m, Words: words, Dir: projectDir, Read: fromDisk(m), Variable: noVariables}
	call.Invocation = program.Parse(words)
	return Steps(call)
}

func machineWith(name, text string) *machine.Machine {
	files := &machine.Memory{}
	files.AddFile(path.Join(projectDir, name), []byte(text), 0o644)
	return &machine.Machine{FS: files, OS: "linux", Home: "/home/dev"}
}

func TestACycleEndsAndLosesNoStep(t *testing.T) {
	for _, c := range []struct{ command, file, text string }{
		{"task a", "Taskfile.yml", "tasks: {a: [{task: b}, rec], b: {deps: [a]}}"},
		{"task i:i:a", "Taskfile.yml", "includes: {i: .}\ntasks: {a: rec}"},
		{"mise run a", "mise.toml", `tasks = {a = {depends = "b", run = "rec"}, b.depends = "a"}`},
		{"composer a", "composer.json", `{"scripts": {"a": ["@b", "rec"], "b": "@a"}}`},
		{"deno task a", "deno.json", `{"tasks": {"a": {"command": "rec", "dependencies": ["a"]}}}`},
		{"pdm a", "pyproject.toml", `tool.pdm.scripts.a.composite = ["a", "rec"]`},
		{"poe a", "pyproject.toml", `tool.poe.tasks.a = ["a", {cmd = "rec"}]`},
		{"hatch run a", "hatch.toml", `envs.default.scripts = {a = ["b", "rec"], b = "a"}`},
		{"rye run a", "pyproject.toml", `tool.rye.scripts.a.chain = ["a", "rec"]`},
		{"pixi run a", "pixi.toml", `tasks.a = {cmd = "rec", depends-on = "a"}`},
	} {
		steps, err := stepsIn(machineWith(c.file, c.text), strings.Fields(c.command)...)
		if err != nil || len(steps) != 1 || strings.TrimSpace(steps[0].Script) != "rec" {
			t.Errorf("%s: got %v, %v", c.command, steps, err)
		}
	}
}

func TestTasksThatGrowReachABound(t *testing.T) {
	laughs := "x0: &x0 [{cmd: rec}]\n"
	for i := range 30 {
		laughs += fmt.Sprintf("x%d: &x%d [*x%d, *x%d]\n", i+1, i+1, i, i)
	}
	for _, c := range []struct{ command, file, text string }{
		{"task a", "Taskfile.yml", "tasks: {a: [rec, {task: a, vars: {V: '{{.V}}{{.V}}x'}}, {task: a, vars: {V: y}}]}"},
		{"composer a", "composer.json", `{"scripts": {"a": ["rec", "@a x", "@a y"]}}`},
		{"poe a", "poe_tasks.yaml", laughs + "tasks: {a: *x30}"},
	} {
		steps, err := stepsIn(machineWith(c.file, c.text), strings.Fields(c.command)...)
		isBound := errors.Is(err, effect.ErrTooComplex) || errors.Is(err, effect.ErrTooDeep)
		if !isBound || len(steps) == 0 {
			t.Errorf("%s: got %d steps, %v", c.command, len(steps), err)
		}
	}
}

func TestAStepKnowsItsLine(t *testing.T) {
	for _, c := range []struct{ command, file, text string }{
		{"npm test", "package.json", "{\n\"scripts\": {\n\"test\": \"rec\"}}"},
		{"task a", "Taskfile.yml", "tasks:\n  a: |\n    rec\n"},
		{"task a", "Taskfile.yml", "tasks:\r\n  a:\r\n    - rec\r\n"},
		{"mise a", "mise.toml", "[tasks]\na = '''\nrec'''"},
		{"mise a", "mise.toml", "[tasks]\na = [\n'rec']"},
	} {
		steps, _ := stepsIn(machineWith(c.file, c.text), strings.Fields(c.command)...)
		if len(steps) != 1 || steps[0].Place != (Place{File: path.Join(projectDir, c.file), Line: 3}) {
			t.Errorf("%q: got %v", c.text, steps)
		}
	}
}

func TestASecretOfTheEnvironmentReachesNoStep(t *testing.T) {
	m := machineWith("Taskfile.yml", "tasks: {a: 'rec {{.STAGE}} {{.API_TOKEN}}'}")
	m.Env = []string{"STAGE=prod", "API_TOKEN=canary"}
	if steps, _ := stepsIn(m, "task", "a"); len(steps) != 1 || steps[0].Script != "rec prod "+effect.Unknown {
		t.Errorf("got %v", steps)
	}
}

func TestACommandThatRunsNoTaskReadsNothing(t *testing.T) {
	commands := []string{
		"git status", "node x.js", "npm ls", "pnpm add x", "yarn why x", "bun test",
		"mise ls", "composer show", "pdm list",
	}
	for _, command := range commands {
		words := strings.Fields(command)
		// Without a machine or a reader, any look at a file panics.
		if steps, err := Steps(Call{Invocation: program.Parse(words), Words: words, Dir: projectDir}); steps != nil {
			t.Errorf("%s: got %v, %v", command, steps, err)
		}
	}
}

func TestEachListedTaskCanBeRunByItsWords(t *testing.T) {
	for name, want := range map[string]string{
		"recorded/npm": "npm run a", "recorded/yarn4": "yarn run a", "recorded/pnpm-workspaces": "pnpm run a",
		"recorded/deno": "deno task a", "recorded/composer": "composer run-script a", "recorded/task": "task a",
		"recorded/mise": "mise run db:reset", "recorded/pdm": "pdm run a", "recorded/hatch": "hatch run a",
		"recorded/pixi": "pixi run a", "documented/poe": "poe a", "documented/rye": "rye run a",
		"documented/taskipy": "task a",
	} {
		m := loadProject(t, "testdata/"+name+".txtar").machine(asWritten)
		tasks := List(m, projectDir)
		at := slices.IndexFunc(tasks, func(task Task) bool { return strings.Join(task.Words, " ") == want })
		if at < 0 {
			t.Errorf("%s is not among %v", want, tasks)
			continue
		}
		steps, _ := stepsIn(m, tasks[at].Words...)
		if !slices.ContainsFunc(steps, func(step Step) bool { return step.File == tasks[at].File }) {
			t.Errorf("%s: got %v, want a step in %s", want, steps, tasks[at].File)
		}
	}
}

// FuzzSteps starts from each command of the projects, with their first file.
func FuzzSteps(f *testing.F) {
	files, _ := filepath.Glob("testdata/*ed/*.txtar")
	for _, file := range files {
		p := loadProject(f, file)
		for _, each := range p.commands {
			f.Add(each.command, p.Files[0].Name, string(p.Files[0].Data))
		}
	}
	f.Fuzz(func(t *testing.T, command, name, text string) {
		words := splitWords(command)
		if len(words) == 0 || name == "" || strings.ContainsAny(name, "/") || strings.Trim(name, ".") == "" {
			return
		}
		m := machineWith(name, text)
		List(m, projectDir)
		steps, _ := stepsIn(m, words...)
		for _, step := range steps {
			if step.Line < 1 || !path.IsAbs(step.File) || step.Dir == "" {
				t.Errorf("the step has no place: %+v", step)
			}
		}
	})
}
