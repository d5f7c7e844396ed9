package powershell

import "strings"

// maxReread bounds the text that all loops together read again.
const maxReread = 1 << 20

// forEach reads "foreach ($name in items) { body }" if that comes next, and returns what it puts out.
func (r *reader) forEach() (output []string, found bool) {
	start := r.at
	hasHeader := r.acceptWords("foreach") && r.acceptWords("(") && r.accept("$")
	name := r.variableName()
	if !hasHeader || !r.acceptWords("in") {
		r.at = start
		return nil, false
	}
	items := r.group()
	if !r.acceptWords("{") {
		return nil, true
	}
	return r.loop(name, items), true
}

// forEachObject reads "ForEach-Object { body }" if that comes next, and returns what it puts out.
func (r *reader) forEachObject(command *Command) (output []string, found bool) {
	isNamed := command.Before != nil && r.acceptWords("foreach-object", "foreach", "%")
	r.acceptWords("-process")
	if !isNamed || !r.acceptWords("{") {
		r.at = command.Offset
		return nil, false
	}
	return r.loop("_", command.Input), true
}

// acceptWords takes the first of some words that comes next, in any case, with the blanks around it.
func (r *reader) acceptWords(words ...string) bool {
	start := r.at
	r.skipLines()
	for _, word := range words {
		if strings.EqualFold(r.rest()[:min(len(word), len(r.rest()))], word) {
			r.at += len(word)
			r.skipBlanks()
			return true
		}
	}
	r.at = start
	return false
}

// loop reads the rest of a block once for each item. Past the bound, the last round takes all that are left.
func (r *reader) loop(name string, items []string) (output []string) {
	start := r.at
	for len(items) > 1 && *r.reread < maxReread && r.err == nil {
		r.shell.Assign(name, items[:1])
		output = append(output, r.body()...)
		*r.reread += r.at - start
		r.at = start
		items = items[1:]
	}
	if len(items) == 0 { // What gave none may give some when it runs.
		items = []string{r.unknown}
	}
	r.shell.Assign(name, items)
	return append(output, r.body()...)
}
