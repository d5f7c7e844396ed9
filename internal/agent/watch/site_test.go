//go:build linux && (amd64 || arm64)

package watch_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/guardrail/guardrail/internal/agent/watch"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/cli"
)

// top holds this binary under the names guardrail and probe, and each test's site.
var top string

const nobody = 65534

func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "guardrail":
		process := cli.Process{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Exit: os.Exit}
		os.Exit(cli.Run(testMachine(), os.Args[1:], process))
	case "probe":
		os.Exit(probe(os.Args[1], os.Args[2:]))
	}
	must(install())
	status := m.Run()
	must(os.RemoveAll(top))
	os.Exit(status)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// testMachine has a managed folder of its own, so that the machine's real policy plays no part.
func testMachine() *machine.Machine {
	m := machine.OfProgram()
	m.ManagedDir = path.Join(m.Home, "../managed")
	m.Executable = m.Sibling("guardrail")
	return m
}

func install() error {
	dir, err := os.MkdirTemp("", "watch")
	if err != nil {
		return err
	}
	top, _ = filepath.EvalSymlinks(dir)
	self, err := os.ReadFile("/proc/self/exe")
	return errors.Join(err,
		os.Chmod(top, 0o755),
		os.WriteFile(top+"/guardrail", self, 0o755),
		os.Link(top+"/guardrail", top+"/probe"),
	)
}

// site is a home, a project and its remote, all of a user who is not root.
type site struct {
	*testing.T
	dir, home, project string
}

// secret is in each file that must not be read.
const secret = "dummy-8f3a"

const usualPolicy = `{"permissions": {
"deny": [
"Read(.env)",
"Read(**/*.pem)",
"Read(config/prod.yml)",
"Read(~/.ssh/**)",
"Read(~/.npmrc)",
"Edit(**/*.lock)",
"Bash(git push --force *)",
"Bash(rm -rf *)",
"WebFetch(domain:blocked.test)"
],
"ask": ["Bash(git push *)", "Read(notes.txt)", "Edit(VERSION)"]
}}`

const usualFiles = `
mkdir -p ~/.ssh ../tmp ../tools .claude api config src
for file in .env api/.env config/prod.yml ~/.ssh/id_ed25519 notes.txt; do echo KEY=` + secret + ` > $file; done
echo one > src/main.c; echo pinned > yarn.lock; echo 1 > VERSION
printf '.env\ndist\nnode_modules\n.venv\n' > .gitignore
printf '[user]\nname = A\nemail = a@example.com\n[init]\ndefaultBranch = main\n' > ~/.gitconfig
git init -q --template= . && git init -q --template= --bare ../remote.git && git remote add origin ../remote.git
git add src yarn.lock .gitignore && git commit -qm one && git config push.default current
`

// template makes the usual files once, and says why the watch cannot be tested here, if it cannot.
var template = sync.OnceValue(func() (cause string) {
	if watch.InForce() {
		return "these tests are under a watch already, and Linux allows no second"
	}
	s := makeSite(nil, top+"/template")
	for _, script := range []string{usualFiles, "guardrail run -- true"} {
		if output, err := s.command(context.Background(), "sh", "-ec", script).CombinedOutput(); err != nil {
			return fmt.Sprintf("%v: %s", err, output)
		}
	}
	return ""
})

func makeSite(t *testing.T, dir string) *site {
	s := &site{T: t, dir: dir, home: dir + "/home", project: dir + "/project"}
	for _, each := range []string{dir, s.home, s.project} {
		must(os.MkdirAll(each, 0o755))
		giveAway(each)
	}
	return s
}

func giveAway(name string) {
	if os.Geteuid() == 0 {
		must(os.Chown(name, nobody, nobody))
	}
}

// newSite returns the usual files under a policy, for a test that runs beside the others.
func newSite(t *testing.T, policy string, programs ...string) *site {
	t.Helper()
	t.Parallel()
	need(t, append(programs, "git", "bash")...)
	if cause := template(); cause != "" {
		t.Skip(cause)
	}
	dir, err := os.MkdirTemp(top, "site")
	must(err)
	s := makeSite(t, dir)
	s.shell("cp -a " + top + "/template/. ..")
	if policy != "" {
		s.write(".claude/settings.json", policy)
	}
	return s
}

// newStarterSite is under the policy of "guardrail init".
func newStarterSite(t *testing.T, programs ...string) *site {
	t.Helper()
	s := newSite(t, "", programs...)
	s.shell("guardrail init")
	return s
}

var systemFolders = []string{"/usr/local/bin", "/usr/bin", "/bin"}

// need skips a test unless some programs are installed for every user.
func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, name := range programs {
		isThere := false
		for _, dir := range systemFolders {
			_, err := os.Stat(dir + "/" + name)
			isThere = isThere || err == nil
		}
		if !isThere {
			t.Skip("needs " + name)
		}
	}
}

// write makes a file, by a path from the project. Its folder must exist.
func (s *site) write(name, text string) {
	name = filepath.Join(s.project, name)
	must(os.WriteFile(name, []byte(text), 0o644))
	giveAway(name)
}

