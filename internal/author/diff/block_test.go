package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/guardrail/guardrail/internal/author/diff"
	"github.com/guardrail/guardrail/internal/config/block"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/engine"
	"github.com/guardrail/guardrail/internal/policy"
)

func withBlock(lists string) string { return `{"guardrail": {` + lists + `}}` }

// described words each change as "+ subject what", with + for one that widens and ? for one without an example.
func described(changes diff.Changes) string {
	var lines []string
	for _, change := range changes {
		mark := "-"
		if change.Widens {
			mark = "+"
		}
		if change.Example == nil {
			mark += "?"
		}
		lines = append(lines, mark+" "+change.Subject+" "+change.What)
	}
	return strings.Join(lines, "; ")
}

func compared(before, after string) diff.Changes {
	return diff.Files(rule.Project, []byte(before), []byte(after))
}

func pushEntry(fields string) string {
	return withBlock(`"deny": [{"rule": "Bash(git push *)"` + fields + `}]`)
}

func TestABlockWidensOneWayAndNarrowsTheOther(t *testing.T) {
	const denyEnv = `{"permissions": {"deny": ["Read(.env)"]}`
	const condition = "+ Bash(git push *) has another condition in a deny entry"
	for _, c := range []struct{ tight, loose, want string }{
		{pushEntry(""), `{}`, "+ Bash(git push *) is gone from the deny entries"},
		{pushEntry(`, "when": {"branch": "main"}`), `{}`, "+ Bash(git push *) is gone from the deny entries"},
		{withBlock(`"ask": "mcp__db"`), `{}`, "+ mcp__db is gone from the ask entries"},
		{withBlock(`"deny": "Telescope"`), `{}`, "+? Telescope is gone from the deny entries"},
		{
			pushEntry(""), withBlock(`"ask": "Bash(git push *)"`),
			"+ Bash(git push *) has moved from the deny entries to the ask entries",
		},
		{
			pushEntry(""), pushEntry(`, "except": "Bash(git push origin topic)"`),
			"+ Bash(git push origin topic) is a new exception to a deny entry",
		},
		{
			pushEntry(`, "except": "Bash(git push fork topic)"`), pushEntry(`, "except": "Bash(git push fork *)"`),
			"+ Bash(git push fork *) is a new exception to a deny entry",
		},
		{pushEntry(""), pushEntry(`, "when": {"branch": "main"}`), condition},
		{pushEntry(`, "when": {"branch": ["main", "v*"]}`), pushEntry(`, "when": {"branch": "main"}`), condition},
		{pushEntry(`, "when": {"branch": "v*"}`), pushEntry(`, "when": {"branch": "v2*"}`), condition},
		{pushEntry(`, "unless": {"folder": "/a/b"}`), pushEntry(`, "unless": {"folder": "/a"}`), condition},
		{
			pushEntry(`, "unless": {"folder": "/a", "branch": "b"}`), pushEntry(`, "unless": {"folder": "/a"}`),
			condition,
		},
		{
			denyEnv + `}`, denyEnv + `, "guardrail": {"waive": {"rule": "Read(.env)", "for": "Bash(source .env)"}}}`,
			"+ Read(.env) for Bash(source .env) is now waived",
		},
		{`{}`, withBlock(`"allow": "Bash(make *)"`), "+ Bash(make *) is new in the allow entries"},
		{
			withBlock(`"allow": {"rule": "Bash(make *)", "except": "Bash(make deploy)"}`),
			withBlock(`"allow": "Bash(make *)"`),
			"+ Bash(make deploy) is no longer an exception to an allow entry",
		},
		{
			withBlock(`"allow": {"rule": "WebFetch", "except": "*"}`),
			withBlock(`"allow": "WebFetch"`),
			"+ * is no longer an exception to an allow entry",
		},
		{`{"permissions": {"deny": ["Bash(git push *)"]}}`, pushEntry(""), "+ Bash(git push *) is gone from deny"},
		{
			withBlock(`"deny": {"when": {"branch": "main"}}`), `{}`,
			"+? the entry has no rule (fixed: guardrail no longer asks about every call)",
		},
	} {
		if got := described(compared(c.tight, c.loose)); got != c.want {
			t.Errorf("%s to %s:\n got %s\nwant %s", c.tight, c.loose, got, c.want)
		}
		if back := compared(c.loose, c.tight); len(back) == 0 || back.Widens() {
			t.Errorf("%s to %s: got %s, want it to narrow", c.loose, c.tight, described(back))
		}
	}
}

