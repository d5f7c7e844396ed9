package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// output gathers what commands print, with [effect.Unknown] for what cannot be known.
type output struct {
	strings.Builder
	// files are those on the disk that were printed whole. isMixed is set if anything else was printed.
	files   []string
	isMixed bool
}

func (a *analyzer) print(text string) {
	if a.out == nil {
		return
	}
	a.out.isMixed = true
	// Two unknown pieces say no more than one.
	if text == effect.Unknown && strings.HasSuffix(a.out.String(), effect.Unknown) {
		return
	}
	a.spend(len(text))
	a.out.WriteString(text)
	if a.Observer != nil {
		a.Observer.Printed(a.site.Command(), text, a.out == a.terminal)
	}
}

// lines splits text into its lines, of which there is at least one.
func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func nonEmptyLines(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' })
}

// destination is a file that the standard output goes to.
type destination struct {
	path    string
	out     *output
	appends bool
	// copies get the same text, as in zsh's ">a >b". It begins at start in out.
	copies []destination
	start  int
}

// appends reports whether a redirection keeps what its file holds.
func appends(r *syntax.Redirect) bool {
	return r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.AppClob || r.Op == syntax.AppAllClob
}

// redirect opens a statement's files, and returns the one that takes its output.
func (a *analyzer) redirect(redirects []*syntax.Redirect, s *state) (target destination) {
	for _, r := range redirects {
		if in, isInput := a.input(r, s); isInput {
			if r.N == nil || r.N.Value == "0" {
				a.in = in.Text
				a.inSource = in.InputSource
				a.inFiles = nil
				if in.File != "" {
					a.inFiles = a.unseenFile(in.File)
				}
			}
			continue
		}
		name := a.open(r, effect.Writes, s)
		before := a.out
		if r.N == nil || r.N.Value == "1" {
			a.out = &output{}
			target = destination{path: name, out: a.out}
			if appends(r) {
				target.appends = true
				a.print(a.written[name])
			}
		}
		if a.Observer != nil {
			a.joinStreams(r, name, before)
		}
	}
	return target
}

// unseenScript stands for the text of a script file. As a comment, it is unknown and yet runs nothing.
const unseenScript = "#" + effect.Unknown

// input returns what a redirection gives, and reports whether it is one of input.
func (a *analyzer) input(r *syntax.Redirect, s *state) (effect.Input, bool) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return effect.Input{Text: a.hereDocument(r, s)}, true
	case syntax.WordHdoc:
		return effect.Input{Text: a.text(r.Word, s) + "\n"}, true
	case syntax.DplIn:
		a.text(r.Word, s)
		return effect.Input{Text: effect.Unknown}, true
	case syntax.RdrIn:
		name := a.open(r, effect.Reads, s)
		text := a.content(name)
		// "sh < build.sh" runs a script file as "sh build.sh" does.
		if text == effect.Unknown && strings.HasSuffix(name, ".sh") {
			text = unseenScript
		}
		return effect.Input{Text: text, InputSource: effect.InputSource{File: name}}, true
	case syntax.RdrInOut:
		return effect.Input{Text: a.content(a.open(r, effect.Reads|effect.Writes, s))}, true
	}
	return effect.Input{}, false
}

// open records the shell's own access to a file, and returns its clean path. After >&
// a number or a dash is a descriptor instead.
func (a *analyzer) open(r *syntax.Redirect, access effect.Access, s *state) (name string) {
	for _, field := range a.fields([]*syntax.Word{r.Word}, s) {
		if r.Op == syntax.DplOut && strings.Trim(field, "0123456789-") == "" {
			return ""
		}
		name = a.clean(s.dir, field)
		protocol, hostAndPort, _ := strings.Cut(strings.TrimPrefix(name, "/dev/"), "/")
		if protocol == "tcp" || protocol == "udp" {
			a.reach(path.Dir(hostAndPort))
		}
		if effect.HasMarks(field) || a.elsewhere {
			a.Guessed = true
		}
		a.touch(s.dir, field, effect.File{Access: access, Redirected: true, Adds: appends(r)})
	}
	return name
}

func (a *analyzer) hereDocument(r *syntax.Redirect, s *state) string {
	if r.Hdoc == nil {
		return ""
	}
	f := splitter{joined: true}
	quoted := strings.ContainsAny(a.script.Text(r.Word), `'"\`)
	for _, part := range a.withModifiers(r.Hdoc.Parts) {
		lit, ok := part.(*syntax.Lit)
		switch {
		case ok && quoted:
			f.add(lit.Value)
		case ok:
			f.addSource(strings.ReplaceAll(lit.Value, `\"`, `\\"`), true) // A here-document keeps \".
		default:
			a.parts([]syntax.WordPart{part}, &f, s, true)
		}
	}
	a.spend(len(f.field))
	return string(f.field)
}

// store remembers what a statement printed into a file, in case the line goes on to run it.
func (a *analyzer) store(target destination) {
	a.storeCopies(target)
	if target.out == nil || target.path == "" || target.path == "/dev/null" {
		return
	}
	stored := a.storedAt(target.path)
	a.write(target.path, target.out.String())
	if copied := target.out.wholeFiles(); len(copied) == 1 {
		a.noteStored(target.path, a.storedAt(copied[0]))
	} else if target.appends {
		a.noteStored(target.path, stored)
	}
}