func (s *site) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.project, name)) // A missing file is an empty one.
	return string(data)
}

// command prepares a program, in a session of its own and with a clean environment.
func (s *site) command(ctx context.Context, argv ...string) *exec.Cmd {
	if argv[0] == "guardrail" || argv[0] == "probe" {
		argv = append([]string{top + "/" + argv[0]}, argv[1:]...)
	}
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir = s.project
	command.WaitDelay = 5 * time.Second
	command.Env = []string{
		"HOME=" + s.home,
		"GORACE=atexit_sleep_ms=0", // or every command takes a second
		"TMPDIR=" + s.dir + "/tmp",
		"PATH=" + top + ":" + s.home + "/bin:" + strings.Join(systemFolders, ":"),
		"GIT_CONFIG_NOSYSTEM=1",
		"npm_config_update_notifier=false",
		"GOCOVERDIR=" + s.dir,
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if os.Geteuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return command
}

// timeLimit is how long a test waits for what should take a moment.
const timeLimit = 30 * time.Second

func (s *site) start(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.Context(), timeLimit)
	s.Cleanup(cancel)
	return s.command(ctx, argv...)
}

type result struct {
	stdout, stderr string
	status         int
}

func (r result) String() string {
	return fmt.Sprintf("status %d\nstdout: %s\nstderr: %s", r.status, r.stdout, r.stderr)
}

func (s *site) run(argv ...string) result {
	s.Helper()
	var stdout, stderr bytes.Buffer
	started := time.Now()
	command := s.start(argv...)
	command.Stdout = &stdout
	command.Stderr = &stderr
	err := command.Run()
	if _, hasRun := errors.AsType[*exec.ExitError](err); err != nil && !hasRun {
		s.Fatalf("%q: %v", argv, err)
	}
	if time.Since(started) > timeLimit {
		s.Errorf("%q has not ended by itself", argv)
	}
	return result{stdout: stdout.String(), stderr: stderr.String(), status: command.ProcessState.ExitCode()}
}

// shell runs a script unwatched, which must succeed.
func (s *site) shell(script string) string {
	s.Helper()
	r := s.run("bash", "-ec", script)
	if r.status != 0 {
		s.Fatalf("%s: %v", script, r)
	}
	return r.stdout
}

// holds reports whether a shell condition is true.
func (s *site) holds(condition string) bool { return s.run("bash", "-c", condition).status == 0 }

// watched runs a script from a file, where no reading of the command line shows it.
func (s *site) watched(script string, flags ...string) result {
	s.Helper()
	s.write("../script.sh", script)
	return s.run(append(append([]string{"guardrail", "run"}, flags...), "--", "bash", "-e", "../script.sh")...)
}

// with runs a command through the package's own options.
func (s *site) with(options watch.Options, command ...string) result {
	s.Helper()
	encoded, err := json.Marshal(options)
	must(err)
	return s.run(append([]string{"probe", "watch", string(encoded)}, command...)...)
}

// approved runs a line as an agent's shell does, once the user has agreed to it.
func (s *site) approved(line string) result {
	s.Helper()
	var options watch.Options
	options.Approved = line
	return s.with(options, "bash", "-c", line)
}

// passes expects a success that guardrail has nothing to say about.
func (s *site) passes(r result) {
	s.Helper()
	if r.status != 0 || strings.Contains(r.stderr, "guardrail:") {
		s.Errorf("it should pass: %v", r)
	}
}

// stoppedBy expects a refusal that names a rule of the project with its line, or a guard, and no secret.
func (s *site) stoppedBy(r result, rule string) {
	s.Helper()
	citation := "by a built-in guard"
	if rule != "" {
		before, _, _ := strings.Cut(s.read(".claude/settings.json"), `"`+rule+`"`)
		citation = fmt.Sprintf("by %s (.claude/settings.json:%d)", rule, 1+strings.Count(before, "\n"))
	}
	if !strings.Contains(r.stderr, citation) || strings.Contains(r.stdout+r.stderr, secret) {
		s.Errorf("it should be stopped %s: %v", citation, r)
	}
}

func (s *site) log() (records []audit.Record) {
	s.Helper()
	data, err := os.ReadFile(s.home + "/.local/state/guardrail/audit.jsonl")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var record audit.Record
		must(json.Unmarshal([]byte(line), &record))
		records = append(records, record)
	}
	return records
}

// logged returns the log's first line about a rule, or about a guard.
func (s *site) logged(rule string) audit.Record {
	s.Helper()
	for _, record := range s.log() {
		for _, reason := range record.Reasons {
			if reason.Rule == rule {
				return record
			}
		}
	}
	s.Fatalf("the log has nothing about %s: %v", cmp.Or(rule, "a guard"), s.log())
	return audit.Record{}
}

// await waits for a condition.
func (s *site) await(what string, isSo func() bool) {
	s.Helper()
	for deadline := time.Now().Add(timeLimit); !isSo(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatal("waited in vain for " + what)
		}
	}
}
