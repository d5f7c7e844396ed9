package approve

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/decide/claudecode/cmdline"
	"github.com/guardrail/guardrail/internal/policy"
)

// acceptedShape reports whether a line keeps to the syntax that the analysis follows exactly.
func acceptedShape(r *policy.Request) (shape, bool) {
	if !plainText(r.Script.Source) {
		return shape{}, false
	}
	s := scope{Request: r, shape: &shape{feeders: map[int]int{}, listers: map[int]int{}, unsplit: map[int]bool{}}}
	statements := r.Script.File.Stmts
	if len(statements) > 0 && setsStrictMode(r.Script.Text(statements[0])) {
		statements = statements[1:]
	}
	ok := s.list(statements)
	return *s.shape, ok
}

// setsStrictMode reports whether a statement is a usual spelling of set -e, which only makes a line stop sooner.
func setsStrictMode(statement string) bool {
	switch strings.TrimRight(statement, "; ") {
	case "set -e", "set -u", "set -eu", "set -o pipefail", "set -eo pipefail", "set -euo pipefail":
		return true
	}
	return false
}

// scope knows the variables that are certain to have been set by the line.
type scope struct {
	*policy.Request
	*shape
	set []string
	// unsure is set where a cd or an assignment may or may not hold afterwards: behind a
	// redirection that can fail, and at the end of a pipeline, which only zsh runs itself.
	unsure      bool
	substituted bool // inside $(…) or <(…)
}

// walk reports whether a node, and all that is in it, is acceptable.
func (s *scope) walk(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		return s.statement(node)
	case *syntax.CallExpr:
		return s.call(node)
	case *syntax.Block:
		return all(s, node.Stmts)
	case *syntax.Subshell:
		return s.subshell(s.substituted, node.Stmts)
	case *syntax.IfClause:
		return all(s, node.Cond) && all(s, node.Then) && (node.Else == nil || s.walk(node.Else))
	case *syntax.TestClause:
		s.unsplit[offsetOf(node)] = true
		return s.fileTest(node.X)
	case *syntax.ForClause:
		return s.loop(node)
	case *syntax.BinaryCmd:
		return s.binary(node)
	case *syntax.TimeClause:
		timed := *s
		timed.unsure = true // zsh may time it in a subshell.
		return node.Stmt != nil && timed.walk(node.Stmt)
	case *syntax.Assign:
		return s.assignment(node)
	case *syntax.Word:
		return plainBraces(node) && endsVariables(node.Parts) && all(s, node.Parts)
	case syntax.WordPart:
		return s.part(node)
	}
	return false
}

func (s *scope) binary(cmd *syntax.BinaryCmd) bool {
	isPipe := cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll
	s.concurrent = s.concurrent || isPipe
	before := lastStage(cmd.X)
	if cmd.Op == syntax.Pipe && isPlainCall(before) && keepsInput(cmd.Y) {
		s.feeders[offsetOf(cmd.Y.Cmd)] = offsetOf(before.Cmd)
	}
	last := *s
	last.unsure = s.unsure || isPipe
	return s.walk(cmd.X) && last.walk(cmd.Y)
}

// assignment takes only NAME=value.
func (s *scope) assignment(assign *syntax.Assign) bool {
	isArray := assign.Index != nil || assign.Array != nil
	if assign.Name == nil || assign.Append || isArray {
		return false
	}
	return assign.Value == nil || s.walk(assign.Value)
}

func all[Node syntax.Node](s *scope, nodes []Node) bool {
	return !slices.ContainsFunc(nodes, func(node Node) bool { return !s.walk(node) })
}

func (s *scope) part(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.Lit:
		return !dependsOnShell(part.Value)
	case *syntax.SglQuoted:
		return !part.Dollar
	case *syntax.DblQuoted:
		return !part.Dollar && endsVariables(part.Parts) && all(s, part.Parts)
	case *syntax.ParamExp:
		return s.parameter(part)
	case *syntax.CmdSubst:
		isUsualForm := !part.Backquotes && !part.TempFile && !part.ReplyVar
		return isUsualForm && s.subshell(true, part.Stmts)
	case *syntax.ProcSubst:
		s.concurrent = true
		return part.Op == syntax.CmdIn && s.subshell(true, part.Stmts)
	}
	return false
}

