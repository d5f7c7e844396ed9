//go:build unix

package benchmark

import (
	"os"
	"testing"
)

// BenchmarkStarter gives the cost of the policy that "guardrail init" writes, with its consequences,
// over that of a starter policy of 73 plain rules.
func BenchmarkStarter(b *testing.B) {
	bin := build(b, allPackages...)
	plainRules, err := os.ReadFile("testdata/plain-starter.json")
	check(b, err)
	plain := goProject(b)
	write(b, plain.project+"/.claude/settings.json", string(plainRules))
	starter := goProject(b)
	starter.pipelineCall(b).running(bin+"/guardrail", "init").run(b, nil)

	calls := []toolCall{
		{name: "git-status", input: object{"command": "git status"}},
		{name: "pipeline", input: object{"command": pipeline}},
	}
	for _, call := range calls {
		b.Run(call.name, func(b *testing.B) {
			with := starter.call(b, "Bash", call.input).running(bin + "/guardrail-hook")
			without := plain.call(b, "Bash", call.input).running(bin + "/guardrail-hook")
			expectReply(b, with, false)
			costs := race(b, with, without)
			reportRatio(b, "x-plain-rules", costs[0], costs[1])
		})
	}
}

// goProject lays out a Go module without rules.
func goProject(b *testing.B) site {
	s := setup{}.layOut(b)
	check(b, os.RemoveAll(s.project+"/.claude"))
	write(b, s.project+"/go.mod", "module example.com/a\n")
	return s
}
