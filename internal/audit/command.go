package audit

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/analysis/shell"
)

// startOfCommand returns what may be kept of a command whose structure is not known.
func startOfCommand(command string) string {
	kept, _, hasMore := strings.Cut(command, "\n")
	if mayWriteText(kept) || mayWriteInPowerShell(kept) {
		// Any of the line could be the text, apart from the name of a program.
		kept, _, _ = strings.Cut(kept, " ")
		hasMore = true
		if strings.ContainsAny(kept, `'"<>`) {
			return redact.Omitted
		}
	}
	kept = mask(kept, maxWord)
	if hasMore {
		return kept + " " + redact.Omitted
	}
	return kept
}

func mayWriteText(command string) bool {
	return containsAnyOf(command, "<<", "echo", "printf", "print ")
}

func mayWriteInPowerShell(command string) bool {
	return containsAnyOf(strings.ToLower(command), ">", "-content", "out-file", "write")
}

func containsAnyOf(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// keptCommand returns a command line without its here-documents, its long words, and what
// it prints into files.
func keptCommand(script *shell.Script) string {
	if script.Err != nil {
		return startOfCommand(script.Source)
	}
	isShortLine := len(script.Source) <= maxWord && !strings.Contains(script.Source, "\n")
	if isShortLine && !mayWriteText(script.Source) {
		return script.Source
	}
	c := cutter{source: script.Source, dialect: script.Dialect}
	c.walk(script.File, false)
	return c.result()
}

// cutter finds what to leave out of a command line.
type cutter struct {
	source  string
	dialect shell.Dialect
	cuts    []cut
	// redirectedByExec is set once exec has sent all further output to a file.
	redirectedByExec bool
}

// cut replaces the bytes of the source from start to end.
type cut struct {
	start, end  int
	replacement string
}

func (c *cutter) cut(start, end int, replacement string) {
	end = min(end, len(c.source))
	if start < end {
		c.cuts = append(c.cuts, cut{start: start, end: end, replacement: replacement})
	}
}

// result returns the source with the cuts made.
func (c *cutter) result() string {
	// The walk finds a here-document before the rest of its line.
	slices.SortStableFunc(c.cuts, func(a, b cut) int { return a.start - b.start })
	var kept strings.Builder
	done := 0
	for _, cut := range c.cuts {
		if cut.start < done { // It is inside an earlier cut.
			continue
		}
		kept.WriteString(c.source[done:cut.start])
		kept.WriteString(cut.replacement)
		done = cut.end
	}
	return kept.String() + c.source[done:]
}

func offset(pos syntax.Pos) int { return int(pos.Offset()) }

func span(node syntax.Node) (start, end int) { return offset(node.Pos()), offset(node.End()) }

// walk finds the cuts in a node. isStored says that the node's output may reach a file.
func (c *cutter) walk(root syntax.Node, isStored bool) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			if !isStored && storesOutput(node) {
				c.walk(node, true)
				return false
			}
		case *syntax.CallExpr:
			if isStored && len(node.Args) == 1 && node.Args[0].Lit() == "exec" {
				c.redirectedByExec = true
			}
			if isStored || c.redirectedByExec {
				c.cutPrinted(node.Args)
			}
		case *syntax.Redirect:
			if node.Op == syntax.WordHdoc || node.Hdoc != nil {
				c.cutHereText(node)
				return false
			}
		case *syntax.Lit:
			c.shorten(span(node))
		case *syntax.Comment:
			c.shorten(offset(node.Hash)+1, offset(node.End()))
		case *syntax.SglQuoted:
			c.shorten(offset(node.Right)-len(node.Value), offset(node.Right))
		case *syntax.DblQuoted:
			// Text with variables in it counts as one text, but a substituted command stays visible.
			if len(node.Parts) > 0 && !slices.ContainsFunc(node.Parts, isSubstitutedCommand) {
				c.shorten(offset(node.Parts[0].Pos()), offset(node.Right))
				return false
			}
		}
		return true
	})
}

func isSubstitutedCommand(part syntax.WordPart) bool {
	_, ok := part.(*syntax.CmdSubst)
	return ok
}

