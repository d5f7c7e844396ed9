package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// doubts counts what was not known. Code that wants to know whether some work has met such a
// thing compares a count before and after it.
type doubts struct {
	guesses int // uses of a default in place of a variable of the environment
	splits  int // expansions that may have been any number of words
	tests   int // tests whose result is not known
	// lacksArgument is set when an expansion ends the script, as ${1:?} does without arguments.
	lacksArgument bool
}

func statusOf(holds bool) status {
	if holds {
		return succeeded
	}
	return failed
}

func (s status) and(other status) status {
	if s == failed || other == succeeded {
		return s
	}
	return other
}

func (s status) or(other status) status { return s.negated().and(other.negated()).negated() }

// decide returns the result of a test. A default says what a command is meant to be, but a
// test is there because the variable may have another value.
func (a *analyzer) decide(test func() status) status {
	guesses := a.doubts.guesses
	outcome := test()
	if outcome == either || a.doubts.guesses > guesses {
		a.doubts.tests++
		return either
	}
	return outcome
}

// knownStatus returns the status of a command of a followed file that only tests something, or else either.
func (a *analyzer) knownStatus(c *command) status {
	switch c.Name {
	case "true", ":":
		return succeeded
	case "false":
		return failed
	case "test":
		return a.decide(func() status { return a.testWords(c.words[1:], c.dir) })
	case "[":
		return a.decide(func() status { return a.testWords(c.words[1:max(1, len(c.words)-1)], c.dir) })
	}
	looksForName := c.Name == "type" || (c.Name == "command" && len(c.Launch) == 0)
	if looksForName && a.functions[c.words[len(c.words)-1]] != nil {
		return succeeded
	}
	if looksSomethingUp(c) {
		a.doubts.tests++
	}
	return either
}

// looksSomethingUp reports whether a command is run for its status, as "grep -q" and "command -v" are.
func looksSomethingUp(c *command) bool {
	_, searches := c.Find(program.Pattern)
	return searches || c.Handler == program.HandleWhich || c.Has("--quiet", "--exit-code") || c.Name == "command"
}

// testWords is the test builtin.
func (a *analyzer) testWords(words []string, dir string) status {
	a.spend(len(words) * wordCost)
	switch {
	case len(words) == 0:
		return failed
	case len(words) == 1:
		return a.unaryTest("-n", words[0], dir)
	case len(words) == 3 && isComparison(words[1]):
		return compare(words[0], words[1], words[2])
	case len(words) == 2 && words[0] != "!":
		return a.unaryTest(words[0], words[1], dir)
	case slices.Contains(words, "("):
		return either
	}
	if i := slices.Index(words, "-o"); i > 0 {
		return a.testWords(words[:i], dir).or(a.testWords(words[i+1:], dir))
	}
	if i := slices.Index(words, "-a"); i > 0 {
		return a.testWords(words[:i], dir).and(a.testWords(words[i+1:], dir))
	}
	if words[0] == "!" {
		return a.testWords(words[1:], dir).negated()
	}
	return either
}

// testExpression is [[ ]].
func (a *analyzer) testExpression(expression syntax.TestExpr, s *state) status {
	a.spend(commandCost) // This also bounds the depth.
	switch test := expression.(type) {
	case *syntax.Word:
		return a.unaryTest("-n", a.text(test, s), s.dir)
	case *syntax.ParenTest:
		return a.testExpression(test.X, s)
	case *syntax.UnaryTest:
		if word, isWord := test.X.(*syntax.Word); isWord && test.Op != syntax.TsNot {
			return a.unaryTest(test.Op.String(), a.text(word, s), s.dir)
		}
		return a.testExpression(test.X, s).negated()
	case *syntax.BinaryTest:
		return a.binaryTest(test, s)
	}
	return either
}

func (a *analyzer) binaryTest(test *syntax.BinaryTest, s *state) status {
	if test.Op == syntax.AndTest || test.Op == syntax.OrTest {
		first := a.testExpression(test.X, s)
		switch {
		case first == statusOf(test.Op == syntax.OrTest):
			return first
		case test.Op == syntax.AndTest:
			return first.and(a.optionally(func() status { return a.testExpression(test.Y, s) }))
		}
		return first.or(a.optionally(func() status { return a.testExpression(test.Y, s) }))
	}
	left, leftIsWord := test.X.(*syntax.Word)
	right, rightIsWord := test.Y.(*syntax.Word)
	if !leftIsWord || !rightIsWord {
		a.expression(test, s)
		return either
	}
	subject := a.text(left, s)
	switch test.Op {
	case syntax.TsMatch, syntax.TsMatchShort:
		return a.matchesWord(subject, right, s)
	case syntax.TsNoMatch:
		return a.matchesWord(subject, right, s).negated()
	case syntax.TsReMatch:
		return a.matchesRegexp(subject, right, s)
	}
	return compare(subject, test.Op.String(), a.text(right, s))
}

// optionally expands something that the shell may never come to, so a missing argument ends nothing.
func (a *analyzer) optionally(test func() status) status {
	lacksArgument := a.doubts.lacksArgument
	outcome := test()
	a.doubts.lacksArgument = lacksArgument
	return outcome
}

func isComparison(operator string) bool {
	switch operator {
	case "=", "==", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef":
		return true
	}
	return false
}