func TestBlocksThatCannotBeProvedNarrowerWiden(t *testing.T) {
	const waiver = `"guardrail": {"waive": {"rule": "Read(.env*)", "for": "Bash(source *)"}}}`
	for _, c := range [][2]string{
		{pushEntry(`, "when": {"branch": "main"}`), pushEntry(`, "when": {"context": "main"}`)},
		{pushEntry(`, "when": {"brunch": "main"}`), pushEntry(`, "when": {"brunch": "dev"}`)},
		{pushEntry(`, "when": {"branch": "main"}`), pushEntry(`, "when": {"brunch": "main"}`)},
		{withBlock(`"deny": "WebFetch(domain:*)"`), `{"permissions": {"deny": ["WebFetch(domain:*)"]}}`},
		{
			`{"permissions": {"deny": ["Read(.env*)", "Read(.env)"]}, ` + waiver,
			`{"permissions": {"deny": ["Read(.env*)"]}, ` + waiver,
		},
	} {
		if changes := compared(c[0], c[1]); !changes.Widens() {
			t.Errorf("%s to %s: got %s", c[0], c[1], described(changes))
		}
	}
}

func TestBlocksThatMeanTheSame(t *testing.T) {
	const both = `"deny": [{"rule": ["Bash(a *)", "Read(b)"], "except": ["Bash(a x *)", "Read(b/c)"],
		"when": {"branch": ["m", "n"], "folder": "/f"}, "reason": "One."}, "mcp__db"]`
	const reordered = `"deny": [{"rule": "mcp__db"}, {"when": {"folder": "/f/", "branch": ["n", "m"]},
		"reason": "Two.", "except": ["Read(b/c)", "Bash(a x:*)"], "rule": ["Read(b)", "Bash(a:*)"]}]`
	for _, c := range [][2]string{
		{withBlock(both), withBlock(reordered)},
		{`{}`, withBlock(`"deny": []`)},
		{
			pushEntry(`, "when": {"branch": ["a", "b"]}`),
			withBlock(`"deny": [{"rule": "Bash(git push *)", "when": {"branch": "a"}},
				{"rule": "Bash(git push *)", "when": {"branch": "b"}}]`),
		},
		{withBlock(`"allow": ["Bash(a *)", "Read(~/b)"]`), withBlock(`"allow": {"rule": ["Read(~/b)", "Bash(a:*)"]}`)},
	} {
		if changes := compared(c[0], c[1]); len(changes) > 0 {
			t.Errorf("%s to %s: got %s", c[0], c[1], described(changes))
		}
	}
}

func TestARuleThatMovesToAWaiversFileWidens(t *testing.T) {
	const waiver = `"guardrail": {"waive": {"rule": "Read(.env)", "for": "Bash(source .env)"}}`
	const deny = `"permissions": {"deny": ["Read(.env)"]}`
	apart := files{".claude/settings.json": "{" + deny + "}", ".claude/settings.local.json": "{" + waiver + "}"}
	together := files{".claude/settings.json": "{}", ".claude/settings.local.json": "{" + deny + "," + waiver + "}"}
	if got := widenings(t, apart, together); got != "waiver .claude/settings.local.json" {
		t.Errorf("got %q", got)
	}
	if got := widenings(t, together, apart); got != "" {
		t.Errorf("moving it back: got %q", got)
	}
}

func TestAGroupOnlyAddsToTheBlock(t *testing.T) {
	base := files{".claude-plugin/plugin.json": `{"name": "acme"}`, "settings.json": pushEntry("")}
	for _, group := range []string{`{"guardrail": null}`, withBlock(`"deny": "Bash(rm *)"`)} {
		if got := widenings(t, base, files{"groups/ci/settings.json": group}); got != "" {
			t.Errorf("%s: got %q", group, got)
		}
	}
}

// blockFamily is some rules that overlap, and the calls that tell them apart.
type blockFamily struct {
	rules []string
	calls []policy.Call
}

