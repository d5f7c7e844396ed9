package shell

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// getoptOutput returns a script's arguments as getopt writes them: each option apart, then --, then the operands.
func (a *analyzer) getoptOutput(c *command) string {
	lacksLetters := len(c.Operands) == 0 && !c.Has("-o")
	if !a.inFile() || lacksLetters {
		return effect.Unknown
	}
	args := c.operands()
	letters, hasLetters := c.Value("-o")
	if !hasLetters {
		letters = args[0]
		args = args[1:]
	}
	names := strings.Split(strings.Join(c.Values("-l"), ","), ",")
	var options, operands []string
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		if word == "--" {
			break
		}
		if effect.StartsUnknown(word) {
			return effect.Unknown
		}
		if word == "-" || !strings.HasPrefix(word, "-") {
			operands = append(operands, word)
			continue
		}
		words, needsValue := splitOption(word, letters, names)
		if words == nil || (needsValue && len(args) == 0) {
			return effect.Unknown
		}
		options = append(options, words...)
		if needsValue {
			options = append(options, args[0])
			args = args[1:]
		}
	}
	words := slices.Concat(options, []string{"--"}, operands, args)
	for i, word := range words {
		if !effect.Known(word) {
			words[i] = `"` + effect.Unknown + `"`
		} else {
			words[i] = effect.Quote(word)
		}
	}
	return strings.Join(words, " ") + "\n"
}

// splitOption returns the options and the value in one word, or nil if getopt's lists lack one.
func splitOption(word, letters string, names []string) (words []string, needsValue bool) {
	if long, isLong := strings.CutPrefix(word, "--"); isLong {
		name, value, hasValue := strings.Cut(long, "=")
		switch {
		case slices.Contains(names, name+":") && hasValue:
			return []string{"--" + name, value}, false
		case slices.Contains(names, name+":"):
			return []string{word}, true
		case slices.Contains(names, long):
			return []string{word}, false
		}
		return nil, false
	}
	for i := 1; i < len(word); i++ {
		letter := word[i : i+1]
		if !strings.Contains(letters, letter) || strings.Contains(letters, letter+"::") {
			return nil, false
		}
		words = append(words, "-"+letter)
		if !strings.Contains(letters, letter+":") {
			continue
		}
		if rest := word[i+1:]; rest != "" {
			return append(words, rest), false
		}
		return words, true
	}
	return words, false
}
