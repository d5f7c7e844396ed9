package git_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// listed writes entries as "git config --list -z" does.
func listed(entries []git.Entry) (text string) {
	for _, entry := range entries {
		text += entry.Key
		if !entry.NoValue {
			text += "\n" + entry.Value
		}
		text += "\x00"
	}
	return text
}

// Versions of git differ on whether a tab inside a value becomes a space.
var blanks = strings.NewReplacer("\t", " ", "\r", " ")

func TestParseConfigAgreesWithGit(t *testing.T) {
	dir, _ := checkout(t)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(pieces ...string) string { return pieces[random.IntN(len(pieces))] }
	valid := 0
	for range 500 {
		text := pick("", "", "\ufeff") + "[s]" + pick("\n", " ", "")
		for range 1 + random.IntN(3) {
			text += pick("", "", "", "\t", "[A.B]", `[a "B.\"c\d"] `, "[a\t\"\"]\n", "# c\n", "; [x]\n", "[a ]", "[]")
			text += pick("k", "k", "Key-2", "k\t", "k ", "k", "k", "k", "k", "2k", "k_")
			text += pick("=", "=", " = ", " = ", "= ", "=", "")
			for range random.IntN(4) {
				text += pick(
					"v", "é", " ", "\t", `"a ; b "`, `""`, `"`, "#", ";", "=",
					`\n`, `\"`, `\\`, "\\\n", "\\\r\n", `\`,
				)
			}
			text += pick("\n", "\n", "\r\n", "\n\n", "")
		}
		write(t, dir+"/config", text)
		want, gitErr := exec.Command("git", "config", "--file", dir+"/config", "--list", "-z").Output()
		entries, err := git.ParseConfig(text)
		if err == nil {
			valid++
		}
		agrees := blanks.Replace(listed(entries)) == blanks.Replace(string(want))
		if (err == nil) != (gitErr == nil) || (err == nil && !agrees) {
			t.Errorf("%q: got %q and %v; git has %q and %v", text, listed(entries), err, want, gitErr)
		}
	}
	if valid < 100 {
		t.Errorf("only %d files are valid", valid)
	}
}

func TestReadConfigAgreesWithGit(t *testing.T) {
	home, run := checkout(t, "--initial-branch=main")
	run("commit", "--allow-empty", "-m", "first")
	run("worktree", "add", "-b", "topic/a", "linked")
	run("remote", "add", "origin", "https://code.example/team/a.git")
	run("config", "extensions.worktreeConfig", "true")
	run("config", "include.path", "../b/nested")
	run("-C", "linked", "config", "--worktree", "from.worktree", "yes")
	for _, name := range []string{"system", "other", ".config/git/config", "xdg/git/config", "b/leaf"} {
		write(t, home+"/"+name, "[from]\nfile = "+name)
	}
	write(t, home+"/b/nested", "[include]\npath = leaf\npath = missing\n[from]\nfile = nested")
	global := ""
	for i, condition := range []string{
		"gitdir:~/", "gitdir:./.git", "gitdir:" + home, "gitdir:worktrees/", "gitdir:.GIT", "gitdir/i:.GIT",
		"gitdir:/*/.git", "gitdir:**/link*", "onbranch:main", "onbranch:topic/", "onbranch:topic", "onbranch:*",
		"hasconfig:remote.*.url:https://code.example/**", "hasconfig:remote.*.url:https://code.example/*", "other:a",
	} {
		write(t, fmt.Sprint(home, "/included", i), fmt.Sprintf("[from]\ncondition = %q", condition))
		global += fmt.Sprintf("[includeIf %q]\npath = ~/included%d\n", condition, i)
	}
	write(t, home+"/.gitconfig", global)

	for _, dir := range []string{home + "/b", home + "/linked", home + "/.git/refs"} {
		for _, variables := range [][]string{
			nil,
			{"GIT_CONFIG_NOSYSTEM=1", "XDG_CONFIG_HOME=" + home + "/xdg"},
			{"GIT_CONFIG_NOSYSTEM=0", "GIT_CONFIG_GLOBAL=" + home + "/other"},
			{"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=A.B.C", "GIT_CONFIG_VALUE_0=d"},
			{`GIT_CONFIG_PARAMETERS='a.b'='it'\''s' 'a.c'= ` + git.AddParameter("", "A.d=e'f")},
		} {
			env := append([]string{"HOME=" + home, "GIT_CONFIG_SYSTEM=" + home + "/system"}, variables...)
			options := []string{"Last.Key", "include.path=" + home + "/other"}
			command := exec.Command("git", "-c", options[0], "-c", options[1], "config", "--list", "-z")
			command.Dir = dir
			command.Env = append(slices.Clone(env), "PATH="+os.Getenv("PATH"))
			want, err := command.Output()

			m := disk.WithEnv(env)
			setup := git.Setup{Machine: m, Repository: git.Discover(m, dir), Dir: dir, Home: home, Getenv: m.Getenv}
			setup.Branch, _ = setup.Repository.Head()
			setup.Options = []git.Entry{git.ParseOption(options[0]), git.ParseOption(options[1])}
			config := git.ReadConfig(setup)
			if got := listed(config.Entries); err != nil || config.Err != nil || got != string(want) {
				t.Errorf("in %s with %q: %v, %v\n got %q\nwant %q", dir, variables, err, config.Err, got, want)
			}
		}
	}
}

func TestExcludesFileAgreesWithGit(t *testing.T) {
	home, run := checkout(t)
	write(t, home+"/.config/git/ignore", "q1")
	write(t, home+"/b/patterns", "qa")
	write(t, home+"/b/included", "[core]\nexcludesFile = ~/b/patterns")
	m := disk.WithEnv([]string{"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"})
	m.Home = home
	for _, text := range []string{
		"",
		"[core]\nexcludesFile =",
		"[core]\nexcludesFile = b/patterns ; relative",
		"[CORE]\nEXCLUDESFILE = \"" + home + "/b/patterns\"",
		"[core]\n# excludesFile = b/patterns",
		"[include]\npath = b/included",
		"[includeIf \"gitdir:~/\"]\npath = b/included",
		"[includeIf \"gitdir:/nowhere/\"]\npath = b/included",
		"[include]\npath = b/included\n[core]\nexcludesFile = missing",
	} {
		write(t, home+"/.gitconfig", text)
		repository := git.Find(m, home)
		config := repository.Config()
		ignores := git.Ignores{}.With(m.FS, home, repository.ExcludesFile(&config))
		kept := run("ls-files", "-z", "--others", "--exclude-standard")
		for _, name := range []string{"q1", "qa"} {
			if ignored := ignores.Match(home+"/"+name, false); ignored == slices.Contains(kept, name) {
				t.Errorf("%q on %s: ignored is %v", text, name, ignored)
			}
		}
	}
}

func TestAnErrorInTheConfigNamesItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"[a]\nb = \"c\n":                        "/p/.git/config: line 2 is not valid",
		"[include]\npath=config\npath=config\n": "too many files include each other",
	} {
		files := &machine.Memory{}
		files.AddFile("/p/.git/config", []byte(text), 0o644)
		if err := git.Find(&machine.Machine{FS: files}, "/p").Config().Err; fmt.Sprint(err) != want {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

// Whatever is read must read the same when it is written out again.
func FuzzParseConfig(f *testing.F) {
	f.Add("[a \"b\\\"\"] c = \"d ;\" \\\n e # f\r\ng\n")
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := git.ParseConfig(text)
		for _, entry := range entries {
			again, err := git.ParseConfig(`[a]b="` + quote.Replace(entry.Value) + `"`)
			if err != nil || again[0].Value != entry.Value || git.CanonicalKey(entry.Key) != entry.Key {
				t.Errorf("%+v is read back as %+v, %v", entry, again, err)
			}
		}
	})
}
