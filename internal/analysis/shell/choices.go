package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// In the line itself every branch is judged. A followed file holds much that one call never runs, so
// there a branch that known values rule out is skipped, and one that may be taken is conditional.

// choose runs a command of a followed file whose status or whose branch may be known. It reports
// false for any other command.
func (a *analyzer) choose(cmd syntax.Command, s state) ([]state, bool) {
	switch cmd := cmd.(type) {
	case *syntax.BinaryCmd:
		if !isPipe(cmd) {
			return a.chooseAndOr(cmd, s), true
		}
	case *syntax.CallExpr:
		if name := a.openSwitch(cmd, &s); name != "" {
			return a.setOrUnset(cmd, name, s), true
		}
	case *syntax.DeclClause:
		if a.namesFunction(cmd, &s) {
			return ending(s, succeeded), true
		}
	case *syntax.IfClause:
		return a.chooseIf(cmd, only(s)), true
	case *syntax.CaseClause:
		return a.chooseCase(cmd, s), true
	case *syntax.TestClause:
		outcome := a.decide(func() status { return a.testExpression(cmd.X, &s) })
		return ending(s, outcome), true
	case *syntax.ArithmCmd:
		outcome := a.decide(func() status { return a.testArithmetic(cmd.X, &s) })
		return ending(s, outcome), true
	case *syntax.Subshell:
		ends := a.statements(cmd.Stmts, only(s))
		s.history = historyOf(ends)
		return ending(s, codeOf(ends)), true
	}
	return nil, false
}

// openSwitch returns a variable of the environment that switches a word of a command on, as
// in ${FORCE:+--force} or ${DRY_RUN:+echo}, or else "".
func (a *analyzer) openSwitch(call *syntax.CallExpr, s *state) string {
	words := slices.Clip(call.Args)
	for _, assign := range call.Assigns {
		words = append(words, assign.Value)
	}
	for _, word := range words {
		if word == nil || len(word.Parts) != 1 {
			continue
		}
		p, isExpansion := word.Parts[0].(*syntax.ParamExp)
		if !isExpansion || p.Param == nil || p.Exp == nil || p.Exp.Op != syntax.AlternateUnsetOrNull {
			continue
		}
		if _, isSet := a.lookup(s, p.Param.Value); !isSet && syntax.ValidName(p.Param.Value) {
			return p.Param.Value
		}
	}
	return ""
}

// setOrUnset runs a command both with a variable and without it.
func (a *analyzer) setOrUnset(cmd syntax.Command, name string, s state) []state {
	a.branches++
	with := s
	with.set(name, effect.Scratch)
	s.set(name)
	return a.statements([]*syntax.Stmt{{Cmd: cmd}}, append(only(s), only(with)...))
}

// namesFunction reports whether a command is "declare -f NAME" for a function that is defined.
func (a *analyzer) namesFunction(clause *syntax.DeclClause, s *state) bool {
	if len(clause.Args) != 2 || clause.Variant.Value == "export" || clause.Args[0].Value == nil {
		return false
	}
	if option := clause.Args[0].Value.Lit(); option != "-f" && option != "-F" {
		return false
	}
	if name := clause.Args[1].Name; name != nil {
		return a.functions[name.Value] != nil
	}
	return a.functions[a.text(clause.Args[1].Value, s)] != nil
}

// condition runs the statements whose status picks a branch.
func (a *analyzer) condition(list []*syntax.Stmt, states []state) outcomes {
	tested := a.tested
	a.tested = true
	ends := a.statements(list, states)
	a.tested = tested
	return byStatus(ends)
}

// split returns the states that take a branch, and those that do not.
func (o outcomes) split(onSuccess bool) (taking, skipping []state) {
	if onSuccess {
		return o.succeeded, o.failed
	}
	return o.failed, o.succeeded
}

// chosen runs a list from the states that take it.
func (a *analyzer) chosen(list []*syntax.Stmt, taking []state, isConditional bool) []state {
	outer := a.site.Conditional
	a.site.Conditional = outer || isConditional
	after := a.statements(list, taking)
	a.site.Conditional = outer
	return after
}

// chooseAndOr takes what follows "build &&" for the next step, and not for a choice. Only
// a test before && makes it conditional.
func (a *analyzer) chooseAndOr(cmd *syntax.BinaryCmd, s state) []state {
	openTests := a.doubts.tests
	first := a.condition([]*syntax.Stmt{cmd.X}, only(s))
	second := []*syntax.Stmt{cmd.Y}
	taking, skipping := first.split(cmd.Op == syntax.AndStmt)
	if len(taking) == 0 {
		return a.merge(append(a.ruleOut(second, skipping), first.exited...))
	}
	isChoice := cmd.Op == syntax.OrStmt || cmd.X.Negated || a.doubts.tests > openTests
	isOpen := isChoice && len(skipping) > 0
	if isOpen {
		a.branches++
	}
	return a.merge(slices.Concat(a.chosen(second, taking, isOpen), skipping, first.exited))
}

