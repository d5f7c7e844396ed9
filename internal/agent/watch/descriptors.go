//go:build linux && (amd64 || arm64)

package watch

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// releaseDescriptors gives up what this process has inherited, once the command has it. Otherwise a pipe
// that the command closes would stay open. The standard streams that are named become /dev/null.
func releaseDescriptors(streams ...int) {
	// With an error a descriptor is merely held for longer.
	if null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
		for _, stream := range streams {
			_ = unix.Dup3(null, stream, 0)
		}
		_ = unix.Close(null)
	}
	entries, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		isInherited := err == nil && flags&unix.FD_CLOEXEC == 0 // Go opens all of its own with that flag.
		if fd > unix.Stderr && isInherited {
			_ = unix.Close(fd)
		}
	}
}
