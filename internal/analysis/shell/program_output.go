package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/machine"
)

func (a *analyzer) echoOutput(c *command) string {
	args := c.words[1:]
	count := 0
	for count < len(args) && isEchoOption(args[count]) {
		count++
	}
	flags := strings.Join(args[:count], "")
	text := strings.Join(args[count:], " ")
	escapesByDefault := a.inZsh() && !strings.Contains(flags, "E")
	if escapesByDefault || strings.Contains(flags, "e") {
		text = unescape(text)
	}
	if !strings.Contains(flags, "n") {
		text += "\n"
	}
	return text
}

func isEchoOption(word string) bool {
	letters, isOption := strings.CutPrefix(word, "-")
	return isOption && letters != "" && strings.Trim(letters, "neE") == ""
}

func (a *analyzer) printfOutput(c *command) string { return a.format(c.words[1:]) }

// format returns what printf prints.
func (a *analyzer) format(args []string) string {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}
	format := effect.Plain(args[0])
	args = args[1:] // It must not be nil, or expand.Format leaves the verbs as they are.
	if hasLargeWidth(format) {
		return effect.Unknown
	}
	if slices.ContainsFunc(args, func(arg string) bool { return !effect.Known(arg) }) {
		format = withUnknownNumbers(format)
	}
	var text strings.Builder
	// The format is used again until no argument is left.
	for {
		piece, used, err := expand.Format(&expand.Config{}, format, args)
		if err != nil {
			return effect.Unknown
		}
		a.spend(len(piece) + len(format))
		text.WriteString(strings.ReplaceAll(piece, "\x00", "\n"))
		args = args[used:]
		if used == 0 || len(args) == 0 {
			return text.String()
		}
	}
}

// withUnknownNumbers makes a format print its numbers as text that is not known. It would print an unknown one as 0.
func withUnknownNumbers(format string) string {
	verbs := strings.Split(strings.ReplaceAll(format, "%%", `\045`), "%")
	for i := 1; i < len(verbs); i++ {
		rest := strings.TrimLeft(verbs[i], "+- #0123456789")
		if rest != "" && strings.ContainsAny(rest[:1], "diuox") {
			verbs[i] = "s" + effect.Unknown + rest[1:]
		}
	}
	return strings.Join(verbs, "%")
}

// hasLargeWidth reports whether a format could make any amount of text.
func hasLargeWidth(format string) bool {
	const maxDigits = 3
	for _, verb := range strings.Split(format, "%")[1:] {
		if len(verb)-len(strings.TrimLeft(verb, "+- #0123456789")) > maxDigits {
			return true
		}
	}
	return false
}

func (a *analyzer) catOutput(c *command) string {
	if len(c.Options) > 0 {
		return effect.Unknown
	}
	if len(c.Operands) == 0 {
		return cmp.Or(a.in, effect.Unknown)
	}
	var text strings.Builder
	for _, operand := range c.Operands {
		piece := a.in
		if operand.Text != "-" {
			piece = a.content(a.clean(c.dir, operand.Text))
		}
		a.spend(len(piece))
		text.WriteString(piece)
	}
	return text.String()
}

// reorderedOutput takes fewer lines, or the same in another order, for the input itself.
// Counts and bytes are another matter.
func (a *analyzer) reorderedOutput(c *command) string {
	if len(c.Operands) > 0 || c.Has("-c") || a.in == "" {
		return effect.Unknown
	}
	return a.in
}

func (a *analyzer) headOutput(c *command) string {
	if listed := a.listingOnInput(); listed != nil && listed.bare {
		return effect.Unknown // "ls | tail -1" picks one name, and not all.
	}
	return a.reorderedOutput(c)
}

// trOutput knows the changes with which a script brings an argument into one spelling.
func (a *analyzer) trOutput(c *command) string {
	if !a.inFile() || a.in == "" || effect.HasMarks(a.in) || len(c.words) != 3 {
		return effect.Unknown
	}
	switch effect.Plain(c.words[1] + " " + c.words[2]) {
	case "[:upper:] [:lower:]", "A-Z a-z", "[A-Z] [a-z]":
		return strings.ToLower(a.in)
	case "[:lower:] [:upper:]", "a-z A-Z", "[a-z] [A-Z]":
		return strings.ToUpper(a.in)
	}
	if len(c.words[1]) == 1 && len(c.words[2]) == 1 {
		return strings.ReplaceAll(a.in, c.words[1], c.words[2])
	}
	return effect.Unknown
}

func (*analyzer) pwdOutput(c *command) string { return c.dir + "\n" }

func (*analyzer) mktempOutput(*command) string { return effect.Scratch + "\n" }

func (a *analyzer) whichOutput(c *command) string {
	names := c.operands()
	switch {
	case len(names) != 1:
		return effect.Unknown
	case names[0] == path.Base(a.Machine.Executable):
		return a.Machine.Executable + "\n"
	case isOwnProgram(names[0]) && a.Machine.Executable != "":
		return a.Machine.Sibling(names[0]) + "\n"
	}
	return effect.Unknown + "/" + names[0] + "\n"
}

func isOwnProgram(name string) bool {
	return name == machine.MainProgram || name == machine.HookProgram
}

// onlyPath returns a command's operand, if it has just one and that is plain text.
func onlyPath(c *command) (string, bool) {
	if len(c.Operands) != 1 {
		return "", false
	}
	name := c.word(c.Operands[0])
	return name, !effect.HasMarks(name)
}

func (*analyzer) dirnameOutput(c *command) string {
	if name, ok := onlyPath(c); ok {
		return path.Dir(strings.TrimSuffix(name, "/")) + "\n"
	}
	return effect.Unknown
}

func (*analyzer) basenameOutput(c *command) string {
	if name, ok := onlyPath(c); ok && len(c.Options) == 0 {
		return path.Base(name) + "\n"
	}
	return effect.Unknown
}

func (a *analyzer) realpathOutput(c *command) string {
	if name, ok := onlyPath(c); ok && len(c.Options) == 0 {
		return a.Machine.Resolve(a.absolute(c.dir, name)) + "\n"
	}
	return effect.Unknown
}

func (a *analyzer) readlinkOutput(c *command) string {
	if name, ok := onlyPath(c); ok && c.Has("-f", "-e", "-m") {
		return a.Machine.Resolve(a.absolute(c.dir, name)) + "\n"
	}
	return effect.Unknown
}

// lsOutput returns the names that ls prints, or else Unknown.
func (a *analyzer) lsOutput(c *command) string {
	operands := c.operands()
	allGlobs := !slices.ContainsFunc(operands, func(word string) bool { return !effect.IsGlob(word) })
	printsOperands := len(operands) > 0 && (allGlobs || c.Has("-d"))
	if printsOperands && !c.Has("-l") {
		return strings.Join(operands, "\n") + "\n"
	}
	// Other options print more than names, or sort them for head to pick from.
	if len(operands) > 1 || !c.HasOnly("-1", "-a", "-A") {
		return effect.Unknown
	}
	folder := "."
	if len(operands) == 1 {
		folder = operands[0]
	}
	selection := &filewalk.Selection{SkipHidden: !c.Has("-a", "-A"), Choose: a.lsChoice}
	return a.list(listing{dir: a.clean(c.dir, folder), root: ".", selection: selection, bare: true}) + "\n"
}

func (a *analyzer) lsChoice(entry filewalk.Entry) filewalk.Choice {
	switch {
	case entry.Depth == 0:
		return filewalk.Descend
	case entry.IsLink && a.Machine.IsDir(entry.Path):
		return filewalk.Skip // There is no file to open.
	}
	return filewalk.Take
}
