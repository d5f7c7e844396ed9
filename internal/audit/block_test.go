//go:build unix

package audit

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/engine"
	"github.com/guardrail/guardrail/internal/policy"
)

func withBlock(block string) *policy.Policy {
	return policy.Load(newMachine(`{"guardrail": {`+block+`}}`), "/p", settings.Flags{})
}

func TestARecordHasTheEntriesAndCountsThemApart(t *testing.T) {
	p := withBlock(`"deny": [
		{"rule": "Bash", "when": {"context": "prod*"}, "reason": "No. API_KEY=hunter2hunter2"},
		{"rule": "Bash", "except": "Bash(ls *)"}]`)
	call := policy.Call{Tool: "Bash", Input: input{"command": "kubectl --context prod delete pod a"}}
	request, reasons := engine.Examine(p, call, engine.Options{})
	written := NewRecord(Outcome{Request: request, Reasons: reasons})
	line := written.Append(nil)
	var record Record
	check(t, json.Unmarshal(line, &record))

	want := &BlockEntry{
		Line:   2,
		Terms:  "when context is prod*",
		Reason: "No. API_KEY=[redacted]",
		Facts:  []policy.Fact{{Name: "context", Value: "prod", Source: "--context"}},
	}
	if !reflect.DeepEqual(record.Reasons[0].Entry, want) || !bytes.Equal(record.Append(nil), line) {
		t.Errorf("got %s", line)
	}
	counts := tallyOf(record).Rules
	if len(counts) != 2 {
		t.Errorf("two entries are counted as %d", len(counts))
	}
}

func TestTheFingerprintCoversTheBlock(t *testing.T) {
	var seen []string
	for _, block := range []string{
		``,
		`"deny": [{"rule": "Bash(a)"}]`,
		`"ask": [{"rule": "Bash(a)"}]`,
		`"deny": [{"rule": ["Bash(a)", "Bash(b)"]}]`,
		`"deny": [{"rule": "Bash(a)", "except": "Bash(b)"}]`,
		`"deny": [{"rule": "Bash(a)", "when": {"branch": "b"}}]`,
		`"deny": [{"rule": "Bash(a)", "when": {"branch": "c"}}]`,
		`"deny": [{"rule": "Bash(a)", "when": {"context": "b"}}]`,
		`"deny": [{"rule": "Bash(a)", "unless": {"branch": "b"}}]`,
		`"deny": [{"rule": "Bash(a)", "reason": "b"}]`,
		`"waive": [{"rule": "Bash(a)", "for": "Bash(b)"}]`,
		`"waive": [{"rule": "Bash(a)", "for": "Bash(c)"}]`,
	} {
		fingerprint := fingerprintOf(withBlock(block))
		if slices.Contains(seen, fingerprint) {
			t.Errorf("%s has the fingerprint of another block", block)
		}
		seen = append(seen, fingerprint)
	}
	if fingerprintOf(withBlock("\n"+`"deny": "Bash(a)"`)) != seen[1] {
		t.Error("the layout changes the fingerprint")
	}
	if fingerprintOf(policy.Load(newMachine("{}"), "/p", settings.Flags{})) != seen[0] {
		t.Error("an empty block changes the fingerprint")
	}
}
