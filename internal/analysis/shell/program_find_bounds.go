package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// FindBounds is the most that a find command can do. The analysis goes by the files that find is
// likely to pick, which is not enough for an approval.
type FindBounds struct {
	Roots []string
	// Commands are those of -exec, with their {}.
	Commands [][]string
	// Prints and PrintsNull are set by -print, even an implied one, and by -print0.
	Prints, PrintsNull bool

	command *findCommand
}

// BoundFind reads the expanded arguments of find. It reports false unless the command follows no
// symlink, has only the usual tests, and does nothing but print names and run -exec.
func BoundFind(args []string) (bounds FindBounds, ok bool) {
	if withinLimits(func() { bounds.command = parseFind(args) }) != nil {
		return bounds, false
	}
	bounds.Roots = bounds.command.roots
	// Options before the roots are refused, and so is the comma, which the parser takes for "and".
	startsWithRoots := bounds.command.expressionWords == len(args) || args[0] == bounds.Roots[0]
	if !startsWithRoots || slices.Contains(args, ",") {
		return bounds, false
	}
	ok = bounds.widen(bounds.command.expression)
	return bounds, ok
}

// undecided is the name of a test that may be true or false of any file.
const undecided = "-newer"

// widen makes each test undecided that is not evaluated exactly as every find does. It reports whether
// the expression is one that can be bounded.
func (b *FindBounds) widen(e *findExpression) bool {
	switch e.name {
	case "-a", "-o", "!":
		return !slices.ContainsFunc(e.children, func(child *findExpression) bool { return !b.widen(child) })
	case "-print":
		b.Prints = true
	case "-print0":
		b.PrintsNull = true
	case "-exec":
		b.Commands = append(b.Commands, e.args)
	case "-maxdepth", "-mindepth":
		_, err := strconv.ParseUint(e.args[0], 10, 16)
		return err == nil
	case "-name", "-iname", "-path", "-ipath", "-type":
		if !b.isExact(e) {
			e.name = undecided
		}
	case "-size", "-mtime", "-mmin", "-empty", "-regex", "-iregex", "-perm", "-newer", "-newermt":
		e.name = undecided
	default:
		return e.name == "-prune"
	}
	return true
}

func (b *FindBounds) isExact(test *findExpression) bool {
	if test.name == "-type" {
		return program.Lists("f d l", test.args[0])
	}
	// BSD's find and GNU's print different paths below a root that ends in a slash.
	endsInSlash := func(root string) bool { return strings.HasSuffix(root, "/") }
	if strings.HasSuffix(test.name, "path") && slices.ContainsFunc(b.Roots, endsInSlash) {
		return false
	}
	dependsOnLocale := func(c rune) bool { return c > '~' || strings.ContainsRune(`[?\`, c) }
	return !strings.ContainsFunc(test.args[0], dependsOnLocale)
}

// Choose says whether any action may be applied to an entry below a root, and whether find may look inside it.
func (b *FindBounds) Choose(root string, entry filewalk.Entry) (choice filewalk.Choice) {
	for _, action := range b.command.actions {
		choice |= b.command.choose(&findVisit{Entry: entry, root: root, action: action})
	}
	return choice
}
