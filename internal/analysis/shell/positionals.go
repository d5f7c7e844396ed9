package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// This file holds what a followed script can learn about its own name and arguments.

// setArguments sets $1 and so on. counted says that no unknown one may be several, or none.
func (s *state) setArguments(args []string, counted bool) {
	s.bind(positionals, variable{values: args, assigned: true, counted: counted})
}

// scriptArguments returns $1 and so on, and whether their number is known.
func (a *analyzer) scriptArguments(s *state) (args []string, counted bool) {
	v := a.variable(s, positionals)
	if !v.assigned {
		return unknownValue, false
	}
	return v.values, v.counted || !slices.ContainsFunc(v.values, effect.HasMarks)
}

// noteUse counts the doubts that come with a variable's value.
func (a *analyzer) noteUse(name string, v variable) {
	if v.guessed {
		a.doubts.guesses++
	}
	if name == positionals && !v.counted && slices.ContainsFunc(v.values, effect.HasMarks) {
		a.doubts.splits++
	}
}

// scriptVariable returns a variable that the shell itself sets for a followed file.
func (a *analyzer) scriptVariable(s *state, name string) ([]string, bool) {
	if !a.inFile() {
		return nil, false
	}
	switch name {
	case "#":
		args, counted := a.scriptArguments(s)
		return []string{strconv.Itoa(len(args))}, counted
	case "BASH_SOURCE":
		return []string{a.origin.name}, a.origin.name != ""
	case "0":
		return []string{"bash"}, true // The shell was given no script file.
	case "OPTIND":
		return []string{"1"}, true
	}
	return nil, false
}

// lacks reports whether a followed script surely has no argument of a name such as 2.
func (a *analyzer) lacks(name string, s *state) bool {
	position, err := strconv.Atoi(name)
	if err != nil || !a.inFile() {
		return false
	}
	args, counted := a.scriptArguments(s)
	return counted && position > len(args)
}

// getopts runs that builtin in a followed file.
func (a *analyzer) getopts(c *command) []state {
	const firstArgument = 3
	s := c.state
	if len(c.words) < firstArgument {
		return only(s)
	}
	letters := c.words[1]
	name := c.words[2]
	args := c.words[firstArgument:]
	if len(args) == 0 {
		args, _ = a.scriptArguments(&s)
	}
	index, err := strconv.Atoi(a.value(&s, "OPTIND"))
	if err == nil && (index < 1 || index > len(args)) {
		return ending(s, failed)
	}
	if err != nil || mayBeAnyOption(args[index-1]) || effect.HasMarks(letters) {
		s.forget([]string{name, "OPTARG", "OPTIND"})
		return only(s)
	}
	word := args[index-1]
	if word == "--" {
		s.set("OPTIND", strconv.Itoa(index+1))
	}
	taken, _ := strconv.Atoi(strings.Join(a.variable(&s, optionLetter).values, "")) // None are taken at first.
	if word == "--" || !strings.HasPrefix(word, "-") || taken+1 >= len(word) {
		return ending(s, failed)
	}
	letter := word[taken+1 : taken+2]
	rest := word[taken+2:]
	takesValue := strings.Contains(letters, letter+":")
	if rest == "" || takesValue {
		index++
		taken = 0
	} else {
		taken++
	}
	value := ""
	switch {
	case !strings.Contains(letters, letter), takesValue && rest == "" && index > len(args):
		letter = "?"
	case takesValue && rest == "":
		value = args[index-1]
		index++
	case takesValue:
		value = rest
	}
	s.set(name, letter)
	s.set("OPTARG", value)
	s.set("OPTIND", strconv.Itoa(index))
	s.set(optionLetter, strconv.Itoa(taken))
	return ending(s, succeeded)
}

func mayBeAnyOption(word string) bool {
	return effect.HasMarks(word) && (effect.StartsUnknown(word) || word[0] == '-')
}
