package does

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// hasOptionsOf answers whether the options are as a use wants them. subcommand is the index of
// the last word that selects the use.
func (c *command) hasOptionsOf(use *program.Use, subcommand int) Answer {
	// After --, the word is a path, as in "git stash -- list".
	if subcommand > c.Dashes || c.givesAnyOf(use.Unless) {
		return No
	}
	answer := c.hasValues(use.Values)
	for i := range c.Options {
		answer = answer.And(c.mayGive(&c.Options[i], use, subcommand))
	}
	if use.Needs != "" {
		answer = answer.And(c.hasNeeded(use))
	}
	dependsOnOptions := use.Needs != "" || use.Only != "" || use.Unless != "" || use.Values != ""
	if dependsOnOptions && c.operandMayBeOption(use) {
		return answer.And(Unknown)
	}
	return answer
}

func (c *command) mayGive(option *program.Option, use *program.Use, subcommand int) Answer {
	switch {
	case option.Unlisted && !effect.Known(c.nameAt(option.Index)):
		return Unknown
	case option.Index < subcommand && option.In(helpOptions) && option.In(use.Needs):
		return Yes
	case option.Index < subcommand:
		isInRow := !option.Unlisted && !option.Recorded
		return yesIf(isInRow && (c.harmless.Globals == "" || option.In(c.harmless.Globals)))
	case use.InOrder && len(c.Operands) > 0 && option.Index > c.Operands[0].Index:
		return No
	}
	return yesIf(use.Only == "" || option.In(use.Only))
}

// helpOptions may come before a subcommand too.
const helpOptions = "-h -help --help"

// nameAt returns a word without the value that = attaches to it.
func (c *command) nameAt(index int) string {
	name, _, _ := strings.Cut(c.Argv[index], "=")
	return name
}

// givesAnyOf reports whether one of some options may be given. An option that the row lacks can
// make the parser take another for a value or an operand, so those are looked at too.
func (c *command) givesAnyOf(list string) bool {
	if list == "" {
		return false
	}
	isOption := make([]bool, len(c.Argv))
	doubtFrom := len(c.Argv)
	for i := range c.Options {
		option := &c.Options[i]
		isOutsideRow := option.Unlisted || option.Recorded
		if option.In(list) || (isOutsideRow && c.mayMeanAnyOf(list, option.Name())) {
			return true
		}
		isOption[option.Index] = isOption[option.Index] || c.Argv[option.Index] != option.Text
		if isOutsideRow {
			doubtFrom = min(doubtFrom, option.Index)
		}
	}
	for i := 1; i < len(c.Argv)-len(c.Launch); i++ {
		// A Persistent option may be a switch of this subcommand, and find's options follow its operands.
		isInDoubt := i > doubtFrom || c.Trait(program.Persistent|program.InOrder)
		if isInDoubt && !isOption[i] && c.mayMeanAnyOf(list, c.nameAt(i)) {
			return true
		}
	}
	return false
}

// mayMeanAnyOf reports whether a word is one of some options: in full, cut short, or in a cluster.
func (c *command) mayMeanAnyOf(list, word string) bool {
	name := strings.TrimLeft(word, "-")
	if name == word || name == "" {
		return false
	}
	for option := range strings.FieldsSeq(list) {
		optionName := strings.TrimLeft(option, "-")
		var means bool
		switch {
		case c.Trait(program.SingleDash):
			means = name == optionName
		case strings.HasPrefix(word, "--"):
			means = strings.HasPrefix(option, word)
		default:
			means = name == optionName || (len(optionName) == 1 && strings.Contains(name, optionName))
		}
		if means {
			return true
		}
	}
	return false
}

// hasValues answers whether each option of a list has one of the values that the list allows.
func (c *command) hasValues(list string) Answer {
	answer := Yes
	for i := range c.Options {
		option := &c.Options[i]
		if option.Role == "" || !option.In(list) {
			continue
		}
		if !effect.Known(option.Text) {
			answer = answer.And(Unknown)
			continue
		}
		// An option may have several entries.
		isAllowed := false
		for entry := range strings.FieldsSeq(list) {
			_, values, _ := strings.Cut(entry, "=")
			isAllowed = isAllowed || (option.In(entry) && glob.Any(values, strings.ToLower(option.Text)))
		}
		answer = answer.And(yesIf(isAllowed))
	}
	return answer
}