func (a *analyzer) chooseIf(clause *syntax.IfClause, states []state) []state {
	if clause == nil {
		return resume(states)
	}
	isElse := len(clause.Cond) == 0
	if isElse {
		return a.statements(clause.Then, states)
	}
	outcome := a.condition(clause.Cond, states)
	switch {
	case len(outcome.succeeded) == 0:
		return append(a.chooseElse(clause, a.ruleOut(clause.Then, outcome.failed), false), outcome.exited...)
	case len(outcome.failed) == 0:
		for rest := clause.Else; rest != nil; rest = rest.Else {
			a.ruleOut(rest.Then, outcome.succeeded)
		}
		return append(a.statements(clause.Then, outcome.succeeded), outcome.exited...)
	}
	a.branches++
	// A branch whose alternative only gives up is what the script is there to do.
	elseGivesUp := clause.Else != nil && len(clause.Else.Cond) == 0 && givesUp(clause.Else.Then)
	taken := a.chosen(clause.Then, outcome.succeeded, !elseGivesUp)
	other := a.chooseElse(clause, outcome.failed, !givesUp(clause.Then))
	return a.merge(slices.Concat(taken, other, outcome.exited))
}

func (a *analyzer) chooseElse(clause *syntax.IfClause, states []state, isConditional bool) []state {
	if len(states) == 0 {
		return nil
	}
	outer := a.site.Conditional
	a.site.Conditional = outer || isConditional
	after := a.chooseIf(clause.Else, states)
	a.site.Conditional = outer
	return after
}

// givesUp reports whether a list ends the script or the function.
func givesUp(list []*syntax.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	call, isCall := list[len(list)-1].Cmd.(*syntax.CallExpr)
	return isCall && len(call.Args) > 0 && slices.Contains([]string{"exit", "return"}, call.Args[0].Lit())
}

func (a *analyzer) chooseCase(clause *syntax.CaseClause, s state) (after []state) {
	matches := a.caseMatches(clause, &s)
	a.takePending(&s)
	start := only(s)
	for i, item := range clause.Items {
		if matches[i] == failed {
			start = a.ruleOut(item.Stmts, start)
		}
	}
	isOpen := slices.Contains(matches, either)
	if isOpen {
		a.branches++
	}
	var falling []state
	for i, item := range clause.Items {
		entering := falling
		falling = nil
		if matches[i] != failed {
			entering = append(entering, start...)
		}
		ends := a.chosen(item.Stmts, entering, isOpen)
		if item.Op == syntax.Fallthrough && i < len(clause.Items)-1 {
			falling = ends
		} else {
			after = a.merge(append(after, ends...))
		}
	}
	if !slices.Contains(matches, succeeded) {
		after = append(after, start...)
	}
	return a.merge(after)
}

// caseMatches says for each item whether its patterns take the word, unless an earlier item does.
func (a *analyzer) caseMatches(clause *syntax.CaseClause, s *state) []status {
	guesses := a.doubts.guesses
	subject := a.text(clause.Word, s)
	if a.doubts.guesses > guesses {
		subject = effect.Unknown
	}
	matches := make([]status, len(clause.Items))
	isTaken := false
	for i, item := range clause.Items {
		matches[i] = failed
		if isTaken {
			continue
		}
		for _, word := range item.Patterns {
			matches[i] = matches[i].or(a.matchesWord(subject, word, s))
		}
		isTaken = matches[i] == succeeded && item.Op != syntax.Resume
	}
	return matches
}

// ruleOut notes that a list does not run on some paths. A variable that it would have set, as an
// option sets a flag, is then taken to be the script's own, and not one from the environment.
func (a *analyzer) ruleOut(list []*syntax.Stmt, states []state) []state {
	for _, name := range a.assignedIn(list) {
		if _, isInherited := a.Machine.LookupEnv(name); isInherited {
			continue
		}
		for i := range states {
			a.spend(states[i].variables.length())
			setting := states[i].variables.Setting(name)
			if setting.Replaced || len(setting.Sourced) > 0 {
				continue
			}
			if v := a.variable(&states[i], name); v.guessed || !v.assigned {
				states[i].bind(name, variable{values: v.values, assigned: true, exported: v.exported})
			}
		}
	}
	return states
}

// assignedIn returns the variables that a list gives a new value, without a look at the old one.
func (a *analyzer) assignedIn(list []*syntax.Stmt) (names []string) {
	visit := func(node syntax.Node) bool {
		a.spend(1)
		switch node := node.(type) {
		case *syntax.CallExpr:
			return len(node.Args) == 0
		case *syntax.Assign:
			if node.Name != nil && !node.Naked && !mentions(node.Value, node.Name.Value) {
				names = append(names, node.Name.Value)
			}
			return false
		case *syntax.Word, *syntax.FuncDecl:
			return false
		}
		return true
	}
	for _, stmt := range list {
		syntax.Walk(stmt, visit)
	}
	return names
}

// mentions reports whether a word, which may be nil, expands a variable.
func mentions(word *syntax.Word, name string) (found bool) {
	if word == nil {
		return false
	}
	syntax.Walk(word, func(node syntax.Node) bool {
		expansion, isExpansion := node.(*syntax.ParamExp)
		found = found || (isExpansion && expansion.Param != nil && expansion.Param.Value == name)
		return !found
	})
	return found
}
