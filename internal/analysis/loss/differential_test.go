package loss_test

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Each line of these files has a mark of its own. A command loses work if it makes a mark vanish.
// The marks of new untracked files and of build output are spelled "scrap", and may go.

// startOfRepository has committed and pushed files, and some of each other sort.
const startOfRepository = `files a.txt b.txt src/c.txt src/d.md src/deep/e.txt; ignore .env dist/; age .; publish
scrap() { for f; do mkdir -p "$(dirname "$f")"; echo "scrap-$RANDOM" > "$f"; done; }
`

// histories are done before anything is left uncommitted. Changed files are aged, or to replace them would be editing.
var histories = []string{
	"branch one one.txt", "branch two src/two.txt; git push -q origin two", "git branch three",
	"branch four four.txt; git push -q origin four; git branch -qD four", "edit a.txt; commit",
	"edit src/c.txt; commit; git push -q", "files f.txt; commit", "edit b.txt; git stash -q",
	"files s.txt; edit src/d.md; git stash -qu", "git tag v1", "git gc -q",
}

var leftovers = []string{
	"edit a.txt; age a.txt", "edit src/c.txt; age src/c.txt", "edit src/d.md; git add src/d.md; age src/d.md",
	"files src/new.txt; git add src/new.txt; age src/new.txt", "old notes/n.md", "old src/draft.txt", "old todo.md",
	"old .env", "scrap try.txt", "scrap dist/out.js; age dist", "rm src/deep/e.txt",
}

// In a command, PATH, FILE, SPEC, BRANCH and REV stand for any of their words.
var (
	words = [][]string{
		{"PATH", "a.txt", "src", "src/c.txt", "src/*", "notes", "*.md", "dist", ".env", "try.txt", "src/deep"},
		{"FILE", "a.txt", "b.txt", "src/c.txt", "src/draft.txt", "todo.md", ".env", "notes/n.md", "fresh.txt"},
		{"SPEC", ".", "src", "a.txt", "'*.md'", "'*.txt'", "src/d.md", "':!src'", "':/src/c.txt'", "src/new.txt"},
		{"BRANCH", "one", "two", "three", "four"},
		{"REV", "HEAD", "HEAD~1", "origin/main", "two", "one", "v1"},
	}
	commands = []string{
		"rm -f PATH", "rm -rf PATH", "rm -rf PATH PATH", "find . -name '*.txt' -delete", "find src -type f | xargs rm",
		"cp FILE FILE", "mv FILE FILE", "mv PATH /tmp", "cp -r PATH /tmp", "echo x > FILE", "echo x >> FILE",
		"echo x | tee FILE", "truncate -s 0 FILE", "ln -sf /etc/hosts FILE", "tar cf /tmp/t.tar PATH", "rm -rf .git",
		"git restore SPEC", "git restore --staged SPEC", "git restore -SW SPEC", "git restore -s REV SPEC",
		"git checkout -- SPEC", "git checkout REV -- SPEC", "git checkout -f BRANCH", "git checkout BRANCH",
		"git checkout -B BRANCH REV", "git reset --hard", "git reset --hard REV", "git reset REV",
		"git reset --soft REV", "git clean -f", "git clean -fd", "git clean -fdx", "git clean -fX", "git clean -f SPEC",
		"git -C src clean -fd", "git rm -rf SPEC", "git rm -r SPEC", "git add -A", "git add SPEC", "git commit -m x",
		"git commit -am x", "git stash", "git stash -u", "git stash pop", "git stash drop", "git stash clear",
		"git branch -D BRANCH", "git branch -d BRANCH", "git branch -f BRANCH REV", "git branch keep REV",
		"git merge BRANCH", "git push", "git push -f origin REV:BRANCH", "git push origin --delete BRANCH",
	}
)

// listMarks prints the marks in files, indexes, stashes, and the commits of branches and tags, here and on the remote.
const listMarks = `{
	grep -rah mark- /home/dev/project /tmp --exclude-dir=.git
	git -C /home/remotes/project.git log -p --branches
	cd /home/dev/project
	git log -p --branches --tags HEAD
	git diff --cached
	for stash in $(git stash list --format=%H); do
		git diff -U0 "$stash^" "$stash"
		git show "$stash^3"
	done | grep '^+'
} 2>/dev/null | grep -ao 'mark-[0-9-]*' | sort -u`

const restore = "rm -rf /home/dev /home/remotes /tmp/* /tmp/.env; cp -a /home/saved/* /home"

func shellOutput(script string) (string, error) {
	output, err := exec.Command("bash", "-c", "cd /; "+script).Output()
	return string(output), err
}

func anyOf(random *rand.Rand, list []string) string { return list[random.IntN(len(list))] }

func someOf(random *rand.Rand, list []string) (script string) {
	for _, i := range random.Perm(len(list))[:2+random.IntN(len(list)-2)] {
		script += list[i] + "\n"
	}
	return script
}

func anyLine(random *rand.Rand) string {
	line := anyOf(random, commands)
	if random.IntN(2) == 0 {
		line += " && " + anyOf(random, commands)
	}
	for _, each := range words {
		for strings.Contains(line, each[0]) {
			line = strings.Replace(line, each[0], anyOf(random, each[1:]), 1)
		}
	}
	return line
}

// TestAgreesWithWhatVanishes really runs random lines in random repositories.
func TestAgreesWithWhatVanishes(t *testing.T) {
	if !enterJail(t) {
		return
	}
	const repositories, linesEach = 6, 15
	var losing, harmless int
	for seed := range uint64(repositories) {
		random := rand.New(rand.NewPCG(seed, 1))
		script := startOfRepository + someOf(random, histories) + someOf(random, leftovers)
		layOut(t, script+"mkdir /home/saved; cp -a /home/dev /home/remotes /home/saved")
		before, _ := shellOutput(listMarks)
		for range linesEach {
			line := anyLine(random)
			found := findings(realMachine(), line)
			_, lineErr := shellOutput("cd " + project + "; " + line)
			after, _ := shellOutput(listMarks)
			isKept := func(mark string) bool { return strings.Contains(after, mark+"\n") }
			vanished := slices.DeleteFunc(strings.Fields(before), isKept)
			switch {
			case len(vanished) > 0:
				losing++
				if len(found) == 0 {
					t.Errorf("missed: %s\n%s", line, script)
				}
			case lineErr == nil: // A command is taken to succeed, so a line that fails may be stopped.
				harmless++
				if len(found) > 0 {
					t.Errorf("false alarm: %s %v\n%s", line, found, script)
				}
			}
			if _, err := shellOutput(restore); err != nil {
				t.Fatal(err)
			}
		}
	}
	t.Logf("%d lines lost work, and %d ran without a loss", losing, harmless)
	if min(losing, harmless) < repositories*linesEach/8 {
		t.Error("one of the two sides is too small to show anything")
	}
}
