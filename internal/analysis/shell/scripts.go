package shell

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/inlinecode"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// nested runs shell text in this shell, as eval does.
func (a *analyzer) nested(text string, s state) []state { return a.nestedIn(a.script.Dialect, text, s) }

func (a *analyzer) nestedIn(dialect Dialect, text string, s state) []state {
	a.spend(commandCost + parseCost*len(text))
	outer := a.context
	a.deepen()
	a.script = dialect.parse(text)
	a.call = nil
	a.noteError(a.script.Err)
	states := a.statements(a.script.File.Stmts, only(s))
	a.context = outer
	if a.inFile() {
		return states
	}
	return resume(states)
}

// isUnseenText reports whether a text could be that of a whole file which the line does not show.
func isUnseenText(text string) bool { return text == effect.Unknown || text == unseenScript }

func (a *analyzer) eval(c *command) []state {
	text := strings.Join(c.operands(), " ")
	if files := a.follower.captured; isUnseenText(text) && len(files) == 1 {
		if states := a.followSource(c, files[0], nil); states != nil {
			return states
		}
	}
	return a.evaluate(text, c.state)
}

// evaluate is nested for the text of eval or source. A program that sets up a shell is taken to
// print nothing, so empty text may set variables, as unknown text may.
func (a *analyzer) evaluate(text string, s state) []state {
	if text == "" || effect.StartsUnknown(text) {
		s.noteReplaced()
	}
	return a.nested(text, s)
}

// noteError keeps the first error in the text that a line runs. The error may be nil.
func (a *analyzer) noteError(err error) {
	if a.Err == nil && !a.speculative && !a.inFile() {
		a.Err = err
	}
}

// child runs shell text in a new shell, with arguments from $1 on. It returns the history
// after it, and leaves its steps pending.
func (a *analyzer) child(text string, args []string, s state) history {
	return a.childWith(nil, text, args, s)
}

// childWith is child for a shell that is given some options.
func (a *analyzer) childWith(options []string, text string, args []string, s state) history {
	taken := a.taken
	outer := a.context
	a.launched = true
	a.frame = nil
	s.set(positionals, args...)
	if followed := a.followedOptions(); followed != "" {
		s.set(shellOptions)
		a.setOptions(followed, options, &s)
	}
	ends := a.nestedIn(a.starts, text, s)
	a.context = outer
	a.taken = taken
	return historyOf(ends)
}

// runScriptArguments runs the shell text among a program's arguments, and reports whether there is any.
func (a *analyzer) runScriptArguments(c *command) (found bool) {
	var words []string
	for argument := range c.Arguments() {
		switch argument.Role {
		case program.Words:
			words = append(words, c.word(argument))
			found = true
		case program.Script:
			a.runScriptArgument(c, argument)
			found = true
		}
	}
	if words != nil {
		a.child(strings.Join(words, " "), nil, c.state)
	}
	return found
}

func (a *analyzer) runScriptArgument(c *command, argument program.Argument) {
	script := c.handler().script
	if isUnseenText(argument.Text) && c.Trait(program.Shell) {
		a.followInput(c, a.follower.captured, c.operands()[min(2, len(c.Operands)):])
	}
	switch {
	case script != nil:
		a.child(script(c, argument), nil, c.state)
	case c.Trait(program.Shell) && len(c.Operands) > 1:
		// After "sh -c text" come $0, $1 and so on.
		c.set("0", c.word(c.Operands[1]))
		a.adopt(c, a.childWith(c.words[1:], argument.Text, c.operands()[2:], c.state))
	case c.Trait(program.Shell):
		a.adopt(c, a.childWith(c.words[1:], c.word(argument), nil, c.state))
	default:
		a.child(c.word(argument), nil, c.state)
	}
}

// interpret analyses the program that a shell or an interpreter is given: inline, on its
// standard input, or in a file that the line has written. It reports whether c is one.
func (a *analyzer) interpret(c *command) bool {
	if !isInterpreter(c) {
		return false
	}
	_, alreadyRun := c.Find(program.Script)
	runsNothing := c.Trait(program.Shell) && c.Has("-n", "--version", "--help")
	if alreadyRun || runsNothing {
		return true
	}
	texts, args := a.sources(c)
	if c.Language != program.NoLanguage {
		for _, text := range texts {
			a.inlineCode(c.Language, text, c)
			a.runDownloaded(c, text)
		}
		a.print(effect.Unknown)
		return true
	}
	_, hasFile := c.Find(program.ScriptFile)
	readsInput := !hasFile || slices.Contains(c.words, "-") || slices.Contains(c.words, "/dev/stdin")
	// What the line has changed, as by a download, stays unknown.
	isAsOnDisk := !slices.ContainsFunc(a.inFiles, a.mayHaveChanged)
	if readsInput && a.followInput(c, a.inFiles, args) && isAsOnDisk {
		a.Resolved = append(a.Resolved, a.site.Offset)
		return true
	}
	in := a.in
	a.in = "" // A script on the standard input has used it up.
	for _, text := range texts {
		a.childWith(c.words[1:], text, args, c.state)
	}
	a.in = in
	if len(texts) == 0 {
		a.print(effect.Unknown)
	}
	return true
}

func isInterpreter(c *command) bool {
	if c.Trait(program.Shell) || c.Language != program.NoLanguage {
		return true
	}
	opensShell := c.handler().opensShell
	return opensShell != nil && opensShell(c)
}

