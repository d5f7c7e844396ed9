package tasks

import (
	"errors"
	"iter"
	"path"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/base/tomldoc"
)

// maxListedSize bounds a file that [List] reads.
const maxListedSize = 1 << 20

// reader collects the steps of one command.
type reader struct {
	Call
	steps []Step
	err   error
}

// follow runs the reader of one task runner.
func follow(call Call, read func(*reader)) ([]Step, error) {
	r := &reader{Call: call}
	read(r)
	return r.steps, r.err
}

func fromDisk(m *machine.Machine) func(string) (string, bool) {
	return func(name string) (string, bool) {
		data, err := m.FS.ReadFile(name, maxListedSize)
		return string(data), err == nil
	}
}

func noVariables(string) (string, bool) { return "", false }

// document is a file of JSON, TOML or YAML. Its Value is nil if the file is missing, or if the runner
// would refuse it too.
type document struct {
	*jsondoc.Value
	file string
}

func (d document) dir() string { return path.Dir(d.file) }

func (d document) at(value *jsondoc.Value) Place { return Place{File: d.file, Line: int(value.Line)} }

func (r *reader) json(file string) document {
	text, _ := r.Read(file)
	value, _ := jsondoc.Parse(file, []byte(text))
	return document{Value: value, file: file}
}

func (r *reader) toml(file string) document {
	text, found := r.Read(file)
	if !found {
		return document{file: file}
	}
	value, err := tomldoc.Parse(text)
	if errors.Is(err, tomldoc.ErrTooLarge) {
		r.err = effect.ErrTooComplex
	}
	return document{Value: value, file: file}
}

// upwards yields a folder and those above it. A folder that is not known has none.
func upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !effect.Known(dir) || !path.IsAbs(dir) {
			return
		}
		for at := path.Clean(dir); yield(at) && at != "/"; {
			at = path.Dir(at)
		}
	}
}
