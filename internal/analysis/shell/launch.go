package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// delegate analyses what a program runs in its turn, and reports whether it runs anything.
func (a *analyzer) delegate(c *command) bool {
	handler := c.handler()
	if c.Trait(program.Elsewhere) {
		c.state = a.goElsewhere(c)
	}
	ranScript := a.runScriptArguments(c)
	if entry, _ := c.Value("--entrypoint"); entry != "" {
		a.launch(append([]string{entry}, c.launchWords()...), c.state)
	}
	if words := c.launchWords(); len(words) > 0 {
		if handler.launch != nil {
			words = handler.launch(a, c, words)
		}
		a.takePending(&c.state)
		ran := a.launch(words, c.state)
		if c.Trait(program.Wrapper | program.Assigns) {
			a.adopt(c, ran)
		}
		return true
	}
	a.launch(toolWords(c), c.state)
	if handler.configured != nil {
		handler.configured(a, c)
	}
	interpreted := a.interpret(c)
	return interpreted || ranScript
}

// goElsewhere moves to another machine or a container, and returns the state there. The caller restores the context.
func (a *analyzer) goElsewhere(c *command) state {
	s := state{dir: "/" + effect.Unknown, history: c.history}
	if a.elsewhere {
		a.container = nil
	} else if a.container != nil {
		s.dir = cmp.Or(a.container.dir, s.dir)
	}
	a.elsewhere = true
	a.speculative = true
	a.site.Inferred = true
	return s
}

// toolWords returns the command that a package manager runs in place of a subcommand, if any:
// "pnpm prisma migrate" runs prisma.
func toolWords(c *command) []string {
	mayNameTool := len(c.Path) == 0 || c.Is("yarn run") || c.Is("bun run")
	if !c.Trait(program.RunsTools) || !mayNameTool || len(c.Operands) == 0 {
		return nil
	}
	words := c.words[c.Operands[0].Index:]
	// A name alone is far more often one of the project's scripts.
	if len(words) == 1 || !effect.Known(c.Operands[0].Text) {
		return nil
	}
	return words
}

// launch runs a command that a program starts. It returns the history after it, and leaves its steps pending.
func (a *analyzer) launch(words []string, s state) history {
	if len(words) == 0 {
		return s.history
	}
	taken := a.taken
	outer := a.context
	a.deepen()
	a.launched = true
	// A wrapper such as timeout does not take assignments, but no program is called A=1.
	for len(words) > 1 && isAssignment(words[0]) {
		words = words[1:]
	}
	ends := a.run(words, nil, s)
	a.sharePending(ends)
	a.context = outer
	a.taken = taken
	return historyOf(ends)
}

func isAssignment(word string) bool {
	name, value, ok := strings.Cut(word, "=")
	return ok && syntax.ValidName(name) && !strings.HasPrefix(value, "=") // twine==5 is a program
}

// feed runs a command for items that come from elsewhere. It runs once for each item in place
// of a token, or without a token once with all the items at its end.
func (a *analyzer) feed(words, items []string, token string, s state) {
	in := a.in
	a.in = ""
	a.inFiles = nil
	if token == "" {
		a.launch(slices.Concat(words, items), s)
	} else {
		for _, item := range items {
			a.launch(a.replaceToken(words, token, item), s)
		}
	}
	a.in = in
}

func (a *analyzer) replaceToken(words []string, token, item string) []string {
	filled := make([]string, len(words))
	for i, word := range words {
		a.spend(strings.Count(word, token) * len(item))
		filled[i] = strings.ReplaceAll(word, token, item)
	}
	return filled
}
