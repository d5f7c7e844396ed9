package shell_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

// zshLines run only the stubs alpha and beta, on every branch that they have.
var zshLines = []string{
	`alpha a\ b 'c d' "e\"f\g" '' $'\t' ~/x "~" {a,b}{1..2} a=b -x`,
	`x='a  b'; alpha $x "$x" p$x"q" $=x ${=x} p${=x}q "${=x}" ${==x}; e=; beta $e "$e" ''$e`,
	`x='a b'; setopt sh_word_split; alpha $x; unsetopt SHWORDSPLIT; beta $x; set -y; alpha 1 $x`,
	`x='a b'; emulate sh -c 'alpha $x'; beta $x; emulate -L sh; alpha 1 $x`,
	`IFS=:; x=a:b; alpha $x $=x $(echo c:d)`,
	`alpha $(echo 'a b') "$(echo 'a b')" x$(echo ' a ')y $(echo '*')`,
	`a=(1 '2 3' '' 4); alpha $a "$a" "${a[@]}" "$a[@]" x${a}y`,
	`a=(1 '2 3' '' 4); beta $a[1] ${a[2]} $a[-1] $a[1,2] $a[9] $#a "$a[1,2]"`,
	`a=(one); s=one; i=2; alpha $a[1] $s[1] $s[2,-1] $s[i] $s[$i] $#s ${a[1][2]}`,
	`a=(one); s=one; a+=two; beta $a ${a:1} ${s:1:1}`,
	`a=(x y); alpha ${^a}.c p$^a{1,2}; set -A b 1 2; beta $b[2]; e=(); beta $e "$e" "${e[@]}"`,
	`set -- a 'b c' d; alpha $1 $2 $@ "$@" "$*" $argv[2] $@[2,-1] "${@:2}"`,
	`f=d/n.tar.gz; alpha $f:h $f:t $f:r $f:e $f:t:r ${f:r:r} "$f:h/x" $f:u $f:s/n/m/ ${f:gs/./-} $f:x1 $f:/a`,
	`f=/a/b/c/; alpha $f:h $f:t ${f:h2} ${${f:h}:t}`,
	`g=.env.example; beta $g:r ${g:h} $g:a ${g:A:h}; i=App; beta $i:latest`,
	`x=a,b,,c; alpha ${(s:,:)x} "${(@s:,:)x}" ${(j:-:)${(s:,:)x}} ${(U)x} ${${(s/,/)x}[2]}`,
	`beta "${(f)$(print -l 1 2)}"`,
	`a=(b a b); alpha ${(u)a} ${(o)a} ${(O)a} ${(Oa)a} "${(j:+:)a}" ${a:#b} ${(M)a:#b} ${a/b/c} ${a%a}`,
	`n=v; v=w; alpha ${(P)n} ${:-x} ${${v}:-y} ${(L):-AB}; c='beta "a b" c'; ${(Q)${(z)c}}`,
	`x='$(alpha a)'; : ${(e)x}; f=a; : ${f:s/a/$(beta b)/}`,
	`p='*.txt'; alpha $p $~p ${~p}; q='~/x'; beta $~q; d=$PWD/sub; beta ~d/c`,
	`alpha *(.) ; beta *(/); alpha 1 *(D.); beta 1 *.txt(N) a.txt(.) *.txt(:r) sub/*(.:t)`,
	`alpha (a|b).txt; beta **/*.txt; alpha 1 ***/c.*; beta 1 v<1-9>; noglob alpha 2 *.txt`,
	`setopt extended_glob; alpha ^*.txt; beta *.txt~a*; alpha 1 *.txt(#q.)`,
	`setopt globdots; alpha *`,
	`: a.txt(e:'alpha $REPLY':); : b.txt(e{beta 1}); f() { beta $REPLY }; : v1(+f); : v1(Ne'{alpha 2}')`,
	`: ($(alpha a)|b)(N); [[ a == ($(beta b)|c) ]]; true`,
	`repeat 2 alpha a; repeat 1 { beta b }; repeat 1; do alpha c; done; repeat $((1)) beta d`,
	`for x (a b) alpha $x; for x in c; beta $x; for k v in 1 2 3; do alpha $k "$v"; done; for x (d) { beta $x }`,
	"foreach x (a b)\nalpha $x\nend",
	`() { alpha $2 $1 } a b; function { beta $1 } c; function f g { alpha $1 }; f 1; g 2`,
	`x=a; { x=b; alpha $x } always { beta $x }; f() { { return } always { alpha c } }; f`,
	`=alpha a; - beta b; nocorrect X=1 alpha c; command beta d; builtin print -r -- 'alpha e' | sh; env =beta f`,
	`alpha a |& beta b; x=1; { x=2 } &! { x=3 } &| alpha $x`,
	`echo a | read x; alpha $x; true | cd sub; beta $PWD; echo 'b c' | read -A y; alpha $y[2]`,
	`cd sub; cd sub sub/..; alpha $PWD; chdir sub; beta $PWD; local l=1; alpha $l`,
	`print alpha a | sh; print -l 'beta b' 'beta c' | sh; print -f 'alpha %s\n' d | sh; print -v v e f; beta $v`,
	`echo 'alpha\ta' | sh; alpha "$(echo -E 'b\tc')" "$(print -rn 'd\te')"`,
	`echo alpha a >! s; echo beta b >>! s; sh s; echo alpha c >| t; echo beta d >>| t; sh t`,
	`echo alpha a > s > t; sh s; echo beta b > u | sh; echo alpha c > v; echo beta d > w; sh < v < w`,
	`echo alpha a > s; < s > t; sh t; echo beta b | sh < /dev/null; alpha "$(< s)"`,
	`NULLCMD=sh; <<< 'alpha a'`,
	`sh =(echo alpha a); source <(echo 'repeat 1 beta b'); eval 'for x (c) alpha $x'`,
	`export x='a b'; bash -c 'alpha $x'; zsh -c 'beta $x'; zsh -o shwordsplit -c 'alpha 1 $x'`,
	`sh -c 'zsh -c "repeat 1 beta"'`,
	`./run.zsh 'a b'; zsh lib 'c d'; source ./lib 'e f'; bash lib 'g h'`,
	"f=a.b; sh <<EOF\nalpha $f:r\nEOF",
	`autoload zargs; zargs -- a b -- alpha -x; $commands[beta] c`,
	`alpha -x a,b --y=c; cd sub && beta *.txt 2>&1 | alpha; echo a b | xargs beta`,
}

