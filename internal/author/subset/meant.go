package subset

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy/cmdmatch"
)

// addMeaning gives a deny or ask rule on Bash its claim to the commands that guardrail reads
// into it. Those are no regular language, so this claim is compared by its words and options.
func (x *Rules) addMeaning(r *rule.Rule) {
	sense := cmdmatch.SenseOf(r)
	if sense == nil {
		return
	}
	for _, use := range governedUses(tool.Bash) {
		use.Kind = Meaning
		claim := &Claim{Rule: r, Use: use, space: x.space, subjects: x.space.all, sense: sense}
		x.claims[r] = append(x.claims[r], claim)
	}
	x.meant[sense.Program()] = append(x.meant[sense.Program()], meantRule{rule: r, sense: sense})
}

type meantRule struct {
	rule  *rule.Rule
	sense *cmdmatch.Sense
}

// withinMeaning is Within for a claim of the kind [Meaning].
func (c *Claim) withinMeaning(pools []Pool) Answer {
	names := c.sense.Programs()
	for _, pool := range pools {
		for _, name := range append(names, "") {
			for _, other := range pool.Rules.meant[name] {
				same := other.rule.Command() == c.Rule.Command() && other.rule.Base == c.Rule.Base
				if pool.Counts(other.rule) && (same || other.sense.Includes(c.sense)) {
					return Answer{Outcome: Covered, By: []*rule.Rule{other.rule}}
				}
			}
		}
	}
	// Every command is also matched as text under its program's canonical name. So a rule
	// whose text takes the whole program, as rm* does, leaves no spelling out.
	whole := *c.Rule
	whole.Spec = c.sense.Program() + " *"
	if c.sense.Program() == "" {
		whole.Spec = "**"
	}
	subjects := c.space.command(whole.Command())
	text := &Claim{Rule: &whole, Use: mainUse(c.Use.Tool), space: c.space, subjects: subjects}
	if answer := text.within(text.subjects, pools); answer.Outcome == Covered {
		return answer
	}
	return Answer{Outcome: Undecided, Use: c.Use}
}

// Unknowns returns the commands with a word that cannot be known, which the claim's rule
// makes guardrail ask about. Whether other rules do so too is for the engine to say.
func (c *Claim) Unknowns() []string {
	if c.sense == nil {
		return nil
	}
	return c.sense.Unknowns()
}

// respellings returns commands that mean what the claim's rule says, in words other than its own.
func (c *Claim) respellings() (commands []string) {
	plain := naturalCommands(c.Rule.Command())
	for _, text := range plain[:min(len(plain), 2)] {
		if left, right, piped := strings.Cut(text, "|"); piped {
			commands = append(commands, text, strings.TrimSpace(left)+" -s | "+strings.TrimSpace(right)+" -s")
			continue
		}
		text = cmdmatch.WithoutRunner(text)
		words := strings.Fields(text)
		for _, argv := range slices.Concat(program.Respell(words), [][]string{words}, c.withOtherPaths(words)) {
			commands = append(commands, strings.Join(argv, " "))
		}
		commands = append(commands, text+" --verbose")
		for at := 1; at < min(len(words), 4); at++ {
			commands = append(commands, strings.Join(slices.Insert(slices.Clone(words), at, "--verbose"), " "))
		}
		commands = append(commands, underOtherManagers(words)...)
		if len(words) > 2 && words[1] == "run" {
			commands = append(commands, strings.Join(slices.Delete(words, 1, 2), " "))
		}
	}
	return commands
}

// underOtherManagers writes a command that runs a script of package.json for each package manager.
func underOtherManagers(words []string) (commands []string) {
	if len(words) == 0 {
		return nil
	}
	script, runs := program.Parse(words).Script(words)
	if !runs {
		return nil
	}
	for manager := range strings.FieldsSeq(program.PackageManagers) {
		for _, argv := range script.Spellings(manager) {
			commands = append(commands, strings.Join(argv, " "))
		}
	}
	return commands
}

// withOtherPaths writes each operand in turn as another path, or another refspec, of the same meaning.
func (c *Claim) withOtherPaths(words []string) (others [][]string) {
	if len(words) == 0 {
		return nil
	}
	for _, operand := range program.Parse(words).Operands {
		name := operand.Text
		if rest, ok := strings.CutPrefix(name, "~"); ok {
			name = c.Rule.Home + rest
		}
		other := "./" + path.Clean(name)
		switch {
		case operand.Role == program.Refspec:
			other = "HEAD:" + name
		case path.IsAbs(name):
			relative, _ := filepath.Rel(c.Rule.Base, name) // Both are absolute.
			other = filepath.ToSlash(relative)
		}
		argv := slices.Clone(words)
		argv[operand.Index] = effect.Quote(other)
		others = append(others, argv)
	}
	return others
}
