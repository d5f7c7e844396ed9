package suggest

import (
	"testing"

	"github.com/guardrail/guardrail/internal/author/history"
	"github.com/guardrail/guardrail/internal/author/history/historytest"
	"github.com/guardrail/guardrail/internal/base/machine"
)

func TestNoRuleIsOfferedThatOpensACoveredTask(t *testing.T) {
	files := &machine.Memory{}
	files.AddFile(historytest.Project+"/Makefile", []byte("lint:\n\tgo vet\ntest:\n\tdropdb app\n"), 0o644)
	files.AddFile(historytest.Project+"/check.sh", []byte(`[ "$1" = --fresh ] && dropdb app`), 0o755)
	p := historytest.Policy(`{"permissions": {"ask": ["Bash(dropdb *)"]}}`).JudgingFiles(files)
	calls := historytest.Were(history.Approved,
		"make lint", "make lint", "make test", "make test", "./check.sh --fresh", "./check.sh --fresh")
	report, err := Run(calls, p, Options{Rules: 10, Min: 2})
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Suggestions) != 1 || report.Suggestions[0].Rule != "Bash(make lint)" {
		t.Errorf("got %+v", report.Suggestions)
	}
}
