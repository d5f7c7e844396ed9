package git_test

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// history commits growing files, which git packs as deltas.
func history(t *testing.T, format string) (string, func(...string) []string) {
	dir, run := checkout(t, "--object-format="+format)
	for i := range 6 {
		for _, name := range names[i : i+3] {
			write(t, filepath.Join(dir, name), strings.Repeat(name+" is a line\n", 100+i))
		}
		run("add", "-A")
		run("commit", "-m", fmt.Sprint("change ", i))
	}
	return dir, run
}

func TestObjectsAgreeWithGit(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		dir, run := history(t, format)
		steps := []string{"status", "repack -adf", "-c repack.useDeltaBaseOffset=false repack -adf"}
		for _, step := range steps {
			run(strings.Fields(step)...)
			objects := git.Find(disk, dir).Objects()
			for _, line := range run("log", "-z", "--format=%H %s") {
				hash, subject, _ := strings.Cut(line, " ")
				commit, err := objects.Commit(git.ParseID(hash))
				if err != nil || commit.Subject != subject || objects.Expand(hash[:8], commit.ID) != commit.ID {
					t.Fatalf("%s, after %s: %s is %+v, %v", format, step, line, commit, err)
				}
				compareChanges(t, objects, commit, run)
			}
			objects.Close()
		}
	}
}

func TestAncestorAgreesWithGit(t *testing.T) {
	dir, run := history(t, "sha1")
	run("checkout", "-b", "side", "HEAD~3")
	run("commit", "--allow-empty", "-m", "side")
	run("merge", "--no-ff", "-m", "merge", "-")
	objects := git.Find(disk, dir).Objects()
	defer objects.Close()
	load := func(id git.ID) *git.Commit {
		commit, _ := objects.Commit(id)
		return commit
	}
	named := func(revision string) *git.Commit {
		return load(git.ParseID(run("log", "-z", "-1", "--format=%H", revision)[0]))
	}
	head := named("HEAD")
	for steps := range strings.FieldsSeq("~ ^ ~0 ^0 ^2 ~3 ^^ ^2~4 ~^ ^{} ^2^{commit}~ ^02") {
		if got, want := git.Ancestor(head, steps, load), named("HEAD"+steps); got != want {
			t.Errorf("HEAD%s is %v, want %v", steps, got, want)
		}
	}
	for steps := range strings.FieldsSeq("^3 ~9 ~x ^{tree} ^! ^@ ^- ^{}2 ~99999999999999999999") {
		if got := git.Ancestor(head, steps, load); got != nil {
			t.Errorf("HEAD%s is %v, want none", steps, got)
		}
	}
}

func compareChanges(t *testing.T, objects *git.Objects, commit *git.Commit, run func(...string) []string) {
	t.Helper()
	if len(commit.Parents) == 0 {
		return
	}
	parent, _ := objects.Commit(commit.Parents[0])
	changes, err := objects.Changes(parent.Tree, commit.Tree)
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
		data, _ := objects.Blob(change.After)
		id, _ := git.BlobID(bytes.NewReader(data), int64(len(data)), commit.ID)
		if found, _ := objects.File(commit.Tree, change.Path); id != change.After || found != id {
			t.Errorf("%s is %v, is read as %v, and is found as %v", change.Path, change.After, id, found)
		}
	}
	slices.Sort(paths)
	want := run("diff", "-z", "--name-only", parent.ID.String(), commit.ID.String())
	if err != nil || !slices.Equal(paths, want) {
		t.Errorf("got %q, %v, want %q", paths, err, want)
	}
}

// readAll follows an object as far as it leads. Only a panic or a hang is wrong.
func readAll(files map[string][]byte, id git.ID) {
	memory := &machine.Memory{}
	for name, data := range files {
		memory.AddFile("/.git/objects/"+name, data, 0o644)
	}
	objects := git.Open(&machine.Machine{FS: memory}, "/.git", "/").Objects()
	objects.Expand(id.String()[:6], id)
	if commit, err := objects.Commit(id); err == nil {
		id = commit.Tree
	}
	changes, _ := objects.Changes("", id)
	for _, change := range changes {
		_, _ = objects.Blob(change.After)
	}
}

func TestDamagedPacksDoNotPanic(t *testing.T) {
	dir, run := history(t, "sha1")
	run("repack", "-adf")
	head := git.ParseID(run("log", "-1", "-z", "--format=%H")[0])
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		files := map[string][]byte{}
		for _, extension := range []string{".pack", ".idx"} {
			found, _ := filepath.Glob(dir + "/.git/objects/pack/*" + extension)
			data, err := os.ReadFile(found[0])
			if err != nil {
				t.Fatal(err)
			}
			for range random.IntN(8) {
				data[random.IntN(len(data))] = byte(random.Uint32())
			}
			files["pack/a"+extension] = data
		}
		readAll(files, head)
	}
}

func FuzzObject(f *testing.F) {
	id := git.ParseID(strings.Repeat("1", 40))
	f.Add("tree", "40000 a\x00"+string(id)+"40000 b\x00"+string(id))
	f.Add("commit", "tree "+id.String()+"\ncommitter a <a> 1 +0000\n\na")
	f.Add("tag", "object "+id.String())
	f.Fuzz(func(_ *testing.T, kind, content string) {
		var packed bytes.Buffer
		writer := zlib.NewWriter(&packed)
		fmt.Fprintf(writer, "%s %d\x00%s", kind, len(content), content)
		writer.Close()
		readAll(map[string][]byte{"11/" + id.String()[2:]: packed.Bytes()}, id)
	})
}

func TestPathspecsAgreeWithGit(t *testing.T) {
	dir, run := checkout(t)
	run("add", "-A")
	repository := git.Find(disk, dir)
	tracked, _ := repository.Tracked()
	for _, line := range []string{
		".", "c", "*.log", "../q?", ":/", ":/*.log", ":(top,glob)*.log", ":(glob)**/*.txt", ":/ :!c", ". :^*.log",
		":(icase)A.LOG", ":(literal)*.log", ":/x :/build/", ":/ :/!b", dir + "/docs",
	} {
		words := strings.Fields(line)
		specs := repository.ParsePathspecs(dir+"/b", words)
		got := slices.DeleteFunc(slices.Clone(tracked), func(name string) bool {
			return !specs.Match(name) || (strings.Contains(name, "/") && !specs.Reach(filepath.Dir(name)))
		})
		want := run(append([]string{"-C", "b", "ls-files", "-z", "--full-name", "--"}, words...)...)
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
