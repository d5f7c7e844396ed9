package cmdmatch

import (
	"slices"
)

// Excludes reports whether two rules are for certain about different commands: those of other
// programs, or of other subcommands. False is no proof that they have a command in common.
func (s *Sense) Excludes(other *Sense) bool {
	ours := s.Programs()
	theirs := other.Programs()
	if slices.Contains(ours, "") || slices.Contains(theirs, "") {
		return false
	}
	mayShareScript := (s.namesScript() && other.mayRunScript()) || (other.namesScript() && s.mayRunScript())
	if mayShareScript {
		return false
	}
	if !slices.ContainsFunc(ours, func(name string) bool { return slices.Contains(theirs, name) }) {
		return true
	}
	if len(ours) > 1 || len(theirs) > 1 {
		return false
	}
	return s.stages[0].pattern.hasOtherSubcommand(other.stages[0].pattern)
}

// hasOtherSubcommand compares two rules about one program.
func (p *pattern) hasOtherSubcommand(other *pattern) bool {
	// Such a command also goes by a second name, as "pnpm run release" does by "pnpm release".
	if p.Also != "" || other.Also != "" || isRun(p.Invocation) != isRun(other.Invocation) {
		return false
	}
	for i := range min(len(p.words), len(other.words)) {
		areSubcommands := p.hasSubcommandAt(i) && other.hasSubcommandAt(i)
		if !areSubcommands || isWildcard(p.words[i].Text) || isWildcard(other.words[i].Text) {
			return false
		}
		if p.words[i].Text != other.words[i].Text {
			return true
		}
	}
	return false
}
