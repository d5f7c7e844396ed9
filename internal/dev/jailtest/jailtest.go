// Package jailtest runs a test that executes real commands inside a jail.
package jailtest

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const marker = "GUARDRAIL_TEST_JAILED"

// Options returns the options of bubblewrap that every jail has: an unprivileged user, no network,
// an empty environment and a read-only /usr. The caller's own options add the writable folders.
func Options(own ...string) []string {
	isolation := []string{
		"--unshare-all", "--die-with-parent", "--new-session", "--clearenv",
		"--uid", "1000",
		"--gid", "1000",
		"--proc", "/proc",
		"--dev", "/dev",
		"--ro-bind", "/usr", "/usr",
		"--symlink", "usr/bin", "/bin",
		"--symlink", "usr/sbin", "/sbin",
		"--symlink", "usr/lib", "/lib",
		"--symlink", "usr/lib64", "/lib64",
	}
	// Debian reaches programs such as awk through this folder. It comes last, or a caller's /etc would hide it.
	alternatives := []string{"--ro-bind-try", "/etc/alternatives", "/etc/alternatives"}
	return slices.Concat(isolation, own, alternatives)
}

// Enter reports whether the test is inside the jail, and should go on. Outside, it runs the
// test again in there: under [Options], with an empty /home and /tmp.
// own are further options. The test is skipped where bubblewrap is missing or refused.
func Enter(t *testing.T, own ...string) bool {
	t.Helper()
	if os.Getenv(marker) != "" {
		return true
	}
	options := Options(
		"--tmpfs", "/tmp",
		"--tmpfs", "/home",
		"--dir", "/home/dev",
		"--chdir", "/home/dev",
		"--setenv", "HOME", "/home/dev",
		"--setenv", "PATH", "/usr/bin:/bin",
		"--setenv", "LANG", "C.UTF-8",
		"--setenv", marker, "1",
	)
	if output, err := exec.Command("bwrap", append(options, "true")...).CombinedOutput(); err != nil {
		t.Skipf("needs a jail, and bubblewrap gives none: %v %s", err, output)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	options = append(options, own...)
	options = append(options, "--ro-bind", self, "/opt/test", "/opt/test", "-test.v", "-test.run", "^"+t.Name()+"$")
	output, err := exec.CommandContext(t.Context(), "bwrap", options...).CombinedOutput()
	switch {
	case err != nil:
		t.Errorf("in the jail: %v\n%s", err, output)
	case strings.Contains(string(output), "--- SKIP: "+t.Name()+" "):
		t.Skipf("in the jail:\n%s", output)
	default:
		t.Logf("in the jail:\n%s", output)
	}
	return false
}
