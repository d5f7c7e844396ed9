package tasks

import (
	"errors"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/base/tomldoc"
	"github.com/guardrail/guardrail/internal/base/yamldoc"
	"github.com/guardrail/guardrail/internal/base/yamltoken"
)

// maxFileSize bounds a file that is read straight from the disk.
const maxFileSize = 1 << 20

func fromDisk(m *machine.Machine) func(string) (string, bool) {
	return func(name string) (string, bool) {
		data, err := m.FS.ReadFile(name, maxFileSize)
		return string(data), err == nil
	}
}

func noVariables(string) (string, bool) { return "", false }

// document is a file of JSON, TOML or YAML, or a table in one. Its Value is nil if that is missing,
// or if the runner could not read the file either.
type document struct {
	*jsondoc.Value
	file string
}

func (d document) exists() bool { return d.Value != nil }

func (d document) dir() string { return path.Dir(d.file) }

func (d document) at(value *jsondoc.Value) Place {
	return Place{File: d.file, Line: max(1, int(value.Line))}
}

func (d document) below(names ...string) document {
	return document{Value: d.Get(names...), file: d.file}
}

// tasks lists the members of a table as the tasks of a command.
func (d document) tasks(command ...string) (tasks []Task) {
	for name, value := range d.Members() {
		// The runners hide a name that starts with an underscore, and read one with a dash as an option.
		if name != "" && name[0] != '_' && name[0] != '-' {
			tasks = append(tasks, Task{Place: d.at(value), Name: name, Words: append(slices.Clip(command), name)})
		}
	}
	return tasks
}

// load reads a file in the format that its name ends in. JSON may have comments, as some runners allow.
func (r *reader) load(file string) document {
	d := document{file: file}
	if !path.IsAbs(file) {
		return d
	}
	text, found := r.Read(file)
	if !found || !r.spend(0) {
		return d
	}
	var err error
	switch path.Ext(file) {
	case ".toml":
		d.Value, err = tomldoc.Parse(text)
	case ".json", ".jsonc":
		d.Value, _ = jsondoc.Parse(file, []byte(text))
		if !d.exists() {
			d.Value = jsondoc.ParseLenient(file, []byte(text))
		}
	default:
		d.Value, err = yamldoc.Parse(text)
	}
	if errors.Is(err, tomldoc.ErrTooLarge) || errors.Is(err, yamltoken.ErrTooLarge) {
		r.err = effect.ErrTooComplex
	}
	return d
}

// loadFirst reads the first of some blank-separated files that a folder has.
func (r *reader) loadFirst(dir, names string) document {
	for name := range strings.FieldsSeq(names) {
		if d := r.load(path.Join(dir, name)); d.exists() {
			return d
		}
	}
	return document{}
}

// nearest is loadFirst for a folder, or else for the nearest above it that has one of the files.
func (r *reader) nearest(dir, names string) document {
	for at := range upwards(dir) {
		if d := r.loadFirst(at, names); d.exists() {
			return d
		}
	}
	return document{}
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

// within returns the path that a name leads to from a folder. An empty name is the folder.
func (r *reader) within(dir, name string) string {
	if name == "" {
		return dir
	}
	return path.Clean(effect.Move(r.Machine, dir, name))
}

// oneOrMany returns the elements of a list, or else the value itself.
func oneOrMany(value *jsondoc.Value) []*jsondoc.Value {
	if value.Kind() == jsondoc.List {
		return slices.Collect(value.Elements())
	}
	if value.IsSet() {
		return []*jsondoc.Value{value}
	}
	return nil
}

// stringsOf returns the strings of a list, or else the value's own.
func stringsOf(value *jsondoc.Value) []string {
	if value.Kind() == jsondoc.String {
		return []string{value.Text}
	}
	return value.Strings()
}

// fieldOr returns a member of a table. Any other value is the short form of a table with only that member.
func fieldOr(value *jsondoc.Value, name string) *jsondoc.Value {
	if value.Kind() == jsondoc.Object {
		return value.Get(name)
	}
	return value
}
