package cmdline

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/catalog/program"
)

// variable is what the line has set a name to.
type variable struct {
	value string
	// setter is the index, in [Line.Commands], of the command that set it.
	setter int
	// stage is how many pipes come before that command.
	stage int
	// unsure is set for a loop's variable, and when the assignment may not be the one that holds.
	unsure bool
}

const changesShared = "it changes a variable that other programs read"

// parameter returns the value of a $NAME or a ${…} in a word.
func (r *reader) parameter(word *Word, p *syntax.ParamExp) string {
	if !p.Short {
		// The braces make the line opaque, but the value decides whether the command is readable.
		wasUnreadable := r.unreadable
		r.giveUp("`${…}`")
		r.unreadable = wasUnreadable
		r.descend(p)
	}
	if p.Param == nil {
		return unknownMark
	}
	afterColon, hasColon := strings.CutPrefix(r.line.textFrom(offset(p.End())), ":")
	if p.Short && hasColon && afterColon != "" && isLetter(afterColon[0]) {
		r.giveUp("what may be a zsh modifier")
		return unknownMark
	}
	name := p.Param.Value
	hasOperator := !p.Short && len(r.line.textOf(p)) != len(name)+len("${}")
	if hasOperator {
		return unknownMark
	}
	if v, isSet := r.variables[name]; isSet {
		return r.useVariable(word, v)
	}
	switch {
	case name == "HOME" && r.machine.Home != "":
		return r.machine.Home
	case name == "PWD":
		return unknownFolder
	case !Inherited(name):
		r.giveUp("a variable from outside the line")
	}
	return unknownVariable
}

// useVariable returns the value of a variable that the line has set.
func (r *reader) useVariable(word *Word, v variable) string {
	if v.unsure {
		r.giveUp("a variable that is set in a loop, a branch or twice")
		return unknownVariable
	}
	if v.stage != r.stage {
		r.line.PipeProblem = "a variable that is set on the other side of a pipe"
	}
	word.usesLineVariable = true
	if !hasUnknown(v.value) {
		r.line.Commands[v.setter].variableRisk = "it sets a variable that the line goes on to use"
	}
	return v.value
}

// assignment reads a NAME=value, or a NAME in a declaration.
func (r *reader) assignment(assign *syntax.Assign) Word {
	raw := r.line.textOf(assign)
	word := Word{Raw: raw, Text: raw, start: offset(assign.Pos())}
	if assign.Array != nil || assign.Index != nil {
		r.giveUp("an array assignment")
		r.descend(assign)
		return word
	}
	if assign.Value == nil {
		if !assign.Naked && assign.Name.Value == "IFS" {
			r.giveUp("an assignment to IFS")
		}
		return word
	}
	value := r.evaluate(assign.Value, true)
	hasTilde := strings.HasPrefix(value.Raw, "~") || strings.Contains(value.Raw, ":~")
	if hasTilde || assign.Name.Value == "IFS" {
		r.giveUp("an assignment with `~`, or to IFS")
		value.Text = unknownVariable
	}
	word.Expanded = value.Expanded
	if value.Text != value.Raw {
		word.Text = assign.Name.Value + "=" + value.Text
	}
	return word
}

// loopHeader reads what comes before the do of a for or a select.
func (r *reader) loopHeader(c *syntax.ForClause) {
	header, ok := c.Loop.(*syntax.WordIter)
	if !ok || c.Select {
		r.giveUp("`select` or `for ((…))`")
		r.descend(c.Loop)
		r.hidesRemovals = true
		return
	}
	for _, item := range header.Items {
		_, isSubstitution := item.Parts[0].(*syntax.CmdSubst)
		r.evaluate(item, isSubstitution)
	}
	name := header.Name.Value
	r.variables[name] = variable{unsure: true}
	if r.isShared(name) {
		// The header becomes a command without words, which carries the risk.
		r.line.Commands = append(r.line.Commands, Command{
			Source:       r.line.textOf(header),
			Offset:       offset(header.Pos()),
			variableRisk: changesShared,
		})
	}
}

// noteVariables records what a command sets. The index is its place in [Line.Commands].
func (r *reader) noteVariables(c *Command, index int) {
	if !c.HasName() {
		r.noteAssignments(c, index)
		return
	}
	argv := c.Argv[c.Assigns:]
	switch {
	case slices.Contains(declarations, argv[0]):
		for _, arg := range argv[1:] {
			if name, value, ok := strings.Cut(arg, "="); ok {
				r.set(name, value, index)
			}
		}
	case argv[0] == "read":
		for _, operand := range program.Parse(argv).Operands {
			r.setUnknown(operand.Text, c, index)
		}
	case argv[0] == "printf" && len(argv) > 2 && argv[1] == "-v":
		r.setUnknown(argv[2], c, index)
	}
}

// noteAssignments is noteVariables for a command that has no name.
func (r *reader) noteAssignments(c *Command, index int) {
	if c.Assigns > 1 {
		r.giveUp("two assignments in one statement")
	}
	for _, text := range c.Argv {
		name, value, _ := strings.Cut(text, "=")
		r.set(name, value, index)
		if Steers(name) || slices.Contains(localeVariables, name) {
			r.giveUp("an assignment that steers the shell")
		} else if r.isShared(name) {
			c.variableRisk = changesShared
		}
	}
}

// maxValue bounds values, which would otherwise double each time one is copied into another.
const maxValue = 1024

func (r *reader) set(name, value string, setter int) {
	tooLong := len(value) > maxValue || len(r.line.Source) > maxChecked
	if tooLong || value == unknownOutput {
		value = unknownVariable
	}
	_, setBefore := r.variables[name]
	mayBeSkipped := r.uncertain > 0 && !hasUnknown(value)
	r.variables[name] = variable{value: value, setter: setter, stage: r.stage, unsure: setBefore || mayBeSkipped}
}

// setUnknown records a variable that read or printf -v fills.
func (r *reader) setUnknown(name string, c *Command, setter int) {
	// After a pipe the command runs in a shell of its own, and the variable ends with that shell.
	inOwnShell := r.line.followsPipe(c)
	r.variables[name] = variable{value: unknownVariable, setter: setter, stage: r.stage, unsure: inOwnShell}
	if r.isShared(name) {
		c.variableRisk = changesShared
	}
}

// isShared reports whether the shell or other programs see a change to a variable.
func (r *reader) isShared(name string) bool {
	if slices.Contains(safeVariables, name) {
		return false
	}
	_, exported := r.machine.LookupEnv(name)
	return exported || Steers(name) || slices.Contains(shellExports, name)
}

// forgetValues undoes the line's own variables for rules, as Claude Code does on an opaque line.
func (r *reader) forgetValues() {
	for i := range r.line.Commands {
		c := &r.line.Commands[i]
		for j := range c.Words {
			if c.Words[j].usesLineVariable {
				c.Argv[j] = c.Words[j].Raw
			}
		}
	}
}
