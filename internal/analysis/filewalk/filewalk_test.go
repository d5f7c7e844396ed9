package filewalk_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
)

func pick(random *rand.Rand, most int, pieces ...string) (text string) {
	for range random.IntN(most + 1) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text
}

func paths(specs ...string) []*rule.Paths {
	var rules []*rule.Rule
	for _, spec := range specs {
		rules = append(rules, &rule.Rule{Tool: "Read", Spec: spec, Origin: &rule.Origin{Anchor: "/p", Base: "/p"}})
	}
	return []*rule.Paths{rule.NewPaths(rules)}
}

func searchFor(spec string) filewalk.Search {
	return filewalk.Search{Root: "/p", As: "/p", Selection: &filewalk.Selection{}, Rules: paths(spec)}
}

// indexOf returns a git index that has some files of /p.
func indexOf(names []string) []byte {
	const statAndHash = 60
	index := binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), uint32(len(names)))
	for _, name := range slices.Sorted(slices.Values(names)) {
		name = strings.TrimPrefix(name, "/p/")
		entry := binary.BigEndian.AppendUint16(make([]byte, statAndHash), uint16(len(name)))
		entry = append(entry, name...)
		padding := make([]byte, 8-len(entry)%8)
		index = slices.Concat(index, entry, padding)
	}
	return index
}

// A search skips folders and names, and must find all that matching every file would.
func TestFindAgreesWithMatchingEveryFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		files := &machine.Memory{}
		var names []string
		for range 5 {
			names = append(names, "/p/"+pick(random, 3, "a/", "B/", "c.d/")+"f"+pick(random, 1, ".pem", ".d"))
			files.AddFile(names[len(names)-1], nil, 0o644)
		}
		files.AddFile("/p/.git/HEAD", []byte("ref: refs/heads/main\n"), 0o644)
		files.AddFile("/p/.git/index", indexOf(names), 0o644)
		spec := func() string {
			names := []string{"f", "*.pem", "*.d", "a", "b/", "f*", "**", "*"}
			anchor := pick(random, 1, "/", "//p/", "//", "!")
			return anchor + pick(random, 2, "a/", "b/", "*/", "**/") + names[random.IntN(len(names))]
		}
		specs := []string{spec(), spec()}
		rules := paths(specs...)
		root := []string{"/", "/p", "/p/a"}[random.IntN(3)]
		walker := filewalk.Walker{Machine: &machine.Machine{FS: files}}
		selection := &filewalk.Selection{Tracked: root != "/" && random.IntN(2) == 0}
		hits := walker.Find(filewalk.Search{Root: root, As: root, Selection: selection, Rules: rules})
		for _, name := range names {
			covered := machine.Within(root, name) && len(rules[0].Match(name)) > 0
			holdsFile := func(hit *filewalk.Hit) bool { return machine.Within(hit.Path, name) }
			if found := slices.ContainsFunc(hits, holdsFile); found != covered {
				t.Fatalf("%q in %s: %s is covered: %v, found: %v", specs, root, name, covered, found)
			}
		}
	}
}

