package subset

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/guardrail/guardrail/internal/config/rule"
	_ "github.com/guardrail/guardrail/internal/dev/seeded"
)

// parse reads rules written as "deny Bash(rm *)".
func parse(t rapid.TB, lines ...string) (rules []*rule.Rule) {
	origin := &rule.Origin{File: "settings.json", Anchor: "/p", Base: "/p", Home: "/h"}
	for _, line := range lines {
		name, text, _ := strings.Cut(line, " ")
		var verdict rule.Verdict
		if err := verdict.UnmarshalText([]byte(name)); err != nil {
			t.Fatal(err)
		}
		r, err := rule.Parse(text, verdict, origin)
		if err != nil {
			t.Skip(err)
		}
		rules = append(rules, &r)
	}
	return rules
}

func anyRule(*rule.Rule) bool { return true }

func TestCovers(t *testing.T) {
	// The first rule is the one asked about. want is the covering rules, or "!" and a witness.
	for _, c := range []struct{ rules, want string }{
		{"allow Bash(git push:*); allow Bash(git push *)", "Bash(git push *)"},
		{"allow Bash(git push *); allow Bash(npm *); allow Bash(git *)", "Bash(git *)"},
		{"allow Bash(git *); allow Bash(git push *)", "!git"},
		{"deny Bash(git push *); deny Bash(git push --force *)", "!git push origin main"},
		{"deny Bash(ls *); deny Bash(ls); deny Bash(ls **)", "Bash(ls **), Bash(ls)"},
		{"allow Bash(git  push); allow Bash(git push)", "!git push"},
		{"allow Bash(git  push); allow Bash(git *)", "Bash(git *)"},
		{"allow Bash(git * main); allow Bash(* main)", "Bash(* main)"},
		{"allow Bash(find . -delete); allow Bash(find *)", "!find . -delete"},
		{"allow Bash(make && rm x); allow Bash(make *)", "!make && rm x"},
		{"deny Bash(sudo rm -rf *); deny Bash(rm *)", "Bash(rm *)"},
		{"allow Bash(sudo rm *); allow Bash(rm *)", "!sudo rm build"},
		{"allow Bash(timeout 5 make *); allow Bash(make *)", "Bash(make *)"},
		{"allow Bash(make *); allow Bash", "Bash"},
		{"allow Bash; allow Bash(**)", "!curl https://example.com"},
		{"deny Read(.env); deny Read(**/.ENV)", "Read(**/.ENV)"},
		{"deny Read(.env); deny Read(/.env)", "!/p/src/.env"},
		{"deny Read(.env); deny Read", "!/p/.env"},
		{"deny Read(a/[xy]); deny Read(a/x); deny Read(a/y)", "Read(a/x), Read(a/y)"},
		{"deny Read(/a.pem); deny Read(*.pem); deny Read(!a.pem)", "!/p/a.pem"},
		{"deny Read(~/.ssh/id_*); deny Read(//**/.ssh/**)", "Read(//**/.ssh/**)"},
		{"allow Edit(src/a/**); allow Edit(src/**)", "Edit(src/**)"},
		{"deny Read(.)", ""},
		{"deny Bash(rm *); deny Bash", "Bash"},
		{"deny WebFetch(domain:a.example.com); deny WebFetch(domain:*.example.com)", "WebFetch(domain:*.example.com)"},
		{"deny WebFetch(domain:example.com); deny WebFetch(domain:*.example.com)", "!example.com"},
		{"allow mcp__db__query; allow mcp__db", "mcp__db"},
		{"allow mcp__db__query; allow mcp__*", "!mcp__db__query"},
		{"allow mcp__db__*; deny mcp__*", "mcp__*"},
		{"deny Web*; deny WebFetch; deny WebSearch", "WebFetch, WebSearch"},
		{"deny Agent(model:opus); deny Agent", "Agent"},
		{"deny mcp__db__query(sql:drop*); deny mcp__db__query(sql:d*)", "mcp__db__query(sql:d*)"},
		{"deny Skill(deploy-prod); deny Skill(deploy:*)", "Skill(deploy:*)"},
	} {
		rules := parse(t, strings.Split(c.rules, "; ")...)
		answer := NewSpace().Rules(rules, Native, []string{"/p"}).Covers(rules[0], anyRule)
		var by []string
		for _, r := range answer.By {
			by = append(by, r.Text)
		}
		got := strings.Join(by, ", ")
		if answer.Outcome != Covered {
			got = "!" + answer.Witness
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.rules, got, c.want)
		}
	}
}

