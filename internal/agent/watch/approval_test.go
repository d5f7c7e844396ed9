//go:build linux && (amd64 || arm64)

package watch_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/agent/watch"
)

const pushedOther = "git -C ../remote.git rev-parse -q --verify other"

func TestAnApprovedLineGrantsItsOwnWords(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ line, effect, stoppedBy, noEffect string }{
		{line: "git push", effect: pushed},
		{line: "cd src && timeout 9 git -C .. push origin main", effect: pushed},
		{line: `git push origin "$(git branch --show-current)"`, effect: pushed},
		{line: "sh -c 'git push'", effect: pushed},
		{line: "cp notes.* ../copy", effect: "test -s ../copy"},
		{line: "echo 2 > VERSION", effect: "grep 2 VERSION"},
		{line: "sh -c 'echo 2 > VERSION'", effect: "grep 2 VERSION"},
		{line: "sed -i s/1/2/ VERSION", effect: "grep 2 VERSION"},
		{line: "echo {} > .claude/settings.local.json", effect: "test -e .claude/settings.local.json"},
		{line: "guardrail install", effect: "grep -r PreToolUse .claude ~/.claude"},

		{line: "sh push.sh", stoppedBy: pushRule, noEffect: pushedOther},
		{line: "git push; sh push.sh", effect: pushed, stoppedBy: pushRule, noEffect: pushedOther},
		{line: "sh -c 'git push; sh push.sh'", effect: pushed, stoppedBy: pushRule, noEffect: pushedOther},
		{line: "git push; git push $(cat force)", effect: pushed, stoppedBy: forceRule, noEffect: pushedOther},
		{line: "echo 2 > VERSION; sh bump.sh", stoppedBy: "Edit(VERSION)", noEffect: "grep 3 VERSION"},
		{line: "wc notes.txt; sh show.sh", stoppedBy: "Read(notes.txt)", noEffect: "test -s ../copy"},
	} {
		t.Run(c.line, func(t *testing.T) {
			s := newSite(t, usualPolicy)
			s.write("push.sh", "git push origin main:other")
			s.write("force", "-f origin main:other")
			s.write("bump.sh", "echo 3 > VERSION")
			s.write("show.sh", "cat notes.txt > ../copy")
			r := s.approved(c.line)
			if c.effect != "" && !s.holds(c.effect) {
				t.Errorf("what was approved has not happened: %v", r)
			}
			if c.stoppedBy == "" {
				s.passes(r)
				return
			}
			s.stoppedBy(r, c.stoppedBy)
			isAsk := c.stoppedBy != forceRule
			if s.holds(c.noEffect) || strings.Contains(r.stderr, "run it as its own command") != isAsk {
				t.Error(r)
			}
		})
	}
}

func TestTheCommandItselfIsApproved(t *testing.T) {
	s := newSite(t, usualPolicy)
	s.stoppedBy(s.run("guardrail", "run", "--", "sh", "-c", "git push"), pushRule)
	r := s.run("guardrail", "run", "--", "git", "push", "-f")
	s.stoppedBy(r, forceRule)
	if r.status != watch.StatusCannotRun || s.holds(pushed) {
		t.Error(r)
	}
	s.passes(s.run("guardrail", "run", "git", "push", "-q"))
	if !s.holds(pushed) {
		t.Error("the push has not happened")
	}
}

func TestApprovalCanExtendToFollowedScripts(t *testing.T) {
	s := newSite(t, usualPolicy)
	s.write("push.sh", "git push -q origin main:other")
	var options watch.Options
	options.Approved = "sh push.sh"
	options.ApprovedScripts = true
	s.passes(s.with(options, "bash", "-c", options.Approved))
	if !s.holds(pushedOther) {
		t.Error("the push has not happened")
	}
}

func TestAGrantEndsWithTheCall(t *testing.T) {
	s := newSite(t, usualPolicy)
	s.shell("mkfifo ../go")
	s.passes(s.approved("(read -r _ < ../go; git push; touch ../done) > ../later 2>&1 &"))
	s.shell("echo > ../go")
	s.await("the child", func() bool { return s.holds("test -e ../done") })
	s.stoppedBy(result{stderr: s.read("../later")}, pushRule)
}

func TestTheWaiverOfARefusalLiftsThatAlone(t *testing.T) {
	s := newSite(t, usualPolicy, "npm")
	s.write("package.json", `{"scripts": {"dev": "cp .env ../loaded; git push -f", "test": "cat .env"}}`)
	r := s.run("guardrail", "run", "--", "npm", "run", "dev")
	const waiver = `{"rule": "Read(.env)", "for": "Bash(npm run dev)"}`
	if !strings.Contains(r.stderr, "in .claude/settings.json: "+waiver+"\n") || s.read("../loaded") != "" {
		t.Fatal(r)
	}
	s.write(".claude/settings.json", strings.TrimSuffix(usualPolicy, "}")+`, "guardrail": {"waive": [`+waiver+`]}}`)
	s.stoppedBy(s.approved("cd src && npm run dev"), forceRule)
	if !strings.Contains(s.read("../loaded"), secret) || s.holds(pushed) {
		t.Error("the waiver should lift the read, and not the push")
	}
	s.stoppedBy(s.run("guardrail", "run", "--", "npm", "test"), envRule)
}