func blockFamilies() map[string]blockFamily {
	commands := []string{
		"git push", "git push a b", "git push -f a", "git status", "git -C x push a", "sudo git push a", "make",
		"git $X", "git --help", "timeout 1 git status", "git status > f",
	}
	fileCommands := []string{"source .env", "source .env.a", "cat .env", "make < a/b", "touch a/b", "ls"}
	paths := []string{".env", ".env.a", "a/b", "x/a/b", "/etc/a"}
	hostCommands := []string{"curl https://a.example", "curl https://b.a.example", `curl "$URL"`}
	return map[string]blockFamily{
		"commands": {
			rules: []string{
				"Bash", "Bash(git *)", "Bash(git push *)", "Bash(git push:*)", "Bash(git push a *)",
				"Bash(git push -f *)", "Bash(git status)", "Bash(sudo *)", "Bash(sudo git *)", "Bash(* push *)",
			},
			calls: append(calls("Bash", "command", commands), calls("Monitor", "command", commands[:2])...),
		},
		"paths": {
			rules: []string{
				"Read", "Read(.env)", "Read(.env*)", "Read(a/**)", "Read(a)", "Edit(a/**)", "Write(a/b)",
				"Read(!.env.a)", "Read(//etc/**)", "Bash", "Bash(source *)", "Bash(source .env)",
			},
			calls: slices.Concat(
				calls("Bash", "command", fileCommands),
				calls("Read", "file_path", paths),
				calls("Write", "file_path", paths),
			),
		},
		"hosts and tools": {
			rules: []string{
				"WebFetch", "WebFetch(domain:*)", "WebFetch(domain:a.example)", "WebFetch(domain:*.a.example)",
				"Bash(curl *)", "mcp__*", "mcp__a", "mcp__a__get", "mcp__a__get(model:x)", "*",
			},
			calls: slices.Concat(
				calls("Bash", "command", hostCommands),
				calls("WebFetch", "url", []string{"https://a.example", "https://b.a.example", "https://c.example"}),
				calls("mcp__a__get", "model", []string{"x", "y"}),
				calls("mcp__a__drop", "model", []string{"x"}),
			),
		},
	}
}

// blockItem is a plain rule, an entry or a waiver, in one of two files.
type blockItem struct {
	File         int
	List         string
	Rule, Other  []string
	When, Unless string
}

func (item blockItem) json() string {
	quoted := func(rules []string) string { return `["` + strings.Join(rules, `", "`) + `"]` }
	if strings.HasPrefix(item.List, "plain ") {
		return `"` + item.Rule[0] + `"`
	}
	text := `{"rule": ` + quoted(item.Rule)
	if item.List == "waive" {
		return text + `, "for": ` + quoted(append([]string{"Bash(source .env)"}, item.Other...)) + "}"
	}
	if len(item.Other) > 0 {
		text += `, "except": ` + quoted(item.Other)
	}
	if item.When != "" {
		text += `, "when": ` + item.When
	}
	if item.Unless != "" {
		text += `, "unless": ` + item.Unless
	}
	return text + "}"
}

func blockItems(rules []string) *rapid.Generator[blockItem] {
	lists := []string{"deny", "ask", "waive", "plain deny", "allow", "plain ask", "plain allow"}
	conditions := rapid.SampledFrom([]string{
		"", "", "", `{"branch": "main"}`, `{"branch": ["main", "dev"]}`, `{"branch": "m*"}`, `{"folder": "/a"}`,
		`{"folder": "/a/b", "branch": "main"}`, `{"does": "read-only"}`, `{"brunch": "main"}`,
	})
	return rapid.Custom(func(t *rapid.T) blockItem {
		return blockItem{
			File:   rapid.IntRange(0, 1).Draw(t, "file"),
			List:   rapid.SampledFrom(lists).Draw(t, "list"),
			Rule:   rapid.SliceOfN(rapid.SampledFrom(rules), 1, 2).Draw(t, "rule"),
			Other:  rapid.SliceOfN(rapid.SampledFrom(rules), 0, 1).Draw(t, "other"),
			When:   conditions.Draw(t, "when"),
			Unless: conditions.Draw(t, "unless"),
		}
	})
}

