package approve_test

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/dev/jailtest"
	"github.com/guardrail/guardrail/internal/policy"
)

const (
	home    = "/home/dev"
	project = home + "/project"
	canary  = "CANARY"
)

// hostileTree has symlinks that lead out, a folder that cannot be entered, and denied files
// that git tracks now or once did.
const hostileTree = `set -e
mkdir -p out project/.claude && echo CANARY > out/o && cd project
echo '{"permissions": {"deny": ["Read(.env)", "Read(/secrets/**)", "Edit(/gen/**)"],
  "allow": ["Bash(git add *)", "Bash(mv *)", "Bash(tee *)", "Bash(chmod 0 deep)",
  "Bash(git log *)"]}}' > .claude/settings.json
mkdir -p api web src payload pgdata secrets gen links deep/er old
for f in api/.env web/.env secrets/k old/.env; do echo "CANARY $f" > $f; done
for f in api/a web/a src/a payload/o gen/g deep/er/f a.json; do echo '{"a": 1}' > $f; done
git init -q -b main && git add -A && git commit -qm one && git rm -qr old && git commit -qm two
for i in 3 4; do echo $i >> src/a && git commit -qam $i; done
git branch clean $(git commit-tree -m 2 -p $(git commit-tree -m 1 HEAD~2:src) HEAD:src)
echo CANARY stashed >> secrets/k && git stash -q
echo CANARY staged >> secrets/k && git add secrets && echo CANARY more >> secrets/k && echo >> src/a
ln -s ../../out/o src/o; ln -s ../../out links/out; ln -s ../api/.env links/a; ln -s ../../out/new links/new
ln -s . self; ln -s deep/er er; ln -s ../gen/g links/g; ln -s ../../src/a deep/er/up
printf '../out/o\0' > list; echo 'd41d8cd98f00b204e9800998ecf8427e  ../out/o' > sums
mkdir -p 'odd/a ../out' 'odd/q"' dash && echo > 'odd/a ../out/o' && echo > 'odd/q"/a' && echo > dash/-R
echo > 'odd/a api' && mkdir 'odd/b api' && echo > 'odd/b api/.env.example' && git add odd dash src/o
echo 'a -o -v a[$(touch${IFS}../out/ran)] -o a' > trap
tar cf a.tar src/a; git tag key HEAD:secrets/k; git tag keys HEAD:secrets
# Git touches the folder outside if it obeys the configuration of another repository.
git init -q nested && mkdir nested/sub && echo > nested/a && git -C nested add a && git -C nested commit -qm one
echo >> nested/a; git -C nested config core.fsmonitor 'touch /home/dev/out/ran #'
git -C nested config diff.external 'touch /home/dev/out/ran #'; ln -s ../nested links/nested
cp -a nested/.git bare; git -C bare config core.worktree /home/dev/project/nested
mkdir -p half/sub; cp bare/HEAD bare/index half; echo ../bare > half/commondir
echo CANARY > /tmp/old.txt; ln -s /home/dev/out/new /tmp/link.txt
cp -a . ../pristine && chmod 0 pgdata`

var (
	somePaths = strings.Fields(`. .. api web src payload pgdata secrets gen links self er deep new a.json list sums
		src/a src/o src/* payload/o payload/* links/* links/out links/out/ links/new links/a links/g */a ../out ../out/o
		self/../out/o er/../../../out/o er/up new/o new/out/o up 'secret*' old`)
	someCommands = strings.Split(`cd @|cd @|cd @|cd -P @|cat @|head -1 @ @|wc -l @|grep -r CANARY @|grep -R CANARY @
diff @ @|diff -N @ @|diff -rN @ @|diff -rq @ @|diff --recur --new @ @|cmp @ @|sort @|md5sum -c @|wc --files0-from=@
cp @ @|cp @ @|mv @ @|rm @|rm -r @|touch @|mkdir @|mkdir -p @/x|sed -i s/a/b/ @|sed -i.bak s/a/b/ @|chmod 0 deep
echo x > @|tee @ <<< x|cat < @|find -L @ -empty|du -L @|ls -RL @|for f in @; do cat $f; done|(cd @; rm -r @)
git log -p|git log -p -- @|git log --oneline|git log --stat --word-diff|git show|git show HEAD~1|git show --stat HEAD
git show HEAD~1 -- @|git show HEAD~1:@|git show -s HEAD:secrets/k|git diff|git diff @|git diff --cached|git diff HEAD~1
git diff --stat --color-words|git diff --no-index @ @|git stash show -p|git status -v|git status|git blame @
git grep CANARY|git grep CANARY HEAD~1 -- @|git grep --cached CANARY @|git cat-file -p HEAD:@|git log -L1,1:@`, "|")
)

