package shell

import (
	"strconv"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// sum returns what $((…)) expands to.
func (a *analyzer) sum(expansion *syntax.ArithmExp, s *state) string {
	if !a.inFile() {
		a.expression(expansion, s)
		return effect.Unknown
	}
	value, isKnown := a.arithmetic(expansion.X, s)
	if !isKnown {
		return effect.Unknown
	}
	return strconv.Itoa(value)
}

// arithmetic returns the value of the sums and comparisons with which a script counts its
// arguments. Anything else is analysed, and is not known.
func (a *analyzer) arithmetic(expression syntax.ArithmExpr, s *state) (value int, isKnown bool) {
	a.spend(commandCost) // This also bounds the depth.
	switch node := expression.(type) {
	case nil:
		return 0, true
	case *syntax.Word:
		text := a.text(node, s)
		if syntax.ValidName(text) {
			text = a.value(s, text)
		}
		if text == "" {
			return 0, true
		}
		number, err := strconv.ParseInt(text, 0, 32)
		return int(number), err == nil
	case *syntax.ParenArithm:
		return a.arithmetic(node.X, s)
	case *syntax.UnaryArithm:
		if node.Op == syntax.Not {
			operand, isKnown := a.arithmetic(node.X, s)
			return numberOf(operand == 0), isKnown
		}
	case *syntax.BinaryArithm:
		if !assigns(node.Op) {
			left, leftIsKnown := a.arithmetic(node.X, s)
			right, rightIsKnown := a.arithmetic(node.Y, s)
			result, isKnown := calculate(left, node.Op, right)
			return result, isKnown && leftIsKnown && rightIsKnown
		}
	}
	a.expression(expression, s)
	return 0, false
}

func calculate(left int, operator syntax.BinAritOperator, right int) (value int, isKnown bool) {
	switch operator {
	case syntax.Add:
		return left + right, true
	case syntax.Sub:
		return left - right, true
	case syntax.Eql:
		return numberOf(left == right), true
	case syntax.Neq:
		return numberOf(left != right), true
	case syntax.Lss:
		return numberOf(left < right), true
	case syntax.Leq:
		return numberOf(left <= right), true
	case syntax.Gtr:
		return numberOf(left > right), true
	case syntax.Geq:
		return numberOf(left >= right), true
	case syntax.AndArit:
		return numberOf(left != 0 && right != 0), true
	case syntax.OrArit:
		return numberOf(left != 0 || right != 0), true
	}
	return 0, false
}

func numberOf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
