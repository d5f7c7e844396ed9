//go:build unix

package benchmark

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkLoseWork compares the hook on commands that discard one changed file of 50,000, with git status.
func BenchmarkLoseWork(b *testing.B) {
	git, err := exec.LookPath("git")
	check(b, err)
	program := build(b, hookPackage) + "/guardrail-hook"
	site := usual.layOut(b)
	entry := object{"rule": "Bash", "when": object{"does": "lose-work"}}
	write(b, site.project+"/.claude/settings.json", object{"guardrail": object{"ask": entry}})
	for i := range 50_000 {
		name := fmt.Sprintf("lib/part%d/package%d/file%d.go", i/1000, i/20, i)
		write(b, filepath.Join(site.project, name), name)
	}
	time.Sleep(time.Second) // Git reads a file again if it is no older than the index.
	status := site.call(b, "Bash", nil).running(git, "status")
	for _, line := range []string{"init -q", "add -A", "-c user.name=a -c user.email=a@b -c gc.auto=0 commit -qm a"} {
		status.running(append([]string{git}, strings.Fields(line)...)...).run(b, nil)
	}
	write(b, site.project+"/src/a.go", "package b\n")
	for _, command := range []string{"git restore .", "git reset --hard"} {
		b.Run(command, func(b *testing.B) {
			hook := site.call(b, "Bash", object{"command": command}).running(program)
			if reply := hook.output(b); !strings.Contains(reply, "1 file: src/a.go") {
				b.Fatalf("the hook answers %q", reply)
			}
			costs := race(b, hook, status)
			reportRatio(b, "x-git-status", costs[0], costs[1])
		})
	}
}
