package approve

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/policy"
)

// find -exec and xargs hand names to a program. Which of them it gets, in which order and how many at a
// time cannot be known. So the program must read each name on its own, and every possible name is checked.

// readers take any number of files, even none, and open no file inside a folder.
const readers = `awk cat cut du egrep fgrep file grep head jq ls md5sum nl sed sha1sum sha256sum sort stat tail wc`

// namers print something about each word, and open nothing.
const namers = "basename dirname echo"

// feedsOnlyReaders reports whether a run is find or xargs, and starts only readers of files that may be
// read. It may also be such a reader, with a $(…) that lists its files.
func (l *line) feedsOnlyReaders(at int) bool {
	run := &l.effects.Runs[at]
	if run.Words[len(run.Words)-1] == effect.Unknown {
		return l.readsListed(at)
	}
	c, known := l.expand(run)
	if !known || len(c.assignments) > 0 {
		return false
	}
	switch c.argv[0] {
	case "find":
		return l.findRunsReaders(c)
	case "xargs":
		return l.xargsRunsReader(at, c)
	}
	return false
}

func (l *line) readsListed(at int) bool {
	run := l.effects.Runs[at]
	run.Words = slices.Concat(run.Words[:len(run.Words)-1], []string{placeholder})
	c, known := l.expand(&run)
	lister, isListed := l.sourceOf(at, l.listers)
	if !known || len(c.assignments) > 0 || !isListed {
		return false
	}
	return l.readsEachName(c.dir, c.argv, placeholder) && l.outputMayBeRead(lister, false)
}

func (l *line) findRunsReaders(c command) bool {
	bounds, ok := shell.BoundFind(c.argv[1:])
	if !ok || len(bounds.Commands) == 0 {
		return false
	}
	for _, words := range bounds.Commands {
		// Not every find agrees on which + ends a command.
		if slices.Contains(words, "+") || !l.readsEachName(c.dir, words, "{}") {
			return false
		}
	}
	return l.foundMayBeRead(c.dir, &bounds, anyName)
}

func (l *line) xargsRunsReader(at int, c command) bool {
	inv := program.Parse(c.argv)
	token, replaces := inv.Value("-I")
	// BSD's -J, which shares the entry of -I, puts the names elsewhere.
	hasOwnOptions := inv.HasOnly("-0", "-r", "-n", "-P", "-I") && (!replaces || token == "{}")
	options := c.argv[:len(c.argv)-len(inv.Launch)]
	if !hasOwnOptions || slices.ContainsFunc(options, func(word string) bool { return hasShortOption(word, "J") }) {
		return false
	}
	// GNU's xargs drops -I if -n follows it.
	if replaces && inv.Has("-n") {
		return false
	}
	words := inv.Launch
	if len(words) == 0 || program.Lists(namers, words[0]) {
		return true
	}
	if !replaces {
		words = slices.Concat(words, []string{placeholder})
		token = placeholder
	}
	return l.readsEachName(c.dir, words, token) && l.inputMayBeRead(at, inv.Has("-0"))
}

// readsEachName reports whether a command is a reader that needs no rule, and has a token only in place of its files.
func (l *line) readsEachName(dir string, words []string, token string) bool {
	if len(words) == 0 || !program.Lists(readers+" "+namers, words[0]) {
		return false
	}
	argv := slices.Clone(words)
	inv := program.Parse(argv)
	for i, word := range words {
		if !strings.Contains(word, token) || program.Lists(namers, words[0]) {
			continue
		}
		isFile := func(operand program.Argument) bool {
			return operand.Index == i && (operand.Role == program.Read || operand.Role == program.Name)
		}
		if word != token || !slices.ContainsFunc(inv.Operands, isFile) {
			return false
		}
		argv[i] = placeholder
	}
	// Such a grep searches the folders that it is given, and the current one if it is given nothing.
	mayRecurse := inv.Has("-r", "-R", "-d") || slices.ContainsFunc(words, startsWith("--r", "--d"))
	if inv.Name == "grep" && mayRecurse {
		return false
	}
	alone := *l.Request
	alone.Dir = dir
	alone.Script = shell.Parse(effect.Join(argv))
	reasons := approveScript(&alone)
	return reasons != nil && !slices.ContainsFunc(reasons, func(reason policy.Reason) bool {
		return reason.Kind == policy.ByMode
	})
}

