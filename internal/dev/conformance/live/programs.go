//go:build linux

package live

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// Programs builds guardrail for a test, and returns it with [Claude].
func Programs(t *testing.T) map[string]string {
	t.Helper()
	claude := Claude(t)
	programs := Build(t)
	programs["claude"] = claude
	return programs
}

// Claude returns the Claude Code that the variable GUARDRAIL_TEST_CLAUDE names.
func Claude(t *testing.T) string {
	t.Helper()
	claude := os.Getenv("GUARDRAIL_TEST_CLAUDE")
	if claude == "" {
		t.Fatal("set GUARDRAIL_TEST_CLAUDE to Claude Code's native executable")
	}
	return claude
}

// Build returns the binaries of guardrail by their names, for a test's jail.
func Build(t *testing.T) map[string]string {
	t.Helper()
	dir := t.TempDir()
	build := exec.Command("go", "build", "-o", dir, "github.com/guardrail/guardrail/cmd/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return map[string]string{
		machine.MainProgram: filepath.Join(dir, machine.MainProgram),
		machine.HookProgram: filepath.Join(dir, machine.HookProgram),
	}
}
