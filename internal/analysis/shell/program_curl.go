package shell

import (
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// maxGlobbed bounds the addresses that one of curl's globs is expanded to.
const maxGlobbed = 1024

// curlImplied records what curl's globs and its files of options add.
func (a *analyzer) curlImplied(c *command) {
	if c.Has("-O") {
		a.downloads(c)
	}
	for _, name := range c.Values("-K") {
		if words := curlConfig(a.textOf(c, name)); words != nil {
			in := a.in
			a.in = ""
			a.launch(append([]string{"curl"}, words...), c.state)
			a.in = in
		}
	}
	if c.Has("-g") {
		return
	}
	uploads, _ := c.Value("-T")
	for argument := range c.Arguments() {
		text := argument.Text
		if argument.Role == program.URL {
			text = withoutPage(text)
		} else if argument.Role != program.Read || text != uploads {
			continue
		}
		if !strings.ContainsAny(text, "{[") {
			continue
		}
		for _, each := range a.curlGlob(text) {
			argument.Text = each
			a.argument(c, argument, walk{})
		}
	}
}

// withoutPage cuts a web address after its host, since only that meets the rules.
func withoutPage(address string) string {
	if _, isFile := fileOfURL(address); isFile {
		return address
	}
	depth := 0
	for i, c := range address {
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		case '/', '?':
			followsScheme := strings.HasSuffix(address[:i], ":") || strings.HasSuffix(address[:i], ":/")
			if depth == 0 && !followsScheme {
				return address[:i]
			}
		}
	}
	return address
}

// curlGlob expands {a,b}, [1-9] and [a-z].
func (a *analyzer) curlGlob(text string) []string {
	start := strings.IndexAny(text, "{[")
	length := strings.IndexAny(text[max(start, 0):], "}]")
	if start < 0 || length < 0 {
		return []string{text}
	}
	inside := text[start+1 : start+length]
	choices := strings.Split(inside, ",")
	if text[start] == '[' {
		choices = curlRange(inside)
	}
	var expanded []string
	a.deepen()
	for _, rest := range a.curlGlob(text[start+length+1:]) {
		for _, choice := range choices {
			a.spend(len(text) + wordCost)
			expanded = append(expanded, text[:start]+choice+rest)
		}
	}
	a.nesting--
	return expanded
}

// curlRange expands what is between brackets. Anything but a range, such as an IPv6 address, stays.
func curlRange(inside string) (choices []string) {
	span, _, _ := strings.Cut(inside, ":") // To leave out the step only adds choices.
	first, last, isRange := strings.Cut(span, "-")
	from, fromErr := strconv.ParseUint(first, 10, 32)
	to, toErr := strconv.ParseUint(last, 10, 32)
	switch {
	case fromErr == nil && toErr == nil && to > from+maxGlobbed:
		return []string{effect.Unknown}
	case fromErr == nil && toErr == nil:
		for n := from; n <= to; n++ {
			digits := strconv.FormatUint(n, 10)
			choices = append(choices, strings.Repeat("0", max(0, len(first)-len(digits)))+digits)
		}
	case isRange && len(first) == 1 && len(last) == 1:
		for letter := rune(first[0]); letter <= rune(last[0]); letter++ {
			choices = append(choices, string(letter))
		}
	default:
		return []string{"[" + inside + "]"}
	}
	return choices
}

// curlConfig returns the words that a file of options amounts to.
func curlConfig(text string) (words []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || effect.StartsUnknown(line) {
			continue
		}
		end := strings.IndexAny(line+" ", " \t=:")
		name := line[:end]
		if !strings.HasPrefix(name, "-") {
			name = "--" + name
		}
		words = append(words, name)
		value := strings.TrimLeft(line[end:], " \t=:")
		if value != "" {
			words = append(words, curlValue(value))
		}
	}
	return words
}

// curlValue returns the text up to the closing quote, or without quotes up to a blank.
func curlValue(text string) string {
	if text[0] != '"' {
		return text[:strings.IndexAny(text+" ", " \t")]
	}
	var value []byte
	for i := 1; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		value = append(value, text[i])
	}
	return string(value)
}