func TestABoundIsUndecided(t *testing.T) {
	tail := strings.Repeat("?", 18)
	rules := parse(t, "deny Read(/*a"+tail+")", "deny Read(/*[a]"+tail+"*)")
	if answer := NewSpace().Rules(rules, Native, nil).Covers(rules[0], anyRule); answer.Outcome != Undecided {
		t.Errorf("got %+v", answer)
	}
}

func joined(most int, pieces ...string) *rapid.Generator[string] {
	join := func(parts []string) string { return strings.Join(parts, "") }
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, most), join)
}

func TestLanguagesAgreeWithTheMatchers(t *testing.T) {
	for name, c := range map[string]struct {
		use            Use
		before, after  string
		spec, subject  *rapid.Generator[string]
		subjectsPrefix string
		match          func(*rule.Set, string) []*rule.Rule
	}{
		"commands": {
			use:     mainUse("Bash"),
			before:  "Bash(",
			after:   ")",
			spec:    joined(5, "a", "b", " ", "*", " *", ":*", `\*`),
			subject: joined(6, "a", "b", " a", " b", "*"),
			match:   (*rule.Set).Commands,
		},
		"hosts": {
			use:     mainUse("WebFetch"),
			before:  "WebFetch(domain:",
			after:   ")",
			spec:    joined(4, "a", "B", ".", "*", "*."),
			subject: joined(5, "a", "b", ".a", ".b"),
			match:   (*rule.Set).Domains,
		},
		"tools": {
			use:            Use{Kind: MCPTool},
			before:         "mcp__",
			spec:           joined(4, "a", "b", "__", "*"),
			subject:        joined(4, "a", "b", "__a"),
			subjectsPrefix: "mcp__",
			match:          (*rule.Set).Bare,
		},
		"paths": {
			use:            mainUse("Read"),
			before:         "Read(",
			after:          ")",
			spec:           joined(4, "a", "B", "/", "*", "**", "/**", "?", "[ab]", "[!a]", "!", "./", "!a", `\a`),
			subject:        joined(4, "a", "b", "/a", "/b"),
			subjectsPrefix: "/p/",
			match:          func(set *rule.Set, name string) []*rule.Rule { return set.Reads().Match(name) },
		},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			verdict := rapid.SampledFrom([]string{"deny ", "allow "}).Draw(t, "verdict")
			var lines []string
			for _, spec := range rapid.SliceOfN(c.spec, 1, 4).Draw(t, "specs") {
				// What "**/" covers depends on whether its list holds any negation at all.
				if strings.TrimSuffix(strings.TrimPrefix(spec, "./"), "/") == "**" {
					spec = "**"
				}
				lines = append(lines, verdict+c.before+spec+c.after)
			}
			rules := parse(t, lines...)
			s := NewSpace()
			languages := s.Rules(rules, Native, nil)
			set := rule.NewSet(rules[0].Verdict, rules)
			for _, subject := range rapid.SliceOfN(c.subject, 30, 30).Draw(t, "subjects") {
				subject = c.subjectsPrefix + subject
				if !s.matches(s.universes[c.use.Kind], subject) {
					continue
				}
				found := slices.Collect(languages.index(c.use).candidates(subject))
				for _, r := range rules {
					isBare := r.Spec == "" && c.use.Kind != MCPTool
					// Claim.admits handles the blanks of an exact rule.
					hasExactBlanks := r.Command().Kind == rule.Exact && strings.Contains(r.Spec, "  ")
					if isBare || hasExactBlanks {
						continue
					}
					got := slices.ContainsFunc(found, func(claim *Claim) bool {
						return claim.Rule == r && s.matches(claim.subjects, subject)
					})
					if want := slices.Contains(c.match(set, subject), r); got != want {
						t.Fatalf("%s on %q: the language says %v, the matcher %v", r.Text, subject, got, want)
					}
				}
			}
		}))
	}
}
