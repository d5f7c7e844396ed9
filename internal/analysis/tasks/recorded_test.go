package tasks

import (
	"context"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

// Each file in testdata/recorded is a small project, whose tasks call a program named rec. Its
// head has "$ COMMAND" lines, and below each the calls of rec that the real runner has made:
// the folder, and then the arguments. "setup COMMAND" runs first, and "as NAME PROGRAM" picks a version.

var record = flag.Bool("record", false, "rewrite testdata/recorded from the real programs")

const projectDir = "/home/dev/project"

type project struct {
	*txtar.Archive
	file     string
	head     []string // the lines before the first command
	commands []recording
}

type recording struct {
	command string
	calls   []string
}

func eachProject(t *testing.T, pattern string, test func(*testing.T, *project)) {
	t.Helper()
	files, _ := filepath.Glob(pattern)
	if len(files) == 0 {
		t.Fatal("there are no projects")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) { test(t, loadProject(t, file)) })
	}
}

func loadProject(t testing.TB, file string) *project {
	t.Helper()
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	p := &project{Archive: archive, file: file}
	for line := range strings.SplitSeq(strings.TrimSpace(string(archive.Comment)), "\n") {
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch {
		case isCommand:
			p.commands = append(p.commands, recording{command: command})
		case len(p.commands) == 0:
			p.head = append(p.head, line)
		default:
			last := &p.commands[len(p.commands)-1]
			last.calls = append(last.calls, strings.TrimSpace(line))
		}
	}
	return p
}

func (p *project) machine(save func(name, text string) string) *machine.Machine {
	files := &machine.Memory{}
	for _, file := range p.Files {
		files.AddFile(path.Join(projectDir, file.Name), []byte(save(file.Name, string(file.Data))), 0o755)
	}
	return &machine.Machine{FS: files, OS: "linux", Home: "/home/dev", Dir: projectDir}
}

func asWritten(_, text string) string { return text }

// asOnWindows leaves shell scripts alone, since no shell would run them so.
func asOnWindows(_, text string) string {
	if strings.HasPrefix(text, "#!") {
		return text
	}
	return jsondoc.BOM + strings.ReplaceAll(text, "\n", "\r\n")
}

func TestStepsAreWhatTheRunnersRan(t *testing.T) {
	eachProject(t, "testdata/recorded/*.txtar", checkPredictions)
}

// The runners of these projects were not at hand, so the calls come from their documentation.
func TestStepsAreWhatTheDocumentationSays(t *testing.T) {
	eachProject(t, "testdata/documented/*.txtar", checkPredictions)
}

func checkPredictions(t *testing.T, p *project) {
	for _, save := range []func(string, string) string{asWritten, asOnWindows} {
		for _, want := range p.commands {
			s := simulation{t: t, machine: p.machine(save)}
			s.run(Step{Script: want.command, Dir: projectDir}, []string{"HOME=/home/dev"})
			if got := inOrder(s.calls); !slices.Equal(got, want.calls) {
				t.Errorf("%s\n got %q\nwant %q", want.command, got, want.calls)
			}
		}
		if t.Failed() {
			return
		}
	}
}

// inOrder sorts the calls, since tasks may run side by side. A call counts once.
func inOrder(calls []string) []string { return slices.Compact(slices.Sorted(slices.Values(calls))) }

// simulation runs steps in a shell that starts no program and opens no file.
type simulation struct {
	t       *testing.T
	machine *machine.Machine
	calls   []string
}

func (s *simulation) run(step Step, env []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(step.Script), step.File)
	if err != nil {
		s.t.Errorf("%q: %v", step.Script, err)
		return
	}
	runner, err := interp.New(
		interp.Env(expand.ListEnviron(slices.Concat(env, step.Env)...)),
		interp.Params(append([]string{"--"}, step.Args...)...),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return s.exec }),
		// The shell's own cd would look at the real disk.
		interp.CallHandler(func(ctx context.Context, words []string) ([]string, error) {
			if words[0] == "cd" {
				dir := s.machine.Abs(interp.HandlerCtx(ctx).Env.Get("FOLDER").Str, words[1])
				return []string{"eval", "FOLDER=" + effect.Quote(dir)}, nil
			}
			return words, nil
		}),
	)
	if err != nil {
		s.t.Fatal(err)
	}
	runner.Env = expand.ListEnviron(slices.Concat(env, step.Env, []string{"FOLDER=" + step.Dir})...)
	_ = runner.Run(s.t.Context(), file) // A task may well end with an error.
}

func (s *simulation) exec(ctx context.Context, words []string) error {
	variables := map[string]string{}
	for name, variable := range interp.HandlerCtx(ctx).Env.Each {
		if variable.Exported {
			variables[name] = variable.Str
		}
	}
	dir := interp.HandlerCtx(ctx).Env.Get("FOLDER").Str
	var env []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		env = append(env, name+"="+variables[name])
	}
	for _, step := range s.stepsOf(words, dir, variables) {
		s.run(step, env)
	}
	return nil
}

