package guardrail_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/guardrail/guardrail"
)

func TestEffectsIncludeScriptsThatMayBeRead(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"open.sh", "private.sh"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("\ndropdb app\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files := map[string]string{".claude/settings.json": `{"permissions": {"deny": ["Read(private.sh)"]}}`}
	policy, err := guardrail.FromFiles(t.Context(), files, guardrail.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]string{"open.sh": "sh open.sh → open.sh:2", "private.sh": ""} {
		effects, err := policy.Effects(guardrail.Call{Tool: "Bash", Input: map[string]any{"command": "sh " + script}})
		var got string
		drops := func(command guardrail.Command) bool { return command.Args[0] == "dropdb" }
		if i := slices.IndexFunc(effects.Commands, drops); i >= 0 {
			got = effects.Commands[i].Via.After(effects.Commands[i].Part)
		}
		if err != nil || got != want || (effects.Incomplete == "") == (want == "") {
			t.Errorf("%s: got %q, %q and %v", script, got, effects.Incomplete, err)
		}
	}
}
