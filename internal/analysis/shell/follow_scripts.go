package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// This file finds the script files that a command runs or sources.

// scriptFile is a shell script on the disk.
type scriptFile struct {
	path string // of the file whose text it has
	name string // as it is called, which is its $0
	text string
	// dialect is that of the shell which reads it.
	dialect Dialect
}

// findScript returns the script that a word names, if it is one to follow.
func (a *analyzer) findScript(dir, word string) (scriptFile, bool) {
	name := a.physical(dir, word)
	if a.inProjectContainer() {
		name = a.container.outside(name, effect.Reads)
	}
	name = a.storedAt(name)
	if name == "" || effect.HasMarks(name) || a.isInstalled(a.Machine.Resolve(name)) {
		return scriptFile{}, false
	}
	text, found := a.fileText(name)
	isBinary := strings.Contains(text, "\x00")
	if !found || isBinary || isGenerated(name, text) {
		return scriptFile{}, false
	}
	// A shell takes any bytes, and the parser only UTF-8.
	text = strings.ToValidUTF8(strings.TrimPrefix(text, "\ufeff"), "?")
	return scriptFile{path: name, name: word, text: text}, true
}

// findOnPath is findScript for a name without a slash. It looks only in the folders that the line has put on PATH.
func (a *analyzer) findOnPath(c *command, name string) (scriptFile, bool) {
	folders := a.variable(&c.state, "PATH")
	if !folders.assigned || strings.Contains(name, "/") {
		return scriptFile{}, false
	}
	for folder := range strings.SplitSeq(strings.Join(folders.values, " "), ":") {
		// The inherited folders hold the programs of the table.
		if folder == effect.Unknown && program.Listed(name) {
			break
		}
		candidate := a.clean(c.dir, path.Join(folder, name))
		if effect.HasMarks(candidate) || inPackageFolder(candidate) {
			continue
		}
		if a.storedText(a.storedAt(candidate)) != "" {
			return a.findScript(c.dir, candidate)
		}
	}
	return scriptFile{}, false
}

// findAnywhere looks for the file that a shell or source is given: in the folder, and then on PATH.
func (a *analyzer) findAnywhere(c *command, word string) (scriptFile, bool) {
	if file, found := a.findScript(c.dir, word); found {
		return file, true
	}
	return a.findOnPath(c, word)
}

// followProgram follows a command whose program is a shell script.
func (a *analyzer) followProgram(c *command) {
	isPath := strings.Contains(c.words[0], "/")
	_, hasOwnPath := c.variables.Variable("PATH")
	mayBeScript := isPath || hasOwnPath
	if !a.mayFollow() || !mayBeScript || !effect.Known(c.words[0]) {
		return
	}
	a.bounded(func() {
		file, found := a.findOnPath(c, c.words[0])
		if isPath {
			file, found = a.findScript(c.dir, c.words[0])
		}
		if !found {
			return
		}
		if options, isShell := shebangShell(file.text); isShell {
			a.starts = shebangDialect(file.text)
			a.runScript(c, file, options, c.words[1:])
		}
	})
}

// shebangShell reports whether a shell runs a script, and returns the options that its #! line gives.
func shebangShell(script string) (options []string, isShell bool) {
	first, _, _ := strings.Cut(script, "\n")
	interpreter, hasShebang := strings.CutPrefix(first, "#!")
	words := strings.Fields(interpreter)
	if !hasShebang || len(words) == 0 {
		return nil, true
	}
	i := slices.IndexFunc(words, func(word string) bool { return program.Parse([]string{word}).Trait(program.Shell) })
	return words[i+1:], i >= 0
}

// shebangDialect returns the dialect of the shell that a script's #! line names.
func shebangDialect(script string) Dialect {
	first, _, _ := strings.Cut(script, "\n")
	interpreter, hasShebang := strings.CutPrefix(first, "#!")
	namesZsh := func(word string) bool { return DialectOf(path.Base(word)) == Zsh }
	if hasShebang && slices.ContainsFunc(strings.Fields(interpreter), namesZsh) {
		return Zsh
	}
	return Bash
}

// followShellFile follows the file that a shell is given, as in "bash -e deploy.sh prod".
func (a *analyzer) followShellFile(c *command, argument program.Argument) {
	if !a.mayFollow() || !c.Trait(program.Shell) {
		return
	}
	a.bounded(func() {
		// A glob is the variable of a loop over many files, or else its first match is what runs.
		names := a.Expand(c.dir, c.word(argument))
		for i, name := range names {
			a.shared(len(names)-i, func() {
				if file, found := a.findAnywhere(c, name); found {
					a.runScript(c, file, c.words[1:argument.Index], c.words[argument.Index+1:])
				}
			})
		}
	})
}

