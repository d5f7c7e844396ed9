package tasks

import (
	"cmp"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/justfile"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

func (r *reader) just() {
	runsNothing := r.Has("--changelog", "--choose", "--completions", "--dump", "--edit", "--fmt", "--groups", "--help",
		"--init", "--json", "--list", "--man", "--show", "--summary", "--usage", "--variables", "--version")
	if runsNothing {
		return
	}
	run := r.newRun()
	options := justfile.Options{
		Dir:            r.Dir,
		File:           r.justPath(run, "--justfile", "JUST_JUSTFILE"),
		WorkingDir:     r.justPath(run, "--working-directory", "JUST_WORKING_DIRECTORY"),
		Ceiling:        r.justPath(run, "--ceiling", "JUST_CEILING"),
		Global:         r.Has("--global-justfile"),
		DryRun:         r.justSwitch(run, "--dry-run", "JUST_DRY_RUN"),
		NoDependencies: r.justSwitch(run, "--no-deps", "JUST_NO_DEPS"),
		Confirmed:      r.justSwitch(run, "--yes", "JUST_YES"),
		AllowMissing:   r.justSwitch(run, "--allow-missing", "JUST_ALLOW_MISSING"),
		Evaluate:       r.Has("--evaluate"),
		Command:        r.Has("--command"),
	}
	if shell, given := r.Value("--shell"); given {
		options.Shell = append([]string{shell}, r.Values("--shell-arg")...)
	}
	for settings := r.Values("--set"); len(settings) > 1; settings = settings[2:] {
		options.Operands = append(options.Operands, settings[0]+"="+effect.Plain(settings[1]))
	}
	for _, operand := range r.Operands {
		options.Operands = append(options.Operands, effect.Plain(operand.Text))
	}
	justfile.Follow(run, options)
	r.adopt(run)
}

// justPath returns the path that an option or its variable gives, or "".
func (r *reader) justPath(run *recipe.Run, option, variable string) string {
	given, _ := r.Value(option)
	inherited, _ := run.Getenv(variable)
	name := cmp.Or(given, inherited)
	if name == "" || effect.StartsUnknown(name) {
		return name
	}
	return r.Machine.Abs(r.Dir, name)
}

func (r *reader) justSwitch(run *recipe.Run, option, variable string) bool {
	inherited, _ := run.Getenv(variable)
	return r.Has(option) || inherited == "true" || inherited == "1"
}

func (r *reader) listJust() []Task { return tasksOf("just", justfile.Targets(r.newRun(), r.Dir)) }
