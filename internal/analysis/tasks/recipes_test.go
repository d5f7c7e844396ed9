package tasks_test

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"mvdan.cc/sh/v3/shell"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

var rewriteRecipes = flag.Bool("rewrite-recipes", false, "write the steps that are found into make.txt and just.txt")

// The jail has no files but the test itself.
//
//go:embed testdata/make.txt testdata/just.txt
var recipeData embed.FS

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

// project is some files, and commands with their steps. A command after "$" is also held to the real
// program, and one after "%" is not. An ellipsis is text that cannot be known, and "?" marks a conditional step.
type project struct {
	// head is all that comes before the calls.
	head  string
	files map[string]string
	calls []string
}

func projectsOf(t testing.TB, runner string) (projects []project) {
	data, err := recipeData.ReadFile("testdata/" + runner + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range strings.Split(string(data), "=== ")[1:] {
		head, calls, _ := strings.Cut(text, "-- calls --\n")
		p := project{head: "=== " + head + "-- calls --\n", files: map[string]string{}}
		for _, file := range txtar.Parse([]byte(head)).Files {
			p.files[file.Name] = string(file.Data)
		}
		for line := range strings.Lines(calls) {
			if line[0] != ' ' {
				p.calls = append(p.calls, "")
			}
			p.calls[len(p.calls)-1] += line
		}
		projects = append(projects, p)
	}
	return projects
}

func wordsOfCall(t testing.TB, call string) []string {
	line, _, _ := strings.Cut(call[2:], "\n")
	words, err := shell.Fields(strings.ReplaceAll(line, "…", effect.Unknown), nil)
	if err != nil {
		t.Fatal(err)
	}
	return words
}

// transcript writes a call with its steps.
func transcript(t *testing.T, files map[string]string, call string) string {
	steps, err := recipeSteps(recipeMachine(files), wordsOfCall(t, call))
	if err != nil {
		t.Errorf("%s: %v", call, err)
	}
	text, _, _ := strings.Cut(call, "\n")
	for _, step := range steps {
		text += fmt.Sprintf("\n  %s:%d ", strings.TrimPrefix(step.File, recipeDir+"/"), step.Line)
		if step.Conditional {
			text += "? "
		}
		if step.Dir != recipeDir {
			text += "(in " + strings.TrimPrefix(step.Dir, recipeDir+"/") + ") "
		}
		text += strings.ReplaceAll(strings.TrimSpace(step.Script), "\n", "⏎")
	}
	return strings.ReplaceAll(text, effect.Unknown, "…") + "\n"
}

func TestRecipes(t *testing.T) {
	for _, runner := range []string{"make", "just"} {
		var rewritten strings.Builder
		for _, p := range projectsOf(t, runner) {
			fromWindows := map[string]string{}
			for name, text := range p.files {
				fromWindows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			}
			rewritten.WriteString(p.head)
			for _, want := range p.calls {
				got := transcript(t, p.files, want)
				rewritten.WriteString(got)
				if got != want && !*rewriteRecipes {
					t.Errorf("got\n%swant\n%s", got, want)
				}
				if other := transcript(t, fromWindows, want); other != got {
					t.Errorf("with a BOM and CRLF, got\n%swant\n%s", other, got)
				}
			}
		}
		if !*rewriteRecipes {
			continue
		}
		if err := os.WriteFile("testdata/"+runner+".txt", []byte(rewritten.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRecipesSeeTheEnvironmentButNotItsSecrets(t *testing.T) {
	m := recipeMachine(map[string]string{
		"Makefile": "STAGE ?= dev\na: ; ship $(STAGE) $(API_TOKEN)\n",
		"justfile": "a:\n ship {{env('STAGE', 'dev')}} {{env('API_TOKEN')}}\n",
	}, "STAGE=prod", "API_TOKEN=canary")
	for _, runner := range []string{"make", "just"} {
		steps, err := recipeSteps(m, []string{runner})
		if err != nil || len(steps) != 1 || steps[0].Script != "ship prod "+effect.Unknown {
			t.Errorf("%s: got %+v, %v", runner, steps, err)
		}
	}
}

// numbered repeats a format, with each number and the one after it.
func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestRecipesHaveBounds(t *testing.T) {
	for _, c := range []struct {
		name, runner, text string
		want               error
	}{
		{"a variable in itself", "make", "A = $(A)\na: ; $(A)", effect.ErrTooDeep},
		{"a file in itself", "make", "include Makefile", effect.ErrTooDeep},
		{"eval in itself", "make", "A = $(eval $(value A))\n$(A)", effect.ErrTooDeep},
		{"a long chain", "make", numbered(1500, "t%d: t%d\n"), effect.ErrTooDeep},
		{"doubling", "make", "v0 := x\n" + numbered(60, "v%[2]d := $(v%[1]d)$(v%[1]d)\n"), effect.ErrTooComplex},
		{"lazy doubling", "make", "a: ; $(v0)\n" + numbered(60, "v%d = $(v%d)$(v%[2]d)\n"), effect.ErrTooComplex},
		{"a pattern on an unknown name", "make", "a: $(shell ls)\n%: common-% ; log", nil},
		{"many lines", "make", "a:\n" + numbered(6000, "\tlog %d %d\n"), effect.ErrTooComplex},
		{"many conditions", "make", numbered(300, "ifdef V%d\nF += -%d\nendif\n") + "a: ; log $(F)", nil},
		{"nested conditions", "make", "a:\n" + numbered(50000, "ifdef V%d_%d\n"), effect.ErrTooComplex},
		{"brackets", "just", "a := " + strings.Repeat("(", 5000), effect.ErrTooDeep},
		{"doubling", "just", "a:\nv0 := 'x'\n" + numbered(60, "v%[2]d := v%[1]d + v%[1]d\n"), effect.ErrTooComplex},
		{"branching", "just", numbered(60, "r%d a='': (r%d a+'x') (r%[2]d a+'y')\n"), effect.ErrTooComplex},
		{"cycles", "just", "import 'justfile'\nmod m 'justfile'\nx := y\ny := x\na: b\nb: a && a\n", nil},
	} {
		m := recipeMachine(map[string]string{"Makefile": c.text, "justfile": c.text})
		if _, err := recipeSteps(m, []string{c.runner}); !errors.Is(err, c.want) {
			t.Errorf("%s, %s: got %v, want %v", c.runner, c.name, err, c.want)
		}
	}
}

func fuzzRecipes(f *testing.F, runner, file string) {
	for _, p := range projectsOf(f, runner) {
		for _, text := range p.files {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		m := recipeMachine(map[string]string{file: text})
		listed := tasks.List(m, recipeDir)
		words := []string{runner, "--"}
		for _, task := range listed[:min(len(listed), 4)] {
			words = append(words, task.Name)
		}
		steps, _ := recipeSteps(m, words)
		isOutside := func(step tasks.Step) bool { return step.Line < 1 || step.Line > 1+strings.Count(text, "\n") }
		if slices.ContainsFunc(steps, isOutside) {
			t.Errorf("a step is on no line of the file: %+v", steps)
		}
	})
}

func FuzzMakefile(f *testing.F) { fuzzRecipes(f, "make", "Makefile") }

func FuzzJustfile(f *testing.F) { fuzzRecipes(f, "just", "justfile") }

// BenchmarkMakeTest reads a Makefile of 2,000 lines for one goal.
func BenchmarkMakeTest(b *testing.B) {
	const part = `# Service %[1]d
NAME_%[1]d := service-%[1]d
FLAGS_%[1]d ?= -tags t%[2]d -o bin/$(NAME_%[1]d)

.PHONY: build-%[1]d
build-%[1]d: generate $(NAME_%[1]d).go ## Build it
	@echo building $@
	go build $(FLAGS_%[1]d) \
		./cmd/$(NAME_%[1]d)

`
	m := recipeMachine(map[string]string{"Makefile": numbered(200, part) + "test: build-7\n\tgo test ./...\n"})
	b.ReportAllocs()
	for b.Loop() {
		if steps, err := recipeSteps(m, []string{"make", "test"}); len(steps) != 3 {
			b.Fatal(steps, err)
		}
	}
}
