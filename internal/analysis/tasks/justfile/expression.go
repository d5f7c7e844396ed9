package justfile

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

type kind uint8

const (
	literal kind = iota
	// shellExpanded is a string such as x'~/$NAME'.
	shellExpanded
	backtick
	variable
	// call is that of a function, or of an operator: +, /, && or ||.
	call
	// choice has the two sides of a comparison and then its two branches. Its text is the operator.
	choice
)

type expression struct {
	kind     kind
	text     string
	operands []*expression
	place    recipe.Place
}

func (s *scanner) node(k kind, text string, operands ...*expression) *expression {
	return &expression{kind: k, text: text, operands: operands, place: s.place}
}

// expression reads one. After an error it is still whole, so that it can be walked.
func (s *scanner) expression() *expression {
	return s.chain("||", func() *expression { return s.chain("&&", s.sum) })
}

func (s *scanner) chain(operator string, operand func() *expression) *expression {
	first := operand()
	if !s.sees(operator) {
		return first
	}
	all := s.node(call, operator, first)
	for !s.failed && s.accept(operator) {
		all.operands = append(all.operands, operand())
	}
	return all
}

// sum reads values with + or / between them.
func (s *scanner) sum() *expression {
	all := s.node(call, "+")
	for !s.failed {
		if s.accept("/") {
			all.operands = append(all.operands, s.node(literal, "/"))
		}
		all.operands = append(all.operands, s.value())
		if !s.sees("/") && !s.accept("+") {
			break
		}
	}
	if len(all.operands) == 1 {
		return all.operands[0]
	}
	return all
}

func (s *scanner) value() *expression {
	if !s.Enter() {
		s.failed = true
		return s.node(literal, "")
	}
	defer s.Leave()
	switch {
	case s.seesString():
		return s.node(literal, s.quoted())
	case s.sees("`"):
		command := s.node(backtick, "")
		command.text = s.quoted()
		return command
	case s.accept("("):
		return s.enclosed(")")
	}
	name := s.name()
	hasString := strings.HasPrefix(s.rest, `"`) || strings.HasPrefix(s.rest, "'")
	switch {
	case name == "x" && hasString:
		return s.node(shellExpanded, s.quoted())
	case name == "f" && hasString:
		return s.interpolate(s.quoted())
	case name == "if":
		return s.conditional()
	case name == "assert" && s.accept("("):
		return s.assertion()
	case s.accept("("):
		function := s.node(call, name)
		s.list(")", func() { function.operands = append(function.operands, s.expression()) })
		return function
	}
	return s.node(variable, name)
}

// enclosed reads an expression and its closing bracket.
func (s *scanner) enclosed(closer string) *expression {
	s.brackets++
	inner := s.expression()
	s.expect(closer)
	s.brackets--
	return inner
}

// comparison reads the start of a choice.
func (s *scanner) comparison() *expression {
	left := s.expression()
	for _, operator := range [...]string{"==", "!=", "=~", "!~"} {
		if s.accept(operator) {
			return s.node(choice, operator, left, s.expression())
		}
	}
	return s.node(choice, "!=", left, s.node(literal, ""))
}

// conditional reads what follows "if".
func (s *scanner) conditional() *expression {
	c := s.comparison()
	s.expect("{")
	then := s.enclosed("}")
	s.expect("else")
	var otherwise *expression
	if s.accept("{") {
		otherwise = s.enclosed("}")
	} else {
		otherwise = s.value()
	}
	c.operands = append(c.operands, then, otherwise)
	return c
}

// assertion reads what follows "assert(".
func (s *scanner) assertion() *expression {
	s.brackets++
	c := s.comparison()
	s.expect(",")
	s.brackets--
	c.operands = append(c.operands, s.node(literal, ""), s.node(call, "error", s.enclosed(")")))
	return c
}

// interpolate reads a text with {{…}} in it.
func (s *scanner) interpolate(text string) *expression {
	inner := scanner{Run: s.Run, rest: text, place: s.place}
	all := s.node(call, "+")
	for inner.rest != "" && !inner.failed {
		all.operands = append(all.operands, inner.line())
		if inner.rest != "" {
			all.operands = append(all.operands, s.node(literal, inner.advance(1)))
		}
	}
	s.failed = s.failed || inner.failed
	return all
}

// line reads a text with {{…}} in it, up to the end of the line.
func (s *scanner) line() *expression {
	all := s.node(call, "+")
	for !s.failed {
		end := 0
		for end < len(s.rest) && s.rest[end] != '\n' && !strings.HasPrefix(s.rest[end:], "{{") {
			end++
		}
		all.operands = append(all.operands, s.node(literal, s.advance(end)))
		switch {
		case strings.HasPrefix(s.rest, "{{{{"):
			all.operands = append(all.operands, s.node(literal, s.advance(4)[:2]))
		case strings.HasPrefix(s.rest, "{{"):
			s.advance(2)
			all.operands = append(all.operands, s.enclosed("}}"))
		default:
			return all
		}
	}
	return all
}
