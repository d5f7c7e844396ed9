//go:build linux && packages

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

// These tests fetch nfpm, and need dpkg, rpm and bubblewrap.

func output(t *testing.T, argv ...string) string {
	t.Helper()
	text, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", argv[0], err, text)
	}
	return string(text)
}

func TestEachPackageHoldsBothPrograms(t *testing.T) {
	packages, err := linuxPackages("1.2.3-rc.1", "arm64", contents(t))
	check(t, err)
	again, err := linuxPackages("1.2.3-rc.1", "arm64", contents(t))
	check(t, err)
	if !reflect.DeepEqual(packages, again) {
		t.Error("two builds differ")
	}
	dir := t.TempDir()
	check(t, writeAll(dir, packages))
	name := filepath.Join(dir, "guardrail_1.2.3-rc.1_arm64")
	// To each tool, these versions are older than 1.2.3.
	for want, listing := range map[string]string{
		"Version: 1.2.3~rc.1": output(t, "dpkg-deb", "--field", name+".deb") + output(t, "dpkg-deb", "-c", name+".deb"),
		": 1.2.3~rc.1":        output(t, "rpm", "--dbpath", dir, "-qilvp", name+".rpm"),
		"pkgver = 1.2.3_rc": output(t, "tar", "-xzOif", name+".apk", ".PKGINFO") +
			output(t, "tar", "-tzvif", name+".apk"),
	} {
		for _, text := range []string{
			want,
			"usr/bin/guardrail\n",
			"usr/bin/guardrail-hook\n",
			"usr/local/bin/guardrail-hook -> ../../bin/guardrail-hook\n",
			"usr/share/doc/guardrail/copyright\n",
			"usr/share/bash-completion/completions/guardrail\n",
			"usr/share/man/man1/guardrail-managed-sync.1.gz\n",
		} {
			if !strings.Contains(listing, text) {
				t.Errorf("no %q in:\n%s", text, listing)
			}
		}
	}
}

// firstSteps is what a new user does, on a machine that has Claude Code's state file and no checkout of guardrail.
const firstSteps = `
	echo '{}' >~/.claude.json
	mkdir ~/shop && cd ~/shop && git init -q
	echo KEY=1 >.env
	guardrail init
	guardrail test
	guardrail install
	grep -r guardrail-hook ~/.claude
	guardrail doctor | grep '^Protected: claude'
	guardrail run -- ls
	guardrail run -- sh -c 'cat .env' 2>&1 | grep -F 'Read(.env)'`

func takeFirstSteps(t *testing.T, root, bin string) {
	t.Helper()
	jail := jailtest.Options(
		"--tmpfs", "/tmp",
		"--tmpfs", "/home/dev",
		"--ro-bind", root, "/opt/root",
		"--setenv", "HOME", "/home/dev",
		"--setenv", "PATH", "/opt/root/"+bin+":/usr/bin",
	)
	output(t, append(append([]string{"bwrap"}, jail...), "sh", "-ex", "-c", firstSteps)...)
}

func TestTheInstalledDebianPackageWorks(t *testing.T) {
	dist := t.TempDir()
	check(t, release("v1.2.3", dist, "linux/"+runtime.GOARCH))
	root := t.TempDir()
	deb := filepath.Join(dist, "guardrail_1.2.3_"+runtime.GOARCH+".deb")
	output(t, "dpkg", "--root="+root, "--log="+os.DevNull, "--force-not-root", "--force-bad-path", "--install", deb)
	takeFirstSteps(t, root, "usr/local/bin")
}

func TestWhatGoInstallsWorks(t *testing.T) {
	root := t.TempDir()
	_, err := goTool([]string{"CGO_ENABLED=0", "GOBIN=" + root + "/bin"}, "install", commands)
	check(t, err)
	takeFirstSteps(t, root, "bin")
}
