package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// statements runs a list from each of some states, and returns the states after it.
func (a *analyzer) statements(list []*syntax.Stmt, states []state) []state {
	if a.inFile() {
		return a.liveStatements(list, states)
	}
	for _, stmt := range list {
		var next []state
		ran := false
		for _, s := range states {
			if s.status == exited {
				next = append(next, s)
				continue
			}
			next = append(next, a.statement(stmt, s)...)
			ran = true
		}
		if !ran {
			a.statement(stmt, states[0]) // Code that seems dead is judged all the same.
		}
		states = a.merge(next)
	}
	return states
}

// branch runs a list from the states that take it. If none does, it is still judged.
func (a *analyzer) branch(list []*syntax.Stmt, taking []state, otherwise state) []state {
	if len(taking) == 0 {
		a.statements(list, only(otherwise))
		return nil
	}
	return a.statements(list, taking)
}

func (a *analyzer) statement(stmt *syntax.Stmt, s state) []state {
	a.spend(wordCost)
	a.depth++
	if a.depth > maxDepth {
		panic(limit{effect.ErrTooDeep})
	}
	outer := a.context
	a.locate(stmt)
	firstOpened := len(a.Files)
	s.history = s.settled()
	var target destination
	if a.inZsh() && len(stmt.Redirs) > 0 {
		target = a.redirectAll(stmt, &s)
	} else {
		target = a.redirect(stmt.Redirs, &s)
	}
	afterOpened := len(a.Files)
	a.takePending(&s)
	taken := a.taken
	a.tested = a.tested || stmt.Negated
	states := a.command(stmt.Cmd, s)
	if stmt.Background || stmt.Disown {
		a.taken = taken
		states = only(s)
	}
	a.sharePending(states)
	// The shell opens the files before the command starts, but for that command.
	for i := firstOpened; i < afterOpened; i++ {
		if a.Files[i].Redirected && a.Files[i].Offset == a.site.Offset {
			a.Files[i].Runs = a.site.Runs
		}
	}
	if a.inFile() {
		a.endStatement(stmt, states, firstOpened, afterOpened)
	}
	a.store(target)
	a.context = outer
	a.depth--
	if stmt.Negated {
		for i, end := range states {
			states[i].status = end.status.negated()
			states[i].history = history{onSuccess: end.onFailure, onFailure: end.onSuccess}
		}
	}
	return states
}

// locate makes a statement of the line itself, or of a followed file, the site of what follows.
func (a *analyzer) locate(stmt *syntax.Stmt) {
	written := a.line
	if a.inFile() {
		written = a.origin.script
	}
	if a.script != written {
		return
	}
	var node syntax.Node
	switch stmt.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause:
		node = stmt.Cmd
	default:
		if len(stmt.Redirs) == 0 {
			return
		}
		node = stmt.Redirs[0]
	}
	a.site.Part = written.Text(node)
	a.site.Offset = int(node.Pos().Offset())
	if a.inFile() {
		a.site.Offset += a.origin.offset
		a.site.Via = a.origin.link(node.Pos())
	} else {
		a.call, _ = node.(*syntax.CallExpr)
	}
}

func (a *analyzer) command(cmd syntax.Command, s state) []state {
	if a.inFile() {
		if states, isChoice := a.choose(cmd, s); isChoice {
			return states
		}
	}
	switch cmd := cmd.(type) {
	case nil:
		a.nullCommand(s) // $(<file)
	case *syntax.CallExpr:
		return a.simple(cmd, s)
	case *syntax.DeclClause:
		a.declare(cmd, &s)
	case *syntax.BinaryCmd:
		return a.binary(cmd, s)
	case *syntax.Block:
		return a.statements(cmd.Stmts, only(s))
	case *syntax.Subshell:
		s.history = historyOf(a.statements(cmd.Stmts, only(s)))
	case *syntax.IfClause:
		return a.ifClause(cmd, only(s))
	case *syntax.CaseClause:
		return a.caseClause(cmd, s)
	case *syntax.WhileClause:
		return a.whileLoop(cmd, s)
	case *syntax.ForClause:
		return a.forLoop(cmd, s)
	case *syntax.FuncDecl:
		if cmd.Name == nil {
			return a.unnamedFunction(cmd, s)
		}
		a.define(cmd)
	case *syntax.RepeatClause:
		return a.repeatClause(cmd, s)
	case *syntax.TryClause:
		return a.tryClause(cmd, s)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return a.statement(cmd.Stmt, s)
		}
	case *syntax.CoprocClause:
		taken := a.taken
		a.statement(cmd.Stmt, s)
		a.taken = taken
	case *syntax.TestClause:
		a.expression(cmd, &s)
		a.noteTestClause(cmd.X, &s)
	default:
		a.expression(cmd, &s) // (( )) and let
	}
	return only(s)
}

