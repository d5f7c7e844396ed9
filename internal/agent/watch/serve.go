//go:build linux && (amd64 || arm64)

package watch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/guardrail/guardrail/internal/base/seccomp"
	"github.com/guardrail/guardrail/internal/decide/operation"
)

// errRefused is the error for a call that the policy refuses, once that has been reported.
var errRefused = errors.New("refused")

// serve answers the trapped calls, one at a time.
func (s *supervisor) serve(listener *seccomp.Listener) {
	for {
		thread, err := listener.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			os.Exit(StatusFailed) // Each trapped call now fails, where it would otherwise wait for ever.
		}
		s.mutex.Lock()
		s.reloadPolicy()
		s.answer(thread)
		s.mutex.Unlock()
	}
}

// answer lets a call continue only if it has been judged, and nothing speaks against it.
func (s *supervisor) answer(t *seccomp.Thread) {
	if t.Kind() == seccomp.Harden {
		s.harden(t)
		return
	}
	err := s.check(t)
	if err == nil || (errors.Is(err, seccomp.ErrClosed) && s.isKeyAgent(t)) {
		t.Continue()
		return
	}
	errno := unix.EACCES
	if invalid, ok := errors.AsType[seccomp.InvalidError](err); ok {
		errno = unix.Errno(invalid)
	} else if !errors.Is(err, errRefused) && t.IsWaiting() {
		s.reporter.failure(t, err)
	}
	if s.options.Observe {
		t.Continue()
	} else {
		t.Fail(errno)
	}
}

func (s *supervisor) check(t *seccomp.Thread) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	switch t.Kind() {
	case seccomp.Exec:
		return s.checkExec(t)
	case seccomp.Open, seccomp.OpenHow, seccomp.Create:
		return s.checkOpen(t)
	case seccomp.Truncate, seccomp.Chmod, seccomp.Remove:
		return s.checkChange(t)
	case seccomp.MakeFolder, seccomp.MakeNode, seccomp.Symlink:
		return s.checkMake(t)
	case seccomp.Rename:
		return s.checkRename(t)
	case seccomp.Link:
		return s.checkLink(t)
	case seccomp.Connect:
		return s.checkConnect(t)
	case seccomp.Write, seccomp.WriteVector, seccomp.SendTo, seccomp.SendMessage:
		return s.checkSend(t)
	}
	return errors.New("internal error: a system call of no known kind")
}

// settle reports a result, and returns [errRefused] unless the call may continue.
func (s *supervisor) settle(t *seccomp.Thread, result operation.Result) error {
	if len(result.Reasons) == 0 && len(result.Exempted) == 0 {
		return nil
	}
	if !t.IsWaiting() || s.reporter.refuses(t, result) {
		return errRefused
	}
	return nil
}

func (s *supervisor) checkExec(t *seccomp.Thread) error {
	place, err := t.Locate(t.Name(), true)
	if err != nil {
		return err
	}
	// A search through PATH tries many names. A program that is reached by a descriptor may have none.
	isByDescriptor := t.Flags()&unix.AT_EMPTY_PATH != 0 || isThroughProc(place)
	if _, exists := lstat(t, place); !exists && !isByDescriptor {
		return nil
	}
	e := operation.Exec{Path: place.Given, File: place.Real}
	e.IsShown = func() bool {
		output, err := t.File(unix.Stdout)
		return err == nil && slices.Contains(s.outputs, output)
	}
	process, processErr := t.Process()
	var argumentsErr, dirErr, filesErr error
	e.Argv, e.Env, argumentsErr = t.Arguments()
	e.Dir, dirErr = t.Dir()
	e.Files, filesErr = t.Files()
	if err := errors.Join(processErr, argumentsErr, dirErr, filesErr); err != nil {
		return err
	}
	if s.processes.first != nil {
		e.Caller = s.processes.find(process)
		e.InPlace = s.processes.programs[process.ID] != nil
	}
	result := s.judge.Start(e)
	err = s.settle(t, result)
	if err == nil || s.options.Observe {
		s.processes.add(process.ID, result.Process)
	}
	return err
}

// harden answers a process that wants to close its memory, after which its calls could not be read.
func (s *supervisor) harden(t *seccomp.Thread) {
	process, err := t.Process()
	if err != nil || !s.judge.MayCloseMemory(s.processes.find(process)) {
		t.Pretend()
		return
	}
	s.processes.closed[process.Name] = true
	t.Continue()
}

// isKeyAgent goes by the process's name, which is all that its forks still show.
func (s *supervisor) isKeyAgent(t *seccomp.Thread) bool {
	process, err := t.Process()
	return err == nil && s.processes.closed[process.Name]
}