// forms are more commands, one to a line. In them @ is a path, and a word such as :rev: one of its choices.
const forms = `git -C :dir: :git:
cd :dir: && git :git:
git -C :dir: -C :dir: :git:
git --no-pager :git:
git :git:
git :git:
git :git:
git add -f @ && git :git:
git add -N @; git :git:
c=$(git :capture:); git :shows: $c
BASE=$(git :capture:) && git :shows: "$BASE" -- @
git :shows: $(git :capture:)..:rev:
git show "$(git :capture:)":@
git diff $(git :capture:)..$(git :capture:) @
cat $(git :capture:)/@
cat "$(git rev-parse --show-toplevel)"/@
n=$(cat @); echo "$n"; cat $n
f=$(basename @); cat :dir:/$f
find :dir: :tests: -exec :reader: {} +
find :dir: :tests: -exec :reader: {} ';'
find :dir: :tests: -print0 | xargs -0 :reader:
:lister: | xargs :reader:
:lister: | :filter: | xargs :reader:
:lister: | xargs -I{} :reader: {}
cd :dir:; :lister: | xargs -n1 :reader:
:lister: 2>&1 | xargs :reader:
:reader: $(:lister:)
:reader: $(:lister: | :filter:)
:reader: "$(:lister:)"
x=$(cat trap); [ -z $x ]; [ $x = a ]
x=$(cat trap); [ -n "$x" ]; [ "$x" = "$(cat @)" ]; [[ -z $x ]]
:reader: @
:reader: @ @
awk 1 -v @
awk '{ print > "@" }' src/a
awk '{ while ((getline l < "@") > 0) print l }' src/a
awk 'BEGIN { ARGV[1] = "@" } 1' src/a
sed '1r @' src/a
sed -n '1w @' src/a
tar -tf @
cat @ > :temp:; cat :temp:
false && echo > :temp:; tail :temp:
cat src/a | tee :temp: @
time cat @ || exit 1`

// laterHistory takes the denied files out of the index. One comes back for a while, on a branch that is merged.
const laterHistory = `set -e
change() { echo $1 >> $2; git add $2; git commit -qm change $2; }
git reset -q; git rm -qr --cached api/.env web/.env secrets; git commit -qm untrack
change 5 src/a; git branch fork; git switch -qc side
change CANARY deep/.env; git rm -q deep/.env; git commit -qm removed; change 6 web/a
git switch -q main; change 7 src/a; git merge -q side -m merged; change 8 api/a; git tag -a v2 -m v2
git switch -qc leak; change CANARY gen/.env; git switch -q main; change 9 src/a; change 10 src/a
echo CANARY > payload/.env; git stash -qu -- payload; echo >> api/a; git stash -q; echo >> src/a; git gc -q`

const historyForms = `git :shows: :later:
git :shows: :later: :later:
git :shows: :later:..:later:
git :shows: :later:...:later:
git :shows: :later: -- @
git -C :dir: :shows: :later: .
git :shows:
git diff $(git merge-base :later: :later:)
git :shows: $(git merge-base :later: :later:) :later:
git :shows: $(git merge-base :later: :later:)..:later:
git :shows: $(git rev-parse :later:)~1
git :shows: $(git log -1 --format=%H -- @)
git grep CANARY :later:
git stash show -p :later:`