// sources returns the texts that an interpreter is to run, and the arguments for them.
func (a *analyzer) sources(c *command) (texts, args []string) {
	given := false
	for argument := range c.Arguments() {
		switch {
		case argument.Role == program.Code:
			given = true
			texts = append(texts, argument.Text)
		case argument.Role == program.ScriptFile && argument.Text != "-":
			given = true
			outer := a.context
			if text, ok := a.scriptIn(a.clean(c.dir, argument.Text)); ok {
				texts = append(texts, text)
			} else if effect.Known(argument.Text) && c.IsOperand(argument) {
				a.recordScriptFile(c, argument)
			}
			a.withProjectFiles(c, func(c *command) { a.followShellFile(c, argument) })
			a.context = outer
		case argument.Role == program.Text:
			args = append(args, c.word(argument))
		}
	}
	if !given && a.in != "" {
		texts = append(texts, a.in)
	}
	return texts, args
}

// recordScriptFile notes that "sh deploy.sh" is a way to run ./deploy.sh. The caller restores the context.
func (a *analyzer) recordScriptFile(c *command, file program.Argument) {
	a.launched = true
	words := append([]string{a.clean(c.dir, file.Text)}, c.words[file.Index+1:]...)
	a.record(words, nil, c.state)
	if name := nodePackage(words[0]); name != "" {
		a.launch(append([]string{name}, words[1:]...), c.state)
	}
}

// scriptIn returns the text of a script file, where the line itself supplies it.
func (a *analyzer) scriptIn(name string) (string, bool) {
	text := a.content(name)
	return text, text != effect.Unknown || effect.IsPipe(name) || name == "/dev/stdin"
}

// source runs a script file in this shell.
func (a *analyzer) source(c *command) []state {
	if len(c.Operands) > 0 {
		if states := a.followSource(c, c.Operands[0].Text, c.operands()[1:]); states != nil {
			return states
		}
		file := a.clean(c.dir, c.Operands[0].Text)
		if text, ok := a.scriptIn(file); ok {
			if len(c.Operands) > 1 {
				c.set(positionals, c.operands()[1:]...)
			}
			return a.returned(a.evaluate(text, c.state))
		}
		c.noteSourced(file)
	}
	a.Guessed = true // The file may set any variable.
	return only(c.state)
}

// runWritten runs a file that the line has written, by the interpreter that it names.
func (a *analyzer) runWritten(name string, c *command) {
	text, ok := a.written[name]
	if !ok || text == effect.Unknown {
		return
	}
	if language := shebangLanguage(text); language != program.NoLanguage {
		a.inlineCode(language, text, c)
	} else {
		outer := a.starts
		a.starts = shebangDialect(text)
		a.child(text, c.words[1:], c.state)
		a.starts = outer
	}
}

// shebangLanguage returns the language of the interpreter in a script's #! line. A shell has none.
func shebangLanguage(script string) program.Language {
	first, _, _ := strings.Cut(script, "\n")
	interpreter, found := strings.CutPrefix(first, "#!")
	if !found {
		return program.NoLanguage
	}
	for word := range strings.FieldsSeq(interpreter) {
		if language := program.Parse([]string{word}).Language; language != program.NoLanguage {
			return language
		}
	}
	return program.NoLanguage
}

// inlineCode takes the effects that literals in an interpreter's code suggest.
func (a *analyzer) inlineCode(language program.Language, text string, c *command) {
	const scanCost = 4 // for each byte
	a.spend(scanCost * len(text))
	outer := a.context
	a.site.Inferred = true
	a.speculative = true
	a.in = ""
	a.out = nil
	for _, use := range inlinecode.Scan(language, text, effect.Unknown) {
		a.spend(use.Size())
		a.inlineUse(use, c)
	}
	a.context = outer
}

func (a *analyzer) inlinePath(name string, c *command) string {
	if rest, ok := strings.CutPrefix(name, "~"); ok {
		return a.value(&c.state, "HOME") + rest
	}
	return name
}

func (a *analyzer) inlineUse(use inlinecode.Use, c *command) {
	name := use.Words[0]
	if use.Kind != inlinecode.Shell {
		name = a.inlinePath(name, c)
	}
	if use.Kind == inlinecode.Remove || use.Kind == inlinecode.RemoveTree {
		name = effect.MarkWildcards(name) // A path with a wildcard has come from a function such as glob.
	}
	switch use.Kind {
	case inlinecode.Shell:
		a.child(name, nil, c.state)
	case inlinecode.Exec:
		a.launch(use.Words, c.state)
	case inlinecode.Read:
		a.touch(c.dir, name, effect.File{Access: effect.Reads})
	case inlinecode.Write:
		a.touch(c.dir, name, effect.File{Access: effect.Writes, Adds: use.Adds})
	case inlinecode.Copy, inlinecode.Move:
		a.inlineTransfer(use, c)
	case inlinecode.Remove:
		a.touch(c.dir, name, effect.File{Access: effect.Removes})
	case inlinecode.RemoveTree:
		a.touch(c.dir, name, effect.File{Access: effect.Removes, Below: everything})
	case inlinecode.Fetch:
		a.reach(name)
	}
}

// inlineTransfer records a copy or a move. A wildcard in the destination is the name of each source.
func (a *analyzer) inlineTransfer(use inlinecode.Use, c *command) {
	sources := effect.MarkWildcards(a.inlinePath(use.Words[0], c))
	target := strings.ReplaceAll(a.inlinePath(use.Words[1], c), "*", effect.Unknown)
	for _, source := range a.Expand(c.dir, sources) {
		a.touch(c.dir, source, effect.File{Access: effect.Reads})
		a.touch(c.dir, target, effect.File{Access: effect.Writes, Source: a.clean(c.dir, source)})
		if use.Kind == inlinecode.Move {
			a.touch(c.dir, source, effect.File{Access: effect.Removes, To: a.clean(c.dir, target)})
		}
	}
}
