package approve_test

import (
	"testing"

	"github.com/guardrail/guardrail/internal/config/settings"
)

func TestApprovesNothingThatSteersZsh(t *testing.T) {
	p := load(t, true)
	for _, command := range []string{
		"dirstack=/etc; ls", "cd +1; cat passwd", "cd -1; cat passwd", "cd -; ls",
		"test -t PATH=1; ls", "[ -t 1 -o -t PATH=1 ]; ls",
	} {
		if approves(p, settings.Default, "pwd\n"+command) {
			t.Errorf("approved: %s", command)
		}
	}
}

func TestApprovesNothingThatZshReadsDifferently(t *testing.T) {
	inBash := load(t, true)
	inZsh := load(t, true)
	inZsh.Machine.Env = append(inZsh.Machine.Env, "SHELL=/bin/zsh")
	for command, isAlike := range map[string]bool{
		`f='src/a.go src/b.go'; wc $f`:        false,
		`f='src/*.go'; wc $f`:                 false,
		`f=src/a.go; wc $f "$f"`:              true,
		`for f in src/*.go; do wc "$f"; done`: true,
		`ls "$(pwd)/src"; ls $PWD`:            true,
	} {
		if !approves(inBash, settings.Default, command) {
			t.Errorf("not approved in Bash: %s", command)
		}
		if got := approves(inZsh, settings.Default, command); got != isAlike {
			t.Errorf("%s: approved in zsh is %v", command, got)
		}
	}
}
