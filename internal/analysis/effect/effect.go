// Package effect describes what a call would do: the commands that it runs, the files that it
// touches and the hosts that it reaches. An analyser such as package shell produces effects.
// Whatever judges or records them needs only this package.
package effect

import (
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// Effects are all that a command line could do, on any of its branches.
type Effects struct {
	Runs  []Run
	Files []File
	Hosts []Host
	// UnknownHosts are the commands that connect to a host of which nothing is known.
	UnknownHosts []Site
	// Unseen are the commands that change files which the line does not show.
	Unseen []Site
	// Err says why some of the line could not be analysed: a limit, or a syntax error.
	Err error
	// Guessed is set when a value was taken on trust, as the default of ${NAME:-default} is,
	// when the shell opens a file that is not known, or when shells differ on a glob.
	Guessed bool
	// Globbed is set when the shell expands a glob.
	Globbed bool
	// Followed are the scripts and task files that were read. It is empty where nothing in them would run.
	Followed []string
	// Resolved has the offsets of the shells whose standard input has turned out to be followed files.
	Resolved []int
}

// AfterDescendants returns the place of the first command after one that it has not started, directly or not.
func (e *Effects) AfterDescendants(run int) int {
	end := run + 1
	for end < len(e.Runs) && e.Runs[end].Parent >= run {
		end++
	}
	return end
}

// Site is the simple command that an effect comes from.
type Site struct {
	// Part is the command as it is written, in the line or in a followed file.
	Part string
	// Offset is where Part starts. The followed files are counted on from the end of the line, so
	// an offset names one written command.
	Offset int
	// Via is the command's place in a followed file. It is nil in the line itself.
	Via *Link
	// Conditional marks an effect that a followed file has only under a condition which cannot be known.
	Conditional bool
	// Inferred marks an effect that is inferred from inline code, or happens on another machine.
	Inferred bool
	// Runs counts the commands up to the one that has the effect. It is 0 where none has.
	Runs int
}

// Command returns the place in [Effects.Runs] of the command that has the effect, or -1.
func (s Site) Command() int { return s.Runs - 1 }

// Run is a command that is run. Its words may hold [Unknown] pieces, and its name too.
type Run struct {
	Site
	Argv []string
	*program.Invocation
	Words       []string // Argv with its wildcards marked, for [Analysis.Expand]
	Assignments []string // the NAME=value words before it
	Dir         string
	// Parent is the place in [Effects.Runs] of the command that has started this one, or -1.
	Parent int
	// Launched is set unless the shell that reads the line runs it directly.
	Launched bool
	// Pipeline numbers the pipeline that the command is in, from 1, and Stage is its place there.
	Pipeline, Stage int
	// Variables are those that the line has set by the time that the command runs. It may be nil.
	Variables Variables
	Input     Input
	// WorkDir is Dir after options such as -C.
	WorkDir string
	// History holds the earlier commands on its path that may have switched a branch or a context.
	History *Step
	// FilesBefore is how many of [Effects.Files] may be touched before it runs.
	FilesBefore int
	// Elsewhere is set when it runs on another machine or in a container.
	Elsewhere bool
	// IsCmdlet is set when it only stands for a cmdlet of PowerShell that does the same. No Bash rule names it.
	IsCmdlet bool
}

// Input is a command's standard input.
type Input struct {
	// Text may hold [Unknown] pieces. It is empty when the line gives the command no input.
	Text string
	InputSource
}

// InputSource is where a standard input comes from. The zero value is the line itself, as in a here-document.
type InputSource struct {
	// File is the absolute path after <.
	File string
	// Piped is set when the stage before prints the text. Behind a filter such as head, that is only an estimate.
	Piped bool
}

// Variables are the variables that a line has set.
type Variables interface {
	// Variable returns a variable's value, and whether the line has assigned or unset it.
	Variable(name string) (value string, assigned bool)
	// Names returns the names for which Variable may report an assignment.
	Names() []string
	// Setting returns what the line has done to a variable of the environment.
	Setting(name string) Setting
}

// Variable returns the value that the line has given to a variable by the time that the
// command runs. A variable that the line has unset is empty.
func (r *Run) Variable(name string) (value string, assigned bool) {
	if r.Variables == nil {
		return "", false
	}
	return r.Variables.Variable(name)
}

// Access is what is done to a file. Its values combine.
type Access uint8

// The kinds of access.
const (
	Reads Access = 1 << iota
	Writes
	Removes
)

// File is an access to a path.
type File struct {
	Site
	Access Access
	// Path is absolute, but not clean. It may hold [Unknown] pieces, even as its first name.
	Path string
	// Pattern is Path as a glob, when the shell would expand it.
	Pattern string
	// IfExists marks a word that is a path only if there is such a file.
	IfExists bool
	// Presumed marks an operand of a program that may do anything with it.
	Presumed bool
	// Superficial marks an access that leaves the content unseen and unchanged, as wc and chmod do.
	Superficial bool
	// Loaded marks a read with which a followed file only loads settings, as "source .env" does.
	Loaded bool
	// Redirected marks what the shell itself opens.
	Redirected bool
	// Adds marks a write that keeps what the file holds, as >> does.
	Adds bool
	// Source is the file or the folder that is copied or moved to Path. It may hold [Unknown] pieces.
	Source string
	// Below selects what is reached below Path, when the access is recursive.
	Below *filewalk.Selection
	// From is the folder whose files, as Below selects them, are copied into Path.
	From string
	// To is where Path is moved to.
	To string
	// SteadyName stands for the last name of To, where that is not known and yet is the same for each such move.
	SteadyName string
	// Fix returns the command line that leaves some files out. It is nil where no option does that.
	Fix func(leftOut []Exclusion) string
}

// Exclusion is a file or a folder for a recursive program to leave out.
type Exclusion struct {
	Name  string // a name or a glob
	IsDir bool
}

// Host is a connection to a host.
type Host struct {
	Site
	Name string // in the normal form of domain rules
	// Partial is set when a piece of the name is not known.
	Partial bool
}
