//go:build linux && (amd64 || arm64)

package seccomp

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// Traps says what a filter traps besides programs that start and files that change.
type Traps struct {
	// Reads are the opens that only read.
	Reads bool
	// Network is each connection, and each write to a descriptor above 2.
	Network bool
	// AllowUnseen lets a program use what no filter can look into: io_uring, and the calls of another
	// processor such as i386. Otherwise those fail as on a kernel that lacks them.
	AllowUnseen bool
}

// The filter answers a prctl with this option, which Linux does not have, by an error that Linux does not have.
const (
	probeOption = 0x67726c77
	probeAnswer = unix.Errno(3021)
)

// InForce reports whether this process is under a filter of this package.
func InForce() bool { return errors.Is(unix.Prctl(probeOption, 0, 0, 0, 0), probeAnswer) }

// These are places in the kernel's description of a call.
const (
	numberOffset       = 0
	architectureOffset = 4
	argumentsOffset    = 16
)

// firstForeignNumber is where the calls of the x32 interface start, which shares the architecture of amd64.
const firstForeignNumber = 0x40000000

// code is a piece of a BPF program.
type code = []unix.SockFilter

func load(offset int) code {
	return code{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)}}
}

// loadArgument loads the low half of an argument, counted from 1.
func loadArgument(place int) code { return load(argumentsOffset + 8*(place-1)) }

func answer(action uint32) code { return code{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func fail(errno unix.Errno) code { return answer(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

func allow() code { return answer(unix.SECCOMP_RET_ALLOW) }

func trap() code { return answer(unix.SECCOMP_RET_USER_NOTIF) }

// when runs a body if the loaded value passes a test. Every body ends with an answer.
func when(test uint16, value uint32, body code) code {
	return append(code{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body...)
}

// unless is the opposite of [when].
func unless(test uint16, value uint32, body code) code {
	return append(code{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: uint8(len(body))}}, body...)
}

// program returns the filter.
func (t Traps) program() code {
	unseen := fail(unix.ENOSYS)
	if t.AllowUnseen {
		unseen = allow()
	}
	program := slices.Concat(
		load(architectureOffset),
		unless(unix.BPF_JEQ, architecture, unseen),
		load(numberOffset),
		when(unix.BPF_JGE, firstForeignNumber, unseen),
		when(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, unseen),
	)
	for _, call := range slices.Concat(sharedCalls, ownCalls) {
		if t.Network || !call.kind.usesNetwork() {
			program = append(program, when(unix.BPF_JEQ, call.number, t.decide(call))...)
		}
	}
	return append(program, allow()...)
}

// decide returns the code for one call, which lets those pass whose arguments show them to be of no interest.
func (t Traps) decide(call layout) code {
	switch call.kind {
	case Open:
		return t.decideOpen(call)
	case Write, WriteVector:
		return slices.Concat(loadArgument(1), unless(unix.BPF_JGT, uint32(unix.Stderr), allow()), trap())
	case Harden:
		return slices.Concat(
			loadArgument(1),
			when(unix.BPF_JEQ, probeOption, fail(probeAnswer)),
			unless(unix.BPF_JEQ, unix.PR_SET_DUMPABLE, allow()),
			loadArgument(2),
			unless(unix.BPF_JEQ, 0, allow()),
			trap(),
		)
	}
	return trap()
}

// OpensNoFile are the flags of an open that gives no access to the content of a named file.
const OpensNoFile = unix.O_DIRECTORY | unix.O_PATH

func (t Traps) decideOpen(call layout) code {
	const changes = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC
	body := slices.Concat(loadArgument(call.flags), when(unix.BPF_JSET, OpensNoFile, allow()))
	if !t.Reads {
		body = append(body, unless(unix.BPF_JSET, changes, allow())...)
	}
	return append(body, trap()...)
}