func (s *scope) statement(stmt *syntax.Stmt) bool {
	inner := *s
	for _, r := range stmt.Redirs {
		if !s.redirect(r) || !s.walk(r.Word) {
			return false
		}
		canFail := r.Op != syntax.DplOut && r.Word.Lit() != "/dev/null"
		inner.unsure = inner.unsure || canFail
	}
	return stmt.Cmd != nil && !stmt.Background && !stmt.Coprocess && inner.walk(stmt.Cmd)
}

func (s *scope) subshell(substituted bool, statements []*syntax.Stmt) bool {
	inner := scope{Request: s.Request, shape: s.shape, set: s.set, substituted: substituted}
	return inner.list(statements)
}

// list walks the top level, the only place where an assignment is certain to happen.
func (s *scope) list(statements []*syntax.Stmt) bool {
	return !slices.ContainsFunc(statements, func(stmt *syntax.Stmt) bool { return !s.chain(stmt) })
}

// chain walks a statement of the top level. In "a=1 && b=2 && c", each part runs only once those before
// it have, but afterwards only the first assignment is certain.
func (s *scope) chain(stmt *syntax.Stmt) bool {
	parts := conjuncts(stmt)
	inner := *s
	for i, part := range parts {
		if !inner.walk(part) {
			return false
		}
		inner.noteAssignments(part)
		if i == 0 {
			s.set = inner.set
		}
	}
	return true
}

// conjuncts returns the statements that && joins, in order.
func conjuncts(stmt *syntax.Stmt) []*syntax.Stmt {
	both, ok := stmt.Cmd.(*syntax.BinaryCmd)
	isPlain := !stmt.Background && !stmt.Coprocess && len(stmt.Redirs) == 0
	if !ok || both.Op != syntax.AndStmt || !isPlain {
		return []*syntax.Stmt{stmt}
	}
	return append(conjuncts(both.X), both.Y)
}

func (s *scope) noteAssignments(stmt *syntax.Stmt) {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 0 && len(stmt.Redirs) == 0 {
		for _, assign := range call.Assigns {
			s.set = append(slices.Clip(s.set), assign.Name.Value)
		}
	}
}

// controlBuiltins change how the rest of a line runs.
var controlBuiltins = []string{
	"alias", "break", "builtin", "command", "continue", "eval", "exec", "exit", "getopts", "mapfile", "popd",
	"pushd", "read", "readarray", "return", "set", "shift", "shopt", "source", ".", "trap", "unset",
}

func (s *scope) call(call *syntax.CallExpr) bool {
	for _, assign := range call.Assigns {
		if !s.walk(assign) {
			return false
		}
		outlastsCommand := len(call.Args) == 0
		if outlastsCommand && (s.unsure || !s.private(assign.Name.Value)) {
			return false
		}
	}
	if len(call.Args) == 0 {
		return true
	}
	// The program must be named outright.
	name := call.Args[0].Lit()
	if name == "" || (slices.Contains(controlBuiltins, name) && !s.controlsNothing(call)) {
		return false
	}
	if name == "cd" && (s.unsure || s.Policy.Machine.Getenv("CDPATH") != "") {
		return false
	}
	s.noteWords(call)
	return !strings.ContainsAny(name, `\{`) && all(s, call.Args)
}

// controlsNothing reports whether a builtin only looks a program up, or surely ends the line.
func (s *scope) controlsNothing(call *syntax.CallExpr) bool {
	switch s.Script.Text(call) {
	case "exit", "exit 0", "exit 1":
		return !s.unsure
	}
	return len(call.Args) > 1 && call.Args[0].Lit() == "command" && call.Args[1].Lit() == "-v"
}

// fileTest takes the tests of files and of emptiness in [[ ]]. Some of the others evaluate their operands.
func (s *scope) fileTest(test syntax.TestExpr) bool {
	switch test := test.(type) {
	case *syntax.BinaryTest:
		return (test.Op == syntax.AndTest || test.Op == syntax.OrTest) && s.fileTest(test.X) && s.fileTest(test.Y)
	case *syntax.UnaryTest:
		switch test.Op.String() {
		case "!":
			return s.fileTest(test.X)
		case "-e", "-f", "-d", "-s", "-r", "-w", "-x", "-L", "-z", "-n":
			word, ok := test.X.(*syntax.Word)
			return ok && s.walk(word)
		}
	}
	return false
}