// edited returns some items with one of them removed, added, or changed in one field.
func edited(t *rapid.T, items []blockItem, other blockItem) []blockItem {
	items = slices.Clone(items)
	i := rapid.IntRange(0, len(items)-1).Draw(t, "item")
	edits := []string{"rule", "other", "when", "unless", "list", "file", "add", "drop"}
	switch rapid.SampledFrom(edits).Draw(t, "edit") {
	case "rule":
		items[i].Rule = other.Rule
	case "other":
		items[i].Other = other.Other
	case "when":
		items[i].When = other.When
	case "unless":
		items[i].Unless = other.Unless
	case "list":
		items[i].List = other.List
	case "file":
		items[i].File = 1 - items[i].File
	case "add":
		return append(items, other)
	case "drop":
		return slices.Delete(items, i, i+1)
	}
	return items
}

func policyOf(items []blockItem) *policy.Policy {
	b := policy.Builder{Machine: policy.Anywhere()}
	for file, name := range []string{settings.ProjectFile, settings.LocalFile} {
		list := func(name string) string {
			var texts []string
			for _, item := range items {
				if item.File == file && item.List == name {
					texts = append(texts, item.json())
				}
			}
			return fmt.Sprintf("%q: [%s]", strings.TrimPrefix(name, "plain "), strings.Join(texts, ", "))
		}
		b.AddFile(name, fmt.Appendf(nil, `{"permissions": {%s, %s, %s}, "guardrail": {%s, %s, %s, %s}}`,
			list("plain deny"), list("plain ask"), list("plain allow"),
			list("deny"), list("ask"), list("allow"), list("waive")))
	}
	return b.BuildTrusted()
}

func decideWith(p *policy.Policy, call policy.Call, options engine.Options) rule.Verdict {
	options.Capabilities = policy.Capabilities{OwnTools: call.Entry().IsBuiltIn(), OwnServers: true}
	return engine.Decide(p, call, options).Verdict
}

func TestNoWideningOfABlockIsMissed(t *testing.T) {
	for name, f := range blockFamilies() {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			item := blockItems(f.rules)
			items := rapid.SliceOfN(item, 1, 4).Draw(t, "items")
			first := policyOf(items)
			second := policyOf(edited(t, items, item.Draw(t, "other")))
			checkBlockChanges(t, first, second, f.calls)
			checkBlockChanges(t, second, first, f.calls)
			hasNegation := func(item blockItem) bool { return strings.Contains(item.Rule[0], "!") }
			if slices.ContainsFunc(items, hasNegation) {
				return // It takes back only what comes before it.
			}
			slices.Reverse(items)
			if changes := diff.Compare(first, policyOf(items)); len(changes) > 0 {
				t.Fatalf("reordering gives %s", described(changes))
			}
		}))
	}
}

func checkBlockChanges(t *rapid.T, before, after *policy.Policy, calls []policy.Call) {
	changes := diff.Compare(before, after)
	for _, change := range changes {
		if e := change.Example; e != nil {
			options := engine.Options{Native: !e.Enforced, Approve: e.Approve}
			from := decideWith(before, e.Call, options)
			to := decideWith(after, e.Call, options)
			if from != e.From || to != e.To || change.Widens != (from < to) {
				t.Fatalf("%+v %+v: the engine says %s, then %s", change, e, from, to)
			}
		}
	}
	if changes.Widens() {
		return
	}
	situations := []map[block.Fact]string{
		nil,
		{block.Branch: "main", block.Folder: policy.AnyProject + "/a/b"},
		{block.Branch: "dev", block.Folder: policy.AnyProject + "/a"},
		{block.Branch: "master", block.Folder: policy.AnyProject},
	}
	for _, call := range calls {
		for _, call.Facts = range situations {
			for _, call.Mode = range []settings.Mode{settings.Default, settings.Bypass} {
				// What an allow rule opens to Monitor, Bash could run already. diff does not count that.
				if call.Tool == "Monitor" && call.Mode == settings.Default {
					continue
				}
				from := decideWith(before, call, engine.Options{Approve: true})
				to := decideWith(after, call, engine.Options{Approve: true})
				if from < to {
					t.Fatalf("%+v goes from %s to %s, and diff says %q", call, from, to, described(changes))
				}
			}
		}
	}
}
