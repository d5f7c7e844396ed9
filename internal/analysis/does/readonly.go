package does

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// command is a run while it is judged.
type command struct {
	*effect.Run
	harmless *program.Harmless // it may be nil

	// The rest is not set for [Rehearses].
	machine *machine.Machine
	effects *effect.Effects
	index   int // of the run in the effects
	// isNeighbour is set when the command is judged for the sake of another. It then looks at no others itself.
	isNeighbour bool
}

// ReadOnly answers whether one of effects.Runs for certain changes nothing, here or on a server,
// and prints no credential. It judges what the program itself does: the shell's redirections, and
// the command that a wrapper such as timeout launches, are to be judged on their own.
func ReadOnly(m *machine.Machine, effects *effect.Effects, run int) Answer {
	c := command{Run: &effects.Runs[run], machine: m, effects: effects, index: run}
	return c.readOnly()
}

func (c *command) readOnly() Answer {
	if !effect.Known(c.Name) {
		return Unknown
	}
	if !c.isInstalled() || c.GuessedPath {
		return No
	}
	c.harmless = c.Harmless()
	answer := yesIf(c.asksOnlyForHelp())
	if answer == No && c.harmless != nil {
		answer = c.hasReadOnlyUse()
	}
	if answer == No {
		return No
	}
	return answer.And(c.keepsEnvironment()).And(c.showsNoCredentialFile()).And(c.hasPlainKubeconfig())
}

// neighbour answers for another run of the line.
func (c *command) neighbour(run int) Answer {
	other := command{Run: &c.effects.Runs[run], machine: c.machine, effects: c.effects, index: run, isNeighbour: true}
	return other.readOnly()
}

func (c *command) hasReadOnlyUse() Answer {
	if c.givesAnyOf(c.harmless.Unless) {
		return No
	}
	answer := No
	for i := range c.harmless.ReadOnly {
		answer = answer.or(c.readsBy(&c.harmless.ReadOnly[i]))
	}
	for i := range c.harmless.DryRuns {
		if use := &c.harmless.DryRuns[i]; use.AlsoReadOnly {
			answer = answer.or(c.readsBy(use))
		}
	}
	return answer.And(c.hasValues(c.harmless.Values))
}

// readsBy answers whether the command is read-only by one use.
func (c *command) readsBy(use *program.Use) Answer {
	answer := c.fits(use)
	if answer == No || c.changesByRole(use) {
		return No
	}
	return answer.And(c.check(use.Check))
}

// changesByRole reports whether the row says that an argument is changed or run.
func (c *command) changesByRole(use *program.Use) bool {
	launchers := []program.Check{program.CheckWrapper, program.CheckLaunched, program.CheckModule}
	mayRun := slices.Contains(launchers, use.Check)
	if len(c.Launch) > 0 && !mayRun {
		return true
	}
	for argument := range c.Arguments() {
		// "aws s3 cp SOURCE -" prints.
		isPrinted := isSink(argument.Text) || (argument.Role == program.Dest && argument.Text == "-")
		if argument.Role.Changes() && !isPrinted {
			return true
		}
		isJudged := argument.Role == program.Code && use.Check == program.CheckCode
		isLaunched := mayRun && (argument.Role == program.Script || argument.Role == program.Words)
		if argument.Role.RunsCode() && !isJudged && !isLaunched {
			return true
		}
	}
	return false
}

func isSink(name string) bool {
	return name == "/dev/null" || name == "/dev/stdout" || name == "/dev/stderr"
}

// systemFolders hold the programs that the table describes. A file such as ./ls may be anything.
const systemFolders = `/bin /sbin /usr/bin /usr/sbin /usr/local/bin /usr/local/go/bin /opt/homebrew/bin /opt/local/bin
	/snap/bin /home/linuxbrew/.linuxbrew/bin`

// isInstalled reports whether the command names a program of the table, and no other file of that name.
func (c *command) isInstalled() bool {
	name := c.Argv[0]
	if !program.Listed(name) || strings.ContainsAny(name, `\@=`) {
		return false
	}
	folder, _ := path.Split(name)
	return folder == "" || program.Lists(systemFolders, strings.TrimSuffix(folder, "/"))
}

// anyProgramsVariables choose which code any program runs, or a file that it writes.
const anyProgramsVariables = `PATH HOME XDG_CONFIG_* LD_* DYLD_* GCONV_PATH BASH_ENV BASH_FUNC_* SHELL SHELLOPTS
	PS4 ZDOTDIR *PAGER *EDITOR VISUAL *BROWSER *ASKPASS LESSOPEN LESSCLOSE LESSKEY* LESS POSIXLY_CORRECT SSLKEYLOGFILE
	OPENSSL_CONF NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONHOME PYTHONWARNINGS PYTHONUSERBASE PERL5* PERLLIB RUBYOPT
	RUBYLIB *JAVA_OPTIONS JAVA_TOOL_OPTIONS JAVA_HOME`

// keepsEnvironment answers whether the line has set no variable that changes what the program does.
func (c *command) keepsEnvironment() Answer {
	if c.Variables == nil {
		return Yes
	}
	for _, name := range c.Variables.Names() {
		isOwn := c.harmless != nil && glob.Any(c.harmless.Variables, name)
		isZshPath := name == "path" && strings.HasSuffix(c.machine.Getenv("SHELL"), "zsh")
		if !isOwn && !isZshPath && !glob.Any(anyProgramsVariables, name) {
			continue
		}
		value, assigned := c.Variable(name)
		// An empty PATH is the current folder.
		isOff := value == "" && !strings.EqualFold(name, "PATH")
		isPlainPager := strings.HasSuffix(name, "PAGER") && (value == "cat" || value == "less")
		if assigned && !isOff && !isPlainPager {
			// Task runners and scripts put the project's tools on PATH as a matter of course.
			if c.Via != nil {
				return Unknown
			}
			return No
		}
	}
	return Yes
}
