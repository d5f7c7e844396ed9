package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// The bounds on following. What lies beyond one is unknown, and so gives no objection.
const (
	// maxFile bounds a script or a task file.
	maxFile = effect.MaxLine
	// maxChain bounds scripts and tasks that start one another.
	maxChain = 16
	// readCost is the cost of each byte of a file that is read.
	readCost = 2
)

// follower is what the analysis knows of the files that it follows.
type follower struct {
	texts map[string]string // of the files that were looked for; empty where there is none to follow
	read  []string          // the files whose text was used
	// spent is how much of their budget the files have used. The line has a budget of its own.
	spent int
	// size is the length of all the text that was entered.
	size int
	// isBounded is set while the files' budget is the one that is spent.
	isBounded bool

	// stored has the paths that the line has copied or added to. See [analyzer.storedAt].
	stored map[string]string
	// captured are the files whose text is all of the last substitution.
	captured []string
	traps    []trap // of the followed shell that is running
	loads    []int  // the places in Files of the reads that are marked as loaded
	// used says when each variable was last used, by a clock that counts statements.
	used  map[string]int
	clock int
	// out is where the line sends what the outermost file prints, as to the tail in "./build.sh | tail".
	out *output
	// ranProgram is set once a program has run that may have made any file.
	ranProgram bool
}

// origin is where some followed text is written, and how the line has come to it.
type origin struct {
	tasks.Place        // of the text's first line
	name        string // by which a script is called, or ""
	script      *Script
	offset      int // of the text, as [effect.Site.Offset] counts
	caller      effect.Site
	outer       *origin
	// key is the same for two origins that would do the same.
	key string
}

func (o *origin) link(at syntax.Pos) *effect.Link {
	return &effect.Link{File: o.File, Line: o.Line + int(at.Line()) - 1, Caller: o.caller}
}

// inFile reports whether the code that is running comes from a followed file.
func (a *analyzer) inFile() bool { return a.origin != nil }

// mayFollow reports whether the files of this machine are read for the command at hand.
func (a *analyzer) mayFollow() bool {
	hasFiles := !a.elsewhere || a.inProjectContainer()
	return a.Follow && !a.skimming && hasFiles
}

func (a *analyzer) followedFiles() []string {
	if a.follower.size == 0 {
		return nil
	}
	return a.follower.read
}

// followTasks runs the steps of the tasks that a command starts.
func (a *analyzer) followTasks(c *command) {
	if c.TaskRunner() == program.NoTasks || !a.mayFollow() {
		return
	}
	variable := func(name string) (string, bool) {
		v := a.variable(&c.state, name)
		return strings.Join(v.values, " "), a.reachesCommands(name, v)
	}
	var steps []tasks.Step
	a.bounded(func() {
		var err error
		steps, err = tasks.Steps(tasks.Call{
			Machine:    a.Machine,
			Invocation: c.Invocation,
			Words:      a.argv(c.words),
			Dir:        c.dir,
			Variable:   variable,
			Read:       a.taskFileText,
		})
		// The steps that were found before a reader's own limit are followed all the same.
		if err != nil {
			a.spend(budget / maxChain)
		}
	})
	for i, step := range steps {
		a.shared(len(steps)-i, func() { a.runStep(step, c) })
	}
}

func (a *analyzer) runStep(step tasks.Step, c *command) {
	s := a.newShell(c.state)
	s.dir = step.Dir
	setAll(step.Env, &s)
	s.setArguments(step.Args, c.counted)
	a.site.Conditional = a.site.Conditional || step.Conditional
	a.runShell(c, step.Place, scriptFile{text: step.Script}, s)
}

// newShell returns the state in which a new shell starts: with the variables that are exported, and no others.
func (a *analyzer) newShell(s state) state {
	a.takePending(&s)
	var kept []*binding
	seen := map[string]bool{}
	for b := s.variables; b != nil; b = b.older {
		a.spend(wordCost)
		isNewest := !seen[b.name]
		seen[b.name] = true
		if b.name == unseenChange || (isNewest && a.reachesCommands(b.name, b.variable)) {
			kept = append(kept, b)
		}
	}
	fresh := state{dir: s.dir, history: s.history}
	for _, b := range slices.Backward(kept) {
		fresh.variables = fresh.variables.push(b.name, b.variable)
	}
	return fresh
}

// reachesCommands reports whether a variable that the line has set is in the environment of its commands.
func (a *analyzer) reachesCommands(name string, v variable) bool {
	if !v.assigned || v.exported || v.withheld {
		return v.assigned
	}
	_, isInherited := a.Machine.LookupEnv(name)
	return isInherited || name == "PATH" || name == "HOME"
}