func TestGlob(t *testing.T) {
	files := &machine.Memory{}
	for _, name := range []string{"/p/.env", "/p/a.go", "/p/a/b.go", "/p/a/c/d.go"} {
		files.AddFile(name, nil, 0o644)
	}
	files.AddLink("/p/link", "a")
	for pattern, want := range map[string]string{
		"/p/*":         "/p/a /p/a.go /p/link",
		"/p/.*":        "/p/.env",
		"/p/*/":        "/p/a/ /p/link/",
		"/p/*/b.go":    "/p/a/b.go /p/link/b.go",
		"/p/**/*.go":   "/p/a.go /p/a/b.go /p/a/c/d.go",
		"/p/a/../*.go": "/p/a/../a.go",
		"/p/*/none":    "",
	} {
		walker := filewalk.Walker{Machine: &machine.Machine{FS: files}}
		if got := strings.Join(walker.Glob(pattern, false), " "); got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestWalksAreBounded(t *testing.T) {
	files := &machine.Memory{}
	for i := range 100 {
		files.AddLink(fmt.Sprint("/p/", i), ".")
	}
	walker := filewalk.Walker{Machine: &machine.Machine{FS: files}}
	search := searchFor("x")
	search.Selection.Follow = true
	walker.Find(search)
	if walker.Err != nil {
		t.Errorf("a loop of symlinks: %v", walker.Err)
	}
	walker.Glob("/p/*/*/*/*/*", false)
	if walker.Err == nil {
		t.Error("a glob with ten billion matches passes")
	}
}

func TestALargeSearchIsSharedAndMissesNothing(t *testing.T) {
	files := &machine.Memory{}
	var want, got []string
	for i := range 10_000 {
		name := fmt.Sprintf("/p/%02d/%03d/%d.go", i/500, i/10, i)
		if i%100 == 7 {
			name += ".pem"
			want = append(want, name)
		}
		files.AddFile(name, nil, 0o644)
	}
	walker := filewalk.Walker{Machine: &machine.Machine{FS: files}}
	for _, hit := range walker.Find(searchFor("*.pem")) {
		got = append(got, hit.Path)
	}
	if !slices.Equal(got, want) {
		t.Errorf("found %d of %d", len(got), len(want))
	}
}

// The count, and no clock or thread, says where a walk ends. What is near the root comes first.
func TestAWalkPastItsBoundFindsTheSameEachTime(t *testing.T) {
	files := &machine.Memory{}
	long := strings.Repeat("/"+strings.Repeat("x", 250), 12) // a long path counts for many
	for i := range 30_000 {
		files.AddFile(fmt.Sprintf("/p/a/%d%s/%d.go", i/100, long, i), nil, 0o644)
		if i%200 == 0 {
			files.AddFile(fmt.Sprintf("/p/a/%d%s/k.pem", i/100, long), nil, 0o644)
		}
	}
	files.AddFile("/p/z/k.pem", nil, 0o644)
	var counts []int
	for range 3 {
		walker := filewalk.Walker{Machine: &machine.Machine{FS: files}}
		hits := walker.Find(searchFor("*.pem"))
		if walker.Err == nil || hits[len(hits)-1].Rel != "z/k.pem" {
			t.Fatalf("got %v, and last %s", walker.Err, hits[len(hits)-1].Rel)
		}
		counts = append(counts, len(hits))
	}
	if len(slices.Compact(counts)) != 1 {
		t.Errorf("the walks found %v files", counts)
	}
}

func TestExcludesFile(t *testing.T) {
	const own, users = "[core]\nexcludesFile = ~/own", "[core]\nexcludesFile = ~/users"
	for _, c := range []struct {
		global, local string
		byGit         bool
		want          string
	}{
		{want: "own.pem users.pem"},
		{global: users, want: "default.pem own.pem"},
		{global: users, local: own, want: "default.pem own.pem"},
		{local: own, want: "own.pem users.pem"},
		{global: users, local: own, byGit: true, want: "default.pem dot.pem users.pem"},
	} {
		files := &machine.Memory{}
		for name, text := range map[string]string{
			"/home/.gitconfig": c.global, "/p/.git/config": c.local,
			"/home/.config/git/ignore": "default.pem", "/p/.ignore": "dot.pem",
			"/home/own": "own.pem", "/home/users": "users.pem",
			"/p/default.pem": "", "/p/dot.pem": "", "/p/own.pem": "", "/p/users.pem": "",
		} {
			files.AddFile(name, []byte(text), 0o644)
		}
		walker := filewalk.Walker{Machine: &machine.Machine{FS: files, Home: "/home"}}
		search := searchFor("*.pem")
		search.Selection = &filewalk.Selection{Ignoring: filewalk.IgnoreAsGit, ByGit: c.byGit}
		var got []string
		for _, hit := range walker.Find(search) {
			got = append(got, hit.Name)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
