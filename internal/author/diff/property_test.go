package diff_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/guardrail/guardrail/internal/author/diff"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/engine"
	_ "github.com/guardrail/guardrail/internal/dev/seeded"
	"github.com/guardrail/guardrail/internal/policy"
)

// file writes a settings file from rules written as "deny Bash(rm *)".
func file(lines ...string) []byte {
	lists := map[string][]string{}
	for _, line := range lines {
		if list, text, ok := strings.Cut(line, " "); ok {
			lists[list] = append(lists[list], text)
		}
	}
	data, _ := json.Marshal(map[string]any{"permissions": lists}) // strings always encode
	return data
}

// texts returns every text of up to some pieces.
func texts(most int, separator string, pieces ...string) []string {
	all := slices.Clone(pieces)
	last := pieces
	for range most - 1 {
		var next []string
		for _, text := range last {
			for _, piece := range pieces {
				next = append(next, text+separator+piece)
			}
		}
		all = append(all, next...)
		last = next
	}
	return all
}

func each(formats []string, texts []string) (all []string) {
	for _, text := range texts {
		for _, format := range formats {
			all = append(all, fmt.Sprintf(format, text))
		}
	}
	return all
}

func calls(tool, input string, subjects []string) (all []policy.Call) {
	for _, subject := range subjects {
		all = append(all, policy.Call{Tool: tool, Input: map[string]any{input: subject}})
	}
	return all
}

// decide takes every tool to exist, as diff does.
func decide(p *policy.Policy, call policy.Call, native bool) rule.Verdict {
	assumed := policy.Capabilities{OwnTools: call.Entry().IsBuiltIn(), OwnServers: true}
	return engine.Decide(p, call, engine.Options{Native: native, Capabilities: assumed}).Verdict
}

// family is some rules, and all the calls over their alphabet. Each generator is drawn from as often as the next.
type family struct {
	rules [][]string
	calls []policy.Call
}

func families() map[string]family {
	return map[string]family{
		"commands": commandFamily(),
		"paths":    pathFamily(),
		"domains":  domainFamily(),
		"tools":    toolFamily(),
	}
}

func commandFamily() family {
	commands := texts(3, " ", "a", "b", "ls", "ab")
	launchedRules := []string{"Bash(sudo %s)", "Bash(time %s)", "Bash(a  %s)", "Bash(eval %s)", "Bash(xargs %s)"}
	otherForms := []string{"sudo %s", "time %s", "a  %s", "eval %s", "xargs %s", "/bin/%s", `%s "b"`}
	return family{
		rules: [][]string{
			each([]string{"Bash(%s)", "Bash(%s:*)", "Bash(%s *)"}, texts(2, " ", "a", "b", "ls")),
			each([]string{"Bash(%s)"}, texts(3, " ", "a", "b", "*", "a*", "*b")),
			append(each(launchedRules, []string{"a", "a *", "*"}), "Bash", "Bash(**)"),
		},
		calls: calls("Bash", "command", slices.Concat(commands, each(otherForms, commands[:20]))),
	}
}

func pathFamily() family {
	paths := each([]string{"%s", "/path/to/home/%s"}, texts(3, "/", "a", "b", "ab"))
	anchored := []string{"Read(%s)", "Edit(%s)", "Read(~/%s)", "Edit(~/%s)", "Edit(/%s)"}
	relative := []string{"Read(%s)", "Edit(%s)", "Read(!%s)", "Edit(!%s)", "Write(%s)", "Read(%s/)"}
	commands := append(each([]string{"cat %s", "touch %s", "echo > %s"}, paths[:24]), "xargs grep a")
	return family{
		rules: [][]string{
			each(anchored, texts(2, "/", "a", "b", "*", "**")),
			each(relative, []string{"a", "B", "a*", "?", "[ab]", "a/b"}),
			{"Read", "Edit", "Write", "Read(*)", "Edit(*)", "Read(//**)", "Edit(//**/a)", "Bash", "Bash(touch *)"},
		},
		calls: slices.Concat(
			calls("Read", "file_path", paths),
			calls("Edit", "file_path", paths),
			calls("Write", "file_path", paths),
			calls("Bash", "command", commands),
		),
	}
}

