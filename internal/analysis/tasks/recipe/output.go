package recipe

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// Output says where the output of a command in a variable goes. That decides whether it shows a secret.
type Output uint8

// The places where it may go.
const (
	Kept Output = iota
	Shown
	Exported
)

// OutputIn returns where the values in a line of a recipe go. A runner prints each line that is not quiet.
func OutputIn(line string, quiet bool) Output {
	if !quiet || strings.Contains(line, "echo ") || strings.Contains(line, "printf ") {
		return Shown
	}
	return Kept
}

// WithOutput runs a function that expands some text whose value goes to a place.
func (r *Run) WithOutput(output Output, expand func()) {
	outer := r.output
	r.output = output
	expand()
	r.output = outer
}

// ForOutput returns the shell text that runs a script, and does with its output what the runner does.
func (r *Run) ForOutput(script string) string {
	switch r.output {
	case Shown:
		return script
	case Exported:
		return "export $( " + script + "\n)"
	default:
		return "output=$( " + script + "\n)"
	}
}

// Printed returns what a command in a variable prints, as far as its text tells.
func Printed(script, dir string) string {
	words := strings.Fields(script)
	if len(words) == 1 && words[0] == "pwd" {
		return dir
	}
	if len(words) > 1 && words[0] == "command" && words[1] == "-v" {
		words = append([]string{"which"}, words[2:]...)
	}
	findsProgram := len(words) > 1 && words[0] == "which" && !strings.ContainsAny(words[1], "$`'\"/;|&")
	if findsProgram && !strings.HasPrefix(words[1], "-") {
		return effect.Unknown + "/" + words[1]
	}
	return effect.Unknown
}
