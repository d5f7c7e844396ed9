//go:build linux && amd64 && !race

package benchmark

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/guardrail/guardrail"
)

// Times are too unsteady to test, so these budgets guard what they follow from. Each is
// about a tenth above today's figure: raise one only for something that is worth its cost
// on every tool call.
const (
	maxBinaryBytes        = 13_700_000
	maxStartUpAllocations = 490
	maxDecideAllocations  = 780
)

func TestBinaryStaysSmallAndQuickToStart(t *testing.T) {
	binary := build(t, hookPackage) + "/guardrail-hook"
	info, err := os.Stat(binary)
	check(t, err)
	if info.Size() > maxBinaryBytes {
		t.Errorf("guardrail-hook has %d bytes, over the budget of %d", info.Size(), maxBinaryBytes)
	}

	version := exec.Command(binary, "--version")
	version.Env = []string{"HOME=" + t.TempDir(), "GODEBUG=inittrace=1"}
	trace, err := version.CombinedOutput()
	check(t, err)
	total := allocationsIn(t, string(trace))
	if total == 0 || total > maxStartUpAllocations {
		t.Errorf("%d allocations before main, and the budget is %d:\n%s", total, maxStartUpAllocations, trace)
	}
	t.Log(info.Size(), "bytes,", total, "allocations before main")
}

// allocationsIn adds up the runtime's trace, whose lines end like "160 bytes, 5 allocs".
func allocationsIn(t *testing.T, trace string) (total int) {
	for line := range strings.Lines(trace) {
		_, rest, found := strings.Cut(line, " bytes, ")
		if !found {
			continue
		}
		var allocations int
		_, err := fmt.Sscan(rest, &allocations)
		check(t, err)
		total += allocations
	}
	return total
}

func TestDecisionsAllocateLittleHoweverManyRules(t *testing.T) {
	for _, s := range []setup{{rules: 150}, {rules: 10_000}} {
		policy := s.load(t)
		call := guardrail.Call{Tool: "Bash", Input: object{"command": pipeline}}
		allocations := testing.AllocsPerRun(20, func() { policy.Decide(call) })
		if allocations > maxDecideAllocations {
			t.Errorf("%v: a decision allocates %v times, over the budget of %d", s, allocations, maxDecideAllocations)
		}
		t.Log(s, allocations, "allocations")
	}
}
