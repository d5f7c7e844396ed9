package shell_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

// In each of these, every command runs, and all its arguments can be known.
var powerShellLines = []string{
	`alpha a; beta b | alpha c && beta d`,
	`alpha 'b ''c''' "d ""e""" ‘f g’ “h i” j'k l'"m"`,
	"al`pha pus`h `\n -f \"a`tb\" `$x",
	`$X = 'push'; alpha $x "${x}!" '$x' $x/y "$($x)z"`,
	`& 'alpha' a; . beta b; $p = 'alpha'; & $p c; & (Get-Command beta) d`,
	`alpha (Write-Output a) "$(Write-Output b)" @('c', 'd') $null`,
	`$list = 'a', 'b c'; alpha $list; beta @list; alpha "$list"`,
	`$options = @{ name = 'x' }; alpha @options`,
	`[string]$name = '.e' + 'nv'; alpha $name ('a' + $name + 'b')`,
	`foreach ($x in 'a', 'b') { foreach ($y in @('c'; 'd')) { alpha $x $y } }`,
	`'a', 'b' | ForEach-Object { alpha $_ }; 'c' | % { beta $PSItem }; 'd' | foreach -Process { beta $_ }`,
	"alpha a # beta b\n<# beta c #> alpha d#e",
	"alpha @'\n$(beta) a\n'@ @\"\nb $(Write-Output c)\n\"@",
	`alpha a > out.txt 2>&1; $null = beta b *>> out.txt; [void](beta c)`,
	`& { alpha a }; $block = { beta b }; & $block; Invoke-Command { alpha c }`,
	`try { alpha a } finally { beta b }; if ($true) { alpha c }`,
	`function Go { alpha a }; Go`,
	`Invoke-Expression 'alpha a; beta b'; 'alpha c' | iex`,
	`Start-Process alpha -ArgumentList 'a', 'b' -Wait; Start-Process -Wait -FilePath beta 'c d'`,
	`$env:MODE = 'x'; alpha $env:MODE; sh -c 'beta $MODE'`,
	`alpha (Join-Path a b) --long=value -x --% $c d`,
	`'alpha a'; Write-Host beta b; alpha -f`,
	`pwsh -NoProfile -Command 'alpha a'; pwsh -nop -EncodedCommand YgBlAHQAYQAgAGIA; pwsh -c { alpha c }`,
}

func TestAgreesWithPowerShell(t *testing.T) {
	program, err := exec.LookPath("pwsh")
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		t.Skip("needs pwsh")
	}
	// A conda environment has the runtime two folders up, and other installations have it beside the program.
	root := filepath.Dir(filepath.Dir(program))
	options := []string{
		"--ro-bind", root, root,
		"--ro-bind", "/etc/passwd", "/etc/passwd", // It does not start without one.
		"--setenv", "PATH", filepath.Dir(program) + ":/usr/bin:/bin",
	}
	if !jailtest.Enter(t, options...) {
		return
	}
	stubs := recordingStubs(t)
	for _, line := range powerShellLines {
		home := t.TempDir()
		m := &machine.Machine{FS: machine.Disk{}, OS: "linux", Home: home}
		analysis := shell.AnalyzePowerShell(line, shell.Environment{Machine: m, Dir: home, Project: home})
		predicted := predictedCalls(analysis)
		ran := stubCalls(t, stubs, home, "pwsh", "-NoProfile", "-Command", line)
		if !slices.Equal(ran, predicted) || analysis.Err != nil {
			t.Errorf("%s\npwsh ran  %q\npredicted %q (%v)", line, ran, predicted, analysis.Err)
		}
	}
}
