// Package recipe holds what the readers of Makefiles and justfiles share: the commands that they
// collect, the bounds on their work, and the conditions that they cannot decide.
package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// The bounds on one run of make or just.
const (
	// maxWork is about the number of bytes that may be read, expanded and compared.
	maxWork = 32 << 20
	// maxDepth bounds includes, prerequisites and expansions inside each other, all counted together.
	maxDepth    = 1000
	maxCommands = 5000

	// ItemCost is the work for a word or a node, and FileCost that for a question to the file system.
	ItemCost = 16
	FileCost = 1024
)

// Place is a line of a file.
type Place struct {
	File string
	Line int
}

// Command is some shell text that the runner would run in a new shell.
type Command struct {
	Place
	Script      string
	Args        []string
	Env         []string
	Dir         string
	Conditional bool
}

// Target is a name that the runner can be asked to run.
type Target struct {
	Place
	Name string
}

// Run is the state of one run that does not depend on the language.
type Run struct {
	Machine *machine.Machine
	// Variable returns a variable that the command line has set.
	Variable func(name string) (value string, assigned bool)
	// Read returns the text of a file, as the command line has left it.
	Read func(name string) (text string, found bool)

	Commands []Command
	// Err says which bound has cut the reading short.
	Err error

	work      int
	depth     int
	questions int
	output    Output
	// sources collects the commands whose output goes into the variable that is being worked out.
	sources *[]Command
	doubts
}

// Spend counts some work, and reports whether the reading may go on.
func (r *Run) Spend(work int) bool {
	r.work += work
	if r.Exhausted() {
		r.Err = effect.ErrTooComplex
	}
	return !r.Exhausted()
}

// Exhausted reports whether the reading has to end.
func (r *Run) Exhausted() bool { return r.work > maxWork }

// Enter goes one level down, and reports whether it may. If it may, [Run.Leave] must follow.
// What lies too deep is left out, and the reading goes on.
func (r *Run) Enter() bool {
	if !r.Spend(ItemCost) {
		return false
	}
	if r.depth == maxDepth {
		r.Err = effect.ErrTooDeep
		return false
	}
	r.depth++
	return true
}

// Leave undoes [Run.Enter].
func (r *Run) Leave() { r.depth-- }

// Add records a command. It is conditional if it is reached only in doubt.
func (r *Run) Add(command Command) {
	if len(r.Commands) == maxCommands {
		r.Spend(maxWork)
	}
	if r.Spend(len(command.Script)) {
		command.Conditional = command.Conditional || r.InDoubt()
		r.Commands = append(r.Commands, command)
	}
}

// AddOnce is Add for a command that may be reached many times, as that of a variable is.
func (r *Run) AddOnce(command Command) {
	command.Conditional = command.Conditional || r.InDoubt()
	covers := func(old Command) bool {
		isSame := old.Script == command.Script && old.Dir == command.Dir
		return isSame && (command.Conditional || !old.Conditional)
	}
	if r.Spend(len(r.Commands)) && !slices.ContainsFunc(r.Commands, covers) {
		r.Add(command)
	}
}

// Text returns the text of a file without a byte order mark, and with Unix line ends.
func (r *Run) Text(file string) (text string, found bool) {
	if !effect.Known(file) || !r.Spend(FileCost) {
		return "", false
	}
	text, found = r.Read(file)
	text = strings.ReplaceAll(strings.TrimPrefix(text, jsondoc.BOM), "\r\n", "\n")
	return text, found && r.Spend(len(text))
}

// IsWritten reports whether the command line has written a file that is not on the disk. Each
// question costs the line's own analysis something, so a large build asks only about its first files.
func (r *Run) IsWritten(file string) bool {
	const maxQuestions = 256
	r.questions++
	if r.questions > maxQuestions {
		return false
	}
	_, found := r.Read(file)
	return found
}

// Getenv returns a variable of the runner's environment. A secret that the line does not show is
// unknown, so that it reaches no reason and no log.
func (r *Run) Getenv(name string) (value string, isSet bool) {
	if value, assigned := r.Variable(name); assigned {
		return value, true
	}
	value, isSet = r.Machine.LookupEnv(name)
	if isSet && (redact.IsSecretName(name) || redact.Holds(value)) {
		return effect.Unknown, true
	}
	return value, isSet
}

// ShellText returns the text that runs a script under a shell such as "bash -c" or "python3 -c".
func ShellText(shell []string, script string) string {
	if IsShell(shell) {
		return script
	}
	return effect.Join(append(slices.Clip(shell), script))
}

// IsShell reports whether a command starts a Unix shell. One that cannot be known is taken for one.
func IsShell(words []string) bool {
	if len(words) > 0 && path.Base(words[0]) == "env" {
		// The option -S splits its value into words, which these already are.
		words = slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool {
			return strings.HasPrefix(word, "-") || strings.Contains(word, "=")
		})
	}
	return len(words) == 0 || !effect.Known(path.Base(words[0])) || program.Parse(words[:1]).Trait(program.Shell)
}