// inputMayBeRead reports whether the input of a run holds only the names of files that may be read.
// They end with a null byte, or else with a newline.
func (l *line) inputMayBeRead(at int, nullEnded bool) bool {
	feeder, isFed := l.sourceOf(at, l.feeders)
	return isFed && l.outputMayBeRead(feeder, nullEnded)
}

// outputMayBeRead is [line.inputMayBeRead] for what a run prints.
func (l *line) outputMayBeRead(at int, nullEnded bool) bool {
	run := &l.effects.Runs[at]
	c, known := l.expand(run)
	if !known || c.argv[0] != run.Name {
		return false
	}
	inv := program.Parse(c.argv)
	fits := isPlainName
	if nullEnded {
		fits = anyName
	}
	switch {
	case c.argv[0] == "find":
		bounds, ok := shell.BoundFind(c.argv[1:])
		endsAlike := bounds.PrintsNull == nullEnded && bounds.Prints != nullEnded
		return ok && endsAlike && len(bounds.Commands) == 0 && l.foundMayBeRead(c.dir, &bounds, fits)
	case c.argv[0] == "git":
		return l.listsTracked(c.dir, inv) && inv.Has("-z") == nullEnded && l.trackedMayBeRead(at, c.dir, inv, fits)
	case nullEnded:
		return false
	case c.argv[0] == "ls":
		return l.listsFiles(c)
	case keepsWholeLines(inv):
		return l.inputMayBeRead(at, false)
	case c.argv[0] == "xargs":
		return picksFromInput(inv) && l.inputMayBeRead(at, false)
	}
	return l.matchesMayBeRead(run, c.dir, inv)
}

// sourceOf returns the run whose output another gets, by [shape.feeders] or [shape.listers].
func (l *line) sourceOf(at int, sources map[int]int) (int, bool) {
	offset, isFed := sources[l.effects.Runs[at].Offset]
	for i := at - 1; isFed && i >= 0; i-- {
		if run := &l.effects.Runs[i]; run.Offset == offset && !run.Launched {
			return i, true
		}
	}
	return 0, false
}

// keepsWholeLines reports whether a command prints some of the lines of its input, and nothing else.
func keepsWholeLines(inv *program.Invocation) bool {
	switch inv.Name {
	case "head", "tail":
		return len(inv.Operands) == 0 && hasOnly(inv, program.CountOptions)
	case "sort":
		return len(inv.Operands) == 0 && hasOnly(inv, "-u -r -n -V -f")
	case "uniq":
		return len(inv.Operands) == 0 && len(inv.Options) == 0
	case "grep":
		isFile := func(operand program.Argument) bool { return operand.Role != program.Pattern }
		return !slices.ContainsFunc(inv.Operands, isFile) && hasOnly(inv, "-v -i -E -F -w -e")
	}
	return false
}

// picksFromInput reports whether xargs runs a grep that prints some of the names that it is given.
func picksFromInput(xargs *program.Invocation) bool {
	if len(xargs.Launch) == 0 || !xargs.HasOnly("-r") {
		return false
	}
	grep := program.Parse(xargs.Launch)
	hasOnlyPattern := len(grep.Operands) == 1 && grep.Operands[0].Role == program.Pattern
	return hasOnlyPattern && printsNamesOfMatches(grep) && !grep.Has("-r")
}

// printsNamesOfMatches reports whether a search prints nothing but names of the files that it goes through.
func printsNamesOfMatches(inv *program.Invocation) bool {
	const shared = "-l -i -F -w -e "
	switch inv.Name {
	case "grep":
		return inv.Has("-l", "-L") && hasOnly(inv, shared+"-L -E -P -I -s -n -r --include --exclude --exclude-dir")
	case "rg":
		return inv.Has("-l") && hasOnly(inv, shared+"-S -g -t")
	}
	return false
}

func hasOnly(inv *program.Invocation, list string) bool {
	return !slices.ContainsFunc(inv.Options, func(option program.Option) bool { return !option.In(list) })
}
