package shell_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// Before version 15, rg misreads a pattern with a slash when its file is above the searched folder.
// Some of those versions also obey .rgignore under --no-ignore-dot, and refuse a repeated option.
var oldRipgrep = regexp.MustCompile(`^ripgrep (\d|1[0-4])\.`)

func TestRipgrepAgreesWithItsListOfFiles(t *testing.T) {
	version, err := exec.Command("rg", "--version").Output()
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("needs rg")
	}
	random := rand.New(rand.NewPCG(3, 5))
	for range 25 {
		tree := newSearchTree(t, random, oldRipgrep.Match(version))
		for range 12 {
			tree.compare()
		}
	}
}

// searchTree is a home folder with a project, its ignore files, and a configuration for rg.
type searchTree struct {
	*testing.T
	random *rand.Rand
	home   string
	isOld  bool
	made   map[string]string // the files that decide what is searched
}

func (s *searchTree) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

func (s *searchTree) write(name, text string) {
	if err := os.MkdirAll(path.Dir(s.home+"/"+name), 0o700); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(s.home+"/"+name, []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
}

func (s *searchTree) sometimesWrite(name, text string) {
	if s.random.IntN(3) == 0 {
		s.write(name, text)
		s.made[name] = text
	}
}

func newSearchTree(t *testing.T, random *rand.Rand, isOld bool) *searchTree {
	disk := &machine.Machine{FS: machine.Disk{}}
	s := &searchTree{T: t, random: random, home: disk.Resolve(t.TempDir()), made: map[string]string{}, isOld: isOld}
	withSlashes := !isOld
	patterns := func() (text string) {
		for range 1 + random.IntN(3) {
			pattern := s.pick("*.log", "*.py", ".e.py", "a.go", "sub", "lib/", ".hid", ".*", "?.*")
			if withSlashes && random.IntN(4) == 0 {
				pattern = s.pick("/a.go", "sub/*.log", "/sub/lib", "**/lib/a.go")
			}
			text += s.pick("", "", "!") + pattern + "\n"
		}
		return text
	}
	for _, dir := range []string{"p", "p/sub", "p/sub/lib", "p/lib", "p/.hid"} {
		for _, name := range []string{"a.go", "b.log", "C.py", ".e.py"} {
			s.write(dir+"/"+name, "")
		}
	}
	for _, dir := range []string{".", "p", "p/sub"} {
		for _, name := range []string{".gitignore", ".ignore", ".rgignore"} {
			s.sometimesWrite(dir+"/"+name, patterns())
		}
	}
	for _, dir := range []string{"p", "p", "p/sub"} {
		s.sometimesWrite(dir+"/.git/info/exclude", patterns())
	}
	withSlashes = false // Those of the files below are relative to the folder that rg runs in.
	s.sometimesWrite(".config/git/ignore", patterns())
	s.sometimesWrite(".gitconfig", "[core]\n\texcludesFile = ~/more\n")
	s.made["more"] = patterns()
	s.write("more", s.made["more"])
	s.made["rgrc"] = s.pick("# none\n", "--hidden\n", "--no-ignore-vcs\n", "--glob=!*.log\n", "-t\npy\n")
	s.write("rgrc", s.made["rgrc"])
	return s
}

func (s *searchTree) compare() {
	var options []string
	for range s.random.IntN(4) {
		options = append(options, strings.Fields(s.pick(
			"-u", "-uu", "--hidden", "--no-hidden", "--no-ignore", "--no-ignore-vcs", "--no-ignore-dot",
			"--no-ignore-parent", "--no-ignore-global", "--no-ignore-exclude", "--no-require-git", "--no-config",
			"-g *.py", "-g !sub", "-g *.{go,log}", "-g !*.log", "--iglob c.*", "-t py", "-T go", "-t log",
			"--type-add x:*.log -t x", "--max-depth 2", "--ignore-file "+s.home+"/more",
		))...)
	}
	dir := s.home + s.pick("/p", "/p", "/p/sub")
	options = append(options, s.pick(".", ".", "lib"))
	env := []string{"HOME=" + s.home, "RIPGREP_CONFIG_PATH=" + s.pick("", s.home+"/rgrc")}

	listing := exec.Command("rg", append([]string{"--files"}, options...)...)
	listing.Dir = dir
	listing.Env = env
	output, _ := listing.Output() // It fails when it finds no file.
	if s.isOld && (listing.ProcessState.ExitCode() > 1 || slices.Contains(options, "--no-ignore-dot")) {
		return
	}
	var want []string
	for name := range strings.FieldsSeq(string(output)) {
		if slices.Contains([]string{".go", ".log", ".py"}, path.Ext(name)) {
			want = append(want, path.Join(dir, name))
		}
	}
	slices.Sort(want)
	if got := s.searched(dir, env, options); !slices.Equal(got, want) {
		s.Errorf("in %s with %q and %q\n%q\n got %s\nwant %s", dir, options, env[1], s.made, got, want)
	}
}

func (s *searchTree) searched(dir string, env, options []string) (names []string) {
	m := (&machine.Machine{FS: machine.Disk{}, OS: runtime.GOOS}).WithEnv(env)
	m.Home = s.home
	var rules []*rule.Rule
	for _, spec := range []string{"//**/*.go", "//**/*.log", "//**/*.py"} {
		rules = append(rules, &rule.Rule{Tool: "Read", Spec: spec, Origin: &rule.Origin{}})
	}
	words := append([]string{"rg", "-e", "x"}, options...)
	paths := []*rule.Paths{rule.NewPaths(rules)}
	effects := shell.AnalyzeCommand(words, shell.Environment{Machine: m, Dir: dir})
	for _, file := range effects.Files {
		root := path.Clean(file.Path)
		search := filewalk.Search{Root: root, As: root, Selection: file.Below, Rules: paths}
		for _, hit := range effects.Walker.Find(search) {
			names = append(names, hit.Path)
		}
	}
	slices.Sort(names)
	return names
}
