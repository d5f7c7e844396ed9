package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// command is a simple command while it is analysed.
type command struct {
	*program.Invocation
	words []string // as expanded, with wildcards marked
	state          // its own: with its assignments, and in the folder that its options choose
	run   int      // its index in Runs, if its name is known
	// counted is set when no unknown word may be several, or none.
	counted bool
	// isAnswered is set when all that it prints is known, so that it cannot have failed.
	isAnswered bool
}

// word returns an argument with its wildcards marked.
func (c *command) word(argument program.Argument) string {
	if word := c.words[argument.Index]; effect.IsGlob(word) && effect.Plain(word) == argument.Text {
		return word
	}
	return argument.Text
}

// operands returns the operands with their wildcards marked.
func (c *command) operands() []string {
	words := make([]string, len(c.Operands))
	for i, operand := range c.Operands {
		words[i] = c.word(operand)
	}
	return words
}

// launchWords returns the command that this one runs, if any, with its wildcards marked.
func (c *command) launchWords() []string {
	words := c.words[len(c.words)-len(c.Launch):]
	if len(words) > 0 && effect.Plain(words[0]) != c.Launch[0] {
		return append([]string{c.Launch[0]}, words[1:]...) // The name is cut from an option.
	}
	return words
}

func (a *analyzer) simple(call *syntax.CallExpr, s state) []state {
	before := a.doubts
	a.follower.captured = nil
	firstRead := len(a.Files)
	words := a.fields(call.Args, &s)
	a.counted = a.doubts.splits == before.splits
	isGuessed := a.doubts.guesses > before.guesses
	if !a.inFile() || !keepsWords(call) {
		firstRead = len(a.Files)
	}
	own := s
	assignments := a.assignAll(call.Assigns, &own)
	a.noteLoaded(firstRead, len(a.Files))
	if len(words) == 0 || a.doubts.lacksArgument {
		return only(own)
	}
	for _, assign := range call.Assigns {
		a.markExported(assign.Name.Value, &own)
	}
	var states []state
	if a.inFile() {
		states = a.runInFile(words, assignments, own, isGuessed)
	} else {
		states = a.run(words, assignments, own)
	}
	// The assignments were for that command alone.
	for _, assign := range call.Assigns {
		old := a.variable(&s, assign.Name.Value)
		for i := range states {
			states[i].bind(assign.Name.Value, old)
		}
	}
	return states
}

// runInFile is run for a command that is written in a followed file. There a function takes the
// place of a program of its name.
func (a *analyzer) runInFile(words, assignments []string, s state, isGuessed bool) []state {
	if !effect.Known(path.Base(words[0])) {
		a.doubts.tests++ // It may be a flag, as in "$force && git push -f".
		a.print(effect.Unknown)
		return only(s)
	}
	states, isSure := a.runFunctions(words, s)
	if isSure {
		return states
	}
	ends := a.run(words, assignments, s)
	for i := range ends {
		// A test is there because the variable may have another value than its default.
		if isGuessed && ends[i].status != exited && program.Lists("[ test true false", words[0]) {
			ends[i].status = either
			a.doubts.tests++
		}
	}
	return a.merge(append(states, ends...))
}

// run analyses a command, and returns the states that it leaves the shell in.
func (a *analyzer) run(words, assignments []string, s state) []state {
	a.takePending(&s)
	if a.inZsh() {
		words = a.commonSpelling(words, &s)
	}
	if effect.IsGlob(words[0]) {
		taken := a.taken
		for _, name := range a.Expand(s.dir, words[0]) {
			a.run(append([]string{name}, words[1:]...), assignments, s)
			a.taken = taken
		}
		return only(s)
	}
	caller := a.site.Runs
	index := len(a.Runs)
	c := &command{Invocation: a.record(words, assignments, s), words: words, state: s, run: index, counted: a.counted}
	a.observe(c)
	// Whether a definition is in force depends on the path taken, so a program that the
	// table knows is judged beside a function of its name.
	own := a.site.Runs
	a.site.Runs = caller // A function may have any name, so its commands are not that program's.
	states := a.runDefined(words, s)
	a.site.Runs = own
	if states != nil && !c.Known() {
		return states
	}
	a.noteShown(c)
	if after, ok := a.builtin(c); ok {
		return a.merge(append(states, after...))
	}
	a.program(c)
	a.otherReadings(c, assignments, s, caller)
	s.history = c.history
	a.noteFileTest(c, &s)
	isStep := c.Switches() || c.MovesContent()
	if isStep && !a.elsewhere {
		a.addStep(c.run, &s)
	}
	if a.inFile() {
		return a.programEnds(c, s)
	}
	return a.merge(append(states, only(s)...))
}

// programEnds returns the states after a program of a followed file.
func (a *analyzer) programEnds(c *command, s state) []state {
	if c.words[0] == "exec" && len(c.Launch) > 0 {
		s.leave(exits, either)
		return []state{s}
	}
	if c.isAnswered {
		return ending(s, succeeded)
	}
	return ending(s, a.knownStatus(c))
}

