//go:build linux && (amd64 || arm64)

package seccomp

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Start installs a filter on a thread of its own, and calls fork there, so that the process which fork
// starts is under the filter and the rest of this process is not. serve gets a goroutine of its own
// before that, since the new process's exec is the first call that is trapped.
//
// fork must open no file. An error means that nothing has been started.
func Start(traps Traps, serve func(*Listener), fork func()) error {
	processes, err := findProcesses()
	if err != nil {
		return err
	}
	if err := checkKernel(); err != nil {
		return err
	}
	defer keepRunningDuringFork()()
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // The thread stays locked, so it ends with this goroutine.
		fd, err := install(traps.program())
		if err == nil {
			go serve(newListener(fd, processes))
			fork()
		}
		done <- err
	}()
	return <-done
}

// keepRunningDuringFork returns the function that undoes it. Go's fork holds its thread and its processor
// until the exec is answered. So serve needs another processor, and a collection, which waits for every
// thread to stop, would wait for ever.
func keepRunningDuringFork() (undo func()) {
	if runtime.GOMAXPROCS(0) < 2 {
		runtime.GOMAXPROCS(2)
	}
	limit := debug.SetMemoryLimit(math.MaxInt64)
	percent := debug.SetGCPercent(-1)
	return func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}

// checkKernel finds the causes for which a filter could be installed, and its calls then not be read.
func checkKernel() error {
	// This call came one release after the answer "continue", which cannot be tried beforehand.
	fd, err := unix.Openat2(unix.AT_FDCWD, "/", &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC})
	if err != nil {
		return fmt.Errorf("it needs openat2, of Linux 5.6 or later: %w", err)
	}
	_ = unix.Close(fd)
	const adminOnly = 2
	const nobody = 3
	text, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // Not every kernel has Yama.
	scope, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if scope >= nobody || (scope == adminOnly && os.Geteuid() != 0) {
		return fmt.Errorf("kernel.yama.ptrace_scope is %d, so no process may look into its children", scope)
	}
	return nil
}

// install puts the calling thread under a filter, and returns the descriptor of its listener.
func install(program code) (int, error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("the kernel refuses no_new_privs: %w", err)
	}
	// Some kernels would otherwise slow every filtered program down, against speculation by the processor.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, err := setFilter(program, flags|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) {
		fd, err = setFilter(program, flags) // Before Linux 5.19 a signal can interrupt a call that is being judged.
	}
	if errors.Is(err, unix.EBUSY) {
		return 0, errors.New("another program already listens to this process's system calls, and Linux allows one")
	}
	if err != nil {
		return 0, fmt.Errorf("the kernel refuses a seccomp listener: %w", err)
	}
	return fd, nil
}

func setFilter(program code, flags uintptr) (int, error) {
	header := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	fd, _, errno := unix.Syscall(
		unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&header)))
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}
