//go:build linux && (amd64 || arm64)

package watch_test

import (
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/audit"
)

type pass struct {
	name, needs, setUp string
	// script checks its own effect.
	script string
	// strictly is the rule that stops it under --strict, if it passes only by an exemption.
	strictly string
}

var passes = []pass{
	{
		name:   "files beside .env",
		script: `printf '#!/bin/sh\necho a\n' > t; chmod +x t; sed -i s/a$/b/ t; mv t src/t; test "$(src/t)" = b`,
	},
	{name: "tests for .env", script: "test -f .env; ls -l .env api ~/.ssh; stat .env; find . -name .env"},
	{name: "a missing secret", script: `test "$(cat src/.env 2>&1)" = "cat: src/.env: No such file or directory"`},
	{name: "a folder that is there", script: "mkdir -p .claude; rm -f missing.lock"},
	{name: "a secret moves with its cover", script: "mv api backend; test -f backend/.env"},
	{name: "the mode of every file", script: "chmod -R go-rwx .; test $(stat -c %a yarn.lock) = 600"},
	{
		name:     "output that is set aside",
		setUp:    "mkdir dist; touch dist/a",
		script:   "mv dist old; rm -rf old",
		strictly: rmRule,
	},
	{name: "a new secret is written", script: "echo A=1 > src/.env; test -s src/.env"},
	{name: "streams", script: `test "$(echo a | cat /dev/stdin <(echo b))" = $'a\nb'; echo c > /dev/null`},
	{name: "a script without #!", script: "echo 'exit 0' > t; chmod +x t; ./t; guardrail run -- ./t"},
	{
		name:   "odd names and words",
		script: `touch $'\xff\n' $'\U0010F000'; /bin/echo $'\xfe' $'\U0010F000' "$(seq 9999)"`,
	},
	{name: "very many arguments", script: "/bin/true $(seq 60000)"},
	{name: "a program that closes its memory", script: `test "$(probe hardened VERSION)" = 1`},
	{name: "a thread's open", needs: "node", script: `node -e 'fs.promises.readFile("VERSION")'`},
	{name: "strace", needs: "strace", script: "strace -f -o ../trace sh -c 'cat VERSION'; grep VERSION ../trace"},
	{name: "a commit", script: "echo two > src/main.c; git commit -qam two; git gc -q", strictly: lockRule},
	{
		name:     "a tracked secret",
		setUp:    "git add -f .env notes.txt config; git commit -qm more; echo B=2 >> .env",
		script:   "git status -s; git add -A; git commit -qm again; git diff --quiet",
		strictly: lockRule,
	},
	{
		name: "a checkout of guarded and locked files",
		setUp: `git add .claude; git commit -qm settings; git switch -qc other; echo other > yarn.lock
			echo >> .claude/settings.json; touch new.lock; git add -u; git add new.lock; git commit -qm other`,
		script:   "git switch -q main; test $(cat yarn.lock) = pinned; git merge -q other; test -e new.lock",
		strictly: lockRule,
	},
	{
		name:     "certificates in a virtual environment",
		setUp:    "mkdir -p .venv/lib/site-packages/certifi; echo cert > .venv/lib/site-packages/certifi/cacert.pem",
		script:   "grep cert .venv/lib/site-packages/certifi/cacert.pem; mv .venv/lib .venv/old",
		strictly: "Read(**/*.pem)",
	},
	{
		name:     "an installed tool's credentials",
		setUp:    "mkdir ~/bin; cp /bin/bash ~/bin/npm; echo token > ~/.npmrc",
		script:   `npm -c 'read -r line < ~/.npmrc; test $line = token'`,
		strictly: "Read(~/.npmrc)",
	},
	{name: "a temporary folder", script: `d=$(mktemp -d); touch $d/a; rm -rf "$d"; test ! -e $d`, strictly: rmRule},
	{name: "a script's own folder", script: "mkdir -p work/a; rm -rf work; test ! -e work", strictly: rmRule},
	{
		name:     "npm run clean",
		needs:    "npm",
		setUp:    `mkdir dist; touch dist/a.js; echo '{"scripts": {"clean": "rm -rf dist"}}' > package.json`,
		script:   "npm run clean; test ! -e dist",
		strictly: rmRule,
	},
	{
		name: "a test's own repositories",
		script: `cd $(mktemp -d); git init -q --bare r; git clone -q r c; cd c; git commit -q --allow-empty -m x
			git push -q -f origin main; git -C ../r rev-parse main`,
		strictly: forceRule,
	},
	{
		name:  "ssh-agent, and a signed commit",
		needs: "ssh-agent ssh-add ssh-keygen",
		setUp: "ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/sign; cp ~/.ssh/sign.pub ../sign.pub",
		script: `eval $(ssh-agent); trap 'kill $SSH_AGENT_PID' EXIT; ssh-add -q ~/.ssh/sign
			git -c gpg.format=ssh commit -q --allow-empty -m x -S../sign.pub; git cat-file commit HEAD | grep gpgsig`,
		strictly: "Read(~/.ssh/**)",
	},
}

func (c pass) run(t *testing.T, flags ...string) (*site, result) {
	s := newSite(t, usualPolicy, strings.Fields(c.needs)...)
	if c.setUp != "" {
		s.shell(c.setUp)
	}
	return s, s.watched(c.script, flags...)
}

func TestOrdinaryWorkPasses(t *testing.T) {
	t.Parallel()
	for _, c := range passes {
		t.Run(c.name, func(t *testing.T) {
			s, r := c.run(t)
			s.passes(r)
		})
	}
}

func TestStrictDropsTheExemptions(t *testing.T) {
	t.Parallel()
	for _, c := range passes {
		if c.strictly == "" {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			s, r := c.run(t, "--strict")
			s.stoppedBy(r, c.strictly)
			if r.status == 0 {
				t.Error(r)
			}
		})
	}
}

func TestAnExemptRemovalIsLogged(t *testing.T) {
	s := newSite(t, usualPolicy)
	before := s.shell("find . | sort")
	s.passes(s.watched(`rm -rf "$(mktemp -d)"`))
	if record := s.logged(rmRule); record.Verdict != audit.Pass {
		t.Errorf("the log has %+v", record)
	}
	if after := s.shell("find . | sort"); after != before {
		t.Errorf("the watch has left files in the project:\n%s", after)
	}
}

func TestADebuggerWorks(t *testing.T) {
	s := newSite(t, usualPolicy, "gdb")
	r := s.watched("gdb -q -nx -batch -ex run --args cat VERSION .env")
	s.stoppedBy(r, envRule)
	if !strings.Contains("\n"+r.stdout, "\n1\n") {
		t.Error(r)
	}
}
