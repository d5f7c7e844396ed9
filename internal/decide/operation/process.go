package operation

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/policy"
)

// Exec is a program that is about to start.
type Exec struct {
	// Caller is the program that the process has run so far. It is nil for the first.
	Caller *Process
	// InPlace is set if the caller has not forked, and so ends here.
	InPlace bool
	// Path is the program's file as it is named, and File is the same with its symlinks followed.
	Path, File string
	Argv, Env  []string
	Dir        string
	// Files are the files as the process sees them.
	Files machine.FS
	// IsShown reports whether the program's standard output is that of the whole command.
	IsShown func() bool
}

// Process is a program that has started, and its forks.
type Process struct {
	// Argv is its command line, Dir the folder that it has started in, and File its executable.
	Argv      []string
	Dir, File string

	parent *Process
	depth  int
	// request is the command line as a call, and runs are those of its commands that the process stands for.
	request *policy.Request
	runs    []int
	// isAgent is set for the agent's own programs.
	isAgent bool
	// isFirst is set for the programs that the first process runs, one after the other.
	isFirst bool
	// isAgentsShell is set for the shell in which an agent runs an approved line.
	isAgentsShell bool
}

// maxDepth bounds the ancestors that are kept, since a script may replace itself for ever.
const maxDepth = 100

func (j *Judge) newProcess(e Exec) *Process {
	p := &Process{Argv: plainWords(e.Argv), Dir: e.Dir, File: e.File, parent: e.Caller}
	if p.Argv[0] == "" {
		p.Argv[0] = e.Path
	}
	if p.parent != nil && p.parent.depth == maxDepth {
		p.parent = p.parent.parent
	}
	if p.parent != nil {
		p.depth = p.parent.depth + 1
	}
	p.isFirst = e.Caller == nil || (e.InPlace && e.Caller.isFirst)
	p.isAgent = j.options.WholeAgent && (p.isFirst || j.isPartOfAgent(e))
	p.isAgentsShell = j.isAgentsShell(p)
	words := p.Argv
	if p.isAgentsShell { // A refusal shows the user's line, without the agent's wrapping.
		words = plainWords([]string{p.Argv[0], "-c", j.options.Approved})
	}
	p.request = j.requestFor(e, words)
	p.runs = ownRuns(p.request.Effects())
	return p
}

// plainWords returns at least one word. None has the characters that the analysis keeps for itself.
func plainWords(argv []string) []string {
	words := make([]string, max(1, len(argv)))
	for i, word := range argv {
		words[i] = strings.ReplaceAll(word, effect.Reserved, "\ufffd")
	}
	return words
}

// requestFor analyses a command line in the environment and among the files of its process.
func (j *Judge) requestFor(e Exec, words []string) *policy.Request {
	m := j.policy.Machine.WithEnv(e.Env)
	m.FS = e.Files
	line := effect.Join(words)
	call := policy.Call{Tool: tool.Bash, Input: map[string]any{"command": line}, Dir: e.Dir}
	effects := shell.AnalyzeCommand(words, shell.Environment{Machine: m, Dir: e.Dir, Project: j.policy.Start})
	for i := range effects.Runs {
		effects.Runs[i].Part = line
	}
	return j.policy.SeenFrom(m).NewRequest(call).Having(effects)
}

// ownRuns returns the commands that a process stands for: its own, one that its words name in full, as
// in "python -m pip", and those that it sends to another machine. What shell text, inline code and
// programs such as xargs start is left until it starts, when there is no need to guess.
func ownRuns(effects *effect.Analysis) (runs []int) {
	for i := range effects.Runs {
		run := &effects.Runs[i]
		isLaunched := slices.Contains(runs, run.Parent) && !run.Inferred && !runsText(&effects.Runs[run.Parent])
		isNamed := isLaunched && !slices.ContainsFunc(run.Words, effect.HasMarks)
		isSentAway := run.Elsewhere && effect.Known(run.Name) && sendsAway(effects, runs[len(runs)-1])
		if i == 0 || isNamed || isSentAway {
			runs = append(runs, i)
		}
	}
	return runs
}

func sendsAway(effects *effect.Analysis, run int) bool {
	return effects.Runs[run].Elsewhere || effects.Runs[run].Trait(program.Elsewhere)
}

func runsText(run *effect.Run) bool {
	_, hasScript := run.Find(program.Script)
	_, hasWords := run.Find(program.Words)
	return hasScript || hasWords
}

// isPartOfAgent reports whether a program is the agent's own. An agent's command is often a script that
// finds the real program, and then either becomes it or starts it under the same name.
func (j *Judge) isPartOfAgent(e Exec) bool {
	hasSameName := path.Base(e.Path) == path.Base(j.first.Argv[0])
	return e.Caller.isAgent && (hasSameName || e.File == e.Caller.File)
}

// Command returns the command line as shell text.
func (p *Process) Command() string { return p.request.Main() }

// Origin returns the outermost command that has led to a process, apart from the agent and the shells
// that only run a line. It is the one for a waiver to name. It is nil if there is none.
func (p *Process) Origin() (origin *Process) {
	for ; p != nil; p = p.parent {
		run := p.run()
		onlyRunsLine := run != nil && run.Trait(program.Shell) && runsText(run)
		if !p.isAgent && !p.isAgentsShell && !onlyRunsLine {
			origin = p
		}
	}
	return origin
}

// run returns the process's own command. It is nil if that was too large to analyse.
func (p *Process) run() *effect.Run {
	if len(p.runs) == 0 {
		return nil
	}
	return &p.request.Effects().Runs[0]
}

// Request returns the command line as a call.
func (p *Process) Request() *policy.Request { return p.request }

// First returns the process from which all others descend.
func (p *Process) First() *Process {
	for p.parent != nil {
		p = p.parent
	}
	return p
}
