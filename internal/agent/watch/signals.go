//go:build linux && (amd64 || arm64)

package watch

import (
	"os"
	"os/signal"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// forwarded are the signals that one process sends to another. The rest come from the kernel, or are Go's own.
var forwarded = []unix.Signal{
	unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGABRT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM,
	unix.SIGWINCH, unix.SIGTSTP, unix.SIGCONT,
}

// forwarder passes the front's signals to the supervisor, which passes them to the command.
type forwarder struct {
	channel
	supervisor int
	witness    *witness
	caught     chan os.Signal

	mutex sync.Mutex
	// stopAction is what SIGTSTP did before the front got ready to be stopped by it, or nil.
	stopAction *action
	// groupContinued is when the whole group was last continued.
	groupContinued time.Time
	// isContinueDue is set if the witness has told of a SIGCONT that the front has yet to catch.
	isContinueDue bool
}

// catchSignals holds the signals back until [forwarder.run].
func catchSignals(c channel, supervisor int) *forwarder {
	f := &forwarder{channel: c, supervisor: supervisor, witness: startWitness(), caught: make(chan os.Signal, 64)}
	for _, each := range forwarded {
		signal.Notify(f.caught, each)
	}
	return f
}

func (f *forwarder) run() {
	for caught := range f.caught {
		f.forward(caught.(unix.Signal))
	}
}

func (f *forwarder) forward(caught unix.Signal) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if caught == unix.SIGCONT {
		f.catchStops()
	}
	if caught == unix.SIGTSTP {
		_ = unix.Kill(f.supervisor, unix.SIGCONT) // It has stopped too, if it had yet to leave the group.
	}
	m := message{kind: signalToFront, number: int(caught)}
	if f.hasGroupHad(caught) {
		m.kind = signalToGroup
	}
	f.send(m)
}

func (f *forwarder) hasGroupHad(caught unix.Signal) bool {
	const moment = 200 * time.Millisecond
	hasHad := f.witness.hasHad(caught)
	if caught == unix.SIGCONT && (hasHad || f.isContinueDue) {
		f.groupContinued = time.Now()
		f.isContinueDue = false
		return true
	}
	if caught != unix.SIGTSTP || hasHad {
		return hasHad
	}
	// SIGCONT wipes out a SIGTSTP that waits, and the front may have been stopped before it could ask.
	f.isContinueDue = f.witness.hasHad(unix.SIGCONT)
	return f.isContinueDue || time.Since(f.groupContinued) < moment
}

// prepareToStop lets the supervisor stop the front by the signal that has stopped the command. Only the
// supervisor knows whether the command has been continued since.
func (f *forwarder) prepareToStop(by unix.Signal) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if by == unix.SIGTSTP && f.stopAction == nil {
		f.stopAction = setAction(by, &action{})
	}
	f.send(message{kind: readyToStop})
}

// keepRunning undoes prepareToStop.
func (f *forwarder) keepRunning() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.catchStops()
}

func (f *forwarder) catchStops() {
	if f.stopAction != nil {
		setAction(unix.SIGTSTP, f.stopAction)
		f.stopAction = nil
	}
}

// close may be called twice.
func (f *forwarder) close() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.witness.stop()
}

// action is the kernel's description of what a signal does. The zero value is the default, which Go's
// own package cannot bring back.
type action [4]uint64

const signalSetSize = 8

// setAction returns the old action.
func setAction(of unix.Signal, next *action) *action {
	var old action
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION,
		uintptr(of), uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(&old)), signalSetSize, 0, 0)
	return &old
}

// dieBy ends this process by a signal.
func dieBy(fatal unix.Signal) {
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // A core dump would replace the command's.
	setAction(fatal, &action{})
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{}, nil)
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), fatal)
}
