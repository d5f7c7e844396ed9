package operation

import (
	"slices"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// Wrapping is what an agent puts around an approved line. A rule against it would fail every command.
type Wrapping struct {
	// Folders hold the files that its shell reads to set itself up, and the helpers that it puts on the PATH.
	Folders []string
	// Output is the file in which its shell saves the working folder.
	Output string
	// Probe holds the arguments with which its shell tries a helper.
	Probe []string
}

// isAgentsShell reports whether a program runs the approved line. That is the first, or the shell to which
// a prefix of the user's hands the same text.
func (j *Judge) isAgentsShell(p *Process) bool {
	if j.options.Approved == "" {
		return false
	}
	if p.parent == nil {
		return true
	}
	text := j.first.Argv[len(j.first.Argv)-1]
	return p.parent.isAgentsShell && p.Argv[len(p.Argv)-1] == text
}

func (w Wrapping) holds(name string) bool {
	return slices.ContainsFunc(w.Folders, func(dir string) bool { return machine.Within(dir, name) })
}

// covers reports whether an access is the wrapping's own.
func (w Wrapping) covers(p *Process, a Access) bool {
	if a.changes() {
		return p.isAgentsShell && a.Real == w.Output
	}
	return w.holds(a.Real) && (p.isAgentsShell || w.holds(p.File))
}

// isProbe reports whether a program is a helper that the shell only tries, or the one behind that helper.
func (w Wrapping) isProbe(p *Process) bool {
	if p.parent == nil || w.Probe == nil || !slices.Equal(p.Argv[1:], w.Probe) {
		return false
	}
	return (p.parent.isAgentsShell && w.holds(p.File)) || w.isProbe(p.parent)
}
