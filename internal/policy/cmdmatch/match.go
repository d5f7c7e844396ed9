package cmdmatch

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

type outcome uint8

const (
	differs  outcome = iota
	mayMatch         // the command has an unknown word where the rule has a subcommand
	matches
)

// command is what a pattern is matched against.
type command struct {
	*program.Invocation
	argv []string
	dir  string
}

func commandOf(run *effect.Run) command {
	return command{Invocation: run.Invocation, argv: run.Argv, dir: run.Dir}
}

func (c command) launched() command {
	return command{Invocation: program.Parse(c.Launch), argv: c.Launch, dir: c.dir}
}

// hasOwnOptions reports whether an option follows the last subcommand.
func (c command) hasOwnOptions() bool {
	return len(c.Options) > 0 && c.Options[len(c.Options)-1].Index > c.PathEnd
}

// isAbout reports whether the rule names the command's program.
func (p *pattern) isAbout(c command) bool {
	if p.Invocation == nil || p.Name != c.Name {
		return false
	}
	return p.file == "" || p.file == absolute(c.dir, c.argv[0])
}

func (p *pattern) match(c command) outcome {
	if !p.isAbout(c) {
		return differs
	}
	result := p.matchOne(c)
	if result == matches {
		return result
	}
	for _, variant := range c.Variants() {
		result = max(result, p.matchOne(command{Invocation: variant, argv: c.argv, dir: c.dir}))
	}
	return result
}

// matchOne is match for a command of the rule's program, without its variants.
func (p *pattern) matchOne(c command) outcome {
	result := p.matchWords(p.wordsOf(c), c)
	if result != matches {
		return result
	}
	if !p.matchesOptions(c) {
		return differs
	}
	return p.matchRest(c)
}

// matchRest compares what follows the words and the options that the rule has.
func (p *pattern) matchRest(c command) outcome {
	launches := len(c.Launch) > 0
	if p.launch != nil {
		if !launches {
			return differs
		}
		return p.launch.match(c.launched())
	}
	hasMore := launches || (p.isBare() && c.hasOwnOptions())
	if hasMore && !p.open {
		return differs
	}
	return matches
}

// wordsOf returns a command's subcommands and operands, as the rule would have them.
func (p *pattern) wordsOf(c command) []program.Argument {
	words := make([]program.Argument, 0, len(c.Path)+len(c.Operands))
	for _, name := range c.Path {
		words = append(words, program.Argument{Text: name})
	}
	words = append(words, c.Operands...)
	if slices.ContainsFunc(p.Operands, func(operand program.Argument) bool { return operand.MaybeValue }) {
		// The rule has "--tier gold" for an option that the table lacks, and the command may have --tier=gold.
		for _, option := range c.Options {
			if option.Role == program.Unsure || (option.Recorded && option.Role != "") {
				words = append(words, program.Argument{Text: option.Text, Index: option.Index, MaybeValue: true})
			}
		}
		slices.SortStableFunc(words, func(a, b program.Argument) int { return a.Index - b.Index })
	}
	namesScript := len(p.Operands) > 0
	switch {
	case namesScript && len(p.Path) == 0 && isRun(c.Invocation):
		return words[1:]
	case namesScript && len(c.Path) == 0 && isRun(p.Invocation):
		return slices.Insert(words, 0, program.Argument{Text: "run"})
	}
	return words
}

func (p *pattern) matchWords(words []program.Argument, c command) outcome {
	unaligned := differs
	same := func(i, at int) bool {
		if i == at && p.mayBeSubcommand(i, words[at]) {
			unaligned = mayMatch
		}
		return sameWord(p.words[i], words[at], c.dir)
	}
	skippable := func(at int) bool { return p.skips(words[at], c) }
	aligned := p.aligns(len(words), same, skippable)
	if aligned {
		return matches
	}
	return unaligned
}

// mayBeSubcommand reports whether an unknown word could turn out to be the rule's word i, which is a subcommand.
func (p *pattern) mayBeSubcommand(i int, word program.Argument) bool {
	if effect.Known(word.Text) || word.MaybeValue || !p.hasSubcommandAt(i) {
		return false
	}
	return glob.Wildcard(effect.Fill(word.Text, "*"), p.words[i].Text)
}

// skips reports whether a word may come between the rule's words.
func (p *pattern) skips(word program.Argument, c command) bool {
	if word.MaybeValue {
		return true
	}
	// The files of rm and the branches of git push come in any order.
	isUnordered := word.Role == program.Refspec || (word.Role != "" && c.Unordered())
	isScriptOption := word.Role == program.Unsure && strings.HasPrefix(word.Text, "-")
	return len(p.Operands) > 0 && (isUnordered || isScriptOption)
}

func sameWord(wanted, word program.Argument, dir string) bool {
	if glob.Escaped(wanted.Text, word.Text) {
		return true
	}
	switch word.Role {
	case program.Refspec, program.Resource:
		// A rule about +main or :main, or about one named resource, means no more than that.
		isSpecific := strings.ContainsAny(wanted.Text, "+:/") && !strings.HasPrefix(wanted.Text, "refs/")
		return !isSpecific && glob.Escaped(wanted.Meaning(), word.Meaning())
	case program.Pattern, program.Key:
		return glob.Escaped(wanted.Meaning(), word.Meaning())
	case "", program.Text, program.Words, program.Script, program.Code, program.URL, program.Host, program.Remote:
		return false
	}
	arePaths := !isWildcard(wanted.Text) && effect.Known(word.Text) && word.Text != ""
	return arePaths && absolute(dir, wanted.Text) == absolute(dir, word.Text)
}

// matchesOptions reports whether the command has each option and assignment that the rule has.
func (p *pattern) matchesOptions(c command) bool {
	if p.dashes && !c.ImpliesDashes && !slices.Contains(c.argv, "--") {
		return false
	}
	// After a wildcard the rule's subcommand is not known, nor is whose option it means.
	anyDepth := len(c.Path) > len(p.Path) && len(p.Operands) > 0
	sameOption := func(wanted, given program.Option) bool {
		return (anyDepth || given.Depth == wanted.Depth) && c.hasValue(given, wanted)
	}
	return p.hasOptionsIn(c.Options, sameOption) &&
		all(p.optionGlobs, c.hasOptionLike) &&
		all(p.Assignments, c.hasAssignmentLike)
}

// hasValue reports whether one of the command's options has the value that the rule wants.
func (c command) hasValue(given, wanted program.Option) bool {
	switch {
	case wanted.Role == "":
		return given.Text != "false" // --force=false
	case given.Role == "" && given.Index+1 < len(c.argv):
		// The table does not know that the option takes the next word.
		return glob.Escaped(wanted.Text, c.argv[given.Index+1])
	}
	return glob.Escaped(wanted.Text, given.Text)
}

func (c command) hasOptionLike(optionGlob string) bool {
	isWrittenSo := func(given program.Option) bool {
		word := c.argv[given.Index]
		isOnlyValue := given.Text == word
		return strings.HasPrefix(word, "-") && !isOnlyValue && glob.Escaped(optionGlob, word)
	}
	// The options of a script are operands to its interpreter.
	isOperand := func(operand program.Argument) bool { return glob.Escaped(optionGlob, operand.Text) }
	return slices.ContainsFunc(c.Options, isWrittenSo) ||
		namesOptionIn(optionGlob, c.Options) ||
		slices.ContainsFunc(c.Operands, isOperand)
}

func (c command) hasAssignmentLike(wanted string) bool {
	return slices.ContainsFunc(c.Assignments, func(given string) bool { return glob.Escaped(wanted, given) })
}
