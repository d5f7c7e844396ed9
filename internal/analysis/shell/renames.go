package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// This file tells a loop that gives each file a name of its own from one that gives them all the same.

// changingVariables are those that the shell itself gives new values.
const changingVariables = `RANDOM SRANDOM SECONDS EPOCHSECONDS EPOCHREALTIME BASHPID LINENO BASH_REMATCH MATCH
	REPLY OPTARG _`

// movesFiles reports whether a loop's body runs mv.
func movesFiles(body []*syntax.Stmt) (moves bool) {
	for _, statement := range body {
		syntax.Walk(statement, func(node syntax.Node) bool {
			word, isWord := node.(*syntax.Word)
			moves = moves || (isWord && word.Lit() == "mv")
			return !moves
		})
	}
	return moves
}

// namedAfter returns the destination of one match of a glob, if the destination's word holds that glob too.
// It does in a loop whose variable has stayed a glob, as in: for f in *; do mv "$f" "old_$f"; done.
func namedAfter(dest, source, match string) (string, bool) {
	pattern := path.Base(source)
	if !effect.IsGlob(pattern) || !strings.Contains(path.Base(dest), pattern) {
		return "", false
	}
	return effect.Plain(strings.ReplaceAll(dest, pattern, path.Base(match))), true
}

// steadyName returns a name for a destination that is not known, and yet is the same file each time
// that it is spelled so, as "trip_$n.jpg" is where nothing sets n. For any other it returns "".
func (a *analyzer) steadyName(c *command, target string) string {
	dest, _ := c.Find(program.Dest)
	name := path.Base(target)
	extension := path.Ext(name)
	mayBeFolder := extension == "" || !effect.Known(extension)
	isLastWord := a.call != nil && dest.Index == len(c.words)-1 && !a.Runs[c.run].Launched
	if effect.Known(name) || mayBeFolder || !isLastWord || !effect.Known(path.Dir(target)) {
		return ""
	}
	var unknowns []string
	isSteady := true
	syntax.Walk(a.call.Args[len(a.call.Args)-1], func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ParamExp:
			name := plainName(node, a.script.Text(node))
			value, isAssigned := c.variables.Variable(name)
			isSteady = isSteady && name != "" && !effect.HasMarks(value)
			if !isAssigned {
				unknowns = append(unknowns, "${"+name+"}")
			}
		case *syntax.CmdSubst:
			isSteady = isSteady && printsDay(a.script.Text(node))
			unknowns = append(unknowns, a.script.Text(node))
		case *syntax.ArithmExp:
			isSteady = false
		}
		return isSteady
	})
	if !isSteady || len(unknowns) == 0 {
		return ""
	}
	return path.Base(effect.Fill(name, strings.Join(unknowns, "")))
}

// plainName returns the variable of $name or ${name}, unless the shell changes it. Otherwise it returns "".
func plainName(expansion *syntax.ParamExp, text string) string {
	name := strings.Trim(text, "${}")
	if expansion.Param == nil || !syntax.ValidName(name) || program.Lists(changingVariables, name) {
		return ""
	}
	return name
}

// printsDay reports whether a substitution is today's date, with no time in it.
func printsDay(text string) bool {
	format, isDate := strings.CutPrefix(strings.NewReplacer(`"`, "", "'", "").Replace(text), "$(date +")
	isFiner := func(verb string) bool { return verb == "" || !strings.ContainsAny(verb[:1], "YymdFbB") }
	hasOnlyFormat := isDate && !strings.ContainsAny(format, "$ ;|&")
	return hasOnlyFormat && !slices.ContainsFunc(strings.Split(format, "%")[1:], isFiner)
}
