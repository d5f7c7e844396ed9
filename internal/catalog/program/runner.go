package program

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
	TurboTasks
	LernaTasks
	NxTasks

	// These run the tasks of pyproject.toml, or of a file of their own in the same form.

	PdmTasks
	PoeTasks
	HatchTasks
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
