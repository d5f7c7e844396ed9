package recipe

import (
	"path"
	"slices"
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

// Unseen runs a function that expands a text whose value goes nowhere, such as a condition.
func (r *Run) Unseen(expand func()) { r.Sources(func() { r.WithOutput(Kept, expand) }) }

// AddSource adds a command that runs for its output.
func (r *Run) AddSource(command Command) {
	if r.sources != nil {
		*r.sources = append(*r.sources, command)
	}
	command.Script = r.ForOutput(command.Script)
	if !r.Repeats() {
		r.AddOnce(command)
	}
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

// Sources runs a function that works out a variable, and returns the commands whose output may be in it.
func (r *Run) Sources(evaluate func()) (sources []Command) {
	const maxSources = 16
	outer := r.sources
	r.sources = &sources
	evaluate()
	r.sources = outer
	return sources[:min(len(sources), maxSources)]
}

// UseSources notes that the output of some commands, which have run before, is used here.
func (r *Run) UseSources(sources []Command) {
	for _, command := range sources {
		if r.output == Shown {
			r.AddSource(command)
		} else if r.sources != nil && r.Spend(ItemCost) {
			*r.sources = append(*r.sources, command)
		}
	}
}

// Printed returns what a command in a variable prints, as far as its text tells for certain.
func Printed(script, dir string) string {
	if strings.TrimSpace(script) == "pwd" {
		return dir
	}
	choices := printedTexts(script)
	isOther := func(choice string) bool { return path.Base(choice) != path.Base(choices[0]) }
	isOneProgram := len(choices) > 0 && effect.StartsUnknown(choices[0]) && !slices.ContainsFunc(choices, isOther)
	if isOneProgram {
		return choices[0]
	}
	return effect.Unknown
}

// MayPrint is [Printed], but decides among the texts that the command may print. Such a command often
// chooses a program: "command -v podman >/dev/null && echo podman || echo docker".
func (r *Run) MayPrint(script, dir string) string {
	if certain := Printed(script, dir); certain != effect.Unknown {
		return certain
	}
	const maxChoices = 6
	choices := printedTexts(script)
	for _, choice := range choices[:min(len(choices), maxChoices)] {
		if r.Decide(Condition{Text: script + "\x00" + choice}) {
			return choice
		}
	}
	return effect.Unknown
}

func printedTexts(script string) (texts []string) {
	for command := range strings.SplitSeq(strings.ReplaceAll(strings.ReplaceAll(script, "&&", ";"), "||", ";"), ";") {
		if text := printedText(strings.Fields(command)); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// printedText returns what "echo TEXT" or "which NAME" prints, or "" for any other command.
func printedText(words []string) string {
	words = slices.DeleteFunc(words, func(word string) bool {
		return word == "then" || word == "else" || strings.HasPrefix(word, "2>")
	})
	command, operand, _ := strings.Cut(strings.Replace(strings.Join(words, " "), "command -v ", "which ", 1), " ")
	operand = strings.Trim(operand, `"'`)
	switch {
	case operand == "" || strings.ContainsAny(operand, "$`'\"\\|&<>(){}*?"):
		return ""
	case command == "which" && !strings.Contains(operand, " "):
		return effect.Unknown + "/" + operand
	case command == "echo":
		return operand
	}
	return ""
}