// hasNeeded answers whether one of the options that a use needs is on for certain.
func (c *command) hasNeeded(use *program.Use) Answer {
	answer := No
	for entry := range strings.FieldsSeq(use.Needs) {
		_, values, _ := strings.Cut(entry, "=")
		isOn := No
		isNeverOff := Yes
		for i := range c.Options {
			option := &c.Options[i]
			if !option.In(entry) {
				continue
			}
			isOn = isOn.or(yesIf(c.isCertainlyOption(option, use)))
			isNeverOff = isNeverOff.And(c.switchesOn(option, values))
		}
		answer = answer.or(isOn.And(isNeverOff))
	}
	return answer
}

// isCertainlyOption reports whether what the parser took for an option cannot be another's value, or an operand.
func (c *command) isCertainlyOption(option *program.Option, use *program.Use) bool {
	isKnown := func(other *program.Option) bool { return !other.Unlisted || other.In(use.Only) || other.In(use.Needs) }
	before := option.Index - 1
	followsSwitch := false
	for i := range c.Options {
		other := &c.Options[i]
		isInCluster := other.Index == option.Index && other != option
		hasNoValue := other.Index == before && other.Role == ""
		if (isInCluster || hasNoValue) && !isKnown(other) {
			return false
		}
		followsSwitch = followsSwitch || (other.Index == before && c.Argv[before] != other.Text)
	}
	// What the parser took for a value may be an option that takes this one, or the end of the options.
	followsOddValue := strings.HasPrefix(c.Argv[before], "-") && c.Argv[before] != "-" && !followsSwitch
	return !followsOddValue && !slices.Contains(c.Argv[:option.Index], "--")
}

// switchesOn answers whether an option has a value that means on, and no other word takes it back.
func (c *command) switchesOn(option *program.Option, values string) Answer {
	// npm takes the next word for a switch's value.
	next := option.Index + 1
	if c.mayBeNegated(option) || (next < len(c.Argv) && c.Argv[next] == "false") {
		return No
	}
	switch {
	case option.Role == "":
		return Yes
	case !effect.Known(option.Text):
		return Unknown
	case values != "":
		return yesIf(glob.Any(values, option.Text))
	}
	on, err := strconv.ParseBool(option.Text)
	return yesIf(on && err == nil)
}

// mayBeNegated looks for --no-dry-run, and for short forms such as --dry=false.
func (c *command) mayBeNegated(option *program.Option) bool {
	for i, word := range c.Argv {
		if !strings.HasPrefix(word, "-") || option.Is(c.nameAt(i)) || i == option.Index {
			continue
		}
		name := strings.TrimLeft(strings.ToLower(c.nameAt(i)), "-")
		isNegated := strings.HasPrefix(name, "no-")
		for strings.HasPrefix(name, "no-") {
			name = name[len("no-"):]
		}
		const shortest = 2 // One letter is an option of its own.
		if (isNegated || len(name) >= shortest) && strings.Contains("|"+option.Spellings, "|--"+name) {
			return true
		}
	}
	return false
}

// operandMayBeOption reports whether an operand could turn out to start with a dash.
func (c *command) operandMayBeOption(use *program.Use) bool {
	for i, operand := range c.Operands {
		if i == 0 && use.Check == program.CheckSQL && c.takesAddressFromEnvironment() {
			continue
		}
		word := c.marked(operand)
		isValue := use.Check == program.CheckLaunched && program.Lists(findTests, c.Argv[operand.Index-1])
		followsScript := use.Check == program.CheckWrapper && operand.Index > c.Operands[0].Index
		if operand.Index > c.Dashes || isValue || followsScript || !strings.HasPrefix(word, effect.Reserved) {
			continue
		}
		_, isListing := effect.ListingNumber(word)
		switch {
		case strings.HasPrefix(word, effect.Scratch):
			continue
		case effect.StartsUnknown(word) && !isListing, c.hasFileLikeOption():
			return true
		}
	}
	return false
}

// findTests are the usual tests of find that take a value.
const findTests = `-name -iname -path -ipath -wholename -regex -iregex -type -user -group -size -perm -newer -newermt
	-mtime -mmin -atime -amin -ctime -cmin -maxdepth -mindepth -inum -samefile -printf`

// hasFileLikeOption reports whether a glob could match a name that starts with a dash.
func (c *command) hasFileLikeOption() bool {
	if c.machine == nil || !effect.Known(c.Dir) {
		return true
	}
	startsWithDash := func(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), "-") }
	return slices.ContainsFunc(c.machine.List(c.Dir), startsWithDash)
}