// cutPrinted cuts the words that follow echo, printf or zsh's print, and keeps a redirection between them.
func (c *cutter) cutPrinted(words []*syntax.Word) {
	printer := slices.IndexFunc(words, isEchoOrPrintf)
	if len(words) > 0 && words[0].Lit() == "print" {
		printer = 0 // Further on, the word is more often a subcommand.
	}
	if printer < 0 {
		return
	}
	for i, word := range words[printer+1:] {
		start, end := span(word)
		if i > 0 && c.followsLastCut(start) {
			c.cuts[len(c.cuts)-1].end = end
		} else {
			c.cut(start, end, redact.Omitted)
		}
	}
}

func isEchoOrPrintf(word *syntax.Word) bool {
	name := path.Base(word.Lit())
	return name == "echo" || name == "printf"
}

// followsLastCut reports whether only spaces and line continuations are between the last cut and a position.
func (c *cutter) followsLastCut(position int) bool {
	if len(c.cuts) == 0 {
		return false
	}
	end := c.cuts[len(c.cuts)-1].end
	return end <= position && strings.Trim(c.source[end:position], " \t\\\n") == ""
}

// cutHereText cuts the text of a here-string or a here-document.
func (c *cutter) cutHereText(r *syntax.Redirect) {
	if r.Op == syntax.WordHdoc {
		start, end := span(r.Word)
		c.cut(start, end, redact.Omitted)
		return
	}
	// The closing line stays. Without one, the text runs to the end of the command.
	start, end := span(r.Hdoc)
	if r.ClosePos.IsValid() {
		end = strings.LastIndexByte(c.source[:offset(r.ClosePos)], '\n')
	}
	c.cut(start, end, redact.Omitted)
}

// shorten cuts a piece of text that is long, or that is a script of its own with text to cut.
func (c *cutter) shorten(start, end int) {
	if start < 0 || start >= end || end > len(c.source) {
		return
	}
	text := c.source[start:end]
	if len(text) > maxWord || hasSeveralLines(text) {
		c.cut(start, end, redact.Omitted)
		return
	}
	// Only a text that is shorter than its script is parsed again, so the recursion ends.
	mayBeScript := len(text) < len(c.source) && strings.ContainsAny(text, "<>|")
	if mayBeScript && mayWriteText(text) {
		c.cut(start, end, keptCommand(c.dialect.Parse(text)))
	}
}

// hasSeveralLines does not count a line break that follows a backslash.
func hasSeveralLines(text string) bool {
	return strings.Contains(strings.ReplaceAll(text, "\\\n", ""), "\n")
}

// storesOutput reports whether a statement's output goes to a file, or to a program that keeps it.
func storesOutput(stmt *syntax.Stmt) bool {
	if slices.ContainsFunc(stmt.Redirs, sendsOutputToFile) {
		return true
	}
	binary, ok := stmt.Cmd.(*syntax.BinaryCmd)
	isPipe := ok && (binary.Op == syntax.Pipe || binary.Op == syntax.PipeAll)
	if !isPipe {
		return false
	}
	receiver := binary.Y
	if storesOutput(receiver) {
		return true
	}
	call, ok := receiver.Cmd.(*syntax.CallExpr)
	return ok && slices.ContainsFunc(call.Args, saysInputIsKept)
}

func sendsOutputToFile(r *syntax.Redirect) bool {
	switch r.Op {
	case syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return false
	case syntax.DplOut:
		// After >&, a word that is no descriptor, such as 2, 3- or -, names a file.
		word := r.Word.Lit()
		if word != "" && strings.Trim(strings.TrimSuffix(word, "-"), "0123456789") == "" {
			return false
		}
	}
	isStandardOutput := r.N == nil || r.N.Value == "1"
	return isStandardOutput && r.Word.Lit() != "/dev/null"
}

// saysInputIsKept knows programs, the subcommand of "git apply", and options such as --password-stdin.
func saysInputIsKept(word *syntax.Word) bool {
	text := word.Lit()
	switch text {
	case "tee", "dd", "sponge", "patch", "apply":
		return true
	}
	return strings.HasSuffix(text, "-stdin")
}