func (s *simulation) stepsOf(words []string, dir string, variables map[string]string) []Step {
	read := fromDisk(s.machine)
	if words[0] == "rec" {
		s.calls = append(s.calls, describeCall(dir, words[1:]))
		return nil
	}
	if script, found := read(s.machine.Abs(dir, words[0])); found && strings.Contains(words[0], "/") {
		return []Step{{Script: script, Args: words[1:], Dir: dir}}
	}
	inv := program.Parse(words)
	steps, err := Steps(Call{
		Machine: s.machine, Invocation: inv, Words: words, Dir: dir, Read: read,
		Variable: func(name string) (string, bool) {
			value, assigned := variables[name]
			return value, assigned
		},
	})
	if err != nil {
		s.t.Errorf("%q: %v", words, err)
	}
	if len(steps) == 0 && len(inv.Launch) > 0 {
		return []Step{{Script: effect.Join(inv.Launch), Env: inv.Assignments, Dir: dir}}
	}
	return steps
}

func describeCall(dir string, args []string) string {
	folder, _ := filepath.Rel(projectDir, dir)
	line := folder + ": " + effect.Join(args)
	return strings.TrimSpace(effect.Fill(strings.ReplaceAll(line, projectDir, "ROOT"), "?"))
}

// recorder is the program rec. It writes each call at once, since others may be running.
const recorder = `#!/bin/sh
line=$(pwd -P)
for word; do line="$line	$word"; done
printf '%s\n' "$line" >>/home/dev/calls
`

// GUARDRAIL_TEST_RUNNERS names a folder that the jail may read. The programs are in its bin, or in /usr/bin.
func TestRecordingsAreWhatTheRealRunnersDo(t *testing.T) {
	programs := os.Getenv("GUARDRAIL_TEST_RUNNERS")
	if programs == "" {
		t.Skip("set GUARDRAIL_TEST_RUNNERS to a folder whose bin holds the task runners")
	}
	if output, err := exec.Command("bwrap", append(jailtest.Options(), "true")...).CombinedOutput(); err != nil {
		t.Skipf("needs a jail, and bubblewrap gives none: %v %s", err, output)
	}
	eachProject(t, "testdata/recorded/*.txtar", func(t *testing.T, p *project) {
		j := newJail(t, p, programs)
		head := slices.Clone(p.head)
		for _, want := range p.commands {
			got := j.calls(want.command)
			head = append(head, strings.Join(append([]string{"$ " + want.command}, got...), "\n\t"))
			if !*record && !slices.Equal(got, want.calls) {
				t.Errorf("%s\n     ran %q\nrecorded %q", want.command, got, want.calls)
			}
		}
		if *record {
			p.Comment = []byte(strings.Join(head, "\n") + "\n")
			writeFile(t, p.file, string(txtar.Format(p.Archive)))
		}
	})
}

type jail struct {
	t              *testing.T
	home, programs string
}

func newJail(t *testing.T, p *project, programs string) *jail {
	j := &jail{t: t, home: t.TempDir(), programs: programs}
	writeFile(t, filepath.Join(j.home, "bin/rec"), recorder)
	for _, file := range p.Files {
		writeFile(t, filepath.Join(j.home, "project", file.Name), string(file.Data))
	}
	for _, line := range p.head {
		directive, rest, _ := strings.Cut(line, " ")
		switch directive {
		case "needs":
			for name := range strings.FieldsSeq(rest) {
				if j.run("command -v "+name) == "" {
					t.Skipf("needs %s", name)
				}
			}
		case "as":
			name, version, _ := strings.Cut(rest, " ")
			j.run("ln -s $(command -v " + version + ") ~/bin/" + name)
		case "setup":
			t.Logf("%s\n%s", rest, j.run(rest))
		}
	}
	return j
}

func (j *jail) run(command string) string {
	options := jailtest.Options(
		"--tmpfs", "/tmp",
		"--ro-bind", j.programs, j.programs,
		"--ro-bind-try", "/etc/php", "/etc/php",
		"--ro-bind-try", "/etc/ssl/certs", "/etc/ssl/certs", // Composer does not start without them.
		"--bind", j.home, "/home/dev",
		"--chdir", projectDir,
		"--setenv", "HOME", "/home/dev",
		"--setenv", "PATH", "/home/dev/bin:"+j.programs+"/bin:/usr/bin:/bin",
		"--setenv", "LANG", "C.UTF-8",
		"--setenv", "MISE_TRUSTED_CONFIG_PATHS", "/home/dev",
		"--setenv", "MISE_OFFLINE", "1",
		"--setenv", "PDM_CHECK_UPDATE", "0",
		"--setenv", "NX_DAEMON", "false",
		"--setenv", "npm_config_update_notifier", "false",
	)
	ctx, cancel := context.WithTimeout(j.t.Context(), time.Minute)
	defer cancel()
	// Some commands are meant to fail, and then only what they have run counts.
	output, _ := exec.CommandContext(ctx, "bwrap", append(options, "sh", "-c", command)...).CombinedOutput()
	return string(output)
}

func (j *jail) calls(command string) (calls []string) {
	log := filepath.Join(j.home, "calls")
	writeFile(j.t, log, "")
	j.t.Logf("%s\n%s", command, j.run(command))
	text, err := os.ReadFile(log)
	if err != nil {
		j.t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		words := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		calls = append(calls, describeCall(words[0], words[1:]))
	}
	return inOrder(calls)
}

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}
