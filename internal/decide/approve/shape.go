package approve

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shape is what the syntax of a line says about how its commands run.
type shape struct {
	// feeders holds, for the offset of a command, that of the command whose output is all its input.
	feeders map[int]int
	// listers holds, for the offset of a command that ends in an unquoted $(…), that of the command that prints it.
	listers map[int]int
	// unsplit holds the offsets of the commands in which each word stays one, whatever it expands to.
	unsplit map[int]bool
	// concurrent is set when some commands run side by side.
	concurrent bool
}

// isPlainCall reports whether a statement is one command, whose output is neither added to nor sent elsewhere.
func isPlainCall(stmt *syntax.Stmt) bool {
	isOther := func(r *syntax.Redirect) bool {
		return r.N == nil || r.N.Value != "2" || r.Op != syntax.RdrOut || r.Word.Lit() != "/dev/null"
	}
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && !slices.ContainsFunc(stmt.Redirs, isOther)
}

// keepsInput reports whether a statement is one command that reads the input that it is given.
func keepsInput(stmt *syntax.Stmt) bool {
	replacesInput := func(r *syntax.Redirect) bool {
		return strings.HasPrefix(r.Op.String(), "<") || (r.N != nil && r.N.Value == "0")
	}
	_, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && !slices.ContainsFunc(stmt.Redirs, replacesInput)
}

// noteWords notes how the arguments of a command are expanded.
func (s *shape) noteWords(call *syntax.CallExpr) {
	s.unsplit[offsetOf(call)] = !slices.ContainsFunc(call.Args, maySplit)
	last := call.Args[len(call.Args)-1]
	subst, isSubst := last.Parts[0].(*syntax.CmdSubst)
	if !isSubst || len(last.Parts) != 1 || len(subst.Stmts) != 1 {
		return
	}
	if lister := lastStage(subst.Stmts[0]); isPlainCall(lister) {
		s.listers[offsetOf(call)] = offsetOf(lister.Cmd)
	}
}

// maySplit reports whether a word has an expansion outside quotes.
func maySplit(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		switch part.(type) {
		case *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
			return false
		}
		return true
	})
}

// lastStage returns the last command of a pipeline, and any other statement as it is.
func lastStage(stmt *syntax.Stmt) *syntax.Stmt {
	pipe, ok := stmt.Cmd.(*syntax.BinaryCmd)
	if ok && pipe.Op == syntax.Pipe && len(stmt.Redirs) == 0 {
		return pipe.Y
	}
	return stmt
}

func offsetOf(node syntax.Node) int { return int(node.Pos().Offset()) }
