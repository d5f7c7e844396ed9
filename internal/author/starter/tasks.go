package starter

import (
	"cmp"
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/engine"
	"github.com/guardrail/guardrail/internal/policy"
)

// maxTasks bounds the tasks that one stack allows. A large Makefile has hundreds, and the shortest are the usual ones.
const maxTasks = 20

// fitTasks adds to a stack the project's own tasks, and takes out the commands that meet a rule or reach outward.
func (p *planner) fitTasks(stack pack, strict *policy.Policy) pack {
	if p.settings.Scope != rule.Project {
		return stack
	}
	candidates := slices.Clone(stack.allow)
	for _, command := range p.taskCommands(stack.runner) {
		if !p.isAllowedBy(candidates, command) {
			candidates = append(candidates, tested{taskRule(stack.runner, command), command})
		}
	}
	stack.allow = nil
	for _, r := range candidates {
		objection := p.objectionTo(strict, r.call)
		if objection == "" {
			stack.allow = append(stack.allow, r)
		} else if !p.written.hasPlain(r.rule, verdicts...) {
			p.notef("`%s` is not allowed, since it %s", r.call, objection)
		}
	}
	if stack.runner == "mise" {
		stack.entries = []entry{miseWithArguments(stack.allow)}
	}
	return stack
}

// miseWithArguments lets mise's tasks take arguments. Only an entry can leave out the word that starts another task.
func miseWithArguments(allowed []tested) entry {
	e := entry{verdict: rule.Allow, except: []string{"Bash(mise run * ::: *)"}}
	for _, r := range allowed {
		e.rules = append(e.rules, tested{rule.Format(tool.Bash, r.call+" *"), r.call + " -- --verbose"})
	}
	return e
}

// taskCommands returns the commands that run the project's build, test, lint and format tasks with one runner.
func (p *planner) taskCommands(runner string) (commands []string) {
	if runner == "" {
		return nil
	}
	var found []tasks.Task
	for _, folder := range foldersNear(p.machine, p.dir) {
		for _, task := range tasks.List(p.machine, folder) {
			isNew := !slices.ContainsFunc(found, func(other tasks.Task) bool { return other.Name == task.Name })
			if task.Words[0] == runner && isNew && onlyChecks(task.Name) {
				found = append(found, task)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b tasks.Task) int { return len(a.Name) - len(b.Name) })
	for _, task := range found[:min(len(found), maxTasks)] {
		commands = append(commands, effect.Join(task.Words))
		if runner == "pnpm" || runner == "yarn" {
			commands = append(commands, runner+" "+task.Name, runner+" run "+task.Name)
		}
	}
	return commands
}

// taskRule returns the rule for a task. It admits more words only where they cannot name more tasks.
func taskRule(runner, command string) string {
	if slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, runner) {
		command += " *"
	}
	return rule.Format(tool.Bash, command)
}

// isAllowedBy reports whether one of some rules, or an allow rule that is written already, covers a command.
func (p *planner) isAllowedBy(rules []tested, command string) bool {
	covers := func(text string) bool {
		r, err := rule.Parse(text, rule.Allow, &rule.Origin{})
		return err == nil && r.Tool == tool.Bash && r.Command().Matches(command)
	}
	return slices.ContainsFunc(textsOf(rules), covers) || slices.ContainsFunc(p.written.plain[rule.Allow], covers)
}

// objectionTo words a reason against a command in any of the project's folders, or returns "".
func (p *planner) objectionTo(strict *policy.Policy, command string) string {
	for _, folder := range foldersNear(p.machine, p.dir) {
		call := policy.Call{Tool: tool.Bash, Input: map[string]any{"command": command}, Dir: folder}
		request, reasons := engine.Examine(strict, call, engine.Options{})
		for _, reason := range reasons {
			if reason.Verdict != rule.Allow && reason.Rule != nil {
				return describe(reason)
			}
		}
		for _, run := range cmp.Or(request.FollowedEffects(), request.Effects()).Runs {
			if step := outwardStep(run.Argv); step != "" {
				return "runs " + step
			}
		}
	}
	return ""
}