// followInput follows the files whose text a shell gets on its standard input, or with -c "$(cat file)".
// It reports whether each was followed.
func (a *analyzer) followInput(c *command, names, args []string) bool {
	followed := 0
	for _, name := range names {
		a.bounded(func() {
			if file, found := a.findScript("/", name); found {
				file.name = ""
				a.in = ""
				a.inFiles = nil
				a.runScript(c, file, c.words[1:], args)
				followed++
			}
		})
	}
	return len(names) > 0 && followed == len(names)
}

// runScript runs a script in a new shell.
func (a *analyzer) runScript(c *command, file scriptFile, options, args []string) {
	s := a.newShell(c.state)
	s.setArguments(a.expandAll(c.dir, args), c.counted)
	if file.name != "" {
		s.set("0", file.name)
	}
	a.setOptions(fileOptions, options, &s)
	file.dialect = a.starts
	if file.dialect == Zsh {
		a.takeZshOptions(options, &s)
	}
	a.runShell(c, tasks.Place{File: file.path, Line: 1}, file, s)
}

func (a *analyzer) expandAll(dir string, words []string) (expanded []string) {
	for _, word := range words {
		matches := a.Expand(dir, word)
		if len(matches) > maxMatches {
			matches = []string{word}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}

// followSource runs a script file in this shell. It returns nil if there is none to follow.
func (a *analyzer) followSource(c *command, word string, args []string) (states []state) {
	if !a.mayFollow() {
		return nil
	}
	isOutermost := !a.inFile()
	a.bounded(func() {
		file, found := a.findAnywhere(c, word)
		file.dialect = a.script.Dialect
		s := c.state
		if len(args) > 0 {
			s.setArguments(args, c.counted)
		}
		if !found || !a.enter(tasks.Place{File: file.path, Line: 1}, file, s) {
			return
		}
		states = a.statements(a.script.File.Stmts, only(s))
		if isOutermost {
			a.runFileTraps(states)
			a.follower.traps = nil
		}
	})
	if len(args) > 0 {
		before := a.variable(&c.state, positionals)
		for i := range states {
			states[i].bind(positionals, before)
		}
	}
	return a.returned(states)
}

// storedAt returns the file on the disk whose text a path has by now, or "" if the line has replaced that.
func (a *analyzer) storedAt(name string) string {
	if stored, isChanged := a.follower.stored[name]; isChanged {
		return stored
	}
	if _, isWritten := a.written[name]; isWritten {
		return ""
	}
	return name
}

// noteStored notes that a path now has the text of a file on the disk, or with "" of none.
func (a *analyzer) noteStored(name, stored string) {
	if !a.Follow {
		return
	}
	if a.follower.stored == nil {
		a.follower.stored = map[string]string{}
	}
	a.follower.stored[name] = stored
}

// printFiles prints a text that is that of some files, of which there may be none.
func (a *analyzer) printFiles(text string, names []string) {
	if a.out == nil {
		return
	}
	wasMixed := a.out.isMixed
	a.print(text)
	a.out.isMixed = wasMixed || len(names) == 0
	a.out.files = append(a.out.files, names...)
}

// wholeFiles returns the files whose text is all that was printed, or nil.
func (o *output) wholeFiles() []string {
	if o.isMixed {
		return nil
	}
	return o.files
}

// unseenFile returns a list of one file, if its text is on the disk and the line has not shown it.
func (a *analyzer) unseenFile(name string) []string {
	_, isWritten := a.written[name]
	if !a.mayFollow() || isWritten || strings.HasPrefix(name, "/dev/") {
		return nil
	}
	return []string{name}
}

// catFiles returns the files whose text is all that a command prints, or nil.
func (a *analyzer) catFiles(c *command) (names []string) {
	if c.Handler != program.HandleCat || len(c.Options) > 0 || !a.mayFollow() {
		return nil
	}
	if len(c.Operands) == 0 {
		return a.inFiles
	}
	for _, word := range a.expandAll(c.dir, c.operands()) {
		file := a.unseenFile(a.clean(c.dir, word))
		if file == nil || word == "-" {
			return nil
		}
		names = append(names, file...)
	}
	return names
}
