//go:build linux && (amd64 || arm64)

package watch

import (
	"math"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// witness tells a signal to the front from one to its whole process group, which the command has had too.
// Many programs take a second Ctrl-C as an order to quit at once, and no signal says whom it was sent to.
//
// It is a fork of the front that stays in the group, blocks every signal, and says which ones wait for it.
// The kernel signals a group's newest members first, so it has a signal before the front does.
type witness struct {
	pid    int // 0 if there is none, and then every signal is passed on
	socket int
}

func startWitness() *witness {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return &witness{}
	}
	defer unix.Close(pair[1])
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, before unix.Sigset_t
	all.Val[0] = math.MaxUint64
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before) // It fails only for bad arguments.
	pid := forkWitness(uintptr(pair[1]), uintptr(pair[0]))
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
	return &witness{pid: pid, socket: pair[0]}
}

// forkWitness returns the new process, or 0. That process has no Go runtime, so it makes only raw system
// calls. For each signal's number that it reads it writes 1 or 0, and it ends with the front.
//
//go:nosplit
//go:norace
func forkWitness(socket, frontsEnd uintptr) int {
	pid, _, errno := syscall.RawSyscall6(unix.SYS_CLONE, uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0)
	if errno != 0 {
		return 0
	}
	if pid != 0 {
		return int(pid)
	}
	_, _, _ = syscall.RawSyscall(unix.SYS_CLOSE, frontsEnd, 0, 0)
	// Before Linux 5.9 these fail, and the descriptors stay open for as long as the front lives.
	_, _, _ = syscall.RawSyscall(unix.SYS_CLOSE_RANGE, 0, socket-1, 0)
	_, _, _ = syscall.RawSyscall(unix.SYS_CLOSE_RANGE, socket+1, math.MaxUint32, 0)
	for {
		var number byte
		n, _, _ := syscall.RawSyscall(unix.SYS_READ, socket, uintptr(unsafe.Pointer(&number)), 1)
		if n != 1 {
			_, _, _ = syscall.RawSyscall(unix.SYS_EXIT_GROUP, 0, 0, 0)
		}
		set := uint64(1) << (number - 1)
		var noWait unix.Timespec
		_, _, errno := syscall.RawSyscall6(unix.SYS_RT_SIGTIMEDWAIT,
			uintptr(unsafe.Pointer(&set)), 0, uintptr(unsafe.Pointer(&noWait)), signalSetSize, 0, 0)
		var hasHad byte
		if errno == 0 {
			hasHad = 1
		}
		_, _, _ = syscall.RawSyscall(unix.SYS_WRITE, socket, uintptr(unsafe.Pointer(&hasHad)), 1)
	}
}

// hasHad reports whether the witness has had a signal since it was last asked about it.
func (w *witness) hasHad(signal unix.Signal) bool {
	if w.pid == 0 {
		return false
	}
	data := []byte{byte(signal)}
	if _, err := unix.Write(w.socket, data); err != nil {
		return false
	}
	n, _ := unix.Read(w.socket, data)
	return n == 1 && data[0] == 1
}

func (w *witness) stop() {
	if w.pid == 0 {
		return
	}
	_ = unix.Kill(w.pid, unix.SIGKILL) // It is a child that nobody has waited for, so the number is still its own.
	_, _ = unix.Wait4(w.pid, nil, 0, nil)
	_ = unix.Close(w.socket)
	w.pid = 0
}
