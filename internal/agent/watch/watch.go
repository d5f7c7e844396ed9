// Package watch runs a command, and holds it and all its descendants to the policy while they run.
// It is not a boundary: a program that is written to get past it does.
//
// There are three processes. The front is the one that the caller waits for: it passes signals on, and
// ends as the command does. The supervisor is its child, the same binary again. It starts the command,
// judges each trapped system call, reports the refusals, and lives until the last descendant has ended.
// Package seccomp is the kernel's side of that, and package operation does the judging.
package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/operation"
)

// Options say how a command is watched.
type Options struct {
	operation.Options
	// Observe logs what would be refused, and refuses nothing.
	Observe bool
	// NoLog keeps the refusals out of the audit log.
	NoLog bool
	// Agent and Session name the caller in the log and in permits. The default agent is [DefaultAgent].
	Agent, Session string

	// Start is the folder whose policy holds, and Flags are Claude Code's. The default is the current folder.
	Start string
	Flags settings.Flags
	// PolicyEnv is the environment that the policy is loaded in, if that is not the command's.
	PolicyEnv []string

	// Require makes [Run] return an [UnavailableError] where the watch cannot start. Otherwise it gives that
	// error to Notice, if there is one, and runs the command unwatched.
	Require bool        `json:"-"`
	Notice  func(error) `json:"-"`
}

// DefaultAgent is the log's name for the caller of "guardrail run".
const DefaultAgent = "run"

// SupervisorCommand is the first argument by which [Run] starts guardrail as the supervisor.
// The program then calls [Supervise] with the others.
const SupervisorCommand = "watch-supervisor"

// UnavailableError says why the watch cannot start here. The command has not run.
type UnavailableError struct{ Cause string }

func (e *UnavailableError) Error() string { return "the watch cannot start: " + e.Cause }

// The exit statuses for a command that has not run are those of env and timeout.
const (
	StatusFailed    = 125
	StatusCannotRun = 126
	StatusNotFound  = 127
)

// Run runs a command in the machine's folder and environment, and returns its exit status. Refusals go to
// the standard error. With an error the command has not run, and the status says why.
//
// Run takes over the process, which should exit as soon as it returns. It gives its descriptors to the
// command, and does not return if the command dies by a signal, or needs no watch of its own.
func Run(m *machine.Machine, command []string, options Options) (int, error) {
	status, err := runWatched(m, command, options)
	if _, isUnavailable := errors.AsType[*UnavailableError](err); !isUnavailable || options.Require {
		return status, err
	}
	if options.Notice != nil {
		options.Notice(err)
	}
	return Unwatched(m, command)
}

// findProgram is a shell's search for a command.
func findProgram(name string) (string, error) {
	file, err := exec.LookPath(name)
	if errors.Is(err, exec.ErrDot) {
		return file, nil // It is the user's PATH that names the current folder.
	}
	if search, ok := errors.AsType[*exec.Error](err); ok {
		err = search.Err
	}
	if stat, ok := errors.AsType[*fs.PathError](err); ok {
		err = stat.Err
	}
	return file, err
}

// cannotRun returns the status and the error for a command that does not start.
func cannotRun(name string, cause error) (int, error) {
	status := StatusCannotRun
	if errors.Is(cause, exec.ErrNotFound) || errors.Is(cause, fs.ErrNotExist) {
		status = StatusNotFound
	}
	return status, fmt.Errorf("cannot run %s: %w", name, cause)
}
