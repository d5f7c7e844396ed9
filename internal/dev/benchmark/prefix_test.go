//go:build linux

package benchmark

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// BenchmarkWatchPrefix reports what the installed prefix adds to Claude Code's call of "true", in empty programs.
func BenchmarkWatchPrefix(b *testing.B) {
	bin := build(b, allPackages...)
	w := newWatchSite(b, bin, 0)
	w.running(bin+"/guardrail", "install", "--watch").run(b, nil)
	prefix := w.home + "/.claude/hooks/guardrail-shell"
	// Every process is started through env, which therefore counts for none.
	inSession := func(p process, argv ...string) process {
		env := []string{"/usr/bin/env", "CLAUDE_CODE_SESSION_ID=1"}
		env = append(env, "CLAUDE_CODE_SHELL_PREFIX="+prefix)
		return p.running(append(env, argv...)...)
	}
	inSession(w.call(b, "Bash", object{"command": "true"}), bin+"/guardrail-hook", "--watch").run(b, nil)
	wrapped := func(line string) string {
		const step = `{ \builtin unalias -- 'a'; \builtin unset -f -- 'a'; } >/dev/null 2>&1 || true && `
		setUp := strings.Repeat(step, 20)
		return fmt.Sprintf("%seval '%s' < /dev/null && pwd -P >| %s/cwd", setUp, line, w.home)
	}
	shown := inSession(w.process, prefix, wrapped("cat .env || echo refused")).output(b)
	records, _ := os.ReadDir(w.home + "/.local/state/guardrail/sessions")
	if shown != "refused\n" || len(records) != 1 {
		b.Fatalf("the prefix printed %q, with the records %v", shown, records)
	}
	costs := race(b,
		inSession(w.process, prefix, wrapped("true")),
		w.running(bin+"/empty"),
		inSession(w.process, bin+"/empty"),
	)
	// Claude Code starts a shell in either case. The prefix starts a second one, which counts.
	added := cost{
		wall: costs[0].wall - (costs[2].wall - costs[1].wall),
		cpu:  costs[0].cpu - (costs[2].cpu - costs[1].cpu),
	}
	reportRatio(b, "x-empty", added, costs[1])
}
