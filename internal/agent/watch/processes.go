//go:build linux && (amd64 || arm64)

package watch

import (
	"maps"

	"github.com/guardrail/guardrail/internal/base/seccomp"
	"github.com/guardrail/guardrail/internal/decide/operation"
)

// processTable says which program each process runs. Only an exec is trapped, so a fork is found by its parent.
type processTable struct {
	// first is the command itself. It is nil until that has been judged.
	first    *operation.Process
	programs map[seccomp.ID]*operation.Process
	// pruneAt is the size at which the processes that have ended are looked for.
	pruneAt int
	// closed holds the names of the programs that were allowed to close their memory.
	closed map[string]bool
}

// find returns the program of a process. An orphan that has not started one counts as the command's fork.
func (t *processTable) find(process seccomp.Process) *operation.Process {
	for isKnown := true; isKnown; process, isKnown = process.Parent() {
		if program := t.programs[process.ID]; program != nil {
			return program
		}
	}
	return t.first
}

// of returns the program that a thread runs.
func (t *processTable) of(thread *seccomp.Thread) (*operation.Process, error) {
	process, err := thread.Process()
	if err != nil {
		return nil, err
	}
	return t.find(process), nil
}

func (t *processTable) add(id seccomp.ID, program *operation.Process) {
	const slack = 256
	if t.first == nil {
		*t = processTable{first: program, programs: map[seccomp.ID]*operation.Process{}, closed: map[string]bool{}}
	}
	if len(t.programs) >= t.pruneAt+slack {
		maps.DeleteFunc(t.programs, func(id seccomp.ID, _ *operation.Process) bool { return !id.Exists() })
		t.pruneAt = 2 * len(t.programs)
	}
	t.programs[id] = program
}
