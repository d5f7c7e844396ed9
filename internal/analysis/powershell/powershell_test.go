package powershell_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/powershell"
)

// recorder is a shell that keeps its commands. A question mark is a value that cannot be known.
type recorder struct {
	variables map[string][]string
	commands  []*powershell.Command
}

func (r *recorder) Variable(name string) []string {
	if values, isSet := r.variables[name]; isSet {
		return values
	}
	return []string{"?"}
}

func (r *recorder) Assign(name string, values []string) { r.variables[name] = values }

func (r *recorder) Run(command *powershell.Command) []string {
	if len(command.Words) == 0 {
		return command.Input
	}
	r.commands = append(r.commands, command)
	return []string{"?"}
}

func read(line string) ([]*powershell.Command, error) {
	r := &recorder{variables: map[string][]string{}}
	err := powershell.Read(line, "?", r)
	return r.commands, err
}

// lines pair a line with its commands, written as "word,word>file; word".
var lines = []struct{ line, want string }{
	{"a b; c | d && e\r\nf", "a,b; c; d; e; f"},
	{`a 'b ''c''' "d ""e"""`, `a,b 'c',d "e"`},
	{"a ‘b c’ “d e”", "a,b c,d e"},
	{"g`it pus`h `\n -f", "git,push,-f"},
	{`$X = 'push'; git $x "${x}!" '$x' $other`, "git,push,push!,$x,?"},
	{`& 'git' push; . a b`, "git,push; a,b"},
	{`a (b) "$(c)" { d } (e).Name`, "b; c; d; e; a,?,?,{},?"},
	{"a b, c", "a,b,c"},
	{"a > b 2>&1 *>> c", "a>b>c"},
	{"a # b\n<# c #> d", "a; d"},
	{"a @'\n$(b)\n'@ @\"\n$(c) d\n\"@", "c; a,$(b),? d"},
	{`a --% "b" $c; d`, "a,b,$c;,d"},
	{`'git push'`, ""},
}

func TestRead(t *testing.T) {
	for _, c := range lines {
		commands, err := read(c.line)
		var shown []string
		for _, command := range commands {
			words := strings.Join(command.Argv(), ",")
			shown = append(shown, strings.Join(slices.Insert(command.Writes, 0, words), ">"))
		}
		if got := strings.Join(shown, "; "); got != c.want || err != nil {
			t.Errorf("%s\n got %s (%v)\nwant %s", c.line, got, err, c.want)
		}
	}
}

func TestReadErrors(t *testing.T) {
	for line, want := range map[string]error{
		"a 'b":                    powershell.ErrUnclosed,
		`a "b`:                    powershell.ErrUnclosed,
		"a (b":                    powershell.ErrUnclosed,
		"a @'\nb":                 powershell.ErrUnclosed,
		strings.Repeat("(", 1000): powershell.ErrTooDeep,
	} {
		if _, err := read(line); !errors.Is(err, want) {
			t.Errorf("%.10q: got %v, want %v", line, err, want)
		}
	}
}

func TestLike(t *testing.T) {
	for _, c := range []struct {
		line, like string
		external   bool
	}{
		{line: `Get-Content -Tail 3 a\b`, like: "cat -- a/b"},
		{line: "gc -LiteralPath:a", like: "cat -- a"},
		{line: "'a' | Get-Content", like: "cat -- a"},
		{line: "'text' | Set-Content a", like: "truncate -s0 -- a"},
		{line: "Out-File a -Append", like: "touch -- a"},
		{line: "gci Env:", like: "printenv"},
		{line: "Remove-Item -Rec a, b", like: "rm -r -- a b"},
		{line: "Remove-Item -Recurse:$false a", like: "rm -r -- a"}, // The recorder does not know $false.
		{line: "Remove-Item a -WhatIf", like: "true"},
		{line: "Copy-Item -Destination b a", like: "cp -- a b"},
		{line: "Rename-Item d/a b", like: "mv -T -- d/a d/b"},
		{line: "New-Item -Name a", like: "touch -- ./a"},
		{line: "iwr example.com -OutFile a", like: "curl -o a -- example.com"},
		{line: "Start-Process git 'push -f'", like: "env git push -f"},
		{line: "gci -Recurse -Force -Filter *.pem", like: "find . -mindepth 1 ( -false -o -iname *.pem )"},
		{line: "[System.IO.File]::Copy('a', 'b')", like: "cp -- a b"},
		{line: "rm -Recurse a", like: "rm -r -- a"},
		{line: "rm -rf a", like: "rm -- a", external: true},
		{line: "git push", external: true},
	} {
		commands, _ := read(c.line)
		command := commands[len(commands)-1]
		like := strings.Join(command.Like(func(path string) string { return path }), " ")
		if like != c.like || command.IsExternal() != c.external {
			t.Errorf("%s: got %q and %v, want %q and %v", c.line, like, command.IsExternal(), c.like, c.external)
		}
	}
}

// Any text is read to its end, and each command is where it says that it is.
func FuzzRead(f *testing.F) {
	for _, c := range lines {
		f.Add(c.line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		commands, _ := read(line)
		for _, command := range commands {
			if !strings.HasPrefix(line[command.Offset:], command.Text) {
				t.Errorf("%q is not at %d of %q", command.Text, command.Offset, line)
			}
		}
	})
}