func compare(left, operator, right string) status {
	switch operator {
	case "=", "==":
		return equals(left, right)
	case "!=":
		return equals(left, right).negated()
	}
	x, leftErr := strconv.Atoi(left)
	y, rightErr := strconv.Atoi(right)
	if leftErr != nil || rightErr != nil {
		return either
	}
	switch operator {
	case "-eq":
		return statusOf(x == y)
	case "-ne":
		return statusOf(x != y)
	case "-lt":
		return statusOf(x < y)
	case "-le":
		return statusOf(x <= y)
	case "-gt":
		return statusOf(x > y)
	case "-ge":
		return statusOf(x >= y)
	}
	return either
}

func equals(left, right string) status {
	switch {
	case !effect.HasMarks(left) && !effect.HasMarks(right):
		return statusOf(left == right)
	case !effect.HasMarks(left) && !mayBe(right, left), !effect.HasMarks(right) && !mayBe(left, right):
		return failed
	}
	return either
}

// mayBe reports whether a word with unknown pieces could turn out to be a text.
func mayBe(word, text string) bool {
	if text == "" && strings.Contains(word, effect.Scratch) {
		return false
	}
	return glob.Name(effect.Fill(effect.Pattern(word), "*"), text)
}

// matchesWord holds a text against a pattern of case or [[ ]].
func (a *analyzer) matchesWord(subject string, word *syntax.Word, s *state) status {
	guesses := a.doubts.guesses
	var f splitter
	a.parts(word.Parts, &f, s, false)
	f.end()
	pattern := strings.Join(f.fields, " ")
	isExtended := slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		_, isExtended := part.(*syntax.ExtGlob)
		return isExtended || (a.inZsh() && isZshPattern(part))
	})
	a.spend(len(subject) * len(pattern) / 8)
	switch {
	case isExtended, a.doubts.guesses > guesses:
		return either
	case !effect.IsGlob(pattern):
		return equals(subject, pattern)
	case !effect.Known(pattern):
		return either
	case !effect.HasMarks(subject) || effect.Plain(pattern) == "*":
		return statusOf(glob.Name(effect.Pattern(pattern), subject))
	}
	// Only the starts of the two can be compared.
	known, _, _ := strings.Cut(subject, effect.Reserved)
	literal, _, _ := strings.Cut(pattern, effect.Reserved)
	switch {
	case effect.Plain(pattern) == literal+"*" && strings.HasPrefix(known, literal):
		return succeeded
	case strings.HasPrefix(known, literal), strings.HasPrefix(literal, known):
		return either
	}
	return failed
}

func (a *analyzer) matchesRegexp(subject string, word *syntax.Word, s *state) status {
	s.set("BASH_REMATCH", effect.Unknown)
	text := a.text(word, s)
	if literal := word.Lit(); literal != "" {
		text = literal // Its backslashes are the expression's own.
	}
	isQuoted := strings.ContainsAny(a.script.Text(word), `"'`)
	if effect.HasMarks(subject) || effect.HasMarks(text) || isQuoted {
		return either
	}
	compiled := a.regexp(text)
	if compiled == nil {
		return either
	}
	compiled.Longest()
	groups := compiled.FindStringSubmatch(subject)
	s.set("BASH_REMATCH", groups...)
	return statusOf(groups != nil)
}

func (a *analyzer) unaryTest(operator, operand, dir string) status {
	switch operator {
	case "-z":
		return equals(operand, "")
	case "-n":
		return equals(operand, "").negated()
	case "-e", "-f", "-d", "-r", "-s", "-x", "-h", "-L":
		return a.fileTest(operator, operand, dir)
	}
	return either
}

// fileTest looks at the disk, where the commands so far cannot have changed the answer.
func (a *analyzer) fileTest(operator, operand, dir string) status {
	if operand == "" {
		return failed
	}
	name := a.clean(dir, operand)
	if effect.HasMarks(name) || a.elsewhere || a.mayHaveChanged(name) {
		return either
	}
	a.spend(commandCost)
	info, err := a.Machine.FS.Stat(name)
	switch {
	case err != nil && a.follower.ranProgram:
		return either // Any program may have made it.
	case operator == "-h" || operator == "-L":
		return statusOf(a.Machine.IsLink(name))
	case err != nil:
		return failed
	case operator == "-f":
		return statusOf(info.Mode().IsRegular())
	case operator == "-d":
		return statusOf(info.IsDir())
	case operator == "-s" && info.Size() == 0, operator == "-x" && info.Mode()&0o111 == 0:
		return either
	}
	return succeeded
}

// mayHaveChanged reports whether the line has so far written or removed a path, or one above or below it.
func (a *analyzer) mayHaveChanged(name string) bool {
	a.spend(len(a.Files))
	return slices.ContainsFunc(a.Files, func(file effect.File) bool {
		if file.Access == effect.Reads {
			return false
		}
		changed := a.clean("/", file.Path)
		isMatched := file.Pattern != "" && glob.Name(file.Pattern, name)
		return isMatched || machine.Within(changed, name) || machine.Within(name, changed)
	})
}

// testArithmetic is (( )).
func (a *analyzer) testArithmetic(expression syntax.ArithmExpr, s *state) status {
	value, isKnown := a.arithmetic(expression, s)
	if !isKnown {
		return either
	}
	return statusOf(value != 0)
}
