package tasks

import (
	"iter"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/template"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// The bounds on reading the tasks of one command.
const (
	// maxDepth bounds tasks that start one another.
	maxDepth = 32
	// maxWork bounds the tasks, templates, steps and folders that are looked at.
	maxWork = 20_000
	// bytesPerWork is how much text counts as much as one of those.
	bytesPerWork = 256
)

// reader collects the steps of one command.
type reader struct {
	Call
	steps []Step
	err   error

	// conditional is set while the steps depend on something that cannot be known.
	conditional bool
	visited     map[visit]bool
	depth       int
	work        int
}

// visit is a task with all that decides what it does.
type visit struct {
	key         string
	conditional bool
}

// follow runs the reader of one task runner.
func follow(call Call, read func(*reader)) ([]Step, error) {
	r := &reader{Call: call}
	read(r)
	mayFollowValue := len(call.Operands) > 1 && call.Operands[0].MaybeValue
	if len(r.steps) > 0 || r.err != nil || !mayFollowValue {
		return r.steps, r.err
	}
	// What looked like the task may be the value of an option that the table lacks.
	other := *call.Invocation
	other.Operands = other.Operands[1:]
	call.Invocation = &other
	r = &reader{Call: call}
	read(r)
	return r.steps, r.err
}

// spend counts a piece of work on some text, and reports whether the reading may go on.
func (r *reader) spend(size int) bool {
	r.work += 1 + size/bytesPerWork
	if r.work > maxWork {
		r.err = effect.ErrTooComplex
	}
	return r.work <= maxWork
}

func (r *reader) add(step Step) {
	if strings.TrimSpace(step.Script) != "" && r.spend(len(step.Script)) {
		step.Conditional = step.Conditional || r.conditional
		r.steps = append(r.steps, step)
	}
}

// once reads a task, unless it was read with the same key before. That also ends a cycle.
func (r *reader) once(key []string, read func()) {
	this := visit{key: strings.Join(key, "\x00"), conditional: r.conditional}
	if !r.spend(len(this.key)) || r.visited[this] {
		return
	}
	if r.depth == maxDepth {
		r.err = effect.ErrTooDeep
		return
	}
	if r.visited == nil {
		r.visited = map[visit]bool{}
	}
	r.visited[this] = true
	r.depth++
	read()
	r.depth--
}

// unsure reads some tasks, whose steps are conditional if it is not known that they run.
func (r *reader) unsure(isUnsure bool, read func()) {
	outer := r.conditional
	r.conditional = outer || isUnsure
	read()
	r.conditional = outer
}

// eachNamed reads the task that a word names. If a part of the word is unknown, as in deploy:$STAGE,
// each task of the table that fits may run. A word of which nothing is known names none.
func (r *reader) eachNamed(table *jsondoc.Value, word string, read func(name string)) {
	if effect.Known(word) {
		read(word)
		return
	}
	if effect.Fill(word, "") == "" {
		return
	}
	for name := range namesLike(table, effect.Fill(word, "*")) {
		r.unsure(true, func() { read(name) })
	}
}

// namesLike yields the names in a table that a wildcard covers.
func namesLike(table *jsondoc.Value, wildcard string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range table.Members() {
			if glob.Wildcard(wildcard, name) && !yield(name) {
				return
			}
		}
	}
}

// addRendered adds a step for each text that a template may give.
func (r *reader) addRendered(step Step, renderings []template.Rendering, args []string) {
	for _, rendering := range renderings {
		step.Script = withArgs(rendering.Text, args)
		step.Conditional = rendering.Conditional
		r.add(step)
	}
}

// lookupEnv returns a variable of the command's environment. A secret that the line does not show is unknown.
func (r *reader) lookupEnv(name string) (string, bool) { return r.newRun().Getenv(name) }

func (r *reader) getenv(name string) string {
	value, _ := r.lookupEnv(name)
	return value
}

// settingsOf writes a table of variables as NAME=value settings, after some others.
func settingsOf(before []string, table *jsondoc.Value) []string {
	settings := slices.Clip(before)
	for name, value := range table.Members() {
		settings = append(settings, name+"="+template.Text(value))
	}
	return settings
}

// settingIn returns the last value that some NAME=value settings give to a name.
func settingIn(settings []string, name string) (string, bool) {
	for _, setting := range slices.Backward(settings) {
		if value, found := strings.CutPrefix(setting, name+"="); found {
			return value, true
		}
	}
	return "", false
}
