//go:build unix

package watch

import (
	"errors"
	"os"
	"syscall"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// Unwatched replaces this process with a command. It returns only if that fails.
func Unwatched(m *machine.Machine, command []string) (int, error) {
	if here, _ := os.Getwd(); here != m.Dir {
		if err := os.Chdir(m.Dir); err != nil {
			return StatusFailed, err
		}
	}
	file, err := findProgram(command[0])
	if err == nil {
		err = execute(file, command, func(file string, argv []string) error { return syscall.Exec(file, argv, m.Env) })
	}
	return cannotRun(command[0], err)
}

// execute starts a command's file. As in a shell, a text file without #! is a shell script.
func execute(file string, command []string, start func(file string, argv []string) error) error {
	err := start(file, command)
	if errors.Is(err, syscall.ENOEXEC) {
		return start("/bin/sh", append([]string{"/bin/sh", file}, command[1:]...))
	}
	return err
}
