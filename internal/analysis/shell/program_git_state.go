package shell

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/gitstate"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// gitViews returns how a git command may find its repository.
func (a *analyzer) gitViews(c *command) []*gitstate.View {
	a.spend(commandCost * len(a.steps))
	return gitstate.Views(a.Machine, &a.Effects, c.run)
}

// gitHeadOutput returns what a command that asks for the current branch prints, or else Unknown.
func (a *analyzer) gitHeadOutput(c *command) string {
	prefix, ifDetached, asks := asksForHead(c)
	// An approval must hold even if some script of the line has switched branches.
	if !asks || a.Exact || a.elsewhere {
		return effect.Unknown
	}
	var printed string
	for i, view := range a.gitViews(c) {
		branch, known := view.Head()
		text := prefix + branch + "\n"
		if branch == "" {
			text = ifDetached
		}
		disagrees := i > 0 && text != printed
		if !known || disagrees || effect.HasMarks(branch) {
			return effect.Unknown
		}
		printed = text
	}
	return printed
}

// asksForHead reports whether a command prints the current branch. It returns what comes in
// front of the name, and what is printed where HEAD is detached.
func asksForHead(c *command) (prefix, ifDetached string, asks bool) {
	var words []string
	for _, word := range c.words[c.PathEnd:] {
		if word == "@" {
			word = "HEAD"
		}
		if word != "-q" && word != "--quiet" {
			words = append(words, word)
		}
	}
	switch strings.Join(words, " ") {
	case "branch --show-current", "symbolic-ref --short HEAD", "symbolic-ref HEAD --short":
		return "", "", true
	case "rev-parse --abbrev-ref HEAD", "rev-parse --abbrev-ref --symbolic-full-name HEAD",
		"rev-parse --symbolic-full-name --abbrev-ref HEAD":
		return "", "HEAD\n", true
	case "symbolic-ref HEAD":
		return git.Heads, "", true
	case "rev-parse --symbolic-full-name HEAD":
		return git.Heads, "HEAD\n", true
	}
	return "", "", false
}

// gitConfigured runs what git's configuration makes of a command: an alias, and the commands that the line has set.
func (a *analyzer) gitConfigured(c *command) {
	a.gitSettings(c)
	lacksSubcommand := len(c.Path) == 0 && len(c.Operands) > 0
	if !lacksSubcommand || !effect.Known(c.Operands[0].Text) {
		return
	}
	typed := c.Operands[0]
	aliases := a.gitAliases(c, typed.Text)
	for _, alias := range aliases {
		if alias == "" || strings.HasPrefix(alias+" ", typed.Text+" ") {
			continue
		}
		script, isScript := strings.CutPrefix(alias, "!")
		if !isScript {
			script = "git " + alias
		}
		a.takePending(&c.state)
		ran := a.child(script+" "+effect.Join(c.words[typed.Index+1:]), nil, a.aliasState(c, typed))
		if len(aliases) == 1 {
			a.adopt(c, ran)
		}
	}
}

// gitSettings analyses the settings that the line has made with "git config", or in GIT_CONFIG_KEY_0 and the like.
func (a *analyzer) gitSettings(c *command) {
	if c.Is("git config") || a.speculative {
		return // A setting may itself run git, which then has no end.
	}
	use := func(key, value string) {
		a.speculative = true // The command may have no use for it.
		a.useEmbedded(c, program.Argument{Text: value, Role: c.Embedded().KeyRole(key)}, c.state)
		a.speculative = false
	}
	for _, name := range c.variables.Names() {
		if number, isKey := strings.CutPrefix(name, "GIT_CONFIG_KEY_"); isKey {
			use(a.value(&c.state, name), a.value(&c.state, "GIT_CONFIG_VALUE_"+number))
		}
	}
	for _, step := range a.steps {
		a.spend(wordCost)
		if run := a.Runs[step]; run.Is("git config") && len(run.Operands) == 2 {
			use(run.Operands[0].Text, run.Operands[1].Text)
		}
	}
}

// gitAliases returns each thing that a word may expand to. An empty one says that it may be no alias.
func (a *analyzer) gitAliases(c *command, name string) (aliases []string) {
	if a.elsewhere {
		var config git.Config
		for _, option := range c.Values("-c") {
			config.Add(git.ParseOption(option))
		}
		return []string{config.Alias(name)}
	}
	for _, view := range a.gitViews(c) {
		if alias := view.Config().Alias(name); !slices.Contains(aliases, alias) {
			aliases = append(aliases, alias)
		}
	}
	return aliases
}

// aliasState returns the state that an alias runs in. Git hands its own options on in the environment.
func (a *analyzer) aliasState(c *command, typed program.Argument) state {
	const parameters = "GIT_CONFIG_PARAMETERS"
	s := c.state
	for _, option := range c.Options {
		switch {
		case option.Index > typed.Index:
			return s
		case option.Is("-c"):
			earlier := s.variables.Setting(parameters).Values(a.Machine, parameters)[0]
			a.spend(len(earlier))
			s.export(parameters, git.AddParameter(earlier, option.Text))
		case option.Is("--config-env"):
			s.export("GIT_CONFIG_COUNT", effect.Unknown)
		case option.Is("--git-dir"):
			s.export("GIT_DIR", a.absolute(c.dir, option.Text))
		}
	}
	return s
}
