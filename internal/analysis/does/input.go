package does

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// maxFile bounds a file of SQL or GraphQL.
const maxFile = 256 << 10

// inputText returns the command's standard input, or [effect.Unknown] where that is not certain.
func (c *command) inputText() string {
	switch {
	case c.sharesInput():
		return effect.Unknown
	case c.Input.File != "":
		return c.diskText(c.Input.File)
	case c.Input.Piped:
		return c.pipedText()
	}
	return c.Input.Text
}

// sharesInput reports whether another command may have read the start of the input, as in { read a; psql; }.
func (c *command) sharesInput() bool {
	for i := range c.effects.Runs[:c.index] {
		other := &c.effects.Runs[i]
		isWrapper := len(other.Launch) > 0 || other.Trait(program.Shell)
		if other.Input == c.Input && !isWrapper && other.Name != c.Name {
			return true
		}
	}
	return false
}

// pipedText trusts only a lone echo, printf or cat. What a filter or a branch prints is an estimate.
func (c *command) pipedText() string {
	var source *effect.Run
	for i := range c.effects.Runs[:c.index] {
		other := &c.effects.Runs[i]
		if other.Pipeline != c.Pipeline || other.Stage >= c.Stage {
			continue
		}
		if source != nil {
			return effect.Unknown
		}
		source = other
	}
	if source == nil || c.Stage != 1 {
		return effect.Unknown
	}
	switch source.Argv[0] {
	case "printf":
		return c.Input.Text
	case "echo":
		// The echo of some shells reads backslashes as escapes.
		if !slices.ContainsFunc(source.Argv, mayHoldEscape) {
			return c.Input.Text
		}
	case "cat":
		return c.catText(source)
	}
	return effect.Unknown
}

// mayHoldEscape reports whether a word has a backslash, other than at the start of psql's \d commands.
func mayHoldEscape(word string) bool { return strings.Count(word, `\`) != strings.Count(word, `\d`) }

func (c *command) catText(cat *effect.Run) string {
	switch {
	case len(cat.Options) > 0:
		return effect.Unknown
	case len(cat.Operands) == 0 && cat.Input.InputSource == effect.InputSource{}:
		return c.Input.Text
	case len(cat.Operands) == 0 && cat.Input.File != "":
		return c.diskText(cat.Input.File)
	case len(cat.Operands) == 1 && !effect.HasMarks(cat.Words[cat.Operands[0].Index]):
		return c.diskText(c.machine.Join(cat.Dir, cat.Operands[0].Text))
	}
	return effect.Unknown
}

// fileText returns the text of a file that an argument names, or [effect.Unknown].
func (c *command) fileText(name string) string {
	if name == "-" || name == "/dev/stdin" {
		if c.Input.Text == "" {
			return effect.Unknown
		}
		return c.inputText()
	}
	if effect.HasMarks(name) || strings.ContainsAny(name, "*?[,") {
		return effect.Unknown
	}
	return c.diskText(c.machine.Join(c.Dir, name))
}

// diskText returns what a file holds now, if the command will find the same.
func (c *command) diskText(name string) string {
	// An inferred command may run on another machine.
	if effect.HasMarks(name) || c.Inferred || effect.IsPipe(name) || c.lineMayChange(name) {
		return effect.Unknown
	}
	resolved := c.machine.Resolve(name)
	data, err := c.machine.FS.ReadFile(resolved, maxFile)
	isOwnFile := glob.Any("/dev/* /proc/*", resolved)
	if err != nil || isOwnFile || effect.HasMarks(string(data)) {
		return effect.Unknown
	}
	return string(data)
}

// lineMayChange reports whether anything else in the line could change a file.
func (c *command) lineMayChange(name string) bool {
	if c.effects.Err != nil || len(c.effects.Runs) > maxNeighbours {
		return true
	}
	resolved := c.machine.Resolve(name)
	for i := range c.effects.Files {
		file := &c.effects.Files[i]
		mayBeSame := !effect.Known(file.Path) || file.Pattern != "" || c.machine.Resolve(file.Path) == resolved
		if file.Access != effect.Reads && mayBeSame {
			return true
		}
	}
	if c.isNeighbour {
		return false // The command that asks looks at all the others itself.
	}
	for i := range c.effects.Runs {
		if i != c.index && c.neighbour(i) != Yes {
			return true
		}
	}
	return false
}
