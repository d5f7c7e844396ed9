//go:build linux && (amd64 || arm64)

package watch_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/guardrail/guardrail/internal/agent/watch"
)

// probe is this binary as a small program, for what no shell command does. It returns the exit status.
func probe(name string, args []string) int {
	var err error
	switch name {
	case "watch":
		return runWithOptions(args[0], args[1:])
	case "under-listener":
		err = execUnderFilter(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, unix.SYS_ACCT, unix.SECCOMP_RET_USER_NOTIF, args)
	case "without-readv":
		err = execUnderFilter(0, unix.SYS_PROCESS_VM_READV, unix.SECCOMP_RET_ERRNO|uint32(unix.EPERM), args)
	case "signals":
		printSignals()
	case "openat2":
		err = show(unix.Openat2(unix.AT_FDCWD, args[0], &unix.OpenHow{}))
	case "openat":
		dir, _ := unix.Open(args[0], unix.O_PATH, 0) // The next call fails too.
		err = show(unix.Openat(dir, args[1], unix.O_RDONLY, 0))
	case "hardened":
		must(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
		err = show(unix.Open(args[0], unix.O_RDONLY, 0))
	case "exchange":
		err = unix.Renameat2(unix.AT_FDCWD, args[0], unix.AT_FDCWD, args[1], unix.RENAME_EXCHANGE)
	case "truncate":
		err = unix.Truncate(args[0], 0)
	case "fexecve":
		file, _ := os.Open(args[0]) // The next call fails too.
		err = syscall.Exec(fmt.Sprint("/proc/self/fd/", file.Fd()), args[1:], os.Environ())
	case "tls":
		_, err = tls.Dial("tcp", args[0], &tls.Config{ServerName: args[1]})
	case "send":
		err = send(args[0], args[1], args[2:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func runWithOptions(encoded string, command []string) int {
	var options watch.Options
	must(json.Unmarshal([]byte(encoded), &options))
	options.Notice = func(err error) { fmt.Fprintln(os.Stderr, "notice:", err) }
	status, err := watch.Run(testMachine(), command, options)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	return status
}

func show(fd int, err error) error {
	if err == nil {
		_, err = os.NewFile(uintptr(fd), "").WriteTo(os.Stdout)
	}
	return err
}

// execUnderFilter starts a command under another program's filter, which is about one system call.
func execUnderFilter(flags uintptr, call, action uint32, command []string) error {
	runtime.LockOSThread()
	must(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: action},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	fd, _, errno := unix.Syscall(
		unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	_, _ = unix.FcntlInt(fd, unix.F_SETFD, 0) // A listener counts only while it is open.
	return syscall.Exec(command[0], command, os.Environ())
}

// printSignals prints a line for each signal, up to SIGUSR2.
func printSignals() {
	caught := make(chan os.Signal, 16)
	signal.Notify(caught, unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2, unix.SIGWINCH)
	fmt.Println("ready")
	for each := range caught {
		fmt.Println(unix.SignalName(each.(unix.Signal)))
		if each == unix.SIGUSR2 {
			return
		}
	}
}

// send writes each piece of a message by a call of its own. The pieces are quoted as in Go.
func send(network, address string, pieces []string) error {
	connection, err := net.Dial(network, address)
	for _, piece := range pieces {
		var text string
		_, scanErr := fmt.Sscanf(`"`+piece+`"`, "%q", &text)
		must(scanErr)
		if err == nil {
			_, err = connection.Write([]byte(text))
		}
	}
	return err
}
