package cmdmatch

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// Sense is what a Bash rule matches beyond its text: one command in every spelling, or a pipeline.
type Sense struct {
	// stages has one element for a rule that is about one command.
	stages []stage
	// through is the program by which a rule such as "uv pip install *" reaches the one that it is about.
	through string
}

// SenseOf reads a Bash rule that has a specifier. A rule that only its text can match gives nil.
func SenseOf(r *rule.Rule) *Sense {
	command := r.Command()
	if p := compile(command, r.Origin); p.Invocation != nil {
		sense := &Sense{stages: []stage{{text: command, pattern: p}}}
		first, _, _ := strings.Cut(WithoutRunner(command.Text), " ")
		if written := program.Canonical(strings.Trim(first, `"'`)); written != p.Name {
			sense.through = written
		}
		return sense
	}
	if stages := stagesOf(r); stages != nil {
		return &Sense{stages: stages}
	}
	return nil
}

// Programs returns the canonical names of the programs that the rule is about: those of a
// pipeline, or a launcher and what it launches. A stage whose name is a wildcard gives "".
func (s *Sense) Programs() (names []string) {
	for _, each := range s.stages {
		if each.pattern.Invocation == nil {
			names = append(names, "")
			continue
		}
		for p := each.pattern; p != nil && p.Invocation != nil; p = p.launch {
			names = append(names, p.Name)
		}
	}
	return names
}

// Program returns the name of a program that runs wherever the rule matches, or "".
func (s *Sense) Program() string {
	if s.namesScript() {
		return ""
	}
	return s.Programs()[0]
}

// Includes reports whether s surely matches all that other matches by its meaning. False is
// no proof that it does not. Commands whose words cannot be known are left to [Sense.Unknowns].
func (s *Sense) Includes(other *Sense) bool {
	switch {
	case s.through != "" && s.through != other.through:
		return false
	case other.namesScript() && !s.namesScript():
		return false
	case len(other.stages) == 1:
		return len(s.stages) == 1 && s.stages[0].pattern.includesRun(other.stages[0].pattern)
	case len(s.stages) == 1:
		return slices.ContainsFunc(other.stages, s.stages[0].includes)
	default:
		return slices.EqualFunc(s.stages, other.stages, stage.includes)
	}
}

// includes compares the texts too, since a stage also matches by its text.
func (s stage) includes(other stage) bool {
	// The other's stars are plain characters here, so only a star of this stage can take them.
	text := other.text.Text
	coversText := s.text.Matches(text) && s.text.Matches(strings.TrimSuffix(text, " *"))
	if s.text.Kind == rule.Exact || !coversText {
		return false
	}
	return other.pattern.Invocation == nil || s.pattern.includesRun(other.pattern)
}

// includesRun is includes, or the same for a command that the other launches.
func (p *pattern) includesRun(other *pattern) bool {
	if p.includes(other) {
		return true
	}
	launchesHere := other.launch != nil && !other.Trait(program.Elsewhere)
	return launchesHere && p.includesRun(other.launch)
}

// includes is match for a pattern: whatever p asks of a command, the other must ask too.
func (p *pattern) includes(other *pattern) bool {
	if p.Invocation == nil || other.Invocation == nil || p.Name != other.Name {
		return false
	}
	needsOtherFile := p.file != "" && p.file != other.file
	needsDashes := p.dashes && !other.dashes
	if needsOtherFile || needsDashes || !p.includesWords(other) || !p.includesOptions(other) {
		return false
	}
	switch {
	case p.launch != nil:
		return other.launch != nil && p.launch.includes(other.launch)
	case p.open:
		return true
	default:
		return !other.open && other.launch == nil && (other.isBare() || !p.isBare())
	}
}

func (p *pattern) includesWords(other *pattern) bool {
	// "pnpm run release" also matches "pnpm release", which "pnpm run" does not.
	hasShortForm := len(other.Operands) > 0 && isRun(other.Invocation)
	if hasShortForm && len(p.Path) > 0 && len(p.Operands) == 0 {
		return false
	}
	same := func(i, at int) bool { return includesWord(p.words[i], other.words[at], other.hasSubcommandAt(at)) }
	skippable := func(int) bool { return false }
	return p.aligns(len(other.words), same, skippable)
}

// includesWord compares one word. A plain operand is also matched as a path or a refspec, in
// spellings such as ./build that a wildcard misses.
func includesWord(wanted, other program.Argument, isSubcommand bool) bool {
	if wanted.Text == other.Text {
		return true
	}
	onlyText := isSubcommand || isWildcard(other.Text) || slices.Contains(textRoles[:], other.Role)
	return onlyText && other.Text != "*" && glob.Escaped(wanted.Text, other.Text)
}

// textRoles are those of the operands that have one spelling only.
var textRoles = [...]program.Role{program.Text, program.URL, program.Host, program.Remote}

func (p *pattern) includesOptions(other *pattern) bool {
	sameOption := func(wanted, given program.Option) bool {
		sameValue := wanted.Text == given.Text || glob.Escaped(wanted.Text, given.Text)
		return given.Depth == wanted.Depth && given.Role == wanted.Role && sameValue
	}
	hasGlob := func(wanted string) bool {
		return slices.Contains(other.optionGlobs, wanted) || namesOptionIn(wanted, other.Options)
	}
	hasAssignment := func(wanted string) bool { return slices.Contains(other.Assignments, wanted) }
	return p.hasOptionsIn(other.Options, sameOption) && all(p.optionGlobs, hasGlob) && all(p.Assignments, hasAssignment)
}

// Unknowns returns the commands that the rule asks about because one of its subcommands
// could hide in a variable.
func (s *Sense) Unknowns() (commands []string) {
	p := s.stages[0].pattern
	if len(s.stages) > 1 {
		return nil
	}
	start := p.Name
	for i, word := range p.words {
		if p.hasSubcommandAt(i) {
			commands = append(commands, start+` "$ACTION"`)
		}
		start += " " + word.Text
	}
	return commands
}
