package does

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// ReadsLocally reports whether a command, whose words are all known and expanded, is read-only by one of
// its program's [program.Harmless.Local] uses. Whether it may read its files is for the caller to judge.
func ReadsLocally(m *machine.Machine, dir string, argv []string) bool {
	run := effect.Run{Argv: argv, Words: argv, Invocation: program.Parse(argv), Dir: dir, WorkDir: dir, Parent: -1}
	effects := &effect.Effects{Runs: []effect.Run{run}}
	c := command{Run: &effects.Runs[0], machine: m, effects: effects}
	if c.readOnly() != Yes || c.harmless == nil || slices.ContainsFunc(c.Options, c.valueMayBeOption) {
		return false
	}
	return slices.ContainsFunc(c.harmless.Local, func(use program.Use) bool { return c.readsBy(&use) == Yes })
}

// valueMayBeOption reports whether an option's value is a word of its own that starts with a dash. A
// program that wants the value attached would take that word for another option.
func (c *command) valueMayBeOption(option program.Option) bool {
	return option.Text == c.Argv[option.Index] && len(option.Text) > 1 && strings.HasPrefix(option.Text, "-")
}
