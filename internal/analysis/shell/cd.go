package shell

import "github.com/guardrail/guardrail/internal/analysis/effect"

// changeDir follows cd, pushd and popd. One that may fail leaves two states.
func (a *analyzer) changeDir(c *command) []state {
	stayed := c.state
	moved := c.state
	stack, hasStack := a.lookup(&stayed, dirStack)
	operands := c.operands()
	target := a.value(&stayed, "HOME")
	switch {
	case c.Name == "popd" && hasStack && len(stack) > 0:
		target = stack[0]
		moved.set(dirStack, stack[1:]...)
	case c.Name == "popd":
		target = effect.Unknown
	case len(operands) > 0 && operands[0] == "-":
		target = a.value(&stayed, "OLDPWD")
	case len(operands) > 0:
		target = operands[0]
	}
	if c.Name == "pushd" {
		a.spend(len(stack) * wordCost)
		moved.set(dirStack, append([]string{stayed.dir}, stack...)...)
	}
	if matches := a.Expand(stayed.dir, target); len(matches) == 1 {
		target = matches[0]
	}
	moved.dir = a.folder(stayed.dir, target)
	if c.Has("-P") && !effect.HasMarks(moved.dir) {
		moved.dir = a.Machine.Resolve(a.absolute(stayed.dir, target))
	}
	moved.set("OLDPWD", stayed.dir)
	moved.status = succeeded
	stayed.status = failed
	return a.outcomesOfMove(moved, stayed)
}

// outcomesOfMove returns the state after a change of folder, and that after its failure if it may fail.
func (a *analyzer) outcomesOfMove(moved, stayed state) []state {
	// A folder that cannot be known is taken to be there, like one that the line has made.
	_, made := a.written[moved.dir]
	// So is one that a followed file expects.
	if effect.HasMarks(moved.dir) || (made && !a.Exact) || a.inFile() {
		return []state{moved}
	}
	enterable := a.Machine.IsDir(moved.dir + "/.") // The dot needs the right to enter.
	switch {
	case !enterable:
		moved.surprises++
	case a.foldersChanged:
		stayed.surprises++
	default:
		return []state{moved}
	}
	return []state{moved, stayed}
}
