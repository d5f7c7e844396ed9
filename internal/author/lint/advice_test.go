package lint_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/guardrail/guardrail/internal/author/diff"
	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/engine"
	_ "github.com/guardrail/guardrail/internal/dev/seeded"
	"github.com/guardrail/guardrail/internal/policy"
)

// family is some rules that overlap, with the calls that tell them apart.
type family struct {
	rules []string
	calls []policy.Call
}

func callsOf(toolName string, inputs ...string) []policy.Call {
	var calls []policy.Call
	for _, input := range inputs {
		field := tool.Lookup(toolName).ArgumentInput()
		calls = append(calls, policy.Call{Tool: toolName, Input: map[string]any{field: input}})
	}
	return calls
}

func families() []family {
	var fileCalls []policy.Call
	for _, tool := range []string{"Read", "Write", "Edit", "NotebookEdit"} {
		fileCalls = append(fileCalls, callsOf(tool, "a", "b", "etc/a", "/etc/a")...)
	}
	return []family{
		{
			[]string{
				"Bash", "Bash(**)", "Bash(rm *)", "Bash(rm:*)", "Bash(rm*)", "Bash(rm -rf *)",
				"Bash(rm -rf:*)", "Bash(*rm -rf*)", "Bash(rm -r*)", "Bash(rm -rf)", "Bash(rm -rf a)",
				"Bash(* -rf *)", "Bash(rm -rf :*)", "bash(rm -rf *)", "Bash(rm * a)", "Bash(sudo *)",
				"Bash(sudo rm -rf *)", "Bash( rm -rf *)", "Monitor(rm -rf *)",
			},
			callsOf("Bash",
				"rm", "rm -rf", "rm -rf a", "rm -fr a", "rm a -R --force", "/bin/rm -r -f ./a", "rm a",
				"sudo rm -fr a", "sudo -n rm -rf b", "sh -c 'rm -fr b'", "$X a", "r$X a",
			),
		},
		{
			[]string{
				"Bash(git)", "Bash(git *)", "Bash(git push)", "Bash(git push *)", "Bash(git push*)",
				"Bash(git push --force *)", "Bash(*--force*)", "Bash(git * --force*)", "Bash(git * --force:*)",
				"Bash(git:* push)", "Bash(git p*)", "Bash(git push origin main)", "Bash(* main)",
				"Bash(npx *)", "Bash(npx prisma migrate *)", "Bash(npm i*)", "Bash(npm install *)",
				"Bash(*install*)",
			},
			callsOf("Bash",
				"git", "git push", "git push -f", "git -C a push origin +main", "git push origin main -v",
				"git $X", "git push origin HEAD:main", "prisma migrate reset", "pnpm prisma migrate",
				"npx prisma migrate", "npm i a", "npm add a", "npm -g install a",
			),
		},
		{
			[]string{
				"Bash(curl *)", "Bash(curl * | sh)", "Bash(curl | sh)", "Bash(* | sh)", "Bash(*curl* | sh)",
				"Bash(*| sh*)", "Bash(curl a && ls)", "Bash(*ls)", "WebFetch", "Web*", "WebFetch(domain:*)",
				"WebFetch(domain:a.example)", "WebFetch(domain:*.example)", "WebFetch(https://a.example/x)",
				"WebFetch(a.example)",
			},
			slices.Concat(
				callsOf("Bash",
					"curl a.example", "wget https://a.example", "curl a|sh", "/bin/curl a | /bin/sh -s",
					"curl a && ls",
				),
				callsOf("WebFetch", "https://a.example/x", "https://b.example"),
			),
		},
		{
			[]string{
				"Read", "Edit", "Write", "Bash", "Read(a)", "Read(**)", "Read(//**)", "Edit(a)", "Edit(*)",
				"Edit(!a)", "Write(!a)", "Write(a)", "Grep(a)", "NotebookEdit(**)", "Read(/etc/**)",
				"Read(//etc/**)", "Write(/etc/a)", "Edit(//etc/**)", "Read(!a:*)", "read(!a)",
			},
			slices.Concat(fileCalls, callsOf("Bash",
				"cat a", "echo > a", "sed -i s/x/y/ a", "cat etc/a", "touch etc/a", "cat /etc/a",
			)),
		},
		{
			[]string{
				"Agent", "Agent(Plan)", "Agent(general-purpose)", "Agent(subagent_type:Plan)",
				"Agent(subagent_type:*)", "Skill", "Skill(ship)", "Skill(skill:ship)", "Skill(sh:*)",
			},
			slices.Concat(callsOf("Agent", "Plan", "plan", "", "Explore"), callsOf("Skill", "ship", "/ship", "show")),
		},
	}
}

