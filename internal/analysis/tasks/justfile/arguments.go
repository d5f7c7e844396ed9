package justfile

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// value is a text, in each of the versions that it may have.
type value []recipe.Variant

// invocation is a recipe with the arguments for each of its parameters.
type invocation struct {
	*task
	arguments [][]value
}

// problem says why just would refuse a command line, and run nothing.
type problem uint8

const (
	noProblem problem = iota
	unknownRecipe
	missingArgument
)

// invocations splits the words of the command line into recipes and their arguments.
func (r *runner) invocations(words []string) (all []invocation, _ problem) {
	for isFirst := true; isFirst || len(words) > 0; isFirst = false {
		t, rest := r.resolve(words)
		if t == nil {
			mayExist := r.incomplete || r.AllowMissing || slices.ContainsFunc(words, effect.HasMarks)
			if !mayExist {
				return nil, unknownRecipe
			}
			words = rest
			continue
		}
		var next invocation
		next, words = r.takeArguments(t, rest)
		if next.lacksArgument() && !slices.ContainsFunc(rest, effect.HasMarks) {
			return nil, missingArgument
		}
		all = append(all, next)
	}
	return all, noProblem
}

// resolve returns the recipe that the first words name, or nil, and the words after them.
func (r *runner) resolve(words []string) (t *task, rest []string) {
	m := r.root
	for i, word := range words {
		names := strings.Split(strings.TrimSuffix(word, "::"), "::")
		child := m.descend(names)
		if child == nil {
			return m.find(names), words[i+1:]
		}
		m = child
		if len(names) > 1 {
			return m.defaultRecipe(), words[i+1:]
		}
	}
	return m.defaultRecipe(), nil
}

// takeArguments gives a recipe as many words as it takes, and returns the others.
func (r *runner) takeArguments(t *task, words []string) (invocation, []string) {
	call := invocation{task: t, arguments: make([][]value, len(t.parameters))}
	var positional []int
	for i, p := range t.parameters {
		if r.Spend(len(t.attributes)) && t.optionOf(p) == nil {
			positional = append(positional, i)
		}
	}
	takesOptions := len(positional) < len(t.parameters)
	for ; len(words) > 0; words = words[1:] {
		word := words[0]
		switch {
		case takesOptions && word == "--":
			takesOptions = false
		case takesOptions && len(word) > 1 && word[0] == '-':
			words = r.takeOption(call, words)
		case len(positional) == 0:
			return call, words
		default:
			i := positional[0]
			call.arguments[i] = append(call.arguments[i], value{{Text: word}})
			if t.parameters[i].variadic == "" {
				positional = positional[1:]
			}
		}
	}
	return call, nil
}

// optionOf returns the attribute that makes an option of a parameter, or nil.
func (t *task) optionOf(p parameter) *attribute {
	for i, a := range t.attributes {
		_, isLong := a.keywords["long"]
		_, isShort := a.keywords["short"]
		isAboutIt := len(a.arguments) == 1 && a.arguments[0].text == p.name
		if isAboutIt && (isLong || isShort) {
			return &t.attributes[i]
		}
	}
	return nil
}

// takeOption reads the option in the first word. It returns the words from the last that it has used.
func (r *runner) takeOption(call invocation, words []string) []string {
	name, text, isAttached := strings.Cut(words[0], "=")
	for i, p := range call.parameters {
		if !r.Spend(len(call.attributes)) {
			break
		}
		option := call.optionOf(p)
		if option == nil || !option.isSpelled(name, p.name) {
			continue
		}
		if fixed := option.keywords["value"]; fixed != nil {
			text = fixed.text
		} else if !isAttached && len(words) > 1 {
			words = words[1:]
			text = words[0]
		}
		call.arguments[i] = []value{{{Text: text}}}
		break
	}
	return words
}

func (a *attribute) isSpelled(word, parameter string) bool {
	long, hasLong := a.keywords["long"]
	if long != nil {
		parameter = long.text
	}
	short := a.keywords["short"]
	return (hasLong && word == "--"+parameter) || (short != nil && word == "-"+short.text)
}

func (call invocation) lacksArgument() bool {
	for i, p := range call.parameters {
		if call.arguments[i] == nil && p.fallback == nil && p.variadic != "*" {
			return true
		}
	}
	return false
}

// dependencyCall returns the call that a dependency stands for. Its task is nil if there is none.
func (r *runner) dependencyCall(d dependency, s *scope) invocation {
	call := invocation{task: s.module.find(d.path)}
	if call.task == nil || len(call.parameters) == 0 {
		return call
	}
	call.arguments = make([][]value, len(call.parameters))
	for i, argument := range d.arguments {
		slot := min(i, len(call.parameters)-1)
		call.arguments[slot] = append(call.arguments[slot], r.versionsOf(argument, s))
	}
	return call
}
