package lint_test

import (
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/config/rule"
)

func TestAllowRulesThatOpenCoveredTasks(t *testing.T) {
	m := machineWith(map[string]string{
		"/p/Makefile":           "test:\n\tgo test ./...\nship:\n\t./scripts/push.sh --now\n",
		"/p/package.json":       `{"scripts": {"build": "tsc", "deploy": "make ship"}}`,
		"/p/scripts/push.sh":    "#!/bin/sh\nif [ \"$1\" = --now ]; then\n  git push -f\nfi\n",
		"/p/ops/ci/new/drop.sh": "#!/bin/sh\ngit push --force\n",
	})
	for rules, want := range map[string]string{
		"allow Bash(make *)":                       "`make ship → Makefile:4 → scripts/push.sh:3`",
		"allow Bash(make ship)":                    "`make ship → Makefile:4 → scripts/push.sh:3`",
		"allow Bash(yarn deploy:*)":                "`yarn deploy → package.json:1 → Makefile:4 → scripts/push.sh:3`",
		"allow Bash(./scripts/*)":                  "`./scripts/push.sh $ARGS → scripts/push.sh:3`",
		"allow Bash(bash ops/ci/new/drop.sh)":      "`bash ops/ci/new/drop.sh → ops/ci/new/drop.sh:2`",
		"allow Bash(make test)":                    "",
		"allow Bash(npm run build *)":              "",
		"allow Bash(./scripts/push.sh)":            "",
		"allow Bash(make *); ask Bash(make ship*)": "",
	} {
		settings := settingsWith(append(strings.Split(rules, "; "), "deny Bash(git push --force *)")...)
		var got string
		for _, finding := range lint.Settings(m, rule.Project, projectFile, []byte(settings)) {
			if finding.Code == "opens-task" {
				got = finding.Message
			}
		}
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", rules, got, want)
		}
	}
}
