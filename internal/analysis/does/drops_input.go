package does

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// This file finds the text that a database's client is given. A read-only command needs that text
// for certain. Here the likely text serves, since the question is whether any of it wipes.

// maxScript bounds a file of SQL. A dump may be large.
const maxScript = 16 << 20

// givenTexts returns the code in some options, and in the files that others name.
func (d *dropper) givenTexts(code, files string) []string {
	texts := Values(d.Run, code)
	for _, name := range Values(d.Run, files) {
		texts = append(texts, d.filesText(name))
	}
	return texts
}

// input returns the standard input. It may hold unknown pieces.
func (d *dropper) input() string {
	switch {
	case d.Input.File != "":
		return d.pathText(d.Input.File)
	case d.Input.Piped && !effect.Known(d.Input.Text):
		return d.pipedInput()
	}
	return effect.Plain(d.Input.Text)
}

// source returns the last command of the stage before, or nil.
func (d *dropper) source() *dropper {
	for i := d.index - 1; i >= 0; i-- {
		run := &d.analysis.Runs[i]
		if run.Pipeline == d.Pipeline && run.Stage < d.Stage {
			source := *d
			source.Run = run
			source.index = i
			return &source
		}
	}
	return nil
}

// pipedInput follows a pipe back through the filters, which are taken to let every statement pass.
func (d *dropper) pipedInput() string {
	source := d.source()
	switch {
	case source == nil:
		return d.Input.Text
	case source.Is("pg_dump") && !source.Has("--clean"):
		return ""
	case source.Filter() == program.NoFilter || source.Name == "zcat":
		return d.Input.Text
	}
	var texts []string
	for argument := range source.Arguments() {
		if argument.Role == program.Read {
			texts = append(texts, source.filesText(source.Words[argument.Index]))
		}
	}
	if texts == nil {
		return source.input()
	}
	return strings.Join(texts, "\n")
}

// filesText returns the text of the files that a word names.
func (d *dropper) filesText(word string) string {
	if word == "-" || word == "/dev/stdin" {
		return d.input()
	}
	var texts []string
	for _, name := range d.analysis.Expand(d.WorkDir, word) {
		if d.Elsewhere {
			return effect.Unknown
		}
		texts = append(texts, d.pathText(effect.Move(d.machine, d.WorkDir, name)))
	}
	return strings.Join(texts, "\n")
}

// pathText returns what a file will hold. One that is missing, and that the line does not make, is empty.
func (d *dropper) pathText(name string) string {
	name = path.Clean(name)
	if text, isWritten := d.analysis.Written[name]; isWritten {
		return text
	}
	if effect.HasMarks(name) {
		return effect.Unknown
	}
	data, err := d.machine.FS.ReadFile(name, maxScript)
	switch {
	case machine.Absent(err) && !d.Elsewhere && !d.analysis.MayChange(d.machine, d.index, name):
		return ""
	case err != nil || slices.Contains(data, 0):
		return effect.Unknown // It may be compressed, or in UTF-16.
	}
	return strings.ReplaceAll(string(data), effect.Reserved, "??")
}
