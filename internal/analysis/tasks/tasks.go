// Package tasks works out what a task runner such as npm or make would run, by reading its files.
// Nothing is run. The result is shell text, which package shell follows.
package tasks

import (
	"slices"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// Call is a command that may start tasks.
type Call struct {
	Machine *machine.Machine
	*program.Invocation
	// Words are the command's words. They may hold effect.Unknown pieces.
	Words []string
	// Dir is the folder that the command is started in, before options such as -C.
	Dir string
	// Variable returns a variable of the command's environment, where the line has set it.
	Variable func(name string) (value string, assigned bool)
	// Read returns the text of a file, as the line has left it. It reports false if there is none to follow.
	// A file named "-", in any folder, is the standard input.
	Read func(name string) (text string, found bool)
}

// Place is a line of a file.
type Place struct {
	File string // absolute
	Line int
}

// Step is some shell text that a runner would run in a new shell.
type Step struct {
	// Place is where the text starts.
	Place
	// Script has the runner's own variables filled in. What cannot be known is an effect.Unknown piece.
	Script string
	// Args are $1 and so on.
	Args []string
	// Env holds the NAME=value settings that the runner adds.
	Env []string
	Dir string
	// Conditional is set when a condition that cannot be known decides whether the step runs.
	Conditional bool
}

// Steps returns what a command would run, in order. Most commands run no task, and cost nothing.
// The error says which limit has ended the reading early.
func Steps(call Call) ([]Step, error) {
	switch call.TaskRunner() {
	case program.NpmTasks:
		return follow(call, (*reader).npm)
	case program.PnpmTasks:
		return follow(call, (*reader).pnpm)
	case program.YarnTasks:
		return follow(call, (*reader).yarn)
	case program.BunTasks:
		return follow(call, (*reader).bun)
	case program.NodeTasks:
		return follow(call, (*reader).node)
	case program.DenoTasks:
		return follow(call, (*reader).deno)
	case program.RunAllTasks:
		return follow(call, (*reader).runAll)
	case program.ConcurrentlyTasks:
		return follow(call, (*reader).concurrently)
	case program.NrTasks:
		return follow(call, (*reader).nr)
	case program.ServerTestTasks:
		return follow(call, (*reader).serverTest)
	case program.WireitTasks:
		return follow(call, (*reader).wireit)
	case program.VariantTasks:
		return follow(call, (*reader).variant)
	case program.TurboTasks:
		return follow(call, (*reader).turbo)
	case program.LernaTasks:
		return follow(call, (*reader).lerna)
	case program.NxTasks:
		return follow(call, (*reader).nx)
	case program.PdmTasks:
		return follow(call, (*reader).pdm)
	case program.PoeTasks:
		return follow(call, (*reader).poe)
	case program.HatchTasks:
		return follow(call, (*reader).hatch)
	case program.ToxTasks:
		return follow(call, (*reader).tox)
	case program.RyeTasks:
		return follow(call, (*reader).rye)
	case program.PixiTasks:
		return follow(call, (*reader).pixi)
	case program.ComposerTasks:
		return follow(call, (*reader).composer)
	case program.MiseTasks:
		return follow(call, (*reader).mise)
	case program.JustTasks:
		return follow(call, (*reader).just)
	case program.MakeTasks:
		return follow(call, (*reader).make)
	case program.TaskfileTasks:
		return follow(call, (*reader).taskfile)
	default:
		return nil, nil
	}
}

// Task is a task that a project defines.
type Task struct {
	Place
	Name string
	// Words are the usual command that runs it in the project's folder, such as npm run build.
	Words []string
}

// List returns the tasks that the files in a folder define.
func List(m *machine.Machine, dir string) []Task {
	r := &reader{Call: Call{Machine: m, Dir: dir, Read: fromDisk(m), Variable: noVariables}}
	return slices.Concat(
		r.listScripts(),
		r.listDeno(),
		r.listComposer(),
		r.listPython(),
		r.listMise(),
		r.listMake(),
		r.listJust(),
		r.listTaskfile(),
	)
}
