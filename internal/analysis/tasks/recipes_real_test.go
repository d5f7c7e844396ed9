package tasks_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

// The recipes in these tests call the program "log", which notes its folder, its arguments and two variables.
// The real runner must leave the same notes as a shell that runs the certain steps.
const (
	logProgram = "#!/bin/sh\nprintf '[%s]' \"$PWD\" \"$E1\" \"$E2\" \"$@\" >>/tmp/log\necho >>/tmp/log\n"
	jailPath   = "/tmp/bin:/usr/local/bin:/usr/bin:/bin"
)

const randomProjects = 100

func TestMakeAgreesWithTheRealOne(t *testing.T) { holdToTheRealOne(t, "make", randomMakefile) }

func TestJustAgreesWithTheRealOne(t *testing.T) { holdToTheRealOne(t, "just", randomJustfile) }

func holdToTheRealOne(t *testing.T, runner string, random func(dice) project) {
	if !jailtest.Enter(t) {
		return
	}
	t.Setenv("PATH", jailPath)
	if _, err := exec.LookPath(runner); err != nil {
		t.Skipf("needs %s in /usr/bin or /usr/local/bin", runner)
	}
	writeTree(t, "/tmp/bin", map[string]string{"log": logProgram})
	projects := projectsOf(t, runner)
	for seed := range uint64(randomProjects) {
		projects = append(projects, random(dice{rand.New(rand.NewPCG(seed, 0))}))
	}
	calls := 0
	notes := 0
	for _, p := range projects {
		for _, call := range p.calls {
			if call[0] != '$' {
				continue
			}
			words := wordsOfCall(t, call)
			want := notesOf(t, p, func() { _ = exec.Command("env", words...).Run() })
			got := notesOf(t, p, func() { runCertainSteps(t, words) })
			if !slices.Equal(got, want) {
				t.Errorf("%s%q\ngot  %q\nwant %q", p.head, words, got, want)
			}
			calls++
			notes += len(want)
		}
	}
	t.Logf("compared %d calls, which ran %d commands", calls, notes)
}

func writeTree(t *testing.T, dir string, files map[string]string) {
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

// notesOf runs something in a fresh copy of a project. A command marked "once" counts once, as it does in the steps.
func notesOf(t *testing.T, p project, run func()) (notes []string) {
	for _, old := range []string{recipeDir, "/tmp/log"} {
		if err := os.RemoveAll(old); err != nil {
			t.Fatal(err)
		}
	}
	writeTree(t, recipeDir, p.files)
	if err := os.Chdir(recipeDir); err != nil {
		t.Fatal(err)
	}
	run()
	text, _ := os.ReadFile("/tmp/log")
	for line := range strings.Lines(string(text)) {
		if !strings.Contains(line, "[once]") || !slices.Contains(notes, line) {
			notes = append(notes, line)
		}
	}
	return notes
}

func runCertainSteps(t *testing.T, words []string) {
	m := &machine.Machine{FS: machine.Disk{}, OS: "linux", Home: "/home/dev", Dir: recipeDir}
	steps, err := recipeSteps(m, words)
	if err != nil {
		t.Errorf("%q: %v", words, err)
	}
	given := words[:slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })]
	for _, step := range steps {
		if step.Conditional {
			continue
		}
		command := exec.Command("sh", append([]string{"-c", effect.Fill(step.Script, ""), "sh"}, step.Args...)...)
		command.Dir = step.Dir
		command.Env = slices.Concat(os.Environ(), given, step.Env)
		_ = command.Run() // Only its notes count.
	}
}

// dice makes random text.
type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// fill replaces each @ in one of some forms with a part.
func (d dice) fill(part func() string, forms ...string) string {
	pieces := strings.Split(d.pick(forms...), "@")
	for i := range pieces[1:] {
		pieces[i] += part()
	}
	return strings.Join(pieces, "")
}

func (d dice) some(most int, part func() string) string {
	var text strings.Builder
	for range d.IntN(most + 1) {
		text.WriteString(part())
	}
	return text.String()
}

// makeText returns a text that refers only to variables below a number, so that none contains itself.
func (d dice) makeText(below, depth int) string {
	if depth == 0 || d.IntN(3) == 0 {
		if below > 0 && d.IntN(2) == 0 {
			return fmt.Sprintf(d.pick("$(V%d)", "${V%d}", "$(V%d:.c=.o)", "$(V%d:%%=-%%)"), d.IntN(below))
		}
		return d.pick("a", "b", "x.c", "d/y.c", "a b", "", "$(NOWHERE)")
	}
	return d.fill(func() string { return d.makeText(below, depth-1) },
		"@ @", "@@", "$(if @,@,@)", "$(or @,@)", "$(and @,@)", "$(subst a,@,@)", "$(patsubst %.c,%.h,@)",
		"$(filter a %.c,@)", "$(filter-out @,@)", "$(findstring a,@)", "$(sort @)", "$(strip @)", "$(words @)",
		"$(word 2,@)", "$(firstword @)", "$(dir @)", "$(notdir @)", "$(basename @)", "$(addsuffix .c,@)",
		"$(join @,@)", "$(foreach w,@,$w-@)", "$(call swap,@,@)")
}

