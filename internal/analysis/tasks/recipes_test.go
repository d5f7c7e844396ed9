package tasks_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

const recipeDir = "/home/dev/project"

// recipeMachine returns a machine whose project has some files.
func recipeMachine(files map[string]string, env ...string) *machine.Machine {
	memory := &machine.Memory{}
	for name, text := range files {
		memory.AddFile(path.Join(recipeDir, name), []byte(text), 0o644)
	}
	return &machine.Machine{FS: memory, OS: "linux", Home: "/home/dev", Dir: recipeDir, Env: env}
}

// recipeSteps returns the steps of a command, whose first words may be NAME=value.
func recipeSteps(m *machine.Machine, words []string) ([]tasks.Step, error) {
	variables := map[string]string{}
	for strings.Contains(words[0], "=") {
		name, value, _ := strings.Cut(words[0], "=")
		variables[name] = value
		words = words[1:]
	}
	return tasks.Steps(tasks.Call{
		Machine:    m,
		Invocation: program.Parse(words),
		Words:      words,
		Dir:        m.Dir,
		Variable: func(name string) (string, bool) {
			value, assigned := variables[name]
			return value, assigned
		},
		Read: func(name string) (string, bool) {
			data, err := m.FS.ReadFile(name, 1<<22)
			return string(data), err == nil
		},
	})
}

// listed writes the tasks of a folder on one line.
func listed(files map[string]string) string {
	var names []string
	for _, task := range tasks.List(recipeMachine(files), recipeDir) {
		names = append(names, fmt.Sprintf("%s (%s:%d)", effect.Join(task.Words), path.Base(task.File), task.Line))
	}
	return strings.Join(names, ", ")
}

func TestListMake(t *testing.T) {
	got := listed(map[string]string{
		"Makefile": ".PHONY: db.reset\nall: app.o\napp.o: app.c\n_helper:\n%.c:\ndb.reset:\ninclude more.mk\n",
		"more.mk":  "$(foreach stage,dev prod,$(eval ship-$(stage): ; ship $(stage)))\n",
	})
	want := "make all (Makefile:2), make db.reset (Makefile:6), make ship-dev (more.mk:1), make ship-prod (more.mk:1)"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestListJust(t *testing.T) {
	got := listed(map[string]string{
		"justfile": "alias b := build\nmod db\nbuild:\n_helper:\n[private]\nhidden:\n[windows]\nsetup:\n",
		"db.just":  "\nreset name='dev':\n",
	})
	want := "just build (justfile:3), just b (justfile:1), just db::reset (db.just:2)"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
