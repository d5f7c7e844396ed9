//go:build linux && (amd64 || arm64)

package watch

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// job is the command's own process, which the front stands in for.
type job struct {
	pid int // 0 once it has ended
	// front is the front's process, and group the process group that the two have started in.
	front, group int
	// stoppedBy is the signal that has stopped the command, or 0 while it runs.
	stoppedBy unix.Signal
	// isFrontStopped is set from when the supervisor stops the front until the front says that it is continued.
	isFrontStopped bool
	// isStopPutOff is set if the command has stopped again before that. The front cannot stop until it has
	// dealt with SIGCONT, which makes it catch SIGTSTP.
	isStopPutOff bool
	status       unix.WaitStatus
}

// reap waits for every descendant, and tells the front what becomes of the command.
func (s *supervisor) reap() {
	for hasChildren := true; hasChildren; {
		// This leaves the child where it is. To judge a command may take a git process, which is not for
		// this goroutine to collect, and has gone by the time that the mutex is free.
		var info unix.Siginfo
		_ = unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WSTOPPED|unix.WCONTINUED|unix.WNOWAIT|unix.WALL, nil)
		hasChildren = s.collect()
	}
}

// collect takes the news of all children that have any, and reports whether any child is left.
func (s *supervisor) collect() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	wasRunning := s.job.pid != 0
	var hasChildren bool
	for pid := -1; pid != 0; {
		var status unix.WaitStatus
		var err error
		pid, err = unix.Wait4(-1, &status, unix.WNOHANG|unix.WUNTRACED|unix.WCONTINUED|unix.WALL, nil)
		hasChildren = !errors.Is(err, unix.ECHILD)
		if !hasChildren {
			break
		}
		if pid > 0 && pid == s.job.pid {
			s.noteStatus(status)
		}
	}
	if wasRunning && s.job.pid == 0 {
		s.endCall(hasChildren)
	}
	return hasChildren
}

func (s *supervisor) noteStatus(status unix.WaitStatus) {
	if status.Stopped() {
		s.job.stoppedBy = status.StopSignal()
		s.front.send(message{kind: hasStopped, number: int(s.job.stoppedBy)})
		return
	}
	s.job.stoppedBy = 0
	if !status.Continued() {
		s.job.pid = 0
		s.job.status = status
		s.job.continueFront()
		return
	}
	// Whoever has continued the command has most likely continued the front too, which is about to say so.
	const delay = 200 * time.Millisecond
	time.AfterFunc(delay, func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.job.continueFront()
	})
}

func (s *supervisor) endCall(othersLiveOn bool) {
	s.judge.EndCall()
	s.reporter.endCall()
	m := message{kind: allHaveEnded, number: int(s.job.status)}
	if othersLiveOn {
		m.kind = hasEnded
	}
	s.front.send(m)
}

// continueFront does so if it is stopped, and the command is not.
func (j *job) continueFront() {
	if j.isFrontStopped && j.stoppedBy == 0 {
		j.signalFront(unix.SIGCONT)
	}
}

func (j *job) signalFront(signal unix.Signal) {
	if os.Getppid() == j.front { // Otherwise it has ended, and its number may be another's.
		_ = unix.Kill(j.front, signal)
	}
}

// obeyFront acts on the front's messages. If the front is killed, so is the command.
func (s *supervisor) obeyFront() {
	for isThere := true; isThere; {
		var m message
		m, isThere = s.front.receive()
		if !isThere {
			m = message{kind: signalToFront, number: int(unix.SIGKILL)}
		}
		if m.kind == readyToStop {
			s.collect() // The command may have just been continued.
		}
		s.mutex.Lock()
		s.obey(m)
		s.mutex.Unlock()
	}
}

func (s *supervisor) obey(m message) {
	j := &s.job
	signal := unix.Signal(m.number)
	isStopDue := signal == unix.SIGCONT && j.isStopPutOff
	if signal == unix.SIGCONT {
		j.isFrontStopped = false
		j.isStopPutOff = false
	}
	switch {
	case j.pid == 0:
		return
	case m.kind == readyToStop && j.isFrontStopped:
		j.isStopPutOff = true
	case m.kind == readyToStop && j.stoppedBy != 0:
		j.isFrontStopped = true
		j.signalFront(j.stoppedBy)
	case m.kind == readyToStop:
		s.front.send(message{kind: isRunning})
	case m.kind == signalToFront || j.hasLeftGroup():
		_ = unix.Kill(j.pid, signal) // It has not been waited for, so the number is still its own.
	case isStopDue && j.stoppedBy != 0:
		s.front.send(message{kind: hasStopped, number: int(j.stoppedBy)})
	}
}

func (j *job) hasLeftGroup() bool {
	group, err := unix.Getpgid(j.pid)
	return err == nil && group != j.group
}
