package does

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/inlinecode"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// check runs the code that a use names.
func (c *command) check(check program.Check) Answer {
	switch check {
	case program.NoCheck:
		return Yes
	case program.CheckAPI:
		return c.apiOnlyReads().And(c.filterKeepsToInput())
	case program.CheckCode:
		return c.codeOnlyPrints()
	case program.CheckFilter:
		return c.filterKeepsToInput()
	case program.CheckKubernetes:
		return c.showsNoSecret()
	case program.CheckLaunched:
		return c.launchesOnlyReaders()
	case program.CheckModule:
		return c.runsPip()
	case program.CheckNames:
		return c.namesNoCredential()
	case program.CheckPrinted:
		return c.printsNoCredential()
	case program.CheckSQL:
		return c.sqlOnlyReads()
	case program.CheckSubscripts:
		return c.evaluatesNoSubscript()
	case program.CheckURLs:
		return c.fetchesOnlyPages()
	case program.CheckWrapper:
		return c.launchesInSight()
	}
	return No
}

// codeOnlyPrints judges the program of sed or awk, whose pieces are joined as lines.
func (c *command) codeOnlyPrints() Answer {
	var pieces []string
	for argument := range c.Arguments() {
		if argument.Role == program.Code {
			pieces = append(pieces, argument.Text)
		}
	}
	// On a Mac the options end at the first operand, which is then the program.
	isLate := func(option program.Option) bool {
		return option.Role == program.Code && len(c.Operands) > 0 && option.Index > c.Operands[0].Index
	}
	code := strings.Join(pieces, "\n")
	switch {
	case slices.ContainsFunc(c.Options, isLate):
		return No
	case !effect.Known(code):
		return Unknown
	}
	// Some versions end a command with its piece.
	doesMore := func(code string) bool { return !inlinecode.OnlyPrints(c.Language, code) }
	return yesIf(!doesMore(code) && !slices.ContainsFunc(pieces, doesMore))
}

// runsPip answers whether "python -m" runs the installed pip. Python looks in the current folder first.
func (c *command) runsPip() Answer {
	if len(c.Launch) == 0 || c.Launch[0] != "pip" {
		return No
	}
	isShadowed := c.machine.Exists(c.Dir+"/pip.py") || c.machine.Exists(c.Dir+"/pip")
	return yesIfKnown(c.Dir).And(yesIf(!isShadowed))
}

// launchesInSight answers whether a wrapper is given a command, and the analysis has seen which.
func (c *command) launchesInSight() Answer {
	answer := No
	if len(c.Launch) > 0 {
		answer = yesIfKnown(c.Launch[0])
	}
	for argument := range c.Arguments() {
		if argument.Role.RunsCode() {
			answer = yesIfKnown(argument.Text)
		}
		if answer == Unknown {
			return Unknown
		}
	}
	if c.effects.Err != nil {
		return answer.And(Unknown)
	}
	return answer
}

func yesIfKnown(word string) Answer {
	if effect.Known(word) {
		return Yes
	}
	return Unknown
}

// maxNeighbours bounds the other commands that are judged for the sake of one.
const maxNeighbours = 100

// launchesOnlyReaders judges find and fd with the commands of their -exec, since a rule about
// "find" is about those too.
func (c *command) launchesOnlyReaders() Answer {
	answer := Yes
	launches := len(c.Launch) > 0
	for i, word := range c.Argv[:len(c.Argv)-1] {
		if program.Lists("-exec -execdir -ok -okdir -x -X --exec --exec-batch", word) {
			launches = true
			// The analysis does not record a file that is found and then run.
			answer = answer.And(yesIf(program.Listed(c.Argv[i+1])))
		}
	}
	if !launches || c.isNeighbour {
		return answer
	}
	count := 0
	for i := c.index + 1; i < len(c.effects.Runs); i++ {
		run := &c.effects.Runs[i]
		if !run.Launched || run.Offset != c.Offset {
			break
		}
		count++
		if count > maxNeighbours {
			return answer.And(Unknown)
		}
		answer = answer.And(c.neighbour(i))
	}
	return answer.And(yesIf(count > 0))
}

// evaluatesNoSubscript looks for a word such as a[$(x)], whose index Bash runs if it takes the word for a variable.
func (c *command) evaluatesNoSubscript() Answer {
	for _, word := range c.Argv[1:] {
		_, index, found := strings.Cut(word, "[")
		if found && (strings.Contains(index, "$(") || strings.Contains(index, "`")) {
			return No
		}
	}
	return Yes
}

// filterKeepsToInput answers whether the filters of jq, yq or --jq leave the environment and other files alone.
func (c *command) filterKeepsToInput() Answer {
	filters := c.Values("--jq")
	for _, operand := range c.Operands {
		// The first operand of yq may be its filter, a subcommand or a file.
		isFile := glob.Any("*.yaml *.yml *.json", operand.Text) && !strings.ContainsAny(operand.Text, " |(#,")
		if operand.Role == program.Pattern || (operand.Role == program.Peek && !isFile) {
			filters = append(filters, operand.Text)
		}
	}
	answer := Yes
	for _, filter := range filters {
		answer = answer.And(yesIfKnown(filter)).And(yesIf(!leavesInput(filter)))
	}
	return answer
}

// leavesInput reports whether a filter has a word that reads something other than its input.
func leavesInput(filter string) bool {
	const words = "env ENV strenv envsubst import include load load_* strload eval system"
	for start, end := range namesIn(filter) {
		isField := start > 0 && (filter[start-1] == '.' || filter[start-1] == '"')
		isKey := strings.HasPrefix(filter[end:], ":")
		if !isField && !isKey && glob.Any(words, filter[start:end]) {
			return true
		}
	}
	return false
}
