package prefix

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Claude Code wraps a tool's command line like this, with the set-up of its shell in front:
//
//	… && eval 'LINE' < /dev/null && pwd -P >| FILE

// isToolCommand reports whether a text is so wrapped. Hooks and MCP servers are not.
func isToolCommand(text string) bool { return strings.Contains(text, " && pwd -P >| ") }

// lineIn returns the command line inside a wrapped text, or "" for any other text.
func lineIn(text string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) == 0 || !isToolCommand(text) {
		return ""
	}
	whole, isList := file.Stmts[len(file.Stmts)-1].Cmd.(*syntax.BinaryCmd)
	if !isList {
		return ""
	}
	last := whole.X
	if before, isList := last.Cmd.(*syntax.BinaryCmd); isList {
		last = before.Y
	}
	call, isCall := last.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) != 2 || call.Args[0].Lit() != "eval" {
		return ""
	}
	line, err := expand.Literal(&expand.Config{NoUnset: true}, call.Args[1])
	if err != nil {
		return ""
	}
	return line
}
