package benchmark

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/guardrail/guardrail"
)

var corpus = flag.String("commands", "testdata/commands.jsonl", `a file with one {"command": "..."} a line`)

func readCommands(b *testing.B) (commands []string) {
	data, err := os.ReadFile(*corpus)
	check(b, err)
	for line := range bytes.Lines(bytes.TrimSpace(data)) {
		var entry struct {
			Command string `json:"command"`
		}
		check(b, json.Unmarshal(line, &entry))
		if entry.Command == "" {
			b.Fatalf(`%s:%d has no "command"`, *corpus, len(commands)+1)
		}
		commands = append(commands, entry.Command)
	}
	return commands
}

func (s setup) load(tb testing.TB) *guardrail.Policy {
	site := s.layOut(tb)
	policy, err := guardrail.Load(tb.Context(), guardrail.Options{
		Dir:        site.project,
		Env:        []string{"HOME=" + site.home, "USERPROFILE=" + site.home, userShell},
		ManagedDir: tb.TempDir(),
	})
	check(tb, err)
	return policy
}

// BenchmarkDecide gives the time of one decision by the library, under a small and a large policy.
func BenchmarkDecide(b *testing.B) {
	commands := readCommands(b)
	for _, s := range []setup{{rules: 100}, {rules: 10_000}} {
		policy := s.load(b)
		b.Run(s.String(), func(b *testing.B) {
			for b.Loop() {
				for _, command := range commands {
					policy.Decide(guardrail.Call{Tool: "Bash", Input: object{"command": command}})
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(commands)), "ns/op")
		})
	}
}