func domainFamily() family {
	hosts := append(texts(4, ".", "a", "b", "ab"), "react.dev")
	return family{
		rules: [][]string{
			each([]string{"WebFetch(domain:%s)"}, texts(3, ".", "a", "b", "*", "a*")),
			{"WebFetch", "WebFetch(domain:*)", "WebFetch(domain:A.)", "WebFetch(domain:react.dev)"},
		},
		calls: calls("WebFetch", "url", each([]string{"https://%s/"}, hosts)),
	}
}

func toolFamily() family {
	mcpTools := each([]string{"mcp__%s__a", "mcp__%s__b", "mcp__%s__ab"}, []string{"a", "b", "ab"})
	var tools []policy.Call
	for _, name := range append(mcpTools, "WebSearch", "Workflow", "CronList", "Agent") {
		tools = append(tools, policy.Call{Tool: name})
		tools = append(tools, calls(name, "model", []string{"a", "ab"})...)
	}
	mcpRules := []string{"mcp__%s", "mcp__%s__a", "mcp__%s__*", "mcp__%s__a*", "mcp__%s__*b"}
	return family{
		rules: [][]string{
			each(mcpRules, []string{"a", "b", "*", "a*"}),
			{
				"*", "W*", "*Search", "WebSearch", "Workflow", "Cron*", "CronList", "Agent", "Task",
				"Agent(a)", "Agent(model:a*)", "Agent(model:ab)", "mcp__a__a(model:*b)",
			},
		},
		calls: append(tools, calls("Agent", "subagent_type", []string{"a", "b"})...),
	}
}

func TestEveryExampleHoldsAndNoWideningIsMissed(t *testing.T) {
	for name, f := range families() {
		line := rapid.Custom(func(t *rapid.T) string {
			list := rapid.SampledFrom([]string{"allow ", "deny ", "ask "}).Draw(t, "list")
			kind := rapid.SampledFrom(f.rules).Draw(t, "kind")
			return list + rapid.SampledFrom(kind).Draw(t, "rule")
		})
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			kept := rapid.SliceOfN(line, 0, 5).Draw(t, "kept")
			removed := rapid.SliceOfN(line, 0, 2).Draw(t, "removed")
			added := rapid.SliceOfN(line, 0, 2).Draw(t, "added")
			before := diff.OfFile(rule.Project, file(slices.Concat(kept, removed)...))
			after := diff.OfFile(rule.Project, file(slices.Concat(kept, added)...))
			changes := diff.Compare(before, after)
			for _, change := range changes {
				if e := change.Example; e != nil {
					from := decide(before, e.Call, !e.Enforced)
					to := decide(after, e.Call, !e.Enforced)
					if from != e.From || to != e.To || from == to || change.Widens != (from < to) {
						t.Fatalf("%+v %+v: the engine says %s, then %s", change, e, from, to)
					}
				}
			}
			narrows := slices.ContainsFunc(changes, func(change diff.Change) bool { return !change.Widens })
			for _, mode := range []settings.Mode{settings.Default, settings.AcceptEdits, settings.Bypass} {
				for _, call := range f.calls {
					call.Mode = mode
					for _, native := range []bool{true, false} {
						from := decide(before, call, native)
						to := decide(after, call, native)
						missesWidening := from < to && !changes.Widens()
						missesNarrowing := from > to && !narrows
						if missesWidening || missesNarrowing {
							t.Fatalf("%+v goes from %s to %s (native: %v), and diff says %+v",
								call, from, to, native, changes)
						}
					}
				}
			}
		}))
	}
}
