package inlinecode

import (
	"strings"

	"github.com/guardrail/guardrail/internal/catalog/program"
)

const (
	maxDepth = 100
	// maxWords bounds a list.
	maxWords = 100
	// maxValue bounds what joining literals can make.
	maxValue = 4096
	maxLoops = 100
	// maxSize bounds the uses in all. The analysis runs out of budget before it, so none is dropped unnoticed.
	maxSize = 16 << 20
)

// scanner follows literals through lists, variables, concatenation and path helpers. A
// value is one string, or the strings of a list; nil is anything else.
type scanner struct {
	lexer
	code      string
	names     []string // see [scanner.listedNames]
	variables map[string][]string
	uses      []Use
	size      int        // of the uses
	lists     [][]string // what the loops go over
	looping   bool       // a "for" waits for its list
	isAhead   bool       // the list of a comprehension is being read before its turn
	redirects bool       // in awk, a print or a getline makes < > and | redirections
}

// arguments reads expressions up to a closer, and returns the values that have no keyword.
// At the top level, the same reads statements.
func (s *scanner) arguments(depth int, closers string) (values [][]string) {
	for t := s.peek(); t.kind != endToken && !t.is(closers); t = s.peek() {
		if t.is(",;\n") {
			s.next()
			s.redirects = s.redirects && t.is(",") // It lasts to the end of the statement.
			continue
		}
		value, keyword := s.expression(depth)
		isPositional := keyword == "" && depth > 0
		if isPositional || keyword == "mode" || keyword == "args" {
			values = append(values, value)
		}
	}
	return values
}

// expression reads operands joined by + . or /, after an optional "name =" or "name:".
func (s *scanner) expression(depth int) (value []string, keyword string) {
	first := s.peek()
	value = s.operand(depth)
	if first.kind == nameToken {
		if s.peek().is("=:") {
			return s.assignment(depth, first.value, value), first.value
		}
		startsList := s.peek().value == "in" || s.peek().value == "of"
		if s.looping && startsList && depth < maxDepth {
			s.next()
			s.loop(first.value, s.operand(depth+1))
			return nil, first.value
		}
	}
	value = s.concatenation(depth, value)
	if len(value) == 1 && s.atGetline() {
		s.use(Shell, value[0])
	}
	return value, ""
}

// assignment reads from the = or : after a name, and returns the name's new value.
func (s *scanner) assignment(depth int, name string, value []string) []string {
	s.next()
	if s.peek().is("=>") {
		return nil // It is a comparison, or an arrow.
	}
	if depth < maxDepth {
		value, _ = s.expression(depth + 1)
	}
	s.remember(name, value)
	return value
}

// concatenation reads what is joined to a value. A slash joins paths, as in Python's pathlib.
func (s *scanner) concatenation(depth int, value []string) []string {
	for s.peek().is("+/.") {
		separator := ""
		operator := s.next()
		if operator.is("/") {
			separator = "/"
		}
		right := s.operand(depth)
		if len(value) > 0 || len(right) > 0 {
			value = []string{s.limited(s.one(value) + separator + s.one(right))}
		}
	}
	return value
}

// atGetline reports whether awk's "| getline" comes next, which runs the text before it.
func (s *scanner) atGetline() bool {
	if s.language != program.Awk || !s.peek().is("|") {
		return false
	}
	return strings.HasPrefix(strings.TrimLeft(s.rest, "& "), "getline")
}

// remember keeps a variable's value. One that is used many times must not be long.
func (s *scanner) remember(name string, value []string) {
	size := 0
	for _, word := range value {
		size += len(word)
	}
	if size > maxValue {
		value = nil
	}
	s.variables[name] = value
}

// one returns a value as one string.
func (s *scanner) one(value []string) string {
	if len(value) != 1 {
		return s.unknown
	}
	return value[0]
}

func (s *scanner) limited(value string) string {
	if len(value) > maxValue {
		return s.unknown
	}
	return value
}

