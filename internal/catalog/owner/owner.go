// Package owner lists the files that belong to a tool: its credentials, its state and its lock files.
// A rule that keeps an agent away from such a file is not meant for the tool itself.
package owner

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// Owner is some programs with their files.
type Owner struct {
	// Programs are the names of executables, scripts without their extension, and Python modules.
	Programs string
	// Reads are the files that they may read, and Keeps those that they may also change. A path that starts
	// with ~/ covers all that is below it. Any other is a glob for a name in any folder.
	Reads, Keeps string
	// TakesByName is set if they are told on their command line which of these files to use. Any other
	// program that is given such a file is about to copy or show it.
	TakesByName bool
	// IsPython is set if they may be installed in a project's virtual environment.
	IsPython bool
}

// All returns the table. The caller must not change it.
func All() []Owner { return table }

// Of returns the rows of a program.
func Of(program string) (rows []Owner) {
	for _, row := range table {
		if slices.Contains(strings.Fields(row.Programs), program) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Owns reports whether a file is one of those that the programs may read, or may change.
func (o Owner) Owns(m *machine.Machine, name string, changes bool) bool {
	patterns := strings.Fields(o.Keeps)
	if !changes {
		patterns = append(patterns, strings.Fields(o.Reads)...)
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool { return covers(m, pattern, name) })
}

func covers(m *machine.Machine, pattern, name string) bool {
	if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
		file := path.Join(m.Home, rest)
		return m.Home != "" && (machine.Within(file, name) || machine.Within(m.Resolve(file), name))
	}
	for segment := range strings.SplitSeq(name, "/") {
		if matches, _ := path.Match(pattern, segment); matches {
			return true
		}
	}
	return false
}