func (a *analyzer) binary(cmd *syntax.BinaryCmd, s state) []state {
	if isPipe(cmd) {
		return a.pipe(cmd, s)
	}
	first := byStatus(a.statement(cmd.X, s))
	taking := first.succeeded
	skipping := first.failed
	if cmd.Op == syntax.OrStmt {
		a.branches++
		taking, skipping = skipping, taking
	}
	second := a.branch([]*syntax.Stmt{cmd.Y}, taking, s)
	return a.merge(slices.Concat(second, skipping, first.exited))
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// stagesOf returns the commands of a pipeline in order. The tree leans left: a|b|c is (a|b)|c.
func stagesOf(cmd *syntax.BinaryCmd) (stages []*syntax.Stmt) {
	for {
		stages = append(stages, cmd.Y)
		inner, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || !isPipe(inner) || len(cmd.X.Redirs) > 0 {
			break
		}
		cmd = inner
	}
	stages = append(stages, cmd.X)
	slices.Reverse(stages)
	return stages
}

// pipe runs each stage in a subshell, fed with what the one before it printed. The stages
// run side by side, so what one of them switches is only possible for the others.
func (a *analyzer) pipe(cmd *syntax.BinaryCmd, s state) []state {
	stages := stagesOf(cmd)
	last := len(stages) - 1
	a.pipelines++
	a.pipeline = a.pipelines
	a.stage = 0
	final := a.out
	taken := a.taken
	var afterFirst history
	var takenByFirst int
	for i, stage := range stages[:last] {
		a.out = &output{}
		a.stageStatement = stage
		a.feedsPipe = true
		ends := a.statement(stage, s)
		if i == 0 {
			afterFirst = historyOf(ends).settled()
			takenByFirst = a.taken
		}
		a.taken = taken
		a.in = a.out.String()
		a.inFiles = a.out.wholeFiles()
		a.inSource = effect.InputSource{Piped: true}
		a.stage++
	}
	a.out = final
	a.stageStatement = stages[last]
	a.feedsPipe = false
	ends := a.statement(stages[last], s)
	a.taken = takenByFirst
	// Only zsh runs the last stage itself, and so keeps its variables and its folder.
	if !a.inZsh() {
		ends = only(s)
	}
	for i := range ends {
		ends[i].history = afterFirst
	}
	return ends
}

func (a *analyzer) ifClause(clause *syntax.IfClause, states []state) (after []state) {
	a.branches++
	start := states[0]
	for ; clause != nil; clause = clause.Else {
		isElse := len(clause.Cond) == 0
		if isElse {
			return a.merge(append(after, a.branch(clause.Then, states, start)...))
		}
		condition := byStatus(a.branch(clause.Cond, states, start))
		taken := a.branch(clause.Then, condition.succeeded, start)
		after = a.merge(slices.Concat(after, taken, condition.exited))
		states = condition.failed
	}
	for _, s := range states {
		after = append(after, only(s)...)
	}
	return a.merge(after)
}

func (a *analyzer) caseClause(clause *syntax.CaseClause, s state) []state {
	a.branches++
	a.text(clause.Word, &s)
	a.takePending(&s)
	var after []state
	exhaustive := false
	for i, item := range clause.Items {
		for _, word := range item.Patterns {
			a.text(word, &s)
			exhaustive = exhaustive || word.Lit() == "*"
		}
		entering := only(s)
		fallsThrough := i > 0 && clause.Items[i-1].Op != syntax.Break
		if fallsThrough {
			entering = append(entering, after...)
		}
		after = a.merge(append(after, a.statements(item.Stmts, entering)...))
	}
	if !exhaustive {
		after = append(after, only(s)...)
	}
	return a.merge(after)
}

// expression analyses a test or arithmetic: its substitutions run, and what it assigns is unknown.
func (a *analyzer) expression(node syntax.Node, s *state) {
	forget := func(operand syntax.ArithmExpr) {
		if word, ok := operand.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
			s.set(word.Lit(), effect.Unknown)
		}
	}
	syntax.Walk(node, func(node syntax.Node) bool {
		a.spend(commandCost) // This also bounds the walk's depth.
		switch node := node.(type) {
		case *syntax.Word:
			a.text(node, s)
			return false
		case *syntax.UnaryTest:
			if word, ok := node.X.(*syntax.Word); ok && a.Exact { // [[ -f x ]] is approved where test -f x is
				a.record([]string{"test", node.Op.String(), effect.Plain(a.text(word, s))}, nil, *s)
				return false
			}
		case *syntax.UnaryArithm:
			forget(node.X)
		case *syntax.BinaryArithm:
			if assigns(node.Op) {
				forget(node.X)
			}
		}
		return true
	})
}

// assigns reports whether an operator is = or one such as +=.
func assigns(op syntax.BinAritOperator) bool {
	switch op {
	case syntax.Eql, syntax.Neq, syntax.Leq, syntax.Geq:
		return false
	}
	return strings.HasSuffix(op.String(), "=")
}
