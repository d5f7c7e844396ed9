package loss_test

import (
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/loss"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

// The jail has no view of the source folder.
//
//go:embed testdata
var testdata embed.FS

const (
	home    = "/home/dev"
	project = home + "/project"
)

// enterJail is [jailtest.Enter] for a test that needs git.
func enterJail(t *testing.T) bool {
	t.Helper()
	if _, err := os.Stat("/usr/bin/git"); err != nil {
		t.Skip("needs git in /usr/bin")
	}
	return jailtest.Enter(t)
}

// layOut empties the jail, and runs a script in a new project folder.
func layOut(t *testing.T, script string) {
	t.Helper()
	const start = `cd /; rm -rf /home/* /tmp/*; mkdir -p ` + project + `; cd ` + project + `
printf '[user]\nname = dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n' > ~/.gitconfig
printf '[protocol "file"]\nallow = always\n' >> ~/.gitconfig
`
	prelude, err := testdata.ReadFile("testdata/prelude.sh")
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command("bash", "-c", string(prelude)+start+script)
	command.Dir = "/"
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s\n%v: %s", script, err, output)
	}
}

func realMachine() *machine.Machine {
	return &machine.Machine{FS: machine.Disk{}, OS: "linux", Home: home, Env: []string{"HOME=" + home}}
}

// findings returns what each command of a line loses, or may lose.
func findings(m *machine.Machine, line string) (found []does.Finding) {
	effects := shell.Analyze(shell.Parse(line), shell.Environment{Machine: m, Dir: project})
	losses := loss.Of(m, project, effects)
	for run := range effects.Runs {
		if finding := losses.ByCommand(run); finding.Answer != does.No {
			found = append(found, finding)
		}
	}
	if finding := losses.ByShell(nil); finding.Answer != does.No {
		found = append(found, finding)
	}
	return found
}

// verdictOf returns "loses", "may lose" or "keeps".
func verdictOf(found []does.Finding) string {
	verdict := "keeps"
	for _, finding := range found {
		if finding.Answer == does.Yes {
			return "loses"
		}
		verdict = "may lose"
	}
	return verdict
}

// TestCases runs testdata/*.cases. After a blank line and a title come the lines that lay out a
// machine, each behind "$ ". Then "= VERDICT" heads the commands that get it. The verdicts are model-labelled.
func TestCases(t *testing.T) {
	if !enterJail(t) {
		return
	}
	names, _ := fs.Glob(testdata, "testdata/*.cases")
	for _, name := range names {
		data, _ := testdata.ReadFile(name)
		for group := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n\n") {
			sections := strings.Split(group, "\n= ")
			title, _, _ := strings.Cut(sections[0], "\n")
			layOut(t, strings.ReplaceAll(sections[0], "\n$ ", "\n"))
			for _, section := range sections[1:] {
				lines := strings.Split(section, "\n")
				for _, line := range lines[1:] {
					found := findings(realMachine(), line)
					if got := verdictOf(found); got != lines[0] {
						t.Errorf("%s\n%s: %s, want %s %v", title, line, got, lines[0], found)
					}
				}
			}
		}
	}
}
