package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// This file holds the statements that only zsh has, and its redirections.

// inZsh reports whether zsh reads the code that is running.
func (a *analyzer) inZsh() bool { return a.script.Dialect == Zsh }

// repeatClause runs "repeat 3 command".
func (a *analyzer) repeatClause(clause *syntax.RepeatClause, s state) []state {
	rounds := unknownValue
	count, err := strconv.Atoi(a.text(clause.Count, &s))
	if err == nil && count > 0 && count <= maxMatches {
		rounds = make([]string, count)
	} else if !a.inFile() {
		return a.repeat(nil, clause.Do, s)
	}
	a.takePending(&s)
	return a.iterate(rounds, clause.Do, s, func(string, *state) {})
}

// tryClause runs "{ … } always { … }". The second block also runs after the first is left early.
func (a *analyzer) tryClause(clause *syntax.TryClause, s state) (after []state) {
	for _, tried := range a.statements(clause.Try.Stmts, only(s)) {
		for _, end := range a.statements(clause.Always.Stmts, resume([]state{tried})) {
			if end.status != exited {
				end.status = tried.status
				end.jump = tried.jump
				end.code = tried.code
			}
			after = append(after, end)
		}
	}
	return a.merge(after)
}

// unnamedFunction runs a declaration that has no single name. One with several defines them all,
// and one with none is called at once.
func (a *analyzer) unnamedFunction(decl *syntax.FuncDecl, s state) []state {
	for _, name := range decl.Names {
		a.define(&syntax.FuncDecl{Name: name, Body: decl.Body})
	}
	if len(decl.Names) > 0 || decl.Body == nil {
		return only(s)
	}
	args := a.fields(decl.Args, &s)
	return a.callFunction(&function{body: decl.Body, script: a.script, site: a.site, origin: a.origin}, args, s)
}

// iterateGroups runs "for key value in …", which takes as many items each round as it has names.
func (a *analyzer) iterateGroups(names []*syntax.Lit, items []string, body []*syntax.Stmt, s state) []state {
	const separator = "\x00" // No word holds one.
	var groups []string
	for group := range slices.Chunk(items, len(names)) {
		groups = append(groups, strings.Join(group, separator))
	}
	return a.iterate(groups, body, s, func(group string, s *state) {
		missing := ""
		if effect.HasMarks(group) {
			missing = effect.Unknown // An unknown word may have been several.
		}
		values := strings.Split(group, separator)
		for i, name := range names {
			if i < len(values) {
				s.set(name.Value, values[i])
			} else {
				s.set(name.Value, missing)
			}
		}
	})
}

// nullCommand runs a statement that has only redirections. zsh gives them to cat or to a pager,
// unless the line has named another program.
func (a *analyzer) nullCommand(s state) {
	if a.inZsh() {
		for _, name := range [...]string{"NULLCMD", "READNULLCMD"} {
			if v := a.variable(&s, name); len(v.values) == 1 && v.values[0] != "" {
				a.launch(v.values, s)
			}
		}
	}
	a.printFiles(a.in, a.inFiles)
}

// redirectAll is [analyzer.redirect] as zsh does it. There a redirection adds to the earlier ones
// and to a pipe: the command reads every input in turn, and its output goes to every file.
func (a *analyzer) redirectAll(stmt *syntax.Stmt, s *state) destination {
	isStage := a.stageStatement == stmt
	hasInput := isStage && a.stage > 0
	var targets []destination
	if isStage && a.feedsPipe {
		targets = append(targets, destination{out: a.out})
	}
	for i, r := range stmt.Redirs {
		before := a.in
		target := a.redirect(stmt.Redirs[i:i+1], s)
		switch {
		case target.out != nil:
			target.out = a.out
			targets = append(targets, target)
		case replacesInput(r) && hasInput:
			a.in = before + a.in
			a.inFiles = nil
		case replacesInput(r):
			hasInput = true
		}
	}
	if len(targets) == 0 {
		return destination{}
	}
	last := targets[len(targets)-1]
	last.copies = targets[:len(targets)-1]
	last.start = last.out.Len()
	return last
}

func replacesInput(r *syntax.Redirect) bool {
	switch r.Op {
	case syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return r.N == nil || r.N.Value == "0"
	}
	return false
}

// storeCopies gives what a statement has printed to its other destinations.
func (a *analyzer) storeCopies(target destination) {
	for _, other := range target.copies {
		if other.out != target.out {
			a.out = other.out
			a.print(target.out.String()[target.start:])
			a.store(other)
		}
	}
}

// IsPlain reports whether a line surely means the same to Bash and to zsh, so that one analysis of
// it serves for both: it only gives literal words to programs that the table knows.
func IsPlain(source string, effects *effect.Effects) bool {
	for _, harmless := range [...]string{"2>&1", "2>/dev/null"} {
		source = strings.ReplaceAll(source, harmless, "")
	}
	if effects.Err != nil || strings.ContainsAny(source, "$`(){}<>!~^\\") || strings.Contains(source, "***") {
		return false
	}
	for i := range effects.Runs {
		run := &effects.Runs[i]
		isPlainMove := run.Name == "cd" && run.Pipeline == 0 && len(run.Argv) <= 2
		changesShell := program.Lists(". cd nocorrect noglob popd pushd read set source", run.Argv[0])
		if !run.Known() || (changesShell && !isPlainMove) {
			return false
		}
	}
	return true
}
