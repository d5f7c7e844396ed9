package lint

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/analysis/tasks"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/enforce"
	"github.com/guardrail/guardrail/internal/policy"
)

// maxTried bounds the tasks and scripts that are followed for one rule.
const maxTried = 300

// Tasks finds the tasks and scripts of a project that an allow rule opens, and a deny or ask rule covers.
type Tasks struct {
	policy *policy.Policy
	// commands run each task, and each script near the project's top. They are listed when first needed.
	commands []string
	isListed bool
	covered  map[string]*policy.Reason // by command; nil for one that no rule covers
}

// NewTasks reads nothing yet.
func NewTasks(p *policy.Policy) *Tasks {
	return &Tasks{policy: p, covered: map[string]*policy.Reason{}}
}

// OpenedBy returns an objection to each covered task or script that an allow rule matches.
func (t *Tasks) OpenedBy(r *rule.Rule) (objections []*policy.Reason) {
	if r.Tool != tool.Bash || r.Spec == "" {
		return nil
	}
	for _, command := range t.commandsOf(r.Command()) {
		objection := t.objectionTo(command)
		isSame := func(other *policy.Reason) bool { return slices.Equal(other.Chain(), objection.Chain()) }
		if objection != nil && !slices.ContainsFunc(objections, isSame) {
			objections = append(objections, objection)
		}
	}
	return objections
}

// commandsOf returns commands that a pattern matches. Where it admits arguments, they are tried with any.
func (t *Tasks) commandsOf(pattern rule.Command) (commands []string) {
	const anyArguments = " $ARGS"
	if !t.isListed {
		t.commands = slices.Concat(t.taskCommands(), t.scriptCommands())
		t.isListed = true
	}
	// A rule may name a script that lies deeper.
	named := exampleLines(pattern)
	for _, command := range slices.Concat(named[:min(1, len(named))], t.commands) {
		if pattern.Matches(command) && len(commands) < maxTried {
			commands = append(commands, command)
		}
	}
	for _, command := range slices.Clone(commands) {
		if pattern.Matches(command + anyArguments) {
			commands = append(commands, command+anyArguments)
		}
	}
	return commands
}

func (t *Tasks) taskCommands() (commands []string) {
	packageManagers := strings.Fields(program.PackageManagers)
	for _, task := range tasks.List(t.policy.Machine, t.policy.Start) {
		commands = append(commands, effect.Join(task.Words))
		if !slices.Contains(packageManagers, task.Words[0]) {
			continue
		}
		for _, manager := range packageManagers {
			name := effect.Quote(task.Name)
			commands = append(commands, manager+" run "+name, manager+" "+name)
		}
	}
	return commands
}

func (t *Tasks) scriptCommands() (commands []string) {
	walker := filewalk.Walker{Machine: t.policy.Machine}
	for _, pattern := range [...]string{"/*.sh", "/*/*.sh", "/*/*/*.sh", "/bin/*", "/script/*", "/scripts/*"} {
		for _, file := range walker.Glob(glob.Quote(t.policy.Start)+pattern, false) {
			name, _ := machine.Below(t.policy.Start, file)
			for _, start := range [...]string{"./", "", "bash ", "bash ./", "sh ", "sh ./"} {
				commands = append(commands, start+effect.Quote(name))
			}
		}
	}
	return commands
}

// objectionTo returns the strictest rule's objection to what a command runs, or nil. A command that
// is covered as it is written opens nothing.
func (t *Tasks) objectionTo(command string) *policy.Reason {
	strictest, isJudged := t.covered[command]
	if isJudged {
		return strictest
	}
	for _, objection := range enforce.Objections(t.policy.NewRequest(bashCall(command))) {
		if objection.Rule == nil || !isAboutCommand(objection) {
			continue
		}
		if objection.Via == nil {
			strictest = nil
			break
		}
		if strictest == nil || objection.Verdict < strictest.Verdict {
			strictest = &objection
		}
	}
	t.covered[command] = strictest
	return strictest
}

// opensTask finds an allow rule that lets a covered command run by way of a task or a script.
func (e *entry) opensTask() *Finding {
	if e.restricts() || e.role != nil || e.malformed || e.file.projectMissing {
		return nil
	}
	objections := e.tasks.OpenedBy(e.Rule)
	if len(objections) == 0 {
		return nil
	}
	first := objections[0]
	steps := []string{first.Part}
	for _, place := range first.Chain() {
		steps = append(steps, e.file.Place(place))
	}
	message := e.name() + " opens `" + strings.Join(steps, policy.Arrow) + "`, which " +
		e.cite([]*rule.Rule{first.Rule}) + " covers"
	if len(objections) > 1 {
		message += ", and " + strconv.Itoa(len(objections)-1) + " more like it"
	}
	return found("opens-task", Warning, message+". Without guardrail's hook, Claude Code runs it without asking",
		"allow only the tasks that you need by name, or put this one under ask or deny")
}
