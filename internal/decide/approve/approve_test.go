package approve_test

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/engine"
	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/policy"
)

func load(t *testing.T, trusted bool) *policy.Policy {
	t.Helper()
	s := conformance.Scenario{
		Trusted: &trusted,
		Env:     map[string]string{"exported": "1"},
		Files: map[string]jsontext.Value{
			".claude/settings.json": []byte(`{"permissions": {"ask": ["Bash(git push *)"], "deny": ["Read(.env)"],
				"allow": ["Bash(go test *)", "Bash(git commit *)", "Bash(git push *)", "Bash(make build)",
					"Bash(gofmt src/a.go *)", "Edit(/out/**)"]}}`),
			"src/a.go":    []byte(`""`),
			"src/b.go":    []byte(`""`),
			"out/a":       []byte(`""`),
			"odd/-delete": []byte(`""`),
			"odd/a -o b":  []byte(`""`),
			"/etc/passwd": []byte(`""`),
		},
		Symlinks: map[string]string{"links/outside": "/etc/passwd", "out/up": "../src", "etc": "/etc"},
	}
	p, err := s.Policy()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func approves(p *policy.Policy, mode settings.Mode, command string) bool {
	call := policy.Call{Tool: "Bash", Mode: mode, Input: map[string]any{"command": command}}
	_, reasons := engine.Examine(p, call, engine.Options{Approve: true})
	return len(reasons) > 0 && reasons.Verdict() == rule.Allow
}

func TestApproves(t *testing.T) {
	p := load(t, true)
	for _, command := range []string{
		"ls\npwd",
		"(cd src && ls) && make build",
		`for f in src/*.go; do echo "== $f"; head -3 "$f"; done`,
		`d=src && ls "${d}"`,
		"go test ./... 2>&1 | tail -5 > out/log\necho \"exit: $?\"",
		"git commit -m \"$(cat <<'EOF'\nSay why\nEOF\n)\" && git status",
		`ls "$(pwd)/src"; ls $PWD`,
		"if ! make build; then echo failed; fi",
		"grep -c x <<< abc",
		"set -euo pipefail\nmake build", "set -e; ls",
		"[[ -f src/a.go ]] && cat src/a.go", `for f in src/*; do if [[ ! -d $f && -s "$f" ]]; then wc "$f"; fi; done`,
		"ls \\\n  src/{a,b}.go 2>/dev/null\npwd",
		"for f in src/*; do wc \"$f\"; done 2>&1 | sort",
		"cat > out/a.js <<'EOF'\nconst a = { b: `${c}/**/d` }\nEOF\nls",
		"ls\ngit commit -m \"$(cat <<'EOF'\nfix(api): say why\nEOF\n)\"",
	} {
		if !approves(p, settings.Default, command) {
			t.Errorf("not approved: %s", command)
		}
	}
}

func TestNeverApproves(t *testing.T) {
	p := load(t, true)
	for _, command := range []string{
		"make install", "git push", "cat .env", "make build now",
		"cat /etc/passwd", "cat links/*", "cat etc/passwd", "cd etc && cat passwd", "cd /etc; ls", "cat ~/x",
		"cat ~root/x", "cat < /etc/passwd",
		`for f in links/*; do cat "$f"; done`, "cd odd && find . *", "cd odd; for f in *; do sort $f; done",
		"cd missing; cat ../project/../x",
		"echo x > src/a.go", "echo x > out/up/a.go", `echo x > "$PATH"`, `echo x > "$TMPDIR/a"`, "echo x > out/*",
		"echo x >& src/a.go", "echo x > /dev/tcp/example.com/80",
		"cat < /dev/tcp/example.com/80", "{ ls; } > src/a.go", "echo x > out/.git/config", "ls | tee src/a.go",
		"ls > >(cat)", "echo x 3> out/a",
		`echo "$SECRET"`, "cat <<EOF\n$SECRET\nEOF", `true || s=a; echo "$s"`, `s=a | true; echo "$s"`,
		`(s=a); echo "$s"`, `s=a true; echo "$s"`,
		`echo "${SECRET:-a}"`, `echo "${!x}"`, `echo "$1"`, "echo $((1 + x))", "[[ x -eq 1 ]]",
		"[ -v 'a[$(make install)]' ]",
		"PATH=.; ls", "path=.; ls", "IFS=/; ls", "exported=2; ls", "https_proxy=a; go test",
		"for PATH in .; do ls; done", "GOFLAGS=-exec=a go test",
		"ls $(echo -R) $(true --help)", "x=$(ls); ls $x", "$(echo ls)", "c=ls; $c", "echo `make install`",
		`echo "$(make install)"`,
		"ls &", "(ls &)", "alias ls=rm\nls a", "f() { ls; }; f", "set -a; x=1; ls", "export A=1; ls", "source out/a",
		"eval ls", "sh -c ls", "ls | xargs cat",
		"printf -v PATH .; ls", "git log --output=a", "sort -o a src/a.go",
		"sed -n 'w a' src/a.go", "find . -exec ls {} +",
		"ls\rmake install", "ls =make", "cat **/passwd", "echo a > out/-x; ls out/*", "while true; do ls; done",
		"[[ -v 'a[$(make install)]' ]]", "[[ -f $(make install) ]]", "[[ -f $SECRET ]]", "[[ -f a && x -eq 1 ]]",
		"[[ -f <(make install) ]]", "[[ -f a ]] > src/a.go",
		// Text that the shell reads otherwise than the parser does.
		"ls # a \\\nmake install", "echo \"$\\\n(make install)\"", "cat <<EOF\nEO\\\nF\nmake install\nEOF",
		"cat <<EOF\n$\\\n(make install)\nEOF",
		"echo \"$(cat <<'EOF'\nEOF)\"\nmake install\necho \"$(cat <<'EOF'\nEOF\n)\"",
		"echo \"$(cat <<'EOF'\n) $(make install)\nEOF\n)\"",
		"a=x; ab=/etc/passwd; cat $a{b,}", "a=x; ab=/etc/passwd; cat {$a,x}b", "echo {Z..a}", "cat .?/x",
		"cat et[[=c=]]/passwd", `for f in .*; do cat "$f/x"; done`,
		// A cd or an assignment that may not hold.
		"echo a > out/f; cd out/f; echo x > b", "cd out < missing; echo x > b",
		"f=/etc/passwd; { f=src/a.go; } < missing; cat $f",
		"f=/etc/passwd; for f in src; do ls; done < missing; ls $f", "f=src; ls | f=/etc; ls $f",
		`for f in src/*; do gofmt "$f"; done`,
	} {
		// The leading line makes sure that Claude Code would prompt.
		if approves(p, settings.Default, "pwd\n"+command) {
			t.Errorf("approved: %s", command)
		}
	}
}

func TestOnlyStrictModeMayBeSet(t *testing.T) {
	p := load(t, true)
	for _, first := range []string{
		"set -a", "set -ef", "set -e -k", "set", "set -e > src/a.go", "set -e &", "A=1 set -e",
		"set -e; make install", "set -e; set -a",
	} {
		if approves(p, settings.Default, first+"\nls") {
			t.Errorf("approved: %s", first)
		}
	}
}

func TestOnlyWhereClaudeCodeWouldAllowEachPart(t *testing.T) {
	const command = "ls\nmake build"
	if approves(load(t, false), settings.Default, command) {
		t.Error("approved by the rule of a project that is not trusted")
	}
	for _, mode := range []settings.Mode{
		settings.Default, settings.AcceptEdits, settings.Plan, settings.DontAsk, settings.Auto, settings.Bypass,
	} {
		want := mode == settings.Default || mode == settings.AcceptEdits
		if got := approves(load(t, true), mode, command); got != want {
			t.Errorf("in %s mode: approved is %v", mode, got)
		}
	}
}

func TestHiddenWorkIsNotTakenForReading(t *testing.T) {
	p := load(t, true)
	// Each command differs from the approved one beside it only in the argument that hides some work.
	for refused, approved := range map[string]string{
		"git branch --abbrev 7":           "git branch",
		"git ls-remote":                   "git status",
		"timeout 5 git branch --abbrev 7": "timeout 5 git branch",
		"date --iso-8601 01010000":        "date",
		"wc --files0-from=src/a.go":       "wc src/a.go",
		"grep -R a src/a.go":              "grep -r a src/a.go",
		"nice ls -lL src":                 "nice ls -l src",
		"find -L src":                     "find src",
		"md5sum -c src/a.go":              "md5sum src/a.go",
		"strings @src/a.go":               "strings src/a.go",
		"[ -f 'a[$b]' ]":                  "[ -f a ]",
	} {
		if approves(p, settings.Default, "pwd\n"+refused) {
			t.Errorf("approved: %s", refused)
		}
		if !approves(p, settings.Default, "pwd\n"+approved) {
			t.Errorf("not approved: %s", approved)
		}
	}
}
