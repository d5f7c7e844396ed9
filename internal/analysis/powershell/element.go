package powershell

import (
	"slices"
	"strings"
	"unicode/utf8"
)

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
