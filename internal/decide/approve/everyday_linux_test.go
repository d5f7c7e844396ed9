package approve_test

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

// everydayTree is a project with an ignored .env, a branch, a stash, and another repository inside it.
const everydayTree = `set -e
mkdir -p project/.claude project/src/util project/docs other && echo a > other/.env && cd project
echo '{"permissions": {"deny": ["Read(.env)"], "additionalDirectories": ["/home/dev/other"],
  "allow": ["Bash(go test *)", "Bash(git add *)", "Bash(git commit *)"]},
  "guardrail": {"deny": "Read(*.key)", "allow": {"rule": "Bash(gh *)", "when": {"does": "read-only"}}}}' \
  > .claude/settings.json
printf '.env\n*.key\nvendor\n' > .gitignore
for f in .env docs/a.key src/a.go src/util/b.go docs/a.md README.md go.mod data.csv; do echo "a,b" > $f; done
tar cf a.tar src
git init -q -b main && git add -A && git commit -qm one && git tag -a v1 -m v1
git switch -qc topic && echo b >> src/a.go && git commit -qam two && echo c >> src/a.go && git stash -q
git update-ref refs/remotes/origin/main main && git init -q vendor/lib
echo old > /tmp/old.log`

//go:embed testdata/everyday.txt
var everydayLines string

func TestEverydayLines(t *testing.T) {
	if !jailtest.Enter(t) {
		return
	}
	p := layOut(t, everydayTree)
	want := false
	for line := range strings.Lines(everydayLines) {
		line = strings.TrimSpace(line)
		if heading, isHeading := strings.CutPrefix(line, "= "); isHeading {
			want = heading == "allow"
			continue
		}
		if line == "" || line[0] == '#' {
			continue
		}
		// The leading line makes sure that Claude Code would prompt.
		if got := approves(p, settings.Default, "pwd\n"+strings.ReplaceAll(line, "⏎", "\n")); got != want {
			t.Errorf("approved is %v: %s", got, line)
		}
	}
}