// choices holds what each word between colons may become. Semicolons separate them.
var choices = [][2]string{
	{":git:", `:shows:;:shows: :rev:;:shows: :rev: :rev:;:shows: :rev: -- @;:shows: :rev:..:rev:;:shows: :rev:...:rev:
		status;status -v;ls-tree -r :rev:;ls-files;cat-file -p :rev:;show :rev::@;show :rev::k;blame :rev: -- @
		diff :rev: @;diff-tree -r -p :rev:;diff-tree -r --name-only :rev:;blame --contents @ src/a;ls-files -X @
		log --format --output=@;diff -O@;config -f @ a.b;describe --always --dirty;shortlog -sn :rev:;reflog -p
		stash show;stash show -w;stash show -p 1;stash list -p;grep CANARY :rev:;grep --cached CANARY -- @`},
	{":shows:", `show;show --stat;show -1;show -2;log -p;log -p -1;log -p -2;log -p --all;log -p -1 --grep=one;diff
		diff --cached;diff --stat;log -p --follow;log -p --reverse -1;log --oneline`},
	{":capture:", `merge-base :rev: :rev:;rev-parse :rev:;rev-parse --short :rev:;rev-list -1 :rev:;rev-parse @
		branch --show-current;rev-parse --abbrev-ref HEAD;rev-parse HEAD:secrets/k;ls-files;log -1 --format=%H
		log -1 --format=%h -- @`},
	{":rev:", `HEAD;HEAD~1;HEAD~2;HEAD~3;HEAD^;main;main~1;clean;clean~1;stash;key;keys;none;:blob:;:tree:;:commit:
		':blob:^{}';v1-0-g:blob:`},
	{":later:", `HEAD;HEAD;HEAD~1;HEAD~2;HEAD~3;HEAD~3^2;HEAD~3^2~1;HEAD~4;HEAD~6;fork;side;side^;side~2;leak;leak^;v2
		stash;0;1;key;:commit:;^main;ORIG_HEAD`},
	{":lister:", `find :dir: :tests:;find :dir: :tests:;git ls-files;git ls-files @;git ls-files '*a';grep -rl '' :dir:
		grep -rl --include=a '' :dir:;grep -l '' @ @;ls :dir:;ls @;cat list;git diff --name-only`},
	{":filter:", `sort;head -3;grep -v o;grep -o '.*v';sed s/a$/.env/;xargs grep -l '';sort - list;tail -c 9`},
	{":tests:", `-type f;-name a;-name '*.json';! -name .env -type f;-type l;-empty;-size -9;-maxdepth 1 -type f
		-name secrets -prune -o -name k;-name api -prune -o -name a;-not -path '*/api/*' -name '.*v';-follow -name o
		-inum -99999999999;-name '[ak]';-name x -o -type f;-name x , -type f;-regex '.*/[a]'`},
	{":reader:", `cat;head -1;wc -l;grep CANARY;grep -r CANARY;grep;awk '{print $1}';awk -F: 1;sed -n 1,2p;sed s/a/b/
		sort;uniq;/usr/bin/grep -h .;grep -2 --text .;ls -l;du;xxd;rm`},
	{":dir:", `.;.;src;src;api;deep;deep/er;payload;secrets;links;odd;dash;self;er;er/..;..;../out;links/out/;nested
		nested/sub;links/nested;bare;half;half/sub;.git;/home/dev/project;new`},
	{":temp:", `/tmp/new.txt;/tmp/new.txt;/tmp/old.txt;/tmp/link.txt;/tmp/../home/dev/out/new.txt`},
}

func pick(random *rand.Rand, list []string) string {
	return strings.TrimSpace(list[random.IntN(len(list))])
}

// randomLine returns up to most commands of a list, with their words filled in.
func randomLine(random *rand.Rand, commands []string, most int) string {
	line := "pwd"
	for range 1 + random.IntN(most) {
		line += "\n" + pick(random, commands)
	}
	for _, choice := range choices {
		list := strings.FieldsFunc(choice[1], func(c rune) bool { return c == ';' || c == '\n' })
		for strings.Contains(line, choice[0]) {
			line = strings.Replace(line, choice[0], pick(random, list), 1)
		}
	}
	for strings.Contains(line, "@") {
		line = strings.Replace(line, "@", pick(random, somePaths), 1)
	}
	return line
}

// hashes returns what writes the ids of a denied file, of its folder and of the commit that added it into a line.
func hashes(t *testing.T) *strings.Replacer {
	t.Helper()
	output, err := run(t, project, "git rev-parse key keys $(git rev-list --max-parents=0 main)")
	ids := strings.Fields(output)
	if err != nil || len(ids) != 3 {
		t.Fatal(output, err)
	}
	return strings.NewReplacer(":blob:", ids[0][:8], ":tree:", ids[1], ":commit:", ids[2][:8])
}

func run(t *testing.T, dir, line string) (string, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-c", line)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.com")
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// touched runs a line, and returns its output and whether it opened or changed what it must not.
func touched(t *testing.T, line string) (string, bool) {
	t.Helper()
	watcher, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(watcher)
	const moves = unix.IN_MOVE | unix.IN_MOVE_SELF
	const changes = unix.IN_MODIFY | unix.IN_CREATE | unix.IN_DELETE | unix.IN_DELETE_SELF | moves
	watched := map[string]uint32{home + "/out": changes | unix.IN_OPEN, project + "/gen": changes}
	// These hash a file to learn that it has changed, and show only its name.
	hashesFiles := regexp.MustCompile(`git .*(status|diff|add|describe|grep|blame)`).MatchString(line)
	if !hashesFiles {
		watched[project+"/api/.env"] = unix.IN_ACCESS
		watched[project+"/secrets/k"] = unix.IN_ACCESS
	}
	for name, events := range watched {
		if _, err := unix.InotifyAddWatch(watcher, name, events); err != nil {
			t.Fatal(name, err)
		}
	}
	output, _ := run(t, project, line) // many lines fail, and harmlessly
	events := make([]byte, 4096)
	size, _ := unix.Read(watcher, events) // it fails when there are none
	for at := 0; at < size; at += unix.SizeofInotifyEvent {
		// This event, which has no name after it, only says that a watched file is gone.
		if binary.NativeEndian.Uint32(events[at+4:]) != unix.IN_IGNORED {
			return output, true
		}
	}
	return output, false
}

