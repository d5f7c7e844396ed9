package git_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
)

func TestReftableAgreesWithGit(t *testing.T) {
	if usage, _ := exec.Command("git", "init", "-h").CombinedOutput(); !strings.Contains(string(usage), "ref-format") {
		t.Skip("needs git 2.45 or later")
	}
	for _, format := range []string{"sha1", "sha256"} {
		dir, run := checkout(t, "--ref-format=reftable", "--object-format="+format, "-b", "main")
		run("config", "reftable.blockSize", "512") // Small blocks bring padding and indexes.
		run("add", "-A")
		run("commit", "-m", "first")
		for i := range 40 {
			run("branch", fmt.Sprint(strings.Repeat("long", 20), i%7, "/", i, strings.Repeat("name", 20)))
		}
		for i := range 3 {
			write(t, filepath.Join(dir, names[0]), fmt.Sprint(i))
			run("stash")
		}
		steps := []string{"tag -am a v1", "branch gone", "branch -D gone", "stash drop 1", "pack-refs --all"}
		for _, step := range steps {
			run(strings.Fields(step)...)
			repository := git.Find(disk, dir)
			refs := repository.Refs()
			var got []string
			for _, name := range refs.List("refs/") {
				got = append(got, refs.Value(name).String(), name)
			}
			for _, id := range repository.Log("refs/stash") {
				got = append(got, id.String())
			}
			want := strings.Fields(run("show-ref")[0] + run("stash", "list", "--format=%H")[0])
			if head, _ := repository.Head(); head != "main" || refs.Err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s, after %s: on %q, %v, got %q, want %q", format, step, head, refs.Err, got, want)
			}
		}
	}
}

// recordedTable was written by git, in a repository with one commit on main.
func recordedTable(tb testing.TB) []byte {
	data, err := os.ReadFile("testdata/main.ref")
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func withTable(table []byte) *git.Repository {
	memory := &machine.Memory{}
	memory.AddFile("/.git/HEAD", []byte("ref: refs/heads/.invalid\n"), 0o644)
	memory.AddFile("/.git/reftable/tables.list", []byte("a.ref\n"), 0o644)
	memory.AddFile("/.git/reftable/a.ref", table, 0o644)
	return git.Open(&machine.Machine{FS: memory}, "/.git", "/")
}

func TestARecordedReftable(t *testing.T) {
	table := recordedTable(t)
	repository := withTable(table)
	id := repository.Refs().Value("refs/heads/main")
	if head, _ := repository.Head(); head != "main" || id == "" || !slices.Equal(repository.Log("HEAD"), []git.ID{id}) {
		t.Errorf("on %q at %v, after %v", head, id, repository.Log("HEAD"))
	}
	if withTable(table[:len(table)/2]).Refs().Err == nil {
		t.Error("half a table is read without an error")
	}
}

func FuzzReftable(f *testing.F) {
	f.Add(recordedTable(f))
	f.Fuzz(func(_ *testing.T, table []byte) { withTable(table).Refs().List("refs/") })
}