// record notes that a command runs.
func (a *analyzer) record(words, assignments []string, s state) *program.Invocation {
	const maxLetters = 256
	a.spend(commandCost)
	for _, word := range words {
		a.spend(wordCost)
		if strings.HasPrefix(word, "-") {
			a.spend(min(len(word), maxLetters) * wordCost) // Each letter may be an option.
		}
	}
	argv := a.argv(words)
	return a.recordAs(program.Parse(argv), argv, words, assignments, s)
}

// recordAs is record for one reading of the command.
func (a *analyzer) recordAs(inv *program.Invocation, argv, words, assignments []string, s state) *program.Invocation {
	a.spend(len(inv.Options) * (wordCost + 2*len(words))) // The options are searched for each operand.

	// A program in a temporary folder is like a script file, which is no reason to ask.
	unknownIsHarmless := a.speculative || a.inFile() || inv.Name == effect.Scratch
	if !effect.Known(inv.Name) && unknownIsHarmless {
		return inv
	}
	parent := a.site.Command()
	a.site.Runs = len(a.Runs) + 1
	a.Runs = append(a.Runs, effect.Run{
		Parent:      parent,
		Site:        a.site,
		Argv:        argv,
		Invocation:  inv,
		Words:       words,
		Assignments: assignments,
		Dir:         s.dir,
		Launched:    a.launched,
		Pipeline:    a.pipeline,
		Stage:       a.stage,
		Variables:   s.variables,
		WorkDir:     a.workDir(inv, words, s.dir),
		History:     s.last(),
		FilesBefore: len(a.Files),
		Elsewhere:   a.elsewhere,
		Input:       effect.Input{Text: a.in, InputSource: a.inSource},
	})
	return inv
}

// workDir returns the folder that a command's options choose, from the one that it is started in.
func (a *analyzer) workDir(inv *program.Invocation, words []string, dir string) string {
	for _, option := range inv.Options {
		if option.Role != program.Dir {
			continue
		}
		name := option.Text
		if effect.IsGlob(words[option.Index]) {
			name = effect.MarkWildcards(name)
		}
		dir = a.physical(dir, name)
	}
	return dir
}

// argv returns a command's words as its program's grammar reads them, without marked wildcards.
func (a *analyzer) argv(words []string) []string {
	name := a.programName(words[0])
	if name == words[0] && !slices.ContainsFunc(words, effect.IsGlob) {
		return words
	}
	argv := []string{name}
	for _, word := range words[1:] {
		argv = append(argv, effect.Plain(word))
	}
	return argv
}

// programName folds case where the file system does: on a Mac, RM is rm.
func (a *analyzer) programName(word string) string {
	if a.Machine.OS != "darwin" && a.Machine.OS != "windows" {
		return word
	}
	if lower := strings.ToLower(word); lower != word && program.Listed(lower) {
		return lower
	}
	return word
}

// program analyses a command that is a process of its own.
func (a *analyzer) program(c *command) {
	outer := a.context
	handler := c.handler()
	a.starts = DialectOf(c.Name)
	if a.starts == Zsh {
		a.takeZshOptions(c.words[1:], &c.state)
	}
	a.withProjectFiles(c, a.followTasks)
	a.withProjectFiles(c, a.followProgram)
	c.dir = a.workDir(c.Invocation, c.words, c.dir)
	if c.Facts().ChangesEnvironment {
		c.noteReplaced()
	}
	if handler.prepare != nil {
		handler.prepare(a, c)
	}
	setAll(c.Assignments, &c.state)
	a.embedded(c)
	a.sqlEscapes(c)
	// Any program may close or remove a folder, and an approval must hold even then.
	if c.Trait(program.ClosesFolders) || (a.Exact && !c.Trait(program.OnlyPrints)) {
		a.foldersChanged = true
	}
	if strings.Contains(c.words[0], "/") {
		a.runWritten(a.clean(c.dir, c.words[0]), c)
	}
	if handler.run != nil {
		handler.run(a, c)
	} else {
		a.arguments(c)
		ranAnother := a.delegate(c)
		if !ranAnother {
			a.produce(c)
		}
	}
	if !c.isAnswered && !c.Trait(program.OnlyPrints|program.Silent) {
		a.follower.ranProgram = true
	}
	a.context = outer
}

// produce works out a program's output, which may be run, or used as names, further on.
func (a *analyzer) produce(c *command) {
	handler := c.handler()
	if handler.stores != nil {
		handler.stores(a, c)
	}
	if a.out == nil || c.Trait(program.Silent) {
		return
	}
	a.hasDownloaded = a.hasDownloaded || c.Trait(program.Downloads)
	if handler.output != nil {
		text := handler.output(a, c)
		c.isAnswered = effect.Known(text)
		a.printFiles(text, a.catFiles(c))
	} else if a.inFile() || !setsUpShell(c) {
		a.print(effect.Unknown)
	}
}

// setsUpShell reports whether a command prints settings for eval. Most tools that do so
// use one of a few subcommands for it, which serves for those that the table lacks.
func setsUpShell(c *command) bool {
	if c.Known() {
		return c.Trait(program.SetsUpShell)
	}
	if !effect.Known(c.Name) || len(c.words) < 2 {
		return false
	}
	switch c.words[1] {
	case "init", "activate", "completion", "completions", "env", "hook", "shell-hook", "shellenv",
		"--bash", "--zsh", "--alias":
		return true
	}
	return false
}
