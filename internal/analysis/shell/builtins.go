package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// builtin runs a command that changes the shell itself, and reports whether it is one.
func (a *analyzer) builtin(c *command) ([]state, bool) {
	switch c.words[0] {
	case "cd", "pushd", "popd":
		return a.changeDir(c), true
	case "command", "builtin", "noglob", "nocorrect":
		if len(c.Launch) == 0 {
			return nil, false
		}
		return a.runPrefixed(c), true
	case "eval":
		return a.eval(c), true
	case "source", ".":
		first := len(a.Files)
		a.arguments(c)
		if a.inFile() && len(a.Files) > first {
			a.markLoaded(first)
		}
		return a.source(c), true
	case "exit", "return", "break", "continue":
		return a.jumpBuiltin(c), true
	case "getopts":
		if a.inFile() {
			return a.getopts(c), true
		}
	}
	s := c.state
	isBuiltin := a.changeSettings(c, &s)
	if !isBuiltin {
		return nil, false
	}
	return only(s), true
}

// changeSettings runs a builtin that sets variables or options, and reports whether it is one.
func (a *analyzer) changeSettings(c *command, s *state) bool {
	if a.inZsh() && a.zshSettings(c, s) {
		return true
	}
	args := c.words[1:]
	switch c.words[0] {
	case "trap":
		a.setTrap(c)
	case "alias":
		a.alias(args)
	case "export", "declare", "typeset", "local", "readonly":
		a.declareWords(&declaration{builtin: c.words[0]}, args, s)
	case "read":
		a.read(c, s)
	case "mapfile", "readarray":
		name := "MAPFILE"
		if len(c.Operands) > 0 {
			name = c.word(c.Operands[len(c.Operands)-1])
		}
		s.set(name, lines(a.in)...)
	case "unset":
		unset(c, s)
	case "getopts":
		s.forget(c.operands())
	case "printf":
		if len(args) < 2 || args[0] != "-v" {
			return false
		}
		s.set(args[1], a.format(args[2:]))
	case "set":
		setPositionals(args, c.counted && a.inFile(), s)
		a.setOptions(a.followedOptions(), args, s)
	case "shift":
		a.shift(args, s)
	case "shopt":
		a.DotGlob = a.DotGlob || slices.Contains(args, "dotglob")
	default:
		return false
	}
	return true
}

// runPrefixed runs the command after "command" or its like, in this shell.
func (a *analyzer) runPrefixed(c *command) []state {
	outer := a.context
	a.deepen()
	a.launched = true // These skip a function, Claude Code's grep included.
	states := a.run(c.launchWords(), nil, c.state)
	a.context = outer
	return states
}

// trap is shell text that runs on a signal, or when the line ends.
type trap struct {
	text    string
	context context
}

// setTrap also runs the trap at once, since a signal may come at any time.
func (a *analyzer) setTrap(c *command) {
	if a.inFile() {
		a.setFileTrap(c)
		return
	}
	if script, ok := c.Find(program.Script); ok && len(c.Operands) > 1 {
		a.traps = append(a.traps, trap{text: script.Text, context: a.context})
		taken := a.taken
		a.nested(script.Text, c.state)
		a.taken = taken
	}
}

// runTraps runs each trap in the states in which the line ends. A trap may set another.
func (a *analyzer) runTraps(ends []state) {
	for i := 0; i < len(a.traps); i++ {
		trap := a.traps[i]
		a.context = trap.context
		for _, s := range ends {
			a.nested(trap.text, s)
		}
	}
}

// setPositionals runs set, whose words after its options become $1 and on.
func setPositionals(args []string, counted bool, s *state) {
	dashes := slices.Index(args, "--")
	startsWithWord := len(args) > 0 && !strings.HasPrefix(args[0], "-") && !strings.HasPrefix(args[0], "+")
	if dashes >= 0 || startsWithWord {
		s.setArguments(args[dashes+1:], counted)
	}
}

func (a *analyzer) shift(args []string, s *state) {
	count := 1
	if len(args) > 0 {
		count, _ = strconv.Atoi(args[0])
	}
	values, counted := a.scriptArguments(s)
	if a.inFile() && slices.ContainsFunc(args, effect.HasMarks) {
		count = -1
	}
	if counted && a.inFile() && count >= 0 {
		s.setArguments(values[min(count, len(values)):], true)
		return
	}
	// An unknown word may have been several, or none.
	if count < 0 || count > len(values) || !effect.Known(strings.Join(values[:count], "")) {
		s.set(positionals, effect.Unknown)
		return
	}
	s.set(positionals, values[count:]...)
}

// read binds names to the words of the first line of the input. The last name takes the rest.
func (a *analyzer) read(c *command, s *state) {
	line, _, _ := strings.Cut(a.in, "\n")
	readsOtherText := c.Has("-d", "-n", "-N", "-u") && effect.Known(line)
	if line == "" || readsOtherText {
		line = effect.Unknown
	}
	separators := a.value(s, "IFS")
	isSeparator := func(c rune) bool { return strings.ContainsRune(separators, c) }
	a.spend(len(line) * (1 + len(c.Operands) + len(separators)/64))
	if array, ok := c.Value("-a"); ok {
		s.set(array, strings.FieldsFunc(line, isSeparator)...)
		return
	}
	names := c.operands()
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	last := len(names) - 1
	for _, name := range names[:last] {
		var word string
		word, line = cutWord(line, isSeparator)
		s.set(name, word)
	}
	s.set(names[last], strings.TrimFunc(line, isSeparator))
}

// cutWord returns the first word of a line and the rest. An unknown last word may be several.
func cutWord(line string, isSeparator func(rune) bool) (word, rest string) {
	line = strings.TrimLeftFunc(line, isSeparator)
	if end := strings.IndexFunc(line, isSeparator); end >= 0 {
		return line[:end], line[end:]
	}
	if !effect.Known(line) {
		return line, effect.Unknown
	}
	return line, ""
}
