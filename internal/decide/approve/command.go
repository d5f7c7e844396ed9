package approve

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/inlinecode"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/claudecode"
	"github.com/guardrail/guardrail/internal/decide/claudecode/cmdline"
	"github.com/guardrail/guardrail/internal/policy"
)

// onlyReads approves a command that needs no rule.
var onlyReads = policy.Reason{Verdict: rule.Allow, Kind: policy.ByReadOnly}

// placeholder stands for a file that is judged elsewhere.
const placeholder = "judged-elsewhere"

// command is a simple command as its program gets it.
type command struct {
	dir         string
	assignments []cmdline.Assignment
	argv        []string
}

// approveCommand returns what lets one command run without a prompt, under the rules of r.
func (l *line) approveCommand(r *policy.Request, run *effect.Run) (policy.Reason, bool) {
	c, known := l.expand(run)
	if !known {
		return policy.Reason{}, false
	}
	if reason, ok := approveAsWritten(r, c); ok {
		return reason, true
	}
	if run.Name == "git" {
		return l.approveGit(r, run, c)
	}
	c = l.withoutScratch(withoutSystemFolder(c))
	reason, ok := approveAsWritten(r, c)
	return onlyReads, (ok && reason.Kind == policy.ByReadOnly) || l.readsLocally(c) || l.teesToScratch(run)
}

// expand returns a run with its globs expanded, if all that matters of it is known.
func (l *line) expand(run *effect.Run) (c command, known bool) {
	programIsGlob := strings.ContainsAny(run.Argv[0], "*?[") && run.Argv[0] != "["
	if !effect.Known(run.Dir) || programIsGlob {
		return c, false
	}
	c.dir = run.Dir
	for _, assignment := range run.Assignments {
		name, value, _ := strings.Cut(assignment, "=")
		if !cmdline.SafeAssignment(name, value) {
			return c, false
		}
		c.assignments = append(c.assignments, cmdline.Assignment{Name: name, Value: value})
	}
	for _, word := range run.Words {
		if !effect.Known(word) {
			// echo does nothing with its words but print them.
			if run.Argv[0] != "echo" && !l.testsText(run) {
				return c, false
			}
			word = effect.Fill(word, "x")
		}
		if effect.IsPipe(word) {
			word = placeholder // <(…) is judged by its own commands.
		}
		c.argv = append(c.argv, l.effects.Expand(run.Dir, word)...)
	}
	return c, true
}

// testsText reports whether a command only tests whether a text is empty, or compares two.
func (l *line) testsText(run *effect.Run) bool {
	args := run.Words[1:]
	if run.Argv[0] == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	isTest := run.Argv[0] == "[" || run.Argv[0] == "test"
	testsEmpty := len(args) == 2 && (args[0] == "-z" || args[0] == "-n")
	compares := len(args) == 3 && (args[1] == "=" || args[1] == "!=")
	keepsWords := l.unsplit[run.Offset] && !slices.ContainsFunc(args, effect.IsGlob)
	return isTest && keepsWords && (testsEmpty || compares)
}

// approveAsWritten returns what would let Claude Code run a command if it stood alone, written plainly.
func approveAsWritten(r *policy.Request, c command) (policy.Reason, bool) {
	reason, ok := claudecode.Approves(r, c.dir, c.assignments, c.argv)
	if !ok || reason.Kind != policy.ByReadOnly {
		return reason, ok
	}
	whole := cmdline.NewCommand(c.assignments, c.argv)
	return reason, !exceedsReading(whole.Argv[whole.Unwrapped():])
}

// withoutSystemFolder writes /usr/bin/grep as grep. Only the system itself installs programs there.
func withoutSystemFolder(c command) command {
	folder, name := path.Split(c.argv[0])
	isSystems := folder == "/bin/" || folder == "/usr/bin/"
	// These mean something else as a program than in the shell.
	isBuiltin := name == "cd" || name == "command"
	if isSystems && !isBuiltin && name != "" {
		c.argv = slices.Concat([]string{name}, c.argv[1:])
	}
	return c
}

// readsLocally reports whether the program table knows a command to read only what it names, and it may.
func (l *line) readsLocally(c command) bool {
	isPlainName := !strings.Contains(c.argv[0], "/")
	if !isPlainName || !does.ReadsLocally(l.Policy.Machine, c.dir, c.argv) || exceedsReading(c.argv) {
		return false
	}
	inv := program.Parse(c.argv)
	if inv.Name != c.argv[0] && inv.Language == program.NoLanguage {
		return false // A program such as ugrep shares the grammar, but does more.
	}
	for argument := range inv.Arguments() {
		if !l.mayTake(c.dir, inv, argument) {
			return false
		}
	}
	return l.mayRead(c.dir)
}

// mayTake reports whether an argument of a reader names nothing that it may not read.
func (l *line) mayTake(dir string, inv *program.Invocation, argument program.Argument) bool {
	switch argument.Role {
	case program.Code:
		return inv.Language != program.Sed || inlinecode.SedKeepsToInput(argument.Text)
	case program.Text, program.Pattern, program.Key:
		return true
	case program.Read, program.Tree, program.Name, program.Object, program.Unsure:
		return l.mayRead(l.Policy.Machine.Join(dir, argument.Text))
	}
	return false
}
