package approve

import (
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/shell"
)

// zshAgrees reports whether zsh, if it may be the shell, would do just what Bash does with the line.
func (l *line) zshAgrees(environment shell.Environment) bool {
	if !l.MayRunZsh() {
		return true
	}
	twin := *l
	twin.captures = captures{choices: slices.Clone(l.choices)}
	environment.Substitute = twin.substitute
	zsh := shell.Analyze(shell.Zsh.Parse(l.Script.Source), environment)
	sameEffects := slices.EqualFunc(l.effects.Runs, zsh.Runs, sameRun) &&
		slices.EqualFunc(l.effects.Files, zsh.Files, sameFile)
	return zsh.Err == nil && !zsh.Guessed && sameEffects
}

func sameRun(a, b effect.Run) bool { return a.Dir == b.Dir && slices.Equal(a.Words, b.Words) }

func sameFile(a, b effect.File) bool {
	return a.Path == b.Path && a.Pattern == b.Pattern && a.Access == b.Access
}
