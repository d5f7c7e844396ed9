package inlinecode

import (
	"slices"
	"strings"
)

// itemMark starts the value of a loop's variable. The byte after it numbers the loop's list.
const itemMark = "\x00"

func (s *scanner) loop(variable string, list []string) {
	s.looping = false
	s.remember(variable, list)
	if s.variables[variable] != nil && len(s.lists) < maxLoops {
		s.variables[variable] = []string{itemMark + string(rune(len(s.lists)))}
		s.lists = append(s.lists, list)
	}
}

// bindComprehension reads the "for" of a comprehension first, since its variable is used before it.
// It is called behind the opening bracket.
func (s *scanner) bindComprehension(depth int) {
	const farthest = 60 // It is asked at each bracket, so it must not read all the code.
	start := s.lexer
	defer func() { s.lexer = start }()
	nesting := 0
	for range farthest {
		t := s.next()
		switch {
		case t.is("([{"):
			nesting++
		case t.is(")]}"):
			nesting--
		case t.isName("for") && nesting == 0:
			uses := len(s.uses)
			s.looping = true
			s.isAhead = true
			s.expression(depth + 1)
			s.isAhead = false
			s.uses = s.uses[:uses] // They are met again in their place.
			return
		}
		if nesting < 0 || t.kind == endToken {
			return
		}
	}
}

// bindCallback takes the first parameter of the function in list.forEach(…) for a loop's variable.
func (s *scanner) bindCallback(list []string) {
	ahead := s.lexer
	t := ahead.next()
	for t.is("(") || t.isName("async function") {
		t = ahead.next()
	}
	if t.kind == nameToken {
		s.loop(t.value, list)
	}
}

// listedNames returns globs for the names that the code takes from a folder. That is all of
// them, unless it picks some by how they start or end.
func (s *scanner) listedNames() []string {
	if s.names == nil {
		s.names = tokensOf(s.language, s.code, s.unknown).pickedNames()
	}
	return s.names
}

func (l tokenList) pickedNames() (globs []string) {
	all := []string{"*"}
	for i, t := range l {
		switch {
		case t.isName("not else continue") || t.is("!"):
			return all // The test may name what is kept.
		case t.isName("startswith startsWith"):
			globs = append(globs, l[i+1:].arguments().literals("", "*")...)
		case t.isName("endswith endsWith"):
			globs = append(globs, l[i+1:].arguments().literals("*", "")...)
		case t.isName("suffix") && l.at(i+3).kind == stringToken && l.at(i+4).is(":])\n"):
			globs = append(globs, "*"+l[i+3].value)
		}
	}
	if len(globs) == 0 || len(globs) > maxWords {
		return all
	}
	return globs
}

// literals returns the strings of the list, each between two others.
func (l tokenList) literals(before, after string) (words []string) {
	for _, t := range l {
		if t.kind == stringToken {
			words = append(words, before+t.value+after)
		}
	}
	return words
}

// withEachItem returns some words once for each item of the first loop whose variable is in one of
// the leading ones. Any other loop's variable is unknown.
func (s *scanner) withEachItem(words []string, leading int) (rounds [][]string) {
	_, after, _ := strings.Cut(strings.Join(words[:leading], ""), itemMark)
	if after == "" || int(after[0]) >= len(s.lists) {
		return [][]string{s.withoutItems(slices.Clone(words))}
	}
	for _, item := range s.lists[after[0]] {
		filled := slices.Clone(words)
		for i, word := range filled[:leading] {
			filled[i] = strings.Replace(word, itemMark+after[:1], item, 1)
		}
		rounds = append(rounds, s.withoutItems(filled))
	}
	return rounds
}

func (s *scanner) withoutItems(words []string) []string {
	for i, word := range words {
		if before, _, ok := strings.Cut(word, itemMark); ok {
			words[i] = before + s.unknown
		}
	}
	return words
}
