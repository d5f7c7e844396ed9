//go:build unix

package benchmark

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkTasks times the hook on a task or a script, beside the hook on a command that runs none.
func BenchmarkTasks(b *testing.B) {
	program := build(b, hookPackage) + "/guardrail-hook"
	site := usual.layOut(b)
	writeAll(b, site.project, object{
		"package.json": object{"name": "app", "scripts": packageScripts(50)},
		"Makefile":     makefile(2000),
		"ci.sh":        script(200),
	})
	hook := func(command string) process { return site.call(b, "Bash", object{"command": command}).running(program) }
	for _, runner := range []string{"npm run", "make", "bash ci.sh"} {
		timed := strings.Replace(runner+" test", "run ", "", 1)
		b.Run(strings.Fields(runner)[0], func(b *testing.B) {
			// A file that was not read would cost nothing.
			expectReply(b, hook(runner+" ship"), true)
			expectReply(b, hook(timed), false)
			costs := race(b, hook(timed), hook("git status"))
			reportRatio(b, "x-git-status", costs[0], costs[1])
		})
	}
}

func packageScripts(count int) object {
	scripts := object{"pretest": "eslint src", "test": "vitest run --coverage", "ship": "git push --force"}
	for i := len(scripts); i < count; i++ {
		scripts[fmt.Sprint("build:", i)] = fmt.Sprintf("tsc -p packages/part%d && vite build --mode production", i)
	}
	return scripts
}

func makefile(lines int) string {
	const part = "# Part %[1]d\nDIR_%[1]d := cmd/part%[1]d\nFLAGS_%[1]d = -o bin/part%[1]d $(FLAGS)\n\n" +
		".PHONY: part%[1]d\npart%[1]d: generate\n\t@echo building $@\n\t$(GO) build $(FLAGS_%[1]d) ./$(DIR_%[1]d)\n" +
		"\tstrip bin/$@\n\n"
	text := "GO ?= go\nFLAGS = -trimpath\ngenerate:\n\t$(GO) generate ./...\ntest: generate part1\n" +
		"\t$(GO) test $(FLAGS) ./...\nship:\n\tgit push --force\n"
	for i := 0; strings.Count(text, "\n") < lines; i++ {
		text += fmt.Sprintf(part, i)
	}
	return text
}

func script(lines int) string {
	const part = "part%[1]d() {\n  log \"part %[1]d\"\n  if [ -n \"$CI\" ]; then flags=-race; fi\n" +
		"  go test $flags ./part%[1]d\n}\n"
	text := "#!/bin/bash\nset -e\ncd \"$(dirname \"$0\")\"\nlog() { echo \"$*\" >&2; }\n"
	for i := 0; strings.Count(text, "\n") < lines; i++ {
		text += fmt.Sprintf(part, i)
	}
	return text + "case $1 in test) part1; part2; part3 ;; ship) git push --force ;; esac\n"
}
