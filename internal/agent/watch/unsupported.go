//go:build !linux || !(amd64 || arm64)

package watch

import (
	"runtime"

	"github.com/guardrail/guardrail/internal/base/machine"
)

func runWatched(*machine.Machine, []string, Options) (int, error) {
	cause := "it needs Linux on amd64 or arm64, and this is " + runtime.GOOS + " on " + runtime.GOARCH
	return StatusFailed, &UnavailableError{Cause: cause}
}

// InForce reports whether this process is being watched.
func InForce() bool { return false }

// Supervise is the supervisor's whole life. It returns the exit status.
func Supervise(*machine.Machine, []string) int { return StatusFailed }
