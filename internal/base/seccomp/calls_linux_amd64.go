package seccomp

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_X86_64

// ownCalls are the older calls that newer processors lack.
var ownCalls = []layout{
	{number: unix.SYS_OPEN, kind: Open, name: 1, flags: 2},
	{number: unix.SYS_CREAT, kind: Create, name: 1},
	{number: unix.SYS_CHMOD, kind: Chmod, name: 1},
	{number: unix.SYS_UNLINK, kind: Remove, name: 1},
	{number: unix.SYS_RMDIR, kind: Remove, name: 1},
	{number: unix.SYS_RENAME, kind: Rename, name: 1, otherName: 2},
	{number: unix.SYS_LINK, kind: Link, name: 1, otherName: 2},
	{number: unix.SYS_SYMLINK, kind: Symlink, name: 2},
	{number: unix.SYS_MKDIR, kind: MakeFolder, name: 1},
	{number: unix.SYS_MKNOD, kind: MakeNode, name: 1},
}
