package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// A project's scripts load .env all the time, and that shows nobody its text. This file marks
// such reads as [effect.File.Loaded], and takes the mark back when a script prints what it has loaded.

// isDotenv reports whether a file has one of the usual names for a list of secret variables.
func isDotenv(name string) bool {
	base := path.Base(name)
	hasUsualName := strings.HasPrefix(base, ".env") || strings.HasSuffix(base, ".env")
	return hasUsualName && !strings.HasSuffix(base, ".sh")
}

// noteLoaded marks the reads of .env files among some of [effect.Effects.Files].
func (a *analyzer) noteLoaded(from, to int) {
	if !a.inFile() {
		return
	}
	for i := from; i < to; i++ {
		file := &a.Files[i]
		if file.Access == effect.Reads && isDotenv(file.Path) && !a.sendsAway(file) {
			a.markLoaded(i)
		}
	}
}

func (a *analyzer) markLoaded(file int) {
	a.Files[file].Loaded = true
	a.follower.loads = append(a.follower.loads, file)
}

// sendsAway reports whether the command that reads a file also uploads or copies something.
func (a *analyzer) sendsAway(file *effect.File) bool {
	if file.Command() < 0 {
		return false
	}
	for argument := range a.Runs[file.Command()].Arguments() {
		if slices.Contains([]program.Role{program.Upload, program.URL, program.Host, program.Dest}, argument.Role) {
			return true
		}
	}
	return false
}

// keepsWords reports whether a command puts its words into variables or tests them, and shows none.
func keepsWords(call *syntax.CallExpr) bool {
	return len(call.Args) == 0 || program.Lists("export eval source . env [ test", call.Args[0].Lit())
}

// loadsArgument reports whether a program takes a file for settings, as in --env-file, or only looks for a line in it.
func loadsArgument(c *command, argument program.Argument) bool {
	_, searches := c.Find(program.Pattern)
	if argument.Role == program.Unsure || c.Facts().ChangesEnvironment || (searches && c.Has("-q", "--quiet")) {
		return true
	}
	return slices.ContainsFunc(c.Options, func(option program.Option) bool {
		return option.Argument == argument && strings.Contains(option.Spellings, "--env")
	})
}

// exportsLines reports whether a command is a loop that makes variables of the lines that it reads.
func exportsLines(cmd syntax.Command) (exports bool) {
	loop, isLoop := cmd.(*syntax.WhileClause)
	if !isLoop {
		return false
	}
	syntax.Walk(loop, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.DeclClause:
			exports = true
		case *syntax.CallExpr:
			exports = exports || (len(node.Args) > 0 && program.Lists("export eval", node.Args[0].Lit()))
		}
		return !exports
	})
	return exports
}

// noteShown takes back the marks when a command prints the environment, or a secret from it. Whether
// that came from the loaded file is not known, so the read is conditional.
func (a *analyzer) noteShown(c *command) {
	isShown := a.inFile() && a.out == a.follower.out
	if len(a.follower.loads) == 0 || !isShown || !a.printsSecrets(c) {
		return
	}
	for _, i := range a.follower.loads {
		a.Files[i].Loaded = false
		a.Files[i].Conditional = true
	}
	a.follower.loads = nil
}

func (a *analyzer) printsSecrets(c *command) bool {
	switch c.Name {
	case "env", "set":
		return len(c.words) == 1
	case "printenv":
		return len(c.words) == 1 || slices.ContainsFunc(c.words[1:], redact.IsSecretName)
	case "echo", "printf":
		printsUnknown := slices.ContainsFunc(c.words, func(word string) bool { return !effect.Known(word) })
		return printsUnknown && slices.ContainsFunc(strings.Split(a.site.Part, "$")[1:], startsWithSecretName)
	}
	return false
}

// startsWithSecretName reports whether the text after a $ expands to the whole of a secret.
func startsWithSecretName(text string) bool {
	text = strings.TrimPrefix(text, "{")
	rest := strings.TrimLeft(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
	isPart := strings.HasPrefix(rest, ":") && !strings.HasPrefix(rest, ":-")
	return !isPart && redact.IsSecretName(strings.TrimSuffix(text, rest))
}
