package program

import "slices"

// TaskRunner names the code that reads the tasks of a program. Package tasks holds that code.
type TaskRunner uint8

// The task runners. Most programs are none.
const (
	NoTasks TaskRunner = iota

	// These run the scripts of package.json.

	NpmTasks
	PnpmTasks
	YarnTasks
	BunTasks
	NodeTasks
	DenoTasks
	RunAllTasks
	ConcurrentlyTasks
	NrTasks
	ServerTestTasks
	WireitTasks
	VariantTasks
	TurboTasks
	LernaTasks
	NxTasks

	// These run the tasks of pyproject.toml, or of a file of their own in the same form.

	PdmTasks
	PoeTasks
	HatchTasks
	ToxTasks
	RyeTasks
	PixiTasks

	// These have a file of their own.

	ComposerTasks
	JustTasks
	MakeTasks
	MiseTasks
	TaskfileTasks // and taskipy, whose program has the same name
)

// TaskRunner returns the kind of tasks that the program runs.
func (inv *Invocation) TaskRunner() TaskRunner { return inv.row.Tasks }

// PackageManagers lists the programs that run the scripts of package.json with "run".
const PackageManagers = "npm pnpm yarn bun"

// ScriptCall is a command that runs a script of package.json, apart from the program that does so.
type ScriptCall struct {
	Name string
	Args []string
}

// Script returns the script that a command with these words runs, if it may run one.
func (inv *Invocation) Script(argv []string) (ScriptCall, bool) {
	runner := inv.TaskRunner()
	if runner == NodeTasks {
		name, runs := inv.Value("--run")
		return ScriptCall{Name: name, Args: argv[min(inv.Dashes+1, len(argv)):]}, runs
	}
	if runner == NoTasks || !Lists(PackageManagers, inv.Name) || len(inv.Path) > 1 {
		return ScriptCall{}, false
	}
	words := inv.Positionals()
	isRun := len(inv.Path) == 1 && inv.Path[0] == "run"
	isShort := len(inv.Path) == 0 && inv.Trait(RunsTools)
	var at int
	switch {
	case (isRun || isShort) && len(inv.Operands) > 0:
		words = words[len(inv.Path):]
		at = inv.Operands[0].Index
	case len(inv.Path) == 1 && HasOwnCommand(inv.Name, inv.Path[0]):
		at = inv.PathEnd
	default:
		return ScriptCall{}, false
	}
	if runner == NpmTasks {
		return ScriptCall{Name: words[0], Args: words[1:]}, true // npm keeps the options for itself.
	}
	args := slices.DeleteFunc(slices.Clone(argv[at+1:]), func(word string) bool { return word == "--" })
	return ScriptCall{Name: words[0], Args: args}, true
}

// HasOwnCommand reports whether a package manager has a subcommand that only runs the script of its name.
func HasOwnCommand(manager, script string) bool {
	return (manager == "npm" && Lists("test start stop restart", script)) || (manager == "pnpm" && script == "test")
}

// Spellings returns the commands with which one of the [PackageManagers] runs the script.
func (s ScriptCall) Spellings(manager string) (commands [][]string) {
	starts := [][]string{{manager, "run", s.Name}}
	if HasOwnCommand(manager, s.Name) {
		starts = append(starts, []string{manager, s.Name})
	}
	for _, start := range starts {
		commands = append(commands, slices.Concat(start, s.Args))
		if len(s.Args) > 0 {
			commands = append(commands, slices.Concat(start, []string{"--"}, s.Args))
		}
	}
	return commands
}
