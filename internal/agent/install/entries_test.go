package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

// Copilot and VS Code drop an entry's args, and on Windows run its line in PowerShell.
func TestAProjectsEntryRunsTheHookInEveryShell(t *testing.T) {
	for _, goos := range []string{"linux", "windows"} {
		entry := newClaudeHandler(goos, "guardrail", Setup{Scope: rule.Project, HookOptions: approve})
		if entry.Args != nil || hookconfig.ParseOwn(entry.Command, nil) == nil {
			t.Errorf("%s: the command alone is not the hook: %+v", goos, entry)
		}
		if entry.PowerShell != "guardrail hook --approve; if (-not $?) { exit 2 }" {
			t.Errorf("%s: PowerShell gets %q", goos, entry.PowerShell)
		}
	}
	setup := Setup{Scope: rule.Project}
	if newClaudeHandler("windows", "guardrail", setup).Bash != newClaudeHandler("linux", "guardrail", setup).Command {
		t.Error("a colleague on Linux does not get the line that fails closed")
	}
	observing := newClaudeHandler("linux", "guardrail", Setup{Scope: rule.Project, HookOptions: observe})
	if observing.Bash != "guardrail hook --observe || exit 0" {
		t.Errorf("Copilot blocks on any other status, and gets %q", observing.Bash)
	}
	local := newClaudeHandler("windows", `C:\Jo Kim\guardrail.exe`, Setup{Scope: rule.Local})
	if !strings.HasPrefix(local.PowerShell, "& 'C:/Jo Kim/guardrail.exe' hook;") {
		t.Errorf("local: PowerShell gets %q", local.PowerShell)
	}
}

func TestPowerShellLinesFailClosedUnlessTheyObserve(t *testing.T) {
	pwsh, err := exec.LookPath("pwsh")
	if err != nil || filepath.Separator != '/' {
		t.Skip("it needs pwsh, and a shell script for a program")
	}
	program := filepath.Join(t.TempDir(), "it's Jo’s $here")
	if err := os.WriteFile(program, []byte("#!/bin/sh\nread status\nexit $status\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		program, input string
		observes       bool
		want           int
	}{
		{program, "0", false, 0},
		{program, "2", false, 2},
		{program, "1", false, 2},
		{program + " not", "0", false, 2},
		{program + " not", "0", true, 0},
	} {
		hook := hookconfig.OwnHook{Program: c.program}
		hook.Observe = c.observes
		line := launch{OwnHook: hook, windows: true}.powerShell()
		command := exec.Command(pwsh, "-NoProfile", "-Command", line)
		command.Env = []string{"HOME=" + t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"}
		command.Stdin = strings.NewReader(c.input + "\n")
		said, _ := command.CombinedOutput()
		if command.ProcessState.ExitCode() != c.want {
			t.Errorf("%+v: %v, %s", c, command.ProcessState, said)
		}
	}
}

func scopesOf(agent *Agent) []rule.Scope {
	if agent.Name == "claude" {
		return []rule.Scope{rule.User, rule.Project, rule.Local, rule.Managed}
	}
	return []rule.Scope{rule.User, rule.Managed}
}

func TestAnEntryOfARenamedBinaryIsFoundAndRemoved(t *testing.T) {
	for goos, program := range map[string]string{"linux": "/opt/my tools/gr-1.2", "windows": "/c/My Tools/gr-1.2.exe"} {
		with := func(content files) *machine.Machine {
			m := project(content)
			m.OS = goos
			m.Executable = program
			return m
		}
		for _, agent := range All() {
			for _, scope := range scopesOf(agent) {
				installed := applied(t, nil)(agent.Install(with(nil), Setup{Scope: scope, HookOptions: observe}))
				again := Setup{Scope: scope, HookOptions: noLog}
				installed = applied(t, installed)(agent.Install(with(installed), again))
				entries := agent.Entries(with(installed))
				if len(entries) != 1 || entries[0].Hook.OnlySwitches() != noLog {
					t.Errorf("%s, %s, %s: entries %+v in %v", goos, agent.Name, scope, entries, installed)
				}
				left := applied(t, installed)(agent.Uninstall(with(installed), scope))
				if len(left) > 0 {
					t.Errorf("%s, %s, %s: uninstall leaves %v", goos, agent.Name, scope, left)
				}
			}
		}
	}
}

func TestCopilotsEntryInExecFormIsOursUnderAnyName(t *testing.T) {
	for args, want := range map[string]int{
		`"hook", "--host", "copilot", "--observe"`: 1,
		`"hook", "--host", "example.com"`:          0,
		`"hook", "--host", "copilot", "--loudly"`:  0,
		`"hook"`: 0,
	} {
		text := `{"hooks": {"preToolUse": [{"exec": "C:\\bin\\gr.exe", "args": [` + args + `]}]}}`
		entries := copilot.Entries(project(files{"~/.copilot/hooks/guardrail.json": text}))
		if len(entries) != want {
			t.Errorf("%s: got %+v", args, entries)
		}
	}
}

func TestABinaryPathThatIsNotUTF8IsRefused(t *testing.T) {
	for _, agent := range All() {
		installed := applied(t, nil)(agent.Install(project(nil), Setup{Scope: rule.User}))
		for _, content := range []files{nil, installed} {
			m := project(content)
			m.Executable = "/opt/caf\xe9/guardrail"
			_, err := agent.Install(m, Setup{Scope: rule.User})
			if err == nil || !strings.Contains(err.Error(), "not UTF-8") {
				t.Errorf("%s: got %v", agent.Name, err)
			}
		}
	}
	// doctor compares entries with the one for its own path, whatever that is.
	if ClaudeHandler("linux", "/opt/caf\xe9/guardrail", Setup{Scope: rule.User}).Get("command") == nil {
		t.Error("the handler has no command")
	}
}