var zshFiles = map[string]string{
	"a.txt":     "",
	"b.txt":     "",
	"v1":        "",
	".hidden":   "",
	"sub/c.txt": "",
	"lib":       "alpha $1\n",
	"run.zsh":   "#!/usr/bin/env zsh\ncase $1 in (x|a)*) beta $1 ${0:A:t} ${${(%):-%x}:t};; esac\n",
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

// recordingStubs returns a folder with alpha and beta, which add their arguments to the file that LOG names.
func recordingStubs(t *testing.T) string {
	t.Helper()
	const stub = "#!/bin/sh\n" + `printf '%s\0' "$(printf '<%s>' "${0##*/}" "$@")" >> "$LOG"` + "\n"
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"alpha": stub, "beta": stub})
	return dir
}

// stubCalls runs a command in a folder, and returns the calls that the stubs have recorded.
func stubCalls(t *testing.T, stubs, dir string, command ...string) []string {
	t.Helper()
	log := filepath.Join(t.TempDir(), "log")
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "HOME="+dir, "LOG="+log, "PATH="+stubs+":"+os.Getenv("PATH"))
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%q: %v: %s", command, err, output)
	}
	recorded, _ := os.ReadFile(log) // There is none if no stub has run.
	return distinct(strings.FieldsFunc(string(recorded), func(c rune) bool { return c == 0 }))
}

// predictedCalls is [stubCalls] for an analysis.
func predictedCalls(analysis *effect.Analysis) (calls []string) {
	for _, run := range analysis.Runs {
		if run.Name != "alpha" && run.Name != "beta" && effect.Known(run.Name) {
			continue
		}
		words := []string{run.Name}
		for _, word := range run.Words[1:] {
			words = append(words, analysis.Expand(run.Dir, word)...)
		}
		calls = append(calls, "<"+strings.Join(words, "><")+">")
	}
	return distinct(calls)
}

func TestAgreesWithZsh(t *testing.T) {
	if _, err := exec.LookPath("zsh"); err != nil {
		t.Skip("needs zsh")
	}
	if !jailtest.Enter(t) {
		return
	}
	stubs := recordingStubs(t)
	for _, line := range zshLines {
		home := t.TempDir()
		writeFiles(t, home, zshFiles)
		m := &machine.Machine{FS: machine.Disk{}, OS: "linux", Home: home}
		environment := shell.Environment{Machine: m, Dir: home, Project: home, Follow: true}
		analysis := shell.Analyze(shell.Zsh.Parse(line), environment)
		predicted := predictedCalls(analysis)
		inBash := shell.Analyze(shell.Parse(line), environment)
		if shell.IsPlain(line, &inBash.Effects) && !slices.Equal(predicted, predictedCalls(inBash)) {
			t.Errorf("%s is taken for plain", line)
		}
		if ran := stubCalls(t, stubs, home, "zsh", "-c", line); !slices.Equal(ran, predicted) || analysis.Err != nil {
			t.Errorf("%s\nzsh ran   %q\npredicted %q (%v)", line, ran, predicted, analysis.Err)
		}
	}
}

func FuzzZsh(f *testing.F) {
	for _, line := range zshLines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		analysis := shell.Analyze(shell.Zsh.Parse("first\n"+line), project())
		if analysis.Err == nil && (len(analysis.Runs) == 0 || analysis.Runs[0].Name != "first") {
			t.Errorf("%q hides the command before it", line)
		}
	})
}
