package jailtest

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ExecUnderListener replaces this process with a command that has a seccomp listener already, as under
// WSL2 or a sandbox's monitor. The filter itself allows every call.
func ExecUnderListener(argv []string) error {
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	program := unix.SockFprog{Len: 1, Filter: &allow}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP,
		unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 && errno != unix.EBUSY {
		return errno
	}
	// A listener counts only while it is open, so the command inherits it.
	if errno == 0 {
		if _, err := unix.FcntlInt(listener, unix.F_DUPFD, 100); err != nil {
			return err
		}
	}
	return unix.Exec(argv[0], argv, os.Environ())
}
