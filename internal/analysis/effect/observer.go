package effect

// Observer takes part in an analysis that follows text through a line. It supplies what is
// otherwise left unknown, and is told what each command prints.
type Observer interface {
	// Begin is given the analysis before its first command. The runs below are places in it.
	Begin(analysis *Analysis)
	// Variable returns a variable that the line has not set, in a shell that a run has started.
	// The run is -1 for the line's own shell.
	Variable(run int, name string) (value string, found bool)
	// File returns the text of a file that the line has not written.
	File(name string, elsewhere bool) (text string, found bool)
	// Command returns what a command prints.
	Command(c Observed) Printout
	// Printed reports some output of a run. It is shown unless a pipe, a file or a substitution takes it.
	Printed(run int, text string, shown bool)
}

// Observed is a command that is about to run.
type Observed struct {
	Run int
	// IsEchoed is set when the shell prints the command before it runs it, as under set -x.
	IsEchoed bool
	// Read returns what a file holds by now. The text may be [Unknown].
	Read func(name string) string
	// Files returns the files that the command's arguments name.
	Files func() []File
}

// Printout is what a command prints.
type Printout struct {
	// Output takes the place of what the analysis would work out, if Replaces is set.
	Output   string
	Replaces bool
	Errors   string
}
