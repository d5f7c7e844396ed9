package does

import (
	"iter"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// Fitting yields the risks whose subcommands and options a command has. Their checks are left to the caller.
func Fitting(run *effect.Run, risks []program.Risk) iter.Seq[*program.Risk] {
	return func(yield func(*program.Risk) bool) {
		for i := range risks {
			if fitsRisk(run, &risks[i]) && !yield(&risks[i]) {
				return
			}
		}
	}
}

func fitsRisk(run *effect.Run, risk *program.Risk) bool {
	if risk.Needs != "" && !Gives(run, risk.Needs) {
		return false
	}
	if risk.Commands != "" && !hasCommand(run, risk, risk.Commands) {
		return false
	}
	return !Gives(run, risk.Unless) && !hasCommand(run, risk, risk.Except) && !asksForHelp(run)
}

// asksForHelp is looser than [Rehearses], which needs the program's grammar. Each program with a
// risk either obeys these words or refuses them.
func asksForHelp(run *effect.Run) bool {
	words := run.Argv[1:min(run.Dashes, len(run.Argv)-len(run.Launch))]
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	return words[0] == "help" || last == "-h" || slices.Contains(words, "--help") || slices.Contains(words, "-help")
}

// Gives reports whether one of some options is on, in the notation of [program.Risk.Needs].
func Gives(run *effect.Run, list string) bool {
	for i := range run.Options {
		option := &run.Options[i]
		entry := option.EntryIn(list)
		if entry == "" {
			continue
		}
		_, values, wantsValue := strings.Cut(entry, "=")
		isOn := !program.Lists("false none", option.Text)
		if wantsValue {
			isOn = glob.Any(values, valueOf(run, option))
		}
		if isOn {
			return true
		}
	}
	return false
}

// Values returns the values of some options. One that the table lacks takes the next word.
func Values(run *effect.Run, list string) (values []string) {
	for i := range run.Options {
		if option := &run.Options[i]; option.In(list) {
			values = append(values, valueOf(run, option))
		}
	}
	return values
}

func valueOf(run *effect.Run, option *program.Option) string {
	if option.Unlisted && option.Role == "" && option.Index+1 < len(run.Argv) {
		return run.Argv[option.Index+1]
	}
	return option.Text
}

// hasCommand matches the subcommands and the operands against some patterns.
func hasCommand(run *effect.Run, risk *program.Risk, patterns string) bool {
	var room [8]program.Argument
	words := room[:0]
	for _, name := range run.Path {
		words = append(words, program.Argument{Text: name})
	}
	for _, operand := range run.Operands {
		// What the risk needs is a switch.
		followsSwitch := program.Lists(risk.Needs, run.Argv[operand.Index-1]) && !strings.Contains(risk.Needs, "=")
		operand.MaybeValue = operand.MaybeValue && !followsSwitch
		words = append(words, operand)
	}
	return matchesCommand(patterns, words)
}

func matchesCommand(patterns string, words []program.Argument) bool {
	// No command is this long, and each ** multiplies the work.
	const maxWords = 40
	for pattern := range strings.FieldsSeq(patterns) {
		if startsWithPattern(words[:min(len(words), maxWords)], pattern) {
			return true
		}
	}
	return false
}

// startsWithPattern may skip a word that could be the value of an option.
func startsWithPattern(words []program.Argument, pattern string) bool {
	segment, rest, _ := strings.Cut(pattern, "/")
	switch {
	case pattern == "":
		return true
	case segment == "**" && startsWithPattern(words, rest):
		return true
	case len(words) == 0:
		return segment == "."
	}
	isWord := segment != "." && segment != "**"
	if isWord && glob.Any(segment, strings.ToLower(words[0].Text)) && startsWithPattern(words[1:], rest) {
		return true
	}
	return (segment == "**" || words[0].MaybeValue) && startsWithPattern(words[1:], pattern)
}

// SelectsKind reports whether kubectl is given one of some kinds of object, by their canonical names.
func SelectsKind(run *effect.Run, wanted string) bool {
	c := command{Run: run}
	return c.selectsKind(wanted) == Yes
}
