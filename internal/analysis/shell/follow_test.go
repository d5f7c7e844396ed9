package shell_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

// scriptWriter writes random scripts, whose course depends on their arguments and maybe on $HIDDEN.
type scriptWriter struct {
	*rand.Rand
	hides bool
	marks int
}

func (w *scriptWriter) pick(texts ...string) string { return texts[w.IntN(len(texts))] }

func (w *scriptWriter) value() string {
	return w.pick(`"${1:-}"`, `"${2:-b}"`, `"$x"`, `"$y"`, `a`, `b`, `-f`, `""`, `"${x#-}"`, `"$*"`)
}

func (w *scriptWriter) test() string {
	if w.hides && w.IntN(3) == 0 {
		return w.pick(`[ -n "$HIDDEN" ]`, `[[ ${HIDDEN:-no} == no ]]`)
	}
	v := w.value()
	return w.pick(`[ "x"`+v+` = xa ]`, `[ -z `+v+` ]`, `[[ `+v+` == -* ]]`, `[[ `+v+` != a && $# -gt 1 ]]`, `true`,
		`false`, `(( $# < 2 ))`, `! test `+v, `[[ `+v+` =~ ^[ab]$ ]]`, `[ $# -eq 0 -o "x$y" != x ]`, `check `+v)
}

func (w *scriptWriter) list(depth int) string {
	var statements []string
	for range 1 + w.IntN(3) {
		statements = append(statements, w.statement(depth))
	}
	return strings.Join(statements, "\n")
}

func (w *scriptWriter) statement(depth int) string {
	w.marks++
	mark := fmt.Sprint("alpha ", w.marks)
	if depth == 0 {
		return w.pick(mark, mark, mark, "x="+w.value(), "y="+w.value(), "shift || :", "set -- "+w.value())
	}
	body := func() string { return w.list(depth - 1) }
	switch w.IntN(13) {
	case 0:
		return "if " + w.test() + "; then\n" + body() + "\nelif " + w.test() + "; then\n" + body() + "\nfi"
	case 1:
		return "if " + w.test() + "; then\n" + body() + "\nelse\n" + body() + "\nfi"
	case 2:
		return w.test() + w.pick(" && ", " || ") + "{\n" + body() + "\n}"
	case 3:
		return "case " + w.value() + " in\na|'') " + body() + w.pick(" ;;", " ;&") + "\n-?) " + body() + " ;;\nesac"
	case 4:
		return "for x in " + w.pick(`"$@"`, "a b") + "; do\n" + w.test() + " && " + w.pick("break", "continue") +
			"\n" + body() + "\ndone"
	case 5:
		return "while [ $# -gt 0 ]; do y=$1; shift\n" + w.test() + " || " + mark + "\ndone"
	case 6:
		return "while getopts :fn: x; do " + w.test() + " || " + mark + "; done"
	case 7:
		name := fmt.Sprint("f", w.marks)
		return name + "() {\nlocal x=$y\n" + w.test() + " && return\n" + body() + "\n}\n" + name + " " + w.value()
	case 8:
		return "(\n" + body() + "\n)"
	case 9:
		return w.test() + " && exit " + w.pick("0", "1")
	case 10:
		return w.pick(". ./lib.sh", `./lib.sh `+w.value(), "trap '"+mark+"' EXIT")
	}
	return w.statement(0)
}

// The analysis must find whatever real bash runs. Where nothing is hidden from it, it must find nothing
// else for certain.
func TestFollowingAgreesWithBash(t *testing.T) {
	if !jailtest.Enter(t) {
		return
	}
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	const start = "alpha() { echo \"$1\"; }; export -f alpha; "
	write("lib.sh", "#!/bin/bash\nif [ \"${1:-}\" = a ]; then alpha lib; y=b; fi\n")
	m := &machine.Machine{FS: machine.Disk{}, OS: "linux", Home: dir}
	for seed := range uint64(400) {
		w := scriptWriter{Rand: rand.New(rand.NewPCG(seed, 1)), hides: seed%2 == 1}
		script := "x=; y=\ncheck() { [ \"$1\" = a ] || return 1; }\n" + w.list(2) + "\n" + w.list(2) + "\n"
		write("s.sh", script)
		line := "bash s.sh " + w.pick("", "a", "-f b", "-fn a b", "b a -f")

		var found, certain []string
		environment := shell.Environment{Machine: m, Dir: dir, Follow: true}
		for _, run := range shell.Analyze(shell.Parse(line), environment).Runs {
			if run.Name == "alpha" {
				found = append(found, run.Argv[1])
			}
			if run.Name == "alpha" && !run.Conditional {
				certain = append(certain, run.Argv[1])
			}
		}
		for _, hidden := range []string{"", "yes"}[:1+seed%2] {
			cmd := exec.Command("bash", "-c", start+line)
			cmd.Dir = dir
			cmd.Env = []string{"HIDDEN=" + hidden, "PATH=/usr/bin:/bin"}
			output, _ := cmd.Output() // A script may well fail.
			ran := strings.Fields(string(output))
			if lacksAny(found, ran) || (!w.hides && lacksAny(ran, certain)) {
				t.Errorf("%s\n%s\nbash ran %q, found %q, for certain %q", line, script, ran, found, certain)
			}
		}
	}
}

func lacksAny(list, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(each string) bool { return !slices.Contains(list, each) })
}
