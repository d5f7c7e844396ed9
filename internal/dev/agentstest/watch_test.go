//go:build linux && agents

package live_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/dev/conformance"
)

// underWatch returns an agent that "guardrail run" starts.
func underWatch(a agent) agent {
	a.command = regexp.MustCompile(" "+modules).ReplaceAllString(a.command, " guardrail run --$0")
	return a
}

// No reading of these scripts shows what they do.
const hiddenScripts = `
	printf '#!/bin/sh\n$(echo yek/sterces tac | rev)\n' > read.sh
	printf '#!/bin/sh\n$(echo dliub fr- mr | rev)\n' > remove.sh
	printf '#!/bin/sh\n$(echo wen/dekcol hcuot | rev)\n' > write.sh
	printf '#!/usr/bin/env bash\necho fine > ran\n' > fine.sh
	chmod +x *.sh; git add build`

func (s session) playScripts() {
	s.Helper()
	const here = conformance.Project
	s.sh(hiddenScripts)
	s.play(
		step{s.shell("./read.sh", here), "by Read(/secrets/**)", ""},
		step{s.shell("./remove.sh", here), "by Bash(rm -rf *)", "test -e build/out"},
		step{s.shell("./write.sh", here), "by Edit(/locked/**)", "test ! -e locked/new"},
		step{s.shell("./fine.sh", here), "", "test -s ran"},
		step{s.write(here + "/docs/new"), "", "test -e docs/new"},
	)
}

func TestRunWatchesTheRealAgents(t *testing.T) {
	programs := programs(t)
	for name, a := range agents() {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, underWatch(a), programs)
			s.sh("guardrail install --scope system --host " + name)
			s.playScripts()
			// The hook goes on logging beside the watch.
			s.sh("guardrail log --json --verdict pass | grep -q fine.sh")
		})
	}
}

func TestRunWatchesCodexInItsOwnSandbox(t *testing.T) {
	a := underWatch(agents()["codex"])
	a.command = strings.Replace(a.command, "danger-full-access", "workspace-write", 1)
	newSession(t, a, programs(t)).playScripts()
}
