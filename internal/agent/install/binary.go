package install

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

// binary returns the path by which an entry should name the hook's program: guardrail-hook if it is
// beside this binary, and otherwise this binary. A link on the PATH is preferred to its target, which a
// package manager moves with each release.
func binary(m *machine.Machine) (string, error) {
	if hasHookProgram(m) {
		return installedProgram(m, machine.HookProgram, m.Sibling(machine.HookProgram))
	}
	return installedProgram(m, machine.MainProgram, m.Executable)
}

// installedProgram returns the lasting path of one of this installation's programs.
func installedProgram(m *machine.Machine, name, file string) (string, error) {
	if m.Executable == "" || strings.Contains(m.Executable, "/go-build") {
		return "", errors.New("this binary is a temporary one, and a hook that is missing blocks every call; " +
			"first run: " + hookconfig.InstallCommand(machine.HookProgram))
	}
	if isOnPath(m, name, file) {
		file = OnPath(m, name)
	}
	return file, CheckProgram(file)
}

// sharedProgram returns the name by which an entry that holds no path should name the hook's program.
func sharedProgram(m *machine.Machine) string {
	if hasHookProgram(m) && isOnPath(m, machine.HookProgram, m.Sibling(machine.HookProgram)) {
		return machine.HookProgram
	}
	return machine.MainProgram
}

// hasHookProgram reports whether guardrail-hook is beside this binary, and can be run.
func hasHookProgram(m *machine.Machine) bool {
	if m.Executable == "" {
		return false
	}
	_, err := hookconfig.FindProgram(m, "/", m.Sibling(machine.HookProgram))
	return err == nil
}

// isOnPath reports whether a name on the PATH leads to a file.
func isOnPath(m *machine.Machine, name, file string) bool {
	found := OnPath(m, name)
	return found != "" && m.Resolve(found) == m.Resolve(file)
}

// CheckProgram refuses a path of guardrail's binary that no agent's configuration can hold.
func CheckProgram(program string) error {
	if !utf8.ValidString(program) {
		return fmt.Errorf("the binary's path %q is not UTF-8, so JSON cannot hold it; move the binary", program)
	}
	return nil
}

// ownPrograms returns the names and paths by which an entry may start this installation's hook.
func ownPrograms(m *machine.Machine) []string {
	programs := []string{machine.MainProgram, machine.HookProgram}
	for _, file := range []string{
		m.Executable,
		m.Sibling(machine.HookProgram),
		OnPath(m, machine.MainProgram),
		OnPath(m, machine.HookProgram),
	} {
		if file != "" {
			programs = append(programs, m.Native(file))
		}
	}
	return programs
}

// systemBinaryNotes says what is wrong with a binary's place for an entry that all users get.
func systemBinaryNotes(m *machine.Machine, program string) []string {
	if !machine.Within(m.Home, m.Slashed(program)) {
		return nil
	}
	return []string{"The binary is in a home folder, where other users may not reach it and its owner can " +
		"replace it. Install from a system folder."}
}

// OnPath returns the program of a name that the PATH leads to, or "".
func OnPath(m *machine.Machine, program string) string {
	separator := ":"
	names := []string{program}
	if m.OS == "windows" {
		separator = ";"
		names = []string{program + ".exe", program + ".cmd"}
	}
	for dir := range strings.SplitSeq(m.Getenv("PATH"), separator) {
		for _, name := range names {
			file := path.Join(m.Slashed(dir), name)
			if path.IsAbs(file) && m.Exists(file) && !m.IsDir(file) {
				return file
			}
		}
	}
	return ""
}
