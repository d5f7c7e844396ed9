package tasks

import "github.com/guardrail/guardrail/internal/analysis/tasks/recipe"

func (r *reader) newRun() *recipe.Run {
	return &recipe.Run{Machine: r.Machine, Variable: r.Variable, Read: r.Read}
}

// adopt takes over what a run of make or just has found.
func (r *reader) adopt(run *recipe.Run) {
	r.steps = make([]Step, len(run.Commands))
	for i, command := range run.Commands {
		r.steps[i] = Step{
			Place:       Place(command.Place),
			Script:      command.Script,
			Args:        command.Args,
			Env:         command.Env,
			Dir:         command.Dir,
			Conditional: command.Conditional,
		}
	}
	r.err = run.Err
}

// tasksOf returns the tasks that a program runs by the names of some targets.
func tasksOf(runner string, targets []recipe.Target) (tasks []Task) {
	for _, target := range targets {
		tasks = append(tasks, Task{Place: Place(target.Place), Name: target.Name, Words: []string{runner, target.Name}})
	}
	return tasks
}
