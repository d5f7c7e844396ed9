package shell

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// fd lists the names that match a regular expression, and may run a command on each.
func (a *analyzer) fd(c *command) {
	selection := searchSelection(c.Invocation, filewalk.FdFiles)
	selection.Choose = a.fdChoice(c)
	roots := []string{"."}
	if len(c.Operands) > 1 {
		roots = c.operands()[1:] // The first is the pattern.
	}
	words := c.launchWords()
	if end := slices.Index(words, ";"); end >= 0 {
		words = words[:end]
	}
	token := ""
	if strings.Contains(strings.Join(words, " "), "{}") {
		token = "{}"
	}
	for _, root := range roots {
		mark := a.list(listing{dir: c.dir, root: root, selection: &selection})
		if len(words) == 0 {
			a.print(mark + "\n")
		} else {
			a.feed(words, []string{mark}, token, c.state)
		}
	}
}

func (a *analyzer) fdChoice(c *command) func(filewalk.Entry) filewalk.Choice {
	matchesPattern := a.fdPattern(c)
	kind, _ := c.Value("-t")
	excluded := c.Values("-E")
	extensions := c.Values("-e")
	return func(entry filewalk.Entry) filewalk.Choice {
		if entry.Depth == 0 {
			return filewalk.Descend
		}
		if matchesAny(excluded, entry.Name) {
			return filewalk.Skip
		}
		hasExtension := func(extension string) bool { return strings.HasSuffix(entry.Name, extension) }
		wrongExtension := len(extensions) > 0 && !slices.ContainsFunc(extensions, hasExtension)
		wrongKind := strings.HasPrefix(kind, "d")
		if entry.IsDir {
			wrongKind = strings.HasPrefix(kind, "f")
		}
		if wrongExtension || wrongKind || !matchesPattern(entry.Name) {
			return filewalk.Descend
		}
		return filewalk.Take | filewalk.Descend
	}
}

// fdPattern returns the test of a name. An expression that cannot be read matches every name.
func (a *analyzer) fdPattern(c *command) func(name string) bool {
	sought, _ := c.Find(program.Pattern)
	if c.Has("-g") {
		return func(name string) bool { return glob.Name(sought.Text, name) }
	}
	expression := a.regexp("(?i)" + sought.Text)
	return func(name string) bool { return expression == nil || expression.MatchString(name) }
}
