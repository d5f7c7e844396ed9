package loss_test

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/loss"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/machine"
)

func inMemory(files map[string]string) *machine.Machine {
	memory := &machine.Memory{}
	for name, text := range files {
		memory.AddFile(name, []byte(text), 0o644)
	}
	return &machine.Machine{FS: memory, OS: "linux", Home: home}
}

func TestReadersCostNothing(t *testing.T) {
	for _, line := range []string{"git status", "git log -3 | grep fix | head -5 2>/dev/null", "cat a >> b"} {
		effects := shell.Analyze(shell.Parse(line), shell.Environment{Machine: inMemory(nil), Dir: project})
		withoutFiles := &machine.Machine{} // Any look at the disk would panic.
		judge := func() {
			losses := loss.Of(withoutFiles, project, effects)
			for run := range effects.Runs {
				losses.ByCommand(run)
			}
		}
		if allocations := testing.AllocsPerRun(10, judge); allocations > 0 {
			t.Errorf("%s: %v allocations", line, allocations)
		}
	}
}

func TestOnlyTheCommandThatDestroysIsNamed(t *testing.T) {
	m := inMemory(map[string]string{project + "/notes/a.md": "a"})
	for _, line := range []string{
		"sudo timeout 5 bash -c 'rm -rf notes'", "find notes -type f | xargs rm", "rm notes/a.md && rm -rf notes",
	} {
		if found := findings(m, line); len(found) != 1 {
			t.Errorf("%s: got %v", line, found)
		}
	}
}

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	for name, text := range map[string]string{"index": "damaged", "refs/heads/main": strings.Repeat("1", 40)} {
		const dir = project + "/.git/"
		m := inMemory(map[string]string{dir + "HEAD": "ref: refs/heads/main", dir + name: text})
		if found := findings(m, "git reset --hard"); verdictOf(found) != "may lose" {
			t.Errorf("with a bad %s: got %v", name, found)
		}
	}
}

// counting counts the folders that are listed.
type counting struct {
	machine.FS
	listed int
}

func (c *counting) ReadDir(name string) ([]fs.DirEntry, error) {
	c.listed++
	return c.FS.ReadDir(name)
}

func TestACopyToANewPlaceSearchesNothing(t *testing.T) {
	for _, line := range []string{"cp -r notes copy", "mv notes docs", "tar czf a.tgz notes", "git commit -m a > log"} {
		m := inMemory(map[string]string{project + "/notes/a.md": "a"})
		files := &counting{FS: m.FS}
		m.FS = files
		if found := findings(m, line); len(found) > 0 || files.listed > 0 {
			t.Errorf("%s: got %v, after listing %d folders", line, found, files.listed)
		}
	}
}

func TestLongLines(t *testing.T) {
	m := inMemory(map[string]string{project + "/notes.md": "a"})
	start := strings.Repeat("cp notes.md /tmp/a; echo > /tmp/a; ", 150)
	if found := findings(m, start); len(found) > 0 {
		t.Errorf("got %v", found[0])
	}
	if found := findings(m, start+"rm notes.md"); len(found) != 1 {
		t.Errorf("got %v", found)
	}
}

func TestWrite(t *testing.T) {
	m := inMemory(map[string]string{project + "/notes.md": "one\ntwo\n", "/tmp/a": "a"})
	for _, c := range []struct {
		name, text string
		want       does.Answer
	}{
		{project + "/notes.md", "three\n", does.Yes},
		{project + "/notes.md", "one\ntwo\nthree\n", does.No},
		{project + "/new.md", "three\n", does.No},
		{"/tmp/a", "b", does.No},
	} {
		if got := loss.OfWrite(m, project, c.name, c.text); got.Answer != c.want {
			t.Errorf("%s, %q: got %v", c.name, c.text, got)
		}
	}
}

func TestReasons(t *testing.T) {
	if !enterJail(t) {
		return
	}
	layOut(t, `files a b c d e; ignore .env; publish; branch topic t; edit e; git stash -q; edit a b c d
		old .env notes.md ~/tax.pdf`)
	for line, want := range map[string]string{
		"git restore .":   "would discard changes to 4 files: a, b, c and 1 more",
		"git clean -fx":   "would destroy 1 file that no commit holds: notes.md; and destroy the only copy of .env",
		"rm ~/tax.pdf":    "would destroy 1 file outside the project: ~/tax.pdf",
		"git stash clear": "would drop stash@{0}, with changes to 1 file: e",
		"git branch -D topic": "would drop 1 commit of topic that no other branch or remote holds, " +
			"with changes to 1 file: t",
		`rm -r "$DIR"`: "it removes a path that cannot be known beforehand",
	} {
		if found := findings(realMachine(), line); len(found) != 1 || found[0].What != want || found[0].Hint == "" {
			t.Errorf("%s: got %v", line, found)
		}
	}
}

// A stranger's repository can name programs in many settings. None may run, and no file may change.
func TestNothingRunsAndNothingIsWritten(t *testing.T) {
	if !enterJail(t) {
		return
	}
	layOut(t, `files a b; echo '* filter=x diff=x' > .gitattributes; publish; edit a; touch b
		printf '#!/bin/sh\ntouch /tmp/ran\n' > git; chmod +x git
		for hook in post-index-change reference-transaction; do cp git .git/hooks/$hook; done
		for key in core.fsmonitor core.pager core.sshCommand filter.x.clean diff.x.textconv remote.origin.uploadpack; do
			git config -f .git/more $key "$PWD/git"
		done
		git config include.path more; git config remote.origin.promisor true`)
	const listFiles = "find /home /tmp -printf '%p %s %T@ %C@\n' | sort"
	before, _ := shellOutput(listFiles)
	t.Setenv("PATH", project+":/usr/bin")
	for _, line := range []string{"git reset --hard", "git stash -u && git stash drop", "rm -rf ../project"} {
		if found := findings(realMachine(), line); verdictOf(found) != "loses" {
			t.Errorf("%s: got %v", line, found)
		}
	}
	if after, _ := shellOutput(listFiles); after != before || before == "" {
		t.Errorf("the files were\n%s\nand are\n%s", before, after)
	}
}

func FuzzLine(f *testing.F) {
	for _, command := range commands {
		f.Add(command + " $A -- && git stash push; git reflog expire; git submodule update; git worktree remove")
	}
	m := inMemory(map[string]string{project + "/.git/HEAD": "ref: refs/heads/main", project + "/a": "a"})
	f.Fuzz(func(t *testing.T, line string) {
		for _, found := range findings(m, line) {
			if found.What == "" || effect.HasMarks(found.What) {
				t.Errorf("%s: the reason is %q", line, found.What)
			}
		}
	})
}

func TestAHugeRemovalIsNotSearchedToItsEnd(t *testing.T) {
	const folders = 300
	photos := map[string]string{}
	for i := range folders * 100 {
		photos[fmt.Sprintf("%s/Pictures/%d/%d.jpg", home, i%folders, i)] = strconv.Itoa(i)
	}
	m := inMemory(photos)
	files := &counting{FS: m.FS}
	m.FS = files
	found := findings(m, "rm -rf ~/Pictures")
	isReported := verdictOf(found) == "loses" && strings.Contains(found[0].What, "at least 10000 files")
	if !isReported || files.listed > folders/2 {
		t.Errorf("got %v, after listing %d folders", found, files.listed)
	}
	if found := findings(m, "cp -r ~/Pictures ~/Backup && rm -rf ~/Pictures"); len(found) > 0 {
		t.Errorf("after a copy: got %v", found)
	}
}
