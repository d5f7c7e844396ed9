package does

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// fits answers whether the command line is one of a use's.
func (c *command) fits(use *program.Use) Answer {
	if use.For != "" && !program.Lists(use.For, c.Name) {
		return No
	}
	answer := No
	words := c.words()
	if use.Commands == "" {
		answer = c.hasOptionsOf(use, c.PathEnd)
	}
	for pattern := range strings.FieldsSeq(use.Commands) {
		matches, last := c.startsWith(words, pattern, c.PathEnd)
		if matches != No {
			answer = answer.or(matches.And(c.hasOptionsOf(use, last)))
		}
	}
	if answer == No {
		return No
	}
	for pattern := range strings.FieldsSeq(use.Except) {
		matches, _ := c.startsWith(words, pattern, 0)
		answer = answer.And(matches.not())
	}
	return answer
}

// words returns the subcommands and the operands, with their wildcards marked.
func (c *command) words() []program.Argument {
	words := make([]program.Argument, 0, len(c.Path)+len(c.Operands))
	for _, name := range c.Path {
		words = append(words, program.Argument{Text: name, Index: c.PathEnd})
	}
	for _, operand := range c.Operands {
		operand.Text = c.marked(operand)
		words = append(words, operand)
	}
	return words
}

// marked returns an argument with its wildcards marked.
func (c *command) marked(argument program.Argument) string {
	if word := c.Words[argument.Index]; effect.Plain(word) == argument.Text {
		return word
	}
	return argument.Text
}

// startsWith matches words against one pattern of [program.Use.Commands]. It also returns the index
// of the last word that is a subcommand, which is last or a later one.
func (c *command) startsWith(words []program.Argument, pattern string, last int) (Answer, int) {
	answer := Yes
	isCounted := strings.HasSuffix(pattern, "/.")
	for segment := range strings.SplitSeq(pattern, "/") {
		switch {
		case segment == ".":
			return answer.And(noneIn(words)), last
		case segment == "**":
			for len(words) > 0 && program.Lists(c.harmless.Groups, words[0].Text) {
				words = words[1:]
			}
			continue
		case len(words) == 0:
			return No, last
		}
		word := words[0]
		words = words[1:]
		matches := c.matchesWord(segment, word.Text)
		if matches != Yes {
			// What is unknown may be several words, so the rest cannot be lined up.
			return matches, last
		}
		if isCounted && effect.HasMarks(word.Text) {
			answer = Unknown
		}
		// A segment such as *, *.* or +* is an operand.
		if isLower(segment[0]) {
			last = max(last, word.Index)
		}
	}
	return answer, last
}

// noneIn answers whether there are no words. One that is unknown may be empty, or an option.
func noneIn(words []program.Argument) Answer {
	answer := Yes
	for _, word := range words {
		if word.Text != effect.Unknown {
			return No
		}
		answer = Unknown
	}
	return answer
}

func (c *command) matchesWord(globs, word string) Answer {
	if c.harmless.AnyCase {
		word = strings.ToLower(word)
	}
	if !effect.HasMarks(word) {
		return yesIf(glob.Any(globs, word))
	}
	// A star of the pattern takes whatever a mark represents.
	if glob.Any(globs, word) && !effect.StartsUnknown(word) {
		return Yes
	}
	return Unknown
}
