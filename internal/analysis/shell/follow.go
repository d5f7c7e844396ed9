package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks"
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
}

// origin is where some followed text is written, and how the line has come to it.
type origin struct {
	tasks.Place // of the text's first line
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
func (a *analyzer) mayFollow() bool { return a.Follow && !a.skimming && !a.elsewhere }

func (a *analyzer) followedFiles() []string {
	if a.follower.size == 0 {
		return nil
	}
	return a.follower.read
}

// followTasks runs the steps of the tasks that a command starts.
func (a *analyzer) followTasks(c *command) {
	if !a.mayFollow() || !effect.Known(c.Name) {
		return
	}
	var steps []tasks.Step
	a.bounded(func() {
		// The steps that were found before a limit are followed all the same.
		steps, _ = tasks.Steps(tasks.Call{
			Machine:    a.Machine,
			Invocation: c.Invocation,
			Words:      a.argv(c.words),
			Dir:        c.dir,
			Variable:   c.variables.Variable,
			Read:       a.fileText,
		})
	})
	for _, step := range steps {
		a.bounded(func() { a.runStep(step, c) })
	}
}

func (a *analyzer) runStep(step tasks.Step, c *command) {
	s := c.state
	s.dir = step.Dir
	setAll(step.Env, &s)
	s.set(positionals, step.Args...)
	a.site.Conditional = a.site.Conditional || step.Conditional
	a.launched = true
	a.frame = nil
	a.out = nil
	if a.enter(step.Place, step.Script, s) {
		a.statements(a.script.File.Stmts, only(s))
	}
}

// enter makes some text of a file the code that is running. It reports false where the
// text is running already, or the chain is too long. The caller restores the context afterwards.
func (a *analyzer) enter(place tasks.Place, text string, s state) bool {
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
	a.noteRead(place.File)
	a.script = parse(text)
	a.call = nil
	a.nesting = 0
	offset := len(a.line.Source) + a.follower.size
	a.follower.size += len(text) + 1
	a.origin = &origin{Place: place, script: a.script, offset: offset, caller: a.site, outer: a.origin, key: key}
	return true
}

// bounded does some work on the files' budget, and leaves it unfinished if it costs too much. It
// keeps a part of the budget back for what comes after, and restores the context.
func (a *analyzer) bounded(work func()) {
	outer := a.context
	depth := a.depth
	before := a.remaining
	wasBounded := a.follower.isBounded
	available := before
	if !wasBounded {
		available = budget - a.follower.spent
	}
	share := available - available/8
	a.remaining = share
	a.follower.isBounded = true

	_ = withinLimits(work) // What was found before a limit still counts.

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

// fileText returns the text of a script or a task file, as the line has left it.
func (a *analyzer) fileText(name string) (string, bool) {
	text, isWritten := a.written[name]
	if !isWritten || text == effect.Unknown {
		text = a.storedText(name)
	}
	a.spend(commandCost + readCost*len(text))
	if text != "" {
		a.noteRead(name)
	}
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
	if effect.HasMarks(name) {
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
