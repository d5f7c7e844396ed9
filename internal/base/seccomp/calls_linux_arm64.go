package seccomp

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_AARCH64

// ownCalls is empty: this processor has only the calls that take a folder's descriptor.
var ownCalls []layout
