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

// unwrap returns the line and the file of a wrapped text. Both are empty for any other text.
func unwrap(text string) (line, output string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) == 0 || !isToolCommand(text) {
		return "", ""
	}
	whole, isList := file.Stmts[len(file.Stmts)-1].Cmd.(*syntax.BinaryCmd)
	if !isList || len(whole.Y.Redirs) != 1 {
		return "", ""
	}
	last := whole.X
	if before, isList := last.Cmd.(*syntax.BinaryCmd); isList {
		last = before.Y
	}
	call, isCall := last.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) != 2 || call.Args[0].Lit() != "eval" {
		return "", ""
	}
	return literal(call.Args[1]), literal(whole.Y.Redirs[0].Word)
}

// literal returns a word without its quotes, or "" if it is more than text.
func literal(word *syntax.Word) string {
	text, err := expand.Literal(&expand.Config{NoUnset: true}, word)
	if err != nil {
		return ""
	}
	return text
}
