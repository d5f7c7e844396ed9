package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// "[ -f .env ] || cp .env.example .env" overwrites nothing. So the history of a path says which
// files its tests have not found. The disk is asked only if somebody wants to know.

// noteFileTest adds to the history of a command that may only ask for a file.
func (a *analyzer) noteFileTest(c *command, s *state) {
	if (c.Name == "ls" || c.Name == "stat") && len(c.Operands) == 1 {
		a.noteLacking("-e", c.word(c.Operands[0]), false, s)
	}
	// In "[ -f a ] && echo found || b", echo fails no sooner than a test for the root folder.
	if c.Name == "echo" && c.run > 0 && isTest(a.Runs[c.run-1].Name) {
		a.noteLacking("-e", "/", false, s)
	}
	if !isTest(c.Name) {
		return
	}
	words := c.words[1:]
	if c.Name == "[" {
		words = words[:max(0, len(words)-1)]
	}
	isNegated := len(words) > 0 && words[0] == "!"
	if isNegated {
		words = words[1:]
	}
	if len(words) == 2 {
		a.noteLacking(words[0], words[1], isNegated, s)
	}
}

func isTest(name string) bool { return name == "test" || name == "[" }

// noteTestClause is noteFileTest for [[ ]].
func (a *analyzer) noteTestClause(expression syntax.TestExpr, s *state) {
	test, isUnary := expression.(*syntax.UnaryTest)
	isNegated := isUnary && test.Op == syntax.TsNot
	if isNegated {
		test, isUnary = test.X.(*syntax.UnaryTest)
	}
	if !isUnary {
		return
	}
	// The word has been expanded already, so one that runs a command must not be again.
	if word, isWord := test.X.(*syntax.Word); isWord && !strings.ContainsAny(a.script.Text(word), "(`") {
		a.noteLacking(test.Op.String(), a.text(word, s), isNegated, s)
	}
}

func (a *analyzer) noteLacking(operator, word string, isNegated bool, s *state) {
	asksForFile := operator == "-e" || operator == "-f" || operator == "-d" || operator == "-s"
	if !asksForFile || word == "" || effect.HasMarks(word) || a.elsewhere {
		return
	}
	a.takePending(s)
	before := s.last()
	test := &effect.FileTest{Operator: operator, Path: a.clean(s.dir, word)}
	lacking := &effect.Step{Kind: effect.Lacking, Test: test, Before: before}
	s.history = history{onSuccess: before, onFailure: lacking}
	if isNegated {
		s.history = history{onSuccess: lacking, onFailure: before}
	}
}
