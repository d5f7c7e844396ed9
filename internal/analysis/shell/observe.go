package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// This file holds the steps that an analysis takes only for an [Environment.Observer].

// openTerminal makes the line's own output a place that text is printed to.
func (a *analyzer) openTerminal() {
	if a.Observer == nil {
		return
	}
	a.terminal = &output{}
	a.out = a.terminal
	a.errors = a.terminal
	a.Observer.Begin(&a.Analysis)
}

// observe asks what the command that was recorded last prints. The caller restores the context afterwards.
func (a *analyzer) observe(c *command) {
	if a.Observer == nil || c.run >= len(a.Runs) {
		return
	}
	own := *c
	own.dir = a.Runs[c.run].WorkDir
	printout := a.Observer.Command(effect.Observed{
		Run:      c.run,
		IsEchoed: a.isOn(&c.state, 'x'),
		Read:     func(name string) string { return a.content(a.clean(own.dir, name)) },
		Files: func() []effect.File {
			first := len(a.Files)
			a.arguments(&own)
			return a.Files[first:]
		},
	})
	out := a.out
	a.out = a.errors
	a.print(printout.Errors)
	a.out = out
	if printout.Replaces {
		a.print(printout.Output)
		a.out = nil
	}
}

// joinStreams applies what a redirection does to the standard error, and to a descriptor that is copied.
// before is where the standard output went until then.
func (a *analyzer) joinStreams(r *syntax.Redirect, name string, before *output) {
	if r.Op == syntax.DplOut && name == "" {
		name = "/dev/fd/" + r.Word.Lit()
	}
	var to *output
	switch name {
	case "/dev/fd/1", "/dev/stdout":
		to = before
	case "/dev/fd/2", "/dev/stderr":
		to = a.errors
	case "/dev/tty":
		to = a.terminal
	}
	switch {
	case r.N != nil && r.N.Value == "2":
		a.errors = to
	case r.Op == syntax.RdrAll, r.Op == syntax.AppAll, r.Op == syntax.RdrAllClob, r.Op == syntax.AppAllClob:
		a.errors = a.out
	case to != nil && (r.N == nil || r.N.Value == "1"):
		a.out = to
	}
}

// substring knows ${name:from:length} where both are plain numbers.
func substring(slice *syntax.Slice, value string) string {
	from, isNumber := numberIn(slice.Offset, 0)
	length, hasLength := numberIn(slice.Length, len(value))
	if !isNumber || !hasLength || effect.HasMarks(value) {
		return effect.Unknown
	}
	rest := value[min(from, len(value)):]
	return strings.ToValidUTF8(rest[:min(length, len(rest))], "")
}

func numberIn(expression syntax.ArithmExpr, otherwise int) (int, bool) {
	if expression == nil {
		return otherwise, true
	}
	word, isWord := expression.(*syntax.Word)
	if !isWord {
		return 0, false
	}
	number, err := strconv.Atoi(word.Lit())
	return number, err == nil && number >= 0
}