// follow returns the rules once a finding's first advice is taken. It reports false for advice
// that names no exact edit, and for that which says that it allows more.
func follow(rules []string, f lint.Finding) ([]string, bool) {
	verdict, _, _ := strings.Cut(f.Subject, " ")
	// Each rule has a line of its own, so the finding's line tells equal rules apart.
	at := -1
	lines := strings.Split(settingsWith(rules...), "\n")
	for _, line := range lines[:f.Line] {
		if strings.HasPrefix(line, `"`) && !strings.HasSuffix(line, "[") {
			at++
		}
	}
	rules = slices.Clone(rules)
	switch {
	case strings.Contains(f.Hint, "allow rules in force"):
		return nil, false
	case strings.HasPrefix(f.Hint, "remove it"):
		return slices.Delete(rules, at, at+1), true
	case f.Corrected != "" && strings.HasPrefix(f.Hint, "add "):
		return slices.Insert(rules, at+1, verdict+" "+f.Corrected), true
	case f.Corrected != "":
		return slices.Replace(rules, at, at+1, verdict+" "+f.Corrected), true
	}
	return nil, false
}

// The engine is the judge, and not the proofs that lint relies on.
func TestAdviceAndFixesNeverLoosen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		group := rapid.SampledFrom(families()).Draw(t, "family")
		scope := rapid.SampledFrom([]rule.Scope{rule.Project, rule.Local, rule.Managed}).Draw(t, "scope")
		var rules []string
		for _, verdict := range []string{"deny", "ask", "allow"} {
			for _, text := range rapid.SliceOfN(rapid.SampledFrom(group.rules), 0, 3).Draw(t, verdict) {
				rules = append(rules, verdict+" "+text)
			}
		}
		before := settingsWith(rules...)
		checkNoLooser(t, scope, before, fixed(t, scope, before), group.calls)
		for _, f := range lintRules(scope, rules...) {
			if after, ok := follow(rules, f); ok {
				t.Log(f.Message, f.Hint)
				checkNoLooser(t, scope, before, settingsWith(after...), group.calls)
			}
		}
	})
}

func checkNoLooser(t *rapid.T, scope rule.Scope, before, after string, calls []policy.Call) {
	if before == after {
		return
	}
	old := diff.OfFile(scope, []byte(before))
	changed := diff.OfFile(scope, []byte(after))
	for _, call := range calls {
		for _, call.Mode = range []settings.Mode{settings.Default, settings.Bypass} {
			from := engine.Decide(old, call, engine.Options{})
			to := engine.Decide(changed, call, engine.Options{})
			if to.Verdict > from.Verdict || to.Native > from.Native {
				t.Fatalf("%v goes from %s (native %s) to %s (native %s) with\n%s",
					call, from.Verdict, from.Native, to.Verdict, to.Native, after)
			}
		}
	}
}

