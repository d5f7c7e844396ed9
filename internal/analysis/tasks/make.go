package tasks

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/makefile"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

func (r *reader) make() {
	run := r.newRun()
	words := []string{"make"}
	for _, word := range r.Words[1:] {
		words = append(words, effect.Plain(word))
	}
	command := program.Parse(words)
	inherited := inheritedOptions(run)
	if command.Has("--help", "--version") {
		return
	}
	options := makefile.Options{
		StartDir:    r.Dir,
		Dir:         r.Dir,
		Files:       command.Values("--file"),
		IncludeDirs: append(inherited.Values("--include-dir"), command.Values("--include-dir")...),
		Statements:  append(inherited.Values("--eval"), command.Values("--eval")...),
		OldFiles:    command.Values("--old-file"),
		NewFiles:    command.Values("--new-file"),
	}
	for _, operand := range inherited.Operands {
		if strings.Contains(operand.Text, "=") {
			options.Operands = append(options.Operands, operand.Text)
		}
	}
	options.Operands = append(options.Operands, makeOperands(command)...)
	for _, dir := range command.Values("--directory") {
		if !effect.Known(dir) {
			return
		}
		options.Dir = r.Machine.Abs(options.Dir, dir)
	}
	for _, letter := range "BeiknpqrRst" {
		if command.Has("-"+string(letter)) || inherited.Has("-"+string(letter)) {
			options.Flags += string(letter)
		}
	}
	makefile.Follow(run, options)
	r.adopt(run)
}

// inheritedOptions reads the part of the command line that is in the environment.
func inheritedOptions(run *recipe.Run) *program.Invocation {
	words := []string{"make"}
	for _, name := range [...]string{"GNUMAKEFLAGS", "MAKEFLAGS"} {
		flags, _ := run.Getenv(name)
		words = append(words, makefile.SplitFlags(flags)...)
	}
	return program.Parse(words)
}

// makeOperands returns the goals and assignments. The number after -j or -l is neither.
func makeOperands(command *program.Invocation) (operands []string) {
	for _, operand := range command.Operands {
		takesIt := func(option program.Option) bool {
			return option.Index == operand.Index-1 && option.Text == "" && (option.Is("-j") || option.Is("-l"))
		}
		isNumber := strings.Trim(operand.Text, "0123456789."+effect.Unknown) == ""
		if !isNumber || !slices.ContainsFunc(command.Options, takesIt) {
			operands = append(operands, operand.Text)
		}
	}
	return slices.DeleteFunc(operands, func(operand string) bool { return operand == "" })
}

func (r *reader) listMake() []Task { return tasksOf("make", makefile.Targets(r.newRun(), r.Dir)) }
