//go:build linux && (amd64 || arm64)

package seccomp

import "golang.org/x/sys/unix"

// Kind is what a system call does.
type Kind uint8

// The kinds of call that are trapped.
const (
	Exec    Kind = iota + 1
	Open         // with its flags in an argument
	OpenHow      // with its flags in memory
	Create       // creat, which is an Open with fixed flags
	Truncate
	Chmod
	Remove
	Rename
	Link
	Symlink
	MakeFolder
	MakeNode

	Connect
	Write       // a buffer and its length
	WriteVector // a list of buffers and its length
	SendTo      // a buffer, its length, and perhaps an address
	SendMessage // a message header, or a list that starts with one

	Harden     // the caller closes its memory to other processes
	ChangeView // some process may see other files from now on
)

func (k Kind) usesNetwork() bool { return k >= Connect && k <= SendMessage }

// layout says where a call has its arguments. They are counted from 1, and 0 is one that the call lacks.
type layout struct {
	number uint32
	kind   Kind
	// The path, and the descriptor of the folder that it is relative to.
	dir, name int
	// The second path of a call that has two.
	otherDir, otherName int
	flags               int
}

// sharedCalls are those that every processor has.
var sharedCalls = []layout{
	{number: unix.SYS_OPENAT, kind: Open, dir: 1, name: 2, flags: 3},
	{number: unix.SYS_OPENAT2, kind: OpenHow, dir: 1, name: 2},
	{number: unix.SYS_EXECVE, kind: Exec, name: 1},
	{number: unix.SYS_EXECVEAT, kind: Exec, dir: 1, name: 2, flags: 5},
	{number: unix.SYS_TRUNCATE, kind: Truncate, name: 1},
	{number: unix.SYS_FCHMODAT, kind: Chmod, dir: 1, name: 2},
	{number: unix.SYS_FCHMODAT2, kind: Chmod, dir: 1, name: 2, flags: 4},
	{number: unix.SYS_UNLINKAT, kind: Remove, dir: 1, name: 2},
	{number: unix.SYS_RENAMEAT, kind: Rename, dir: 1, name: 2, otherDir: 3, otherName: 4},
	{number: unix.SYS_RENAMEAT2, kind: Rename, dir: 1, name: 2, otherDir: 3, otherName: 4, flags: 5},
	{number: unix.SYS_LINKAT, kind: Link, dir: 1, name: 2, otherDir: 3, otherName: 4, flags: 5},
	{number: unix.SYS_SYMLINKAT, kind: Symlink, dir: 2, name: 3},
	{number: unix.SYS_MKDIRAT, kind: MakeFolder, dir: 1, name: 2},
	{number: unix.SYS_MKNODAT, kind: MakeNode, dir: 1, name: 2},

	{number: unix.SYS_CONNECT, kind: Connect},
	{number: unix.SYS_WRITE, kind: Write},
	{number: unix.SYS_WRITEV, kind: WriteVector},
	{number: unix.SYS_SENDTO, kind: SendTo},
	{number: unix.SYS_SENDMSG, kind: SendMessage},
	{number: unix.SYS_SENDMMSG, kind: SendMessage},

	{number: unix.SYS_PRCTL, kind: Harden},
	{number: unix.SYS_CHROOT, kind: ChangeView},
	{number: unix.SYS_PIVOT_ROOT, kind: ChangeView},
	{number: unix.SYS_MOUNT, kind: ChangeView},
	{number: unix.SYS_MOVE_MOUNT, kind: ChangeView},
	{number: unix.SYS_SETNS, kind: ChangeView},
}

func layoutOf(number uint32) *layout {
	for _, calls := range [...][]layout{sharedCalls, ownCalls} {
		for i := range calls {
			if calls[i].number == number {
				return &calls[i]
			}
		}
	}
	return nil
}

// Call is a trapped system call.
type Call struct {
	*layout
	id     uint64
	thread int
	args   [6]uint64
}

// Name is a path in the caller's memory.
type Name struct {
	dir     int32
	address uint64
}

// Kind returns what the call does.
func (c *Call) Kind() Kind { return c.kind }

// Name returns the call's first path. For a symlink it is the link that is made.
func (c *Call) Name() Name { return c.nameAt(c.dir, c.name) }

// OtherName returns the new path of a rename or a hard link.
func (c *Call) OtherName() Name { return c.nameAt(c.otherDir, c.otherName) }

func (c *Call) nameAt(dir, name int) Name {
	found := Name{dir: unix.AT_FDCWD, address: c.args[name-1]}
	if dir != 0 {
		found.dir = int32(c.args[dir-1])
	}
	return found
}

// Flags returns the call's flags, or 0 if it takes none. See [Thread.OpenFlags] for those of an open.
func (c *Call) Flags() int {
	if c.flags == 0 {
		return 0
	}
	return int(int32(c.args[c.flags-1]))
}
