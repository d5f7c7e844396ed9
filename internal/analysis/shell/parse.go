package shell

import (
	"errors"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// Dialect is the shell whose language some text is in.
type Dialect uint8

// The dialects. Bash also stands for sh and its like.
const (
	Bash Dialect = iota
	Zsh
)

// DialectOf returns the dialect of the shell that has a name.
func DialectOf(name string) Dialect {
	if name == "zsh" {
		return Zsh
	}
	return Bash
}

// Script is a parsed command line.
type Script struct {
	Source  string
	Dialect Dialect
	// File holds the statements; after an error, those that come before it.
	File *syntax.File
	Err  error
}

var parsers = [...]sync.Pool{
	Bash: {New: func() any { return syntax.NewParser(syntax.KeepComments(true)) }},
	Zsh:  {New: func() any { return syntax.NewParser(syntax.KeepComments(true), syntax.Variant(syntax.LangZsh)) }},
}

// Parse reads a command line as Bash does.
func Parse(source string) *Script { return Bash.Parse(source) }

// Parse reads a command line in a dialect.
func (d Dialect) Parse(source string) *Script {
	if effect.HasMarks(source) {
		return d.unparsed(source, effect.ErrNotText)
	}
	return d.parse(source)
}

// parse is Parse for text that the analysis has put together, which may hold marks.
func (d Dialect) parse(source string) *Script {
	if len(source) > effect.MaxLine {
		return d.unparsed(source, effect.ErrTooLong)
	}
	return d.parseAnyLength(source)
}

func (d Dialect) parseAnyLength(source string) *Script {
	if strings.Contains(source, "\x00") {
		return d.unparsed(source, effect.ErrNotText)
	}
	parser := parsers[d].Get().(*syntax.Parser)
	defer parsers[d].Put(parser)
	file, err := parser.Parse(strings.NewReader(source), "")
	if isNestingError(err) {
		err = effect.ErrTooDeep
	}
	return &Script{Source: source, Dialect: d, File: file, Err: err}
}

func (d Dialect) unparsed(source string, err error) *Script {
	return &Script{Source: source, Dialect: d, File: &syntax.File{}, Err: err}
}

// isNestingError reports whether the parser stopped at its limit on depth. Such a line may be
// valid, and a shell may run it. The library marks this error by its wording alone, so a test
// holds it to that.
func isNestingError(err error) bool {
	parseError, ok := errors.AsType[syntax.ParseError](err)
	return ok && strings.HasPrefix(parseError.Text, "nesting is deeper than")
}

// Text returns the source of a node.
func (s *Script) Text(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.Source))
	start := min(int(node.Pos().Offset()), end)
	return s.Source[start:end]
}