func (d dice) makeAssignment() string {
	number := d.IntN(4)
	return fmt.Sprintf("V%d %s %s\n", number, d.pick("=", ":=", "?=", "+="), d.makeText(number, 2))
}

// makeConditional wraps some lines in a conditional, or leaves them as they are.
func (d dice) makeConditional(lines func() string) string {
	test := func() string {
		return d.fill(func() string { return d.makeText(4, 1) },
			"ifdef V0\n", "ifndef V2\n", "ifdef NOWHERE\n", "ifeq ($(strip @),a)\n", "ifneq ($(strip @),)\n")
	}
	switch d.IntN(6) {
	case 0:
		return test() + d.makeConditional(lines) + "endif\n"
	case 1:
		return test() + lines() + "else " + test() + lines() + "else\n" + lines() + "endif\n"
	}
	return lines()
}

func randomMakefile(d dice) project {
	text := "swap = $(2) $(1)\n.PHONY: t0 t1 t2 t3\nt0:\nt1 t2 t3:\np-%: t3\n\tlog $* $(V1)\n"
	text += d.some(8, func() string {
		return d.makeConditional(func() string { return d.pick("", "", "", "", "override ") + d.makeAssignment() })
	})
	text += d.some(1, func() string { return "export E1 = $(strip " + d.makeText(4, 1) + ")\n" })
	line := func() string { return "\t" + d.pick("", "@", "-", "+") + "log $@ $^ " + d.makeText(4, 2) + "\n" }
	text += d.some(9, func() string {
		return d.makeConditional(func() string {
			number := d.IntN(4)
			if d.IntN(4) == 0 {
				return fmt.Sprintf("t%d: %s", number, d.makeAssignment())
			}
			needs := []string{"t1", "p-x", "t2", "t3"}[number+min(number, 1):]
			head := fmt.Sprintf("t%d: %s\n", number, d.pick(append(needs, "", strings.Join(needs, " "))...))
			return head + d.some(2, func() string { return d.makeConditional(line) })
		})
	})
	call := d.pick("$ ", "$ V0=a ", "$ V2=env ") + "make " + d.pick("", "", "", "-n ", "-e ") + d.pick("", "V1=a ")
	call += d.pick("", "t0 t1 t2 t3", "t2 t0", "t1 p-y")
	return project{head: text, files: map[string]string{"Makefile": text}, calls: []string{call}}
}

func (d dice) justText(names []string, depth int) string {
	if depth == 0 || d.IntN(3) == 0 {
		return d.pick(append(names, `"a"`, `'b c'`, `""`, `"\u{64}/e.f"`, `env("GIVEN", "no")`)...)
	}
	return d.fill(func() string { return d.justText(names, depth-1) },
		"(@ + @)", "(@ / @)", "(if @ == @ { @ } else { @ })", "(if @ !~ 'a' { @ } else if @ != '' { @ } else { @ })",
		"(@ || @ && @)", "uppercase(@)", "trim(@)", "replace(@, 'a', @)", "prepend('-', @)", "trim_end_match(@, 'c')")
}

func randomJustfile(d dice) project {
	text := "set unstable\n" + d.pick("", "set positional-arguments\n", "set export\n")
	var names []string
	for _, name := range []string{"v0", "E1", "v1"} {
		text += d.pick("", "export ") + name + " := " + d.justText(slices.Clip(names), 2) + "\n"
		names = append(names, name)
	}
	names = slices.Clip(append(names, "p"))
	for number := range 4 {
		dependency := func() string {
			if number == 3 {
				return ""
			}
			return fmt.Sprintf(" (r%d %s)", number+1+d.IntN(3-number), d.justText(names, 1))
		}
		text += fmt.Sprintf("r%d %s:", number, d.pick("p", "p=v0", "*p", "+p='x'", "p $E2=(p + 'e')"))
		text += d.some(2, dependency)
		if after := d.some(1, dependency); after != "" {
			text += " &&" + after
		}
		text += "\n" + d.pick("", "", "  #!/bin/sh\n") + d.some(2, func() string {
			return fmt.Sprintf("  log r%d $# {{ %s }}%s\n", number, d.justText(names, 2), d.pick("", " \\\n    more"))
		})
	}
	call := d.pick("$ GIVEN= ", "$ GIVEN=a ") + "just " + d.pick("", "v0=a ")
	call += d.pick("r0 a", "r0 a r2 b", "r1 'x y'", "")
	return project{head: text, files: map[string]string{"justfile": text}, calls: []string{call}}
}
