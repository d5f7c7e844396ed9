// Package powershell reads a PowerShell line as far as a tokenizer goes: its commands, their
// words and their redirections. It evaluates literals, variables and loops over a list, and
// no condition.
package powershell

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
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

func (r *reader) more() bool { return r.at < len(r.source) }

func (r *reader) rest() string { return r.source[min(r.at, len(r.source)):] }

func (r *reader) sees(characters string) bool {
	return r.more() && strings.IndexByte(characters, r.source[r.at]) >= 0
}

func (r *reader) accept(text string) bool {
	found := strings.HasPrefix(r.rest(), text)
	if found {
		r.at += len(text)
	}
	return found
}

// through skips the text up to the next end and that end, and returns the text.
func (r *reader) through(end string) (string, bool) {
	text, _, found := strings.Cut(r.rest(), end)
	r.at = min(r.at+len(text)+len(end), len(r.source))
	return text, found
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.at = len(r.source)
}

// skipBlanks skips blanks, comments and continued lines, but no end of a line.
func (r *reader) skipBlanks() {
	for r.more() {
		switch {
		case r.accept("<#"):
			r.through("#>")
		case r.sees("#"):
			r.at += len(r.upTo("\r\n"))
		case !r.acceptAny(" ", "\t", "\u00a0", "`\r\n", "`\n"):
			return
		}
	}
}

// upTo returns the text before the first of some characters, or else all that is left.
func (r *reader) upTo(characters string) string {
	if end := strings.IndexAny(r.rest(), characters); end >= 0 {
		return r.rest()[:end]
	}
	return r.rest()
}

func (r *reader) acceptAny(texts ...string) bool { return slices.ContainsFunc(texts, r.accept) }

func (r *reader) skipLines() {
	r.skipBlanks()
	for r.acceptAny("\r", "\n") {
		r.skipBlanks()
	}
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

// skipCasts skips the types before a value, as in [string]$name.
func (r *reader) skipCasts() {
	for r.sees("[") {
		start := r.at
		r.at += len(r.upTo("] \r\n"))
		isCast := r.accept("]") && r.sees(`$@(['"`)
		if !isCast {
			r.at = start
			return
		}
	}
}

// element reads one command or expression of a pipeline, and returns what it puts out.
func (r *reader) element(command *Command) []string {
	r.skipBlanks()
	command.Offset = r.at
	if output, isLoop := r.forEachObject(command); isLoop {
		return output
	}
	r.skipCasts()
	invoked := r.acceptAny("&", ". ")
	end := r.at
	for r.skipBlanks(); r.more() && !r.sees(";|&)}\r\n"); r.skipBlanks() {
		r.argument(command)
		end = r.at
	}
	command.Text = r.source[command.Offset:min(end, len(r.source))]
	command.IsShown = !r.isCaptured && !command.IsRedirected && !r.seesPipe()
	command.IsNested = r.depth > 0
	switch {
	case len(command.Words) == 0:
	case invoked && slices.Equal(command.Words[0].Values, []string{block}):
		command.Input = []string{r.unknown}
		command.Words = nil
	case !invoked && !command.Words[0].Bare:
		command.Input = r.evaluate(command.Words)
		command.Words = nil
	}
	return r.shell.Run(command)
}

// evaluate returns the values of an expression. Of the operators it knows only the + that joins texts.
func (r *reader) evaluate(words []Word) []string {
	if len(words) == 1 {
		return words[0].Values
	}
	var text strings.Builder
	for i, word := range words {
		isOperator := i%2 == 1
		if len(word.Values) != 1 || (isOperator && word.Values[0] != "+") {
			return []string{r.unknown}
		}
		if !isOperator {
			text.WriteString(word.Values[0])
		}
	}
	return []string{text.String()}
}

func (r *reader) argument(command *Command) {
	start := r.at
	if r.redirection() {
		command.Appends = command.Appends || strings.HasSuffix(r.source[start:r.at], ">>")
		if r.accept("&") {
			r.at++ // the number of another stream
			return
		}
		command.IsRedirected = command.IsRedirected || strings.ContainsAny(r.source[start:start+1], ">1*")
		r.skipBlanks()
		command.Writes = append(command.Writes, r.word().Values...)
		return
	}
	if r.accept("--% ") { // the rest of the line goes to the program as it is
		line := r.upTo("|\r\n")
		r.at += len(line)
		command.Words = append(command.Words, Word{Values: strings.Fields(strings.ReplaceAll(line, `"`, ""))})
		return
	}
	isMethod := len(command.Words) == 1 && strings.HasPrefix(command.name(), "[")
	if isMethod && r.accept("(") {
		command.Words = append(command.Words, Word{Values: r.group()})
		r.withMembers(nil) // Those of its result.
		return
	}
	if r.seesSplat() {
		r.accept("@")
		for _, value := range r.shell.Variable(r.variableName()) {
			command.Words = append(command.Words, Word{Values: []string{value}, Bare: true})
		}
		return
	}
	word := r.word()
	word.Values = slices.Clip(word.Values) // They may be a variable's own.
	for r.skipComma() {
		word.Values = append(word.Values, r.word().Values...)
	}
	command.Words = append(command.Words, word)
}

// seesSplat reports whether @name comes next, which gives a variable's values as arguments.
func (r *reader) seesSplat() bool {
	next, size := utf8.DecodeRuneInString(strings.TrimPrefix(r.rest(), "@"))
	return r.sees("@") && size > 0 && !endsName(next)
}

// redirection reads an operator such as >, 2>> or *> if one comes next.
func (r *reader) redirection() bool {
	start := r.at
	if r.sees("123456*") {
		r.at++
	}
	if r.acceptAny(">>", ">") {
		return true
	}
	r.at = start
	return false
}

func (r *reader) skipComma() bool {
	start := r.at
	r.skipBlanks()
	if !r.accept(",") {
		r.at = start
		return false
	}
	r.skipLines()
	return true
}