func (s *scope) loop(clause *syntax.ForClause) bool {
	loop, ok := clause.Loop.(*syntax.WordIter)
	if !ok || clause.Select || len(loop.Items) == 0 || !s.private(loop.Name.Value) {
		return false
	}
	// Afterwards the variable would have either its old value or the loop's last.
	if s.unsure && slices.Contains(s.set, loop.Name.Value) {
		return false
	}
	inner := *s
	inner.set = append(slices.Clip(s.set), loop.Name.Value)
	return all(s, loop.Items) && inner.list(clause.Do)
}

// zshVariables are special to zsh although they are in lower case.
const zshVariables = `aliases argv builtins cdpath commands dirstack dis_aliases dis_builtins dis_functions
	dis_functions_source dis_galiases dis_patchars dis_reswords dis_saliases fignore fpath funcfiletrace funcsourcetrace
	funcstack functions functions_source functrace galiases histchars history historywords jobdirs jobstates jobtexts
	keymaps mailpath manpath module_path modules nameddirs options parameters patchars path pipestatus prompt psvar
	reswords saliases signals status termcap terminfo userdirs usergroups watch widgets zsh_eval_context
	zsh_scheduled_events`

// everydayVariables are names in upper case that no shell treats specially.
const everydayVariables = `BASE BASE_SHA BASE_REF BASE_BRANCH MERGE_BASE MB SHA HEAD_SHA COMMIT HASH REV REF BRANCH
	CURRENT_BRANCH TAG LAST_TAG OLD NEW FILE FILES DIR SRC PKG ROOT REPO REPO_ROOT F D N COUNT TOTAL PATTERN PR OUT LOG
	RESULT OUTPUT RC EXIT_CODE`

// private reports whether setting a variable affects nothing but the line's own words. The
// shells' special variables, and nearly all that programs read, are in upper case.
func (s *scope) private(name string) bool {
	if name != strings.ToLower(name) && !program.Lists(everydayVariables, name) {
		return false
	}
	_, isExported := s.Policy.Machine.LookupEnv(name)
	isReadByShell := name == "_" || program.Lists(zshVariables, name)
	isReadByPrograms := cmdline.Steers(name) || strings.HasSuffix(name, "_proxy") || strings.HasPrefix(name, "npm_")
	return !isExported && !isReadByShell && !isReadByPrograms
}

// parameter takes only $name and ${name}, of a variable whose value is known or harmless.
func (s *scope) parameter(p *syntax.ParamExp) bool {
	if s.Script.Text(p) == "${PIPESTATUS[0]}" {
		return true
	}
	hasPrefix := p.Excl || p.Length || p.Width
	selectsPart := p.Index != nil || p.Slice != nil
	hasOperator := p.Repl != nil || p.Names != 0 || p.Exp != nil
	if p.Param == nil || hasPrefix || selectsPart || hasOperator {
		return false
	}
	name := p.Param.Value
	return slices.Contains(s.set, name) || name == "HOME" || cmdline.Inherited(name)
}

// expansions judges a here-document, whose literal text is only data.
func (s *scope) expansions(text *syntax.Word) bool {
	return endsVariables(text.Parts) && !slices.ContainsFunc(text.Parts, func(part syntax.WordPart) bool {
		_, literal := part.(*syntax.Lit)
		return !literal && !s.walk(part)
	})
}

func (s *scope) redirect(r *syntax.Redirect) bool {
	if r.N != nil && r.N.Value != "0" && r.N.Value != "1" && r.N.Value != "2" {
		return false
	}
	switch r.Op {
	case syntax.DplOut:
		return r.Word.Lit() == "1" || r.Word.Lit() == "2"
	case syntax.RdrIn, syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll, syntax.WordHdoc:
		return true
	case syntax.Hdoc, syntax.DashHdoc:
		if !r.ClosePos.IsValid() {
			return false // Shells differ on where an unclosed here-document ends.
		}
		if r.Hdoc == nil {
			return true
		}
		if s.substituted && !endsPlainly(s.Script.Text(r.Hdoc), s.Script.Text(r.Word)) {
			return false
		}
		return s.expansions(r.Hdoc)
	default:
		return false
	}
}
