//go:build linux && (amd64 || arm64)

package watch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/base/seccomp"
	"github.com/guardrail/guardrail/internal/decide/operation"
)

// supervisor starts the command, and judges what it and its descendants do.
type supervisor struct {
	front   channel
	machine *machine.Machine
	options Options
	// outputs are what the command's standard output and error are open on.
	outputs []seccomp.FileID

	// mutex guards the rest. It is held while a call is judged.
	mutex     sync.Mutex
	judge     *operation.Judge
	source    policySource
	processes processTable
	sockets   map[seccomp.FileID]*socket
	reporter  reporter
	job       job
}

// Supervise is the supervisor's whole life. It returns the exit status.
func Supervise(m *machine.Machine, args []string) int {
	fd, err := strconv.Atoi(strings.Join(args, " "))
	if err != nil {
		fmt.Fprintln(os.Stderr, "guardrail: only guardrail run starts the supervisor")
		return StatusFailed
	}
	unix.CloseOnExec(fd)
	s := &supervisor{front: channel{os.NewFile(uintptr(fd), "front")}, machine: m}
	command, err := s.receiveOrders()
	if err != nil {
		return s.fail(StatusFailed, err)
	}
	if err := s.loadPolicy(); err != nil {
		return s.fail(StatusFailed, err)
	}
	status, err := s.start(command)
	if err != nil {
		return s.fail(status, err)
	}
	s.front.send(message{kind: hasStarted})
	s.detach()
	go s.obeyFront()
	s.reap()
	return 0
}

func (s *supervisor) receiveOrders() (command []string, err error) {
	options, _ := s.front.receive()
	words, ok := s.front.receive()
	if !ok || options.kind != givesOptions || words.kind != givesCommand {
		return nil, errors.New("the supervisor was given no command")
	}
	err = json.Unmarshal([]byte(options.text), &s.options)
	s.options.Agent = cmp.Or(s.options.Agent, DefaultAgent)
	return strings.Split(words.text, "\x00"), err
}

func (s *supervisor) fail(status int, err error) int {
	if unavailable, ok := errors.AsType[*UnavailableError](err); ok {
		s.front.send(message{kind: isUnavailable, text: unavailable.Cause})
	} else {
		s.front.send(message{kind: hasFailed, number: status, text: err.Error()})
	}
	return status
}

// start runs the command under the filter.
func (s *supervisor) start(command []string) (int, error) {
	// Orphans stay its descendants, which is what lets it read their memory under Yama.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return StatusFailed, &UnavailableError{Cause: "the kernel refuses a subreaper: " + err.Error()}
	}
	s.noteOutputs()
	s.job = job{front: os.Getppid(), group: unix.Getpgrp()}
	s.reporter = newReporter(s.options, s.judge)
	file, startErr := findProgram(command[0])
	if startErr != nil {
		return cannotRun(command[0], startErr)
	}
	traps := seccomp.Traps{Reads: s.judge.NeedsReads(), Network: s.judge.NeedsHosts(), AllowUnseen: s.options.Observe}
	err := seccomp.Start(traps, s.serve, func() { startErr = execute(file, command, s.fork) })
	if err != nil {
		return StatusFailed, &UnavailableError{Cause: err.Error()}
	}
	if startErr != nil {
		return cannotRun(command[0], startErr)
	}
	return 0, nil
}

func (s *supervisor) noteOutputs() {
	for _, stream := range [...]int{unix.Stdout, unix.Stderr} {
		if file, err := seccomp.OwnFile(stream); err == nil {
			s.outputs = append(s.outputs, file)
		}
	}
}

func (s *supervisor) fork(file string, argv []string) (err error) {
	s.mutex.Lock()
	s.processes.first = nil
	s.mutex.Unlock()
	s.job.pid, err = syscall.ForkExec(file, argv, &syscall.ProcAttr{Env: s.machine.Env, Files: []uintptr{0, 1, 2}})
	return err
}

// detach leaves the command in the caller's process group, and takes the supervisor out of reach of what
// is meant for that group. It also closes its memory, and its descriptors in /proc, to the command.
func (s *supervisor) detach() {
	leaveGroup()
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	releaseDescriptors(unix.Stdin, unix.Stdout, unix.Stderr)
}

// leaveGroup stays in the session where it can. Linux schedules each session as a group of its own, which
// makes a round trip between two a fifth slower.
func leaveGroup() {
	signal.Ignore(unix.SIGTTOU) // To print a refusal from the background must not stop it.
	// Ctrl-Z does not stop a terminal's first group, since no shell is there to continue it. With a parent
	// in another group of the same session it would.
	session, _ := unix.Getsid(0)
	if session == unix.Getpgrp() && hasTerminal() {
		_, _ = unix.Setsid() // It fails only for a group's leader, which a child never is at first.
		return
	}
	_ = unix.Setpgid(0, 0) // It fails only for a session's leader.
}

func hasTerminal() bool {
	fd, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err == nil {
		_ = unix.Close(fd)
	}
	return err == nil
}