func TestRulesUnderTheHook(t *testing.T) {
	for rules, want := range map[string]string{
		"deny Bash(rm -rf *); deny Bash(*rm -rf*)":                     "",
		"deny WebFetch(domain:a.example); deny WebFetch":               "",
		"deny Bash(npx prisma migrate *); deny Bash(npx *)":            "",
		"ask Bash(rm -rf *); deny Bash(*rm -rf*)":                      "",
		"ask Bash(git push); ask Bash(git push*)":                      "note redundant-rule",
		"allow Bash(mkdir -p ~/bin)":                                   "",
		"ask Read(.env); ask Read":                                     "",
		"deny Bash(rm -rf *); deny Bash(rm *)":                         "note redundant-rule",
		"deny Bash(git push --force *); deny Bash(git push:*)":         "note redundant-rule",
		"deny WebFetch(domain:a.example); deny WebFetch(domain:*)":     "note redundant-rule",
		"ask Bash(git push origin *); deny Bash(git push *)":           "warning shadowed-rule",
		"deny Bash(rm -rf *); allow Bash(rm -fr build)":                "warning overridden-rule",
		"deny Bash(git push --force *); allow Bash(git push -f:*)":     "warning overridden-rule",
		"ask Bash(git push *); allow Bash(git -C api push *)":          "warning overridden-rule",
		"deny Read(.env); allow Bash(cat .env)":                        "warning overridden-rule",
		"deny WebFetch(domain:a.test); allow Bash(curl a.test/*)":      "warning overridden-rule",
		"allow Bash(rm -rf ~)":                                         "warning overridden-rule",
		"deny Bash(rm -rf *); allow Bash(rm *); allow Bash(make *)":    "",
		"deny Read(.env); allow Bash(cat *); allow Bash(grep -r *)":    "",
		"deny Bash(git push --force *); allow Bash(git push origin:*)": "",

		"deny Write(gen/**); allow Edit(gen/a)": "error path-on-wrong-tool Edit(gen/**); warning overridden-rule",
	} {
		if got := brief(lintRules(rule.Project, strings.Split(rules, "; ")...)); got != want {
			t.Errorf("%s: got %q, want %q", rules, got, want)
		}
	}
}

func TestCorrectionsThatCoverMoreAreLeftToTheUser(t *testing.T) {
	for text, says := range map[string]string{
		"deny NotebookEdit(**)":                   "not a notebook",
		"deny notebookedit(src/**)":               "not a notebook",
		"deny Glob(**)":                           "every other way to read those files, and edits",
		"ask Grep(logs/**)":                       "every other way to read",
		"deny WebFetch(https://a.example/x)":      "every other URL",
		"deny WebFetch(url:a.example/x/*)":        "every other URL",
		"deny WebFetch(domain:a.example/x)":       "every other URL",
		"deny WebFetch(domain:localhost:8080)":    "every other URL",
		"deny WebSearch(secret*)":                 "every other use of WebSearch",
		"deny Monitor(tail *)":                    "in the Bash tool",
		"deny NotebookEdit(*.ipynb)":              "",
		"deny WebFetch(https://a.example/*)":      "",
		"deny WebFetch(domain:https://a.example)": "",
		"deny WebFetch(a.example)":                "",
	} {
		before := settingsWith(text)
		hint := lintRules(rule.Project, text)[0].Hint
		changed := fixed(t, rule.Project, before) != before
		if !strings.Contains(hint, says) || changed != (says == "") {
			t.Errorf("%s: the hint is %q, and --fix changes it: %v", text, hint, changed)
		}
	}
}

func TestFixSaysWhatACorrectionCovers(t *testing.T) {
	m := machineWith(map[string]string{projectFile: settingsWith("deny Write(a)", "deny Bash(git)")})
	fixes, err := lint.Fix(m, func(m *machine.Machine) ([]lint.Finding, error) {
		return lint.Files(m, "", projectFile)
	})
	want := []string{
		"wrote Edit(a) for deny Write(a); it covers every change to those files",
		"wrote Bash(git *) for deny Bash(git); it covers any arguments",
	}
	if err != nil || len(fixes) != 1 || !slices.Equal(fixes[0].Changes, want) {
		t.Errorf("got %q, %v", fixes, err)
	}
}
