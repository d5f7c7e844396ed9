//go:build linux

package benchmark

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var sandboxRuntime = flag.String("srt", "", "the `program` of sandbox-runtime, to time beside the watch")

// watchSite is a project under the starter policy.
type watchSite struct {
	process
	bin string
}

func newWatchSite(b *testing.B, bin string, files int) watchSite {
	home, err := filepath.EvalSymlinks(b.TempDir())
	check(b, err)
	s := site{home: home, project: filepath.Join(home, "project")}
	writeAll(b, s.project, object{".git/HEAD": "ref: refs/heads/main\n", ".env": "PORT=8080\n", "lib/a.txt": "TODO\n"})
	// These are the starter's rules about reading, as far as a sandbox can say them in a few lines.
	denied := []string{"**/.env", "**/*.tfstate", "~/.ssh", "~/.aws", "~/.npmrc"}
	write(b, filepath.Join(home, ".srt-settings.json"), object{
		"filesystem": object{"denyRead": denied, "allowWrite": []string{".", os.TempDir()}, "denyWrite": []string{}},
		"network":    object{"allowedDomains": []string{}, "deniedDomains": []string{}},
	})
	w := watchSite{process: process{site: s, payload: os.DevNull}, bin: bin}
	w.running(bin+"/guardrail", "init").run(b, nil)
	for i := range files {
		name := fmt.Sprintf("lib/part%d/package%d/file%d.txt", i/1000, i/10, i)
		write(b, filepath.Join(s.project, name), strings.Repeat("some text\n", 20))
	}
	if shown := w.watched("sh", "-c", "cat .env || echo refused").output(b); shown != "refused\n" {
		b.Fatalf("the watch lets %q through", shown)
	}
	return w
}

func (w watchSite) watched(argv ...string) process {
	return w.running(slices.Concat([]string{w.bin + "/guardrail", "run", "--"}, argv)...)
}

// compare returns the costs of a command under the watch, alone, and under sandbox-runtime if that is given.
func (w watchSite) compare(b *testing.B, argv ...string) []cost {
	program, err := exec.LookPath(argv[0])
	check(b, err)
	argv[0] = program
	processes := []process{w.watched(argv...), w.running(argv...)}
	if *sandboxRuntime != "" {
		processes = append(processes, w.running(slices.Concat([]string{*sandboxRuntime, "--"}, argv)...))
	}
	return race(b, processes...)
}

func reportOverPlain(b *testing.B, costs []cost) {
	reportRatio(b, "x-plain", costs[0], costs[1])
	if *sandboxRuntime != "" {
		reportRatio(b, "srt-x-plain", costs[2], costs[1])
	}
}

// BenchmarkWatchStart reports what the watch adds to an empty program, in empty programs.
func BenchmarkWatchStart(b *testing.B) {
	bin := build(b, allPackages...)
	for _, files := range []int{0, 50_000} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) {
			costs := newWatchSite(b, bin, files).compare(b, bin+"/empty")
			added := func(total cost) cost {
				return cost{wall: total.wall - costs[1].wall, cpu: total.cpu - costs[1].cpu}
			}
			reportRatio(b, "x-empty", added(costs[0]), costs[1])
			if *sandboxRuntime != "" {
				reportRatio(b, "srt-x-empty", added(costs[2]), costs[1])
			}
		})
	}
}

func BenchmarkWatchGrep(b *testing.B) {
	w := newWatchSite(b, build(b, allPackages...), 50_000)
	reportOverPlain(b, w.compare(b, "grep", "-r", "TODO", "lib"))
}

// BenchmarkWatchBuild compiles a program with its part of the standard library, from an empty cache.
func BenchmarkWatchBuild(b *testing.B) {
	w := newWatchSite(b, build(b, allPackages...), 0)
	writeAll(b, w.project, object{
		"go.mod":  "module example.test/cold\n",
		"main.go": "package main\n\nimport \"encoding/json\"\n\nfunc main() { json.Marshal(1) }\n",
	})
	// sandbox-runtime points TMPDIR at a folder that it does not make.
	const script = `export GOCACHE=$(mktemp -d -p "$PWD") && TMPDIR=$GOCACHE go build -buildvcs=false -o $GOCACHE/out`
	reportOverPlain(b, w.compare(b, "sh", "-c", script))
}
