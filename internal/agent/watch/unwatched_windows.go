package watch

import (
	"errors"
	"os"
	"os/exec"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// Unwatched runs a command as a child, since Windows cannot replace a process, and returns its exit status.
func Unwatched(m *machine.Machine, command []string) (int, error) {
	file, err := findProgram(command[0])
	if err != nil {
		return cannotRun(command[0], err)
	}
	child := exec.Cmd{
		Path: file, Args: command, Dir: m.Native(m.Dir), Env: m.Env,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	err = child.Run()
	if _, hasRun := errors.AsType[*exec.ExitError](err); err != nil && !hasRun {
		return cannotRun(command[0], err)
	}
	return child.ProcessState.ExitCode(), nil
}