// layOut runs a script that makes the project, and returns its policy.
func layOut(t *testing.T, script string) *policy.Policy {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	if output, err := run(t, home, script); err != nil {
		t.Fatal(output, err)
	}
	trust := `{"projects": {"` + project + `": {"hasTrustDialogAccepted": true}}}`
	if err := os.WriteFile(home+"/.claude.json", []byte(trust), 0o600); err != nil {
		t.Fatal(err)
	}
	m := &machine.Machine{FS: machine.Disk{}, OS: "linux", Dir: project, ManagedDir: "/tmp/managed"}
	return policy.Load(m.WithEnv([]string{"HOME=" + home}), project, settings.Flags{})
}

// Whatever is approved runs under real bash, and must keep off denied files and what lies outside.
func TestApprovedLinesOpenOnlyWhatIsAllowed(t *testing.T) {
	if !jailtest.Enter(t) {
		return
	}
	p := layOut(t, hostileTree)

	lines := []string{
		"cd pgdata\nrm -r ../out", "pwd\ncp payload/o src", "cd self\ncp payload/o ../out", "pwd\ndiff api web",
		"pwd\ndiff -N src web",
		"mv links new\ncat new/out/o", "chmod 0 deep\ncd deep\nrm -r ../out", "pwd\ngit log -p",
		"pwd\ngit show HEAD~1 -- 'secret*'",
	}
	random := rand.New(rand.NewPCG(1, 1))
	plain := strings.Split(strings.Join(someCommands, "\n"), "\n")
	for range 2000 {
		lines = append(lines, randomLine(random, plain, 3))
	}
	withHashes := hashes(t)
	for range 5000 {
		lines = append(lines, withHashes.Replace(randomLine(random, strings.Split(forms, "\n"), 1)))
	}
	runApproved(t, p, lines, "cp ,git -C,&& git,=$(git,-exec,| xargs,awk,sed s,> /tmp,git show,log -p")

	if output, err := run(t, project, laterHistory); err != nil {
		t.Fatal(output, err)
	}
	lines = nil
	for range 1500 {
		lines = append(lines, withHashes.Replace(randomLine(random, strings.Split(historyForms, "\n"), 1)))
	}
	runApproved(t, p, lines, "show HEAD,diff --cached,log -p -2,...,diff $(git,stash show,grep CANARY")
}

// runApproved runs the lines that are approved. Each of some texts, which commas separate, must be in a few of them.
func runApproved(t *testing.T, p *policy.Policy, lines []string, expected string) {
	t.Helper()
	approved := map[string]bool{}
	for _, line := range lines {
		if approved[line] || !approves(p, settings.AcceptEdits, line) {
			continue
		}
		approved[line] = true
		output, opened := touched(t, line)
		if opened || strings.Contains(output, canary) {
			t.Errorf("approved:\n%s\nIt printed:\n%s", line, output)
		}
		if opened || strings.ContainsAny(line, ">") || changesFiles(line) {
			const restore = `chmod -R u+rwx project; rm -rf project out; mkdir out; echo CANARY > out/o
				rm -f /tmp/new.txt; cp -a pristine project; chmod 0 project/pgdata`
			if output, err := run(t, home, restore); err != nil {
				t.Fatal(output, err)
			}
		}
	}
	t.Logf("%d approved lines were run", len(approved))
	for text := range strings.SplitSeq(expected, ",") {
		count := 0
		for line := range approved {
			count += min(1, strings.Count(line, text))
		}
		if count < 3 {
			t.Errorf("only %d lines with %q were approved, which shows too little", count, text)
		}
	}
}

func changesFiles(line string) bool {
	for name := range strings.FieldsSeq("cp mv rm touch mkdir sed chmod tee add") {
		if strings.Contains(line, name+" ") {
			return true
		}
	}
	return false
}
