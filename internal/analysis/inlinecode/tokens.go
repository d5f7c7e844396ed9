package inlinecode

import (
	"slices"

	"github.com/guardrail/guardrail/internal/catalog/program"
)

// tokenList is some code, or a part of it.
type tokenList []token

// maxTokens bounds the code that is read as a list. Its readers may go over a token once for each bracket around it.
const maxTokens = 20_000

func tokensOf(language program.Language, code, unknown string) (tokens tokenList) {
	l := lexer{language: language, rest: code, unknown: unknown}
	for t := l.next(); t.kind != endToken && len(tokens) < maxTokens; t = l.next() {
		tokens = append(tokens, t)
	}
	return tokens
}

// at returns a token, or the end token where there is none.
func (l tokenList) at(i int) token {
	if i < 0 || i >= len(l) {
		return token{}
	}
	return l[i]
}

// outermost returns the place of the first token outside brackets that passes a test. Without one, it is the
// place of the bracket that closes the list, or its length.
func (l tokenList) outermost(passes func(i int) bool) int {
	depth := 0
	for i, t := range l {
		switch {
		case depth == 0 && (t.is(")]}") || passes(i)):
			return i
		case t.is("([{"):
			depth++
		case t.is(")]}"):
			depth--
		}
	}
	return len(l)
}

// inside returns what is inside the bracket that the list starts with.
func (l tokenList) inside() tokenList {
	end := 1 + l[1:].outermost(func(int) bool { return false })
	return l[1:end:end]
}

// arguments returns what is inside the parentheses that the list starts with, if it does.
func (l tokenList) arguments() tokenList {
	if !l.at(0).is("(") {
		return nil
	}
	const maxArguments = 500 // It is asked of each name, so it must not read all the code.
	return l[:min(len(l), maxArguments)].inside()
}

func (l tokenList) firstString(otherwise string) string {
	i := slices.IndexFunc(l, func(t token) bool { return t.kind == stringToken })
	if i < 0 {
		return otherwise
	}
	return l[i].value
}

func (t token) isName(list string) bool { return t.kind == nameToken && program.Lists(list, t.value) }