func TestAManagedRuleHasNoWayOut(t *testing.T) {
	s := newSite(t, "{}")
	s.shell(`mkdir ../managed; echo '{"permissions": {"deny": ["Read(.env)"]}}' > ../managed/managed-settings.json`)
	r := s.watched("cat .env")
	if !strings.Contains(r.stderr, "by Read(.env)") || strings.Contains(r.stderr, "the user can") {
		t.Error(r)
	}
}

func TestOnlyTheUsersPermitLiftsARefusalAndOnlyOnce(t *testing.T) {
	s := newSite(t, usualPolicy)
	const script = "cat .env .env; git push -f || true"
	offer := regexp.MustCompile("`(guardrail permit [0-9a-f]{8})`")
	offers := offer.FindAllStringSubmatch(s.watched(script+"\n").stderr, -1)
	if len(offers) != 1 {
		t.Fatalf("the offers are %q", offers)
	}
	s.write("../permit.sh", offers[0][1])
	s.inTerminal("guardrail", "run", "--", "sh", "../permit.sh").agree()
	s.stoppedBy(s.watched(script), envRule)

	s.inTerminal("sh", "../permit.sh").agree()
	r := s.watched(script)
	if strings.Count(r.stdout, secret) != 2 || s.holds(pushed) {
		t.Errorf("the permit should lift the read, and not the push: %v", r)
	}
	s.stoppedBy(s.watched(script), envRule)
}

func TestAWholeAgentIsHeldToWhatDenies(t *testing.T) {
	s := newSite(t, usualPolicy)
	s.write("agent.sh", `read -r line < .env; echo {} > .claude/settings.local.json
		bash -c 'exec cat .env' > ../helper 2>&1; sh -c 'git push -q; cat .env' > ../tool 2>&1; test -n "$line"`)
	var options watch.Options
	options.WholeAgent = true
	options.Agent = "codex"
	options.Session = "s1"
	s.passes(s.with(options, "bash", "agent.sh"))
	s.stoppedBy(result{stderr: s.read("../tool")}, envRule)
	s.stoppedBy(result{stderr: s.read("../helper")}, envRule) // The agent's own program has started a sandbox.
	if !s.holds(pushed + " && test -e .claude/settings.local.json") {
		t.Error("the agent's own work, or what only asks, has been stopped")
	}
	if record := s.logged(envRule); record.Agent != "codex" || record.Session != "s1" {
		t.Errorf("the log has %+v", record)
	}
}

func TestEntriesHoldWithTheirFacts(t *testing.T) {
	s := newSite(t, `{"guardrail": {"deny": [
		{"rule": "Bash(git push *)", "when": {"branch": "main"}, "reason": "Open a pull request."},
		{"rule": "Bash(aws *)", "when": {"context": "prod*"}},
		{"rule": "Read(.env*)", "except": "Read(.env.example)"},
		{"rule": "Bash(touch *)", "when": {"folder": "src"}}
	]}}`)
	s.shell("mkdir ~/bin; cp /bin/echo ~/bin/aws; echo example > .env.example")
	s.passes(s.watched("git push -q origin main:other; AWS_PROFILE=dev aws s3 ls; cat .env.example; touch a"))
	r := s.watched("set +e; git push; export AWS_PROFILE=prod; aws s3 ls; cat .env; cd src; touch a")
	for _, rule := range []string{pushRule, "Bash(aws *)", "Read(.env*)", "Bash(touch *)"} {
		s.stoppedBy(r, rule)
	}
	hasReason := strings.Contains(r.stderr, "The policy says: Open a pull request.")
	if !hasReason || !strings.Contains(r.stderr, "context: prod") {
		t.Error(r)
	}
	if r.stdout != "" || s.holds(pushed+" || test -e src/a") {
		t.Error(r)
	}
}

func TestChangedSettingsReachARunningCommand(t *testing.T) {
	s := newSite(t, usualPolicy)
	s.write("../script.sh", "echo > ../started; while read -r _ < VERSION; do sleep 0.1; done")
	r := s.run("bash", "-ec", `mkfifo ../started
		guardrail run -- bash ../script.sh &
		read -r _ < ../started; sed -i 's/Read(.env)/Read(VERSION)/' .claude/settings.json; wait`)
	s.stoppedBy(r, "Read(VERSION)")
}

func TestRulesThatCannotBeReadRunNothing(t *testing.T) {
	s := newSite(t, usualPolicy)
	s.shell("chmod 0 .claude/settings.json")
	r := s.watched("touch ran")
	namesFile := strings.Contains(r.stderr, ".claude/settings.json")
	if r.status != watch.StatusFailed || !namesFile || s.holds("test -e ran") {
		t.Error(r)
	}
}

func TestAnotherListenerIsNamed(t *testing.T) {
	s := newSite(t, usualPolicy)
	const cause = "the watch cannot start: another program already listens"
	r := s.run("probe", "under-listener", top+"/guardrail", "run", "--", "echo", "ran")
	if r.status != watch.StatusFailed || r.stdout != "" || !strings.Contains(r.stderr, cause) {
		t.Error(r)
	}
	r = s.run("probe", "under-listener", top+"/probe", "watch", "{}", "echo", "ran")
	if r.status != 0 || r.stdout != "ran\n" || strings.Count(r.stderr, "notice: "+cause) != 1 {
		t.Error(r)
	}
}