// runShell runs some text of a file in a shell of its own, which a command starts. The caller
// restores the context afterwards.
func (a *analyzer) runShell(c *command, place tasks.Place, file scriptFile, s state) {
	functions := a.functions
	traps := a.follower.traps
	defer func() {
		a.functions = functions
		a.follower.traps = traps
	}()
	a.functions = exportedFunctions(functions)
	a.follower.traps = nil
	a.launched = true
	a.frame = nil
	a.tested = false
	if !a.enter(place, file, s) {
		return
	}
	ends := a.statements(a.script.File.Stmts, only(s))
	a.runFileTraps(ends)
	ran := historyOf(ends)
	if a.site.Conditional {
		ran = endingIn(effect.Meet(ran.last(), s.last()))
	}
	a.adopt(c, ran)
}

// enter makes some text of a file the code that is running. It reports false where the
// text is running already, or the chain is too long. The caller restores the context afterwards.
func (a *analyzer) enter(place tasks.Place, file scriptFile, s state) bool {
	text := file.text
	args, _ := a.lookup(&s, positionals)
	key := strings.Join(append([]string{s.dir}, args...), "\x00")
	length := 1
	for o := a.origin; o != nil; o = o.outer {
		length++
		isCycle := o.Place == place && o.key == key && o.script.Source == text
		if isCycle || length > maxChain {
			return false
		}
	}
	a.spend(commandCost + parseCost*len(text))
	if !a.inFile() {
		a.follower.out = a.out
	}
	a.noteRead(place.File)
	a.script = file.dialect.parse(text)
	a.call = nil
	a.nesting = 0
	offset := len(a.line.Source) + a.follower.size
	a.follower.size += len(text) + 1
	a.origin = &origin{
		Place:  place,
		name:   file.name,
		script: a.script,
		offset: offset,
		caller: a.site,
		outer:  a.origin,
		key:    key,
	}
	return true
}

// bounded does some work on the files' budget, and leaves it unfinished if it costs too much. It
// restores the context.
func (a *analyzer) bounded(work func()) { a.shared(1, work) }

// shared is bounded for the first of some pieces of work, which leaves the others a part of the budget.
// Most need next to nothing, so it may take several times its even share.
func (a *analyzer) shared(pieces int, work func()) {
	const evenShares = 4
	outer := a.context
	depth := a.depth
	before := a.remaining
	wasBounded := a.follower.isBounded
	available := before
	if !wasBounded {
		available = budget - a.follower.spent
		pieces++ // The rest of the line may run more files.
	}
	share := max(available, 0) * evenShares / (evenShares + pieces - 1)
	a.remaining = share
	a.follower.isBounded = true

	// What was found before a limit still counts.
	if err := withinLimits(work); err != nil {
		a.doubts.lacksArgument = false // It was about the statement that is left unfinished.
	}

	used := share - max(a.remaining, 0)
	a.remaining = before
	if wasBounded {
		a.remaining -= used
	} else {
		a.follower.spent += used
	}
	a.follower.isBounded = wasBounded
	a.depth = depth
	a.context = outer
}

// taskFileText is fileText for a runner, which takes "-" for its standard input.
func (a *analyzer) taskFileText(name string) (string, bool) {
	if path.Base(name) != "-" && !isStandardInput(name) {
		return a.fileText(name)
	}
	var text strings.Builder
	for _, file := range a.inFiles {
		piece, _ := a.fileText(file)
		text.WriteString(piece)
	}
	if len(a.inFiles) == 0 && a.in != effect.Unknown {
		a.spend(readCost * len(a.in))
		text.WriteString(a.in)
	}
	return text.String(), text.Len() > 0
}

// fileText returns the text of a script or a task file, as the line has left it.
func (a *analyzer) fileText(name string) (string, bool) {
	stored := a.storedAt(name)
	text := a.storedText(stored)
	if text != "" {
		a.noteRead(stored)
	}
	// The line may have added to the file, or have written all of it.
	if added := a.written[name]; added != effect.Unknown {
		text += added
	}
	a.spend(commandCost + readCost*len(text))
	return text, text != ""
}

func (a *analyzer) noteRead(name string) {
	a.spend(len(a.follower.read))
	if !slices.Contains(a.follower.read, name) {
		a.follower.read = append(a.follower.read, name)
	}
}

// storedText is diskText, read once.
func (a *analyzer) storedText(name string) string {
	text, wasRead := a.follower.texts[name]
	if !wasRead {
		text = a.diskText(name)
		if a.follower.texts == nil {
			a.follower.texts = map[string]string{}
		}
		a.follower.texts[name] = text
	}
	return text
}

// diskText returns the text of a regular file, or "".
func (a *analyzer) diskText(name string) string {
	// The values in .env are secrets, and must not turn up in a reason.
	if name == "" || effect.HasMarks(name) || isDotenv(name) || strings.HasPrefix(name, "/dev/") {
		return ""
	}
	// Even to open a device or a pipe may have an effect.
	info, err := a.Machine.FS.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxFile {
		return ""
	}
	data, err := a.Machine.FS.ReadFile(name, maxFile)
	if err != nil {
		return ""
	}
	return strings.ReplaceAll(string(data), effect.Reserved, "??")
}
