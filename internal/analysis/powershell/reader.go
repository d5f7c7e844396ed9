// Package powershell reads a PowerShell line as far as a tokenizer goes: its commands, their
// words and their redirections. It evaluates literals, variables and loops over a list, and
// no condition.
package powershell

import (
	"errors"
	"strings"
)

// The errors of a line that cannot be read.
var (
	ErrTooDeep  = errors.New("the command is nested too deeply")
	ErrUnclosed = errors.New("a quote or a bracket is not closed")
)

const maxDepth = 200

// Shell is what a line is read into. It is told of each command in the order written.
type Shell interface {
	// Variable returns the values of a variable, whose name is in lower case and may start with "env:".
	Variable(name string) []string
	Assign(name string, values []string)
	// Run takes a command, and returns what it puts out.
	Run(command *Command) []string
}

// Command is one element of a pipeline.
type Command struct {
	Text   string
	Offset int
	// Words are a command's name and arguments. An expression has none.
	Words []Word
	// Input is what the element before it put out, or the values of an expression.
	Input []string
	// Writes are the files that its output is redirected to.
	Writes []string
	// Appends is set when a redirection is >>.
	Appends bool
	// IsRedirected is set when its output goes to a file or to $null.
	IsRedirected bool
	// IsShown is set when it ends a pipeline whose output nothing takes.
	IsShown bool
	// IsNested is set inside any brackets, where it may not run.
	IsNested bool
	// Before is the element before it in the pipeline, or nil.
	Before *Command
	// Stage is its place in the pipeline.
	Stage int
}

// Word is an argument. A list such as a,b has several values.
type Word struct {
	Values []string
	// Bare is set when it starts with plain text, as a parameter's name must.
	Bare bool
}

type reader struct {
	shell   Shell
	unknown string
	source  string
	at      int
	depth   int
	// isCaptured is set while the output of statements is a value.
	isCaptured bool
	// reread counts the text of the loops that has been read more than once.
	reread *int
	err    error
}

// Read gives a line's commands to a shell. unknown represents a value that cannot be known.
func Read(source, unknown string, shell Shell) error {
	r := reader{shell: shell, unknown: unknown, source: source, reread: new(int)}
	for r.more() {
		r.statements()
		r.at++ // a stray closing bracket
	}
	return r.err
}

// statements reads up to a closing bracket, and returns what they put out.
func (r *reader) statements() (output []string) {
	for {
		r.skipLines()
		if !r.more() || r.sees(")}") {
			return output
		}
		if !r.acceptAny(";", "&&", "||") {
			output = append(output, r.statement()...)
		}
	}
}

// group reads what is in brackets, once the opening one has been read.
func (r *reader) group() (output []string) {
	r.capturing(true, func() { output = r.body() })
	return output
}

// body is group for a block, whose output goes where that of the statement around it does.
func (r *reader) body() (output []string) {
	r.nest(func() { output = r.statements() })
	return output
}

func (r *reader) capturing(captures bool, read func()) {
	outer := r.isCaptured
	r.isCaptured = outer || captures
	read()
	r.isCaptured = outer
}

// nest reads the inside of brackets, and then the closing one.
func (r *reader) nest(read func()) {
	r.depth++
	if r.depth > maxDepth {
		r.fail(ErrTooDeep)
	}
	read()
	r.depth--
	if !r.acceptAny(")", "}") {
		r.fail(ErrUnclosed)
	}
}

// statement reads a loop or a pipeline, which may be assigned to a variable.
func (r *reader) statement() []string {
	name, appends := r.assignment()
	var output []string
	r.capturing(name != "", func() {
		var isLoop bool
		output, isLoop = r.forEach()
		if !isLoop {
			output = r.pipeline()
		}
	})
	if name == "" {
		return output
	}
	if appends {
		output = []string{r.unknown}
	}
	r.shell.Assign(name, output)
	return nil
}

func (r *reader) pipeline() []string {
	command := &Command{}
	for {
		output := r.element(command)
		r.skipBlanks()
		if !r.seesPipe() {
			return output
		}
		r.accept("|")
		r.skipLines()
		command = &Command{Before: command, Stage: command.Stage + 1, Input: output}
	}
}

func (r *reader) seesPipe() bool { return r.sees("|") && !strings.HasPrefix(r.rest(), "||") }

// assignment reads "$name =" or "$name +=" if that comes next.
func (r *reader) assignment() (name string, appends bool) {
	start := r.at
	r.skipCasts()
	if r.accept("$") {
		name = r.variableName()
		r.skipBlanks()
		appends = r.accept("+")
		if name != "" && r.accept("=") {
			r.skipLines()
			return name, appends
		}
	}
	r.at = start
	return "", false
}