// operand reads a literal, a group or a name, with the calls and members that follow it.
func (s *scanner) operand(depth int) (value []string) {
	callee := ""
	t := s.next()
	switch {
	case t.kind == stringToken:
		value = []string{t.value}
	case t.kind == regexpToken:
		value = []string{s.unknown}
	case t.kind == commandToken:
		s.use(Shell, t.value)
	case t.kind == nameToken:
		callee = t.value
		value = s.variables[t.value]
		s.noteKeyword(t.value)
	case t.is("([{") && depth < maxDepth:
		value = s.flatten(s.enclosed(depth))
	case s.redirects && t.is("<>|") && s.peek().kind == stringToken:
		s.use(redirection(t.value), s.next().value)
	}
	return s.members(depth, callee, value)
}

func (s *scanner) noteKeyword(name string) {
	switch name {
	case "for":
		s.looping = true
	case "print", "printf", "getline":
		s.redirects = s.language == program.Awk
	}
}

func redirection(operator string) Kind {
	switch operator {
	case "<":
		return Read
	case ">":
		return Write
	}
	return Shell
}

// members reads the calls and the members that follow a value, or the name of one.
func (s *scanner) members(depth int, callee string, value []string) []string {
	if depth >= maxDepth {
		return nil
	}
	var receiver []string
	for {
		switch {
		case s.peek().is("("):
			s.next()
			if strings.HasSuffix(callee, ".forEach") || strings.HasSuffix(callee, ".map") {
				s.bindCallback(receiver)
			}
			value = s.call(callee, receiver, s.enclosed(depth))
			callee = ""
			receiver = nil
		case s.atBareArguments(callee):
			return s.call(callee, receiver, s.arguments(depth+1, ";\n)}"))
		case s.atMember():
			s.next()
			member := s.next().value
			owner := callee[strings.LastIndexByte(callee, '.')+1:]
			callee = owner + "." + member
			receiver = value
			value = s.memberValue(callee, member, receiver)
		default:
			return value
		}
	}
}

// atBareArguments reports whether arguments follow a name without parentheses, as in: system "ls".
func (s *scanner) atBareArguments(callee string) bool {
	if callee == "" || s.language != program.Ruby {
		return false
	}
	isHandle := callee == "open" && s.peek().kind == nameToken
	return isHandle || s.peek().kind == stringToken
}

// atMember reports whether a dot and a name come next. In Perl a dot also joins strings.
func (s *scanner) atMember() bool {
	if !s.peek().is(".") || s.rest == "" {
		return false
	}
	joinsCommand := s.language == program.Ruby && s.rest[0] == '`'
	return s.rest[0] >= 'A' && !joinsCommand
}

// memberValue returns the value of a member that has just been read. Ruby calls it without parentheses.
func (s *scanner) memberValue(callee, member string, receiver []string) []string {
	mayBeCall := receiver != nil || member == "home"
	if s.language == program.Ruby && mayBeCall && !s.peek().is("(") {
		return s.call(callee, receiver, nil)
	}
	if callee == "env.HOME" {
		return []string{"~"}
	}
	return nil
}

// enclosed reads what is in brackets, once the opening one has been read.
func (s *scanner) enclosed(depth int) [][]string {
	if s.language == program.Python && !s.isAhead {
		s.bindComprehension(depth)
	}
	values := s.arguments(depth+1, ")]}")
	s.next()
	return values
}

// flatten returns values as one list, or nil if none of them is a literal.
func (s *scanner) flatten(values [][]string) (words []string) {
	hasLiteral := false
	for _, value := range values {
		if value == nil {
			words = append(words, s.unknown)
		} else {
			words = append(words, value...)
			hasLiteral = true
		}
		if len(words) > maxWords {
			return nil
		}
	}
	if !hasLiteral {
		return nil
	}
	return words
}

// use notes a use, once for each item if its first word holds a loop's variable.
func (s *scanner) use(kind Kind, words ...string) {
	if len(words) > 0 && words[0] != "" && words[0] != s.unknown {
		s.note(Use{Kind: kind, Words: words}, 1)
	}
}

// note notes a use, once for each item if one of its leading words holds a loop's variable.
func (s *scanner) note(use Use, leading int) {
	if s.size > maxSize {
		return
	}
	for _, words := range s.withEachItem(use.Words, leading) {
		use.Words = words
		s.uses = append(s.uses, use)
		s.size += use.Size()
	}
}
