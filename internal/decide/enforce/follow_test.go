package enforce_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/policy"
)

// scriptedProject returns the project with some more files. Its settings are among them.
func scriptedProject(t testing.TB, files map[string]string) *policy.Policy {
	t.Helper()
	s := conformance.Scenario{Files: map[string]jsontext.Value{}}
	for _, each := range []map[string]string{project, files} {
		for name, content := range each {
			s.Files[name], _ = jsontext.AppendQuote(nil, content) // It fails only on invalid UTF-8.
		}
	}
	p, err := s.Policy()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// TestScripts runs testdata/*.scripts. There "-- NAME" starts a file, which stays until another of its
// name replaces it, and "= VERDICT: COMMAND" is a case. The verdicts are model-labelled.
func TestScripts(t *testing.T) {
	suites, err := filepath.Glob("testdata/*.scripts")
	if err != nil || len(suites) == 0 {
		t.Fatal("no cases", err)
	}
	for _, suite := range suites {
		data, err := os.ReadFile(suite)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		var current string
		var p *policy.Policy
		for i, line := range strings.Split(string(data), "\n") {
			name, isFile := strings.CutPrefix(line, "-- ")
			labelled, isCase := strings.CutPrefix(line, "= ")
			switch {
			case isFile:
				current = name
				files[name] = ""
				p = nil
			case isCase:
				current = ""
				if p == nil {
					p = scriptedProject(t, files)
				}
				want, command, _ := strings.Cut(labelled, ": ")
				if reasons := objections(p, command); reasons.Verdict().String() != want {
					t.Errorf("%s:%d: %s: want %s, got%s", suite, i+1, command, want, listed(p, reasons))
				}
			case current != "":
				files[current] += line + "\n"
			}
		}
	}
}

func listed(p *policy.Policy, reasons policy.Reasons) (text string) {
	for _, reason := range reasons {
		text += "\n" + reason.Part
		for _, place := range reason.Chain() {
			text += policy.Arrow + p.Place(place)
		}
		text += ": " + reason.Text
	}
	return text
}

const noForce = `{"permissions": {"deny": ["Bash(git push --force *)", "Read(/private/**)", "Read(.env)"]}}`

func under(t testing.TB, settings string, files map[string]string) *policy.Policy {
	t.Helper()
	files[".claude/settings.json"] = settings
	return scriptedProject(t, files)
}

func TestReasonsShowTheChain(t *testing.T) {
	p := under(t, noForce, map[string]string{
		"Makefile":        "# Tasks\nship:\n\t@./scripts/push.sh\n",
		"scripts/push.sh": "#!/bin/sh\n. scripts/lib.sh\n\nsend origin\n",
		"scripts/lib.sh":  "send() {\n  git push -f \"$1\"\n}\n",
	})
	const want = "\nmake ship → Makefile:3 → scripts/push.sh:4 → scripts/lib.sh:2: runs `git push -f origin`"
	if got := listed(p, objections(p, "ls && make ship")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReasonsKeepUnreadableTextToThemselves(t *testing.T) {
	p := under(t, noForce, map[string]string{
		".env":            "REMOTE=canary\n",
		"private/push.sh": "#!/bin/sh\ngit push -f canary\n",
		"private/vars.mk": "REMOTE = canary\n",
		"private/vars.sh": "REMOTE=canary\n",
		"Makefile":        "include private/vars.mk\nship:\n\tgit push -f $(REMOTE)\n",
		"env.mk":          "include .env\nship:\n\tgit push -f $(REMOTE)\n",
		"push.sh":         ". \"$1\"\ngit push -f $REMOTE\n",
	})
	for _, command := range []string{
		"private/push.sh", "make ship", "make -f env.mk ship", "sh push.sh private/vars.sh", "sh push.sh ./.env",
	} {
		reasons := objections(p, command)
		if got := listed(p, reasons); reasons.Verdict() != rule.Deny || strings.Contains(got, "canary") {
			t.Errorf("%s: got %v%s", command, reasons.Verdict(), got)
		}
	}
}

func TestAConditionOnEveryReadHidesNoReason(t *testing.T) {
	const settings = `{"permissions": {"deny": ["Bash(dropdb *)"]},
		"guardrail": {"ask": {"rule": "Read", "when": {"does": "print-secret"}}}}`
	p := under(t, settings, map[string]string{"a.sh": "dropdb app"})
	if got := listed(p, objections(p, "./a.sh")); !strings.Contains(got, "dropdb app") {
		t.Errorf("got %s", got)
	}
}

func TestScriptsAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"CRLF":     "#!/bin/sh\r\nif true; then\r\n  git push -f\r\nfi\r\n",
		"BOM":      "\ufeff#!/bin/sh\ngit push -f\n",
		"Latin-1":  "# caf\xe9\ngit push -f\n",
		"reserved": "echo \U0010F000\ngit push -f\n",
	} {
		p := under(t, noForce, map[string]string{})
		files := &machine.Memory{}
		files.AddFile(p.Start+"/s.sh", []byte(text), 0o755)
		if got := objections(p.JudgingFiles(files), "./s.sh").Verdict(); got != rule.Deny {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestBoundsHideNothingElse(t *testing.T) {
	const endless = "for a in {1..30}; do for b in {1..30}; do for c in {1..30}; do for d in {1..30}; do " +
		"echo $a$b$c$d; done; done; done; done\n"
	files := map[string]string{
		"huge.sh":    strings.Repeat("# padding\n", 60_000) + "git push -f\n",
		"endless.sh": endless,
		"after.sh":   "main() {\n" + endless + endless + "git push -f\n}\nmain\n",
		"fork.sh":    "./fork.sh a$1; ./fork.sh b$1; ./fork.sh c$1\n",
		"deep.sh":    strings.Repeat("( ", 100_000),
		"20.sh":      "git push -f\n",
	}
	for i := range 20 {
		files[strconv.Itoa(i)+".sh"] = "sh " + strconv.Itoa(i+1) + ".sh\n"
	}
	p := under(t, noForce, files)
	for _, script := range []string{"huge.sh", "endless.sh", "fork.sh", "deep.sh", "4.sh"} {
		if reasons := objections(p, "sh "+script); len(reasons) > 0 {
			t.Errorf("%s: got%s", script, listed(p, reasons))
		}
		for _, after := range []string{"git push -f", "sh 20.sh"} {
			if got := objections(p, "sh "+script+"; "+after).Verdict(); got != rule.Deny {
				t.Errorf("%s hides %s: got %v", script, after, got)
			}
		}
	}
	for _, script := range []string{"after.sh", "5.sh"} {
		if got := objections(p, "sh "+script).Verdict(); got != rule.Deny {
			t.Errorf("%s: got %v", script, got)
		}
	}
}

// watchedFiles notes the files that are opened.
type watchedFiles struct {
	machine.FS
	opened []string
}

func (w *watchedFiles) ReadFile(name string, limit int) ([]byte, error) {
	if strings.HasSuffix(name, ".sh") {
		w.opened = append(w.opened, path.Base(name))
	}
	return w.FS.ReadFile(name, limit)
}

func TestOnlyWhatALineReachesIsOpened(t *testing.T) {
	for _, test := range []struct{ settings, command, want string }{
		{noForce, "./a.sh", "a.sh"},
		{noForce, "./a.sh more; ./a.sh more", "a.sh b.sh"},
		{noForce, "cat a.sh; wc b.sh; sh -n a.sh", ""},
		{noForce, "./pipe.sh; sh pipe.sh; . ./pipe.sh; sh < pipe.sh", ""},
		{`{"permissions": {"allow": ["Bash"]}}`, "./a.sh", ""},
	} {
		p := under(t, test.settings, map[string]string{})
		memory := &machine.Memory{}
		memory.AddFile(p.Start+"/a.sh", []byte(`[ "$1" = more ] && ./b.sh`), 0o755)
		memory.AddFile(p.Start+"/b.sh", []byte("true"), 0o755)
		memory.AddFile(p.Start+"/pipe.sh", []byte("true"), fs.ModeNamedPipe)
		files := &watchedFiles{FS: memory}
		objections(p.JudgingFiles(files), test.command)
		if got := strings.Join(files.opened, " "); got != test.want {
			t.Errorf("%s: opened %q, want %q", test.command, got, test.want)
		}
	}
}

func FuzzScript(f *testing.F) {
	data, err := os.ReadFile("testdata/shell.scripts")
	if err != nil {
		f.Fatal(err)
	}
	for piece := range strings.SplitSeq(string(data), "\n-- ") {
		script, _, _ := strings.Cut(piece, "\n= ")
		f.Add(script, "-r --force")
	}
	p := under(f, noForce, map[string]string{})
	f.Fuzz(func(t *testing.T, script, args string) {
		files := &machine.Memory{}
		files.AddFile(p.Start+"/a.sh", []byte(script), 0o755)
		files.AddFile(p.Start+"/b.sh", []byte("git push -f"), 0o755)
		words := effect.Join(strings.Fields(args))
		if objections(p.JudgingFiles(files), "./b.sh; ./a.sh "+words+"; . a.sh").Verdict() == rule.Allow {
			t.Errorf("%q hides the script before it", script)
		}
	})
}
