package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// zshFlags are the flags in ${(flags)name}.
type zshFlags struct {
	letters string
	// joiner and separator are the arguments of j and s.
	joiner, separator string
}

// followedFlags are those whose result is worked out. Any other flag makes a value unknown.
const followedFlags = "@%0AFLMOPQUaefijkopqsuvz"

func (f zshFlags) has(letters string) bool { return strings.ContainsAny(f.letters, letters) }

func (a *analyzer) readFlags(written *syntax.Lit, s *state) zshFlags {
	flags := zshFlags{joiner: " "}
	if written == nil {
		return flags
	}
	text := a.expandText(written.Value, s)
	for text != "" {
		letter := text[:1]
		text = text[1:]
		flags.letters += letter
		switch letter {
		case "j":
			flags.joiner, text = cutDelimited(text)
		case "s":
			flags.separator, text = cutDelimited(text)
		case "F":
			flags.joiner = "\n"
		case "f", "0": // The analysis has a line break wherever a program prints a NUL.
			flags.separator = "\n"
		}
	}
	if flags.has("p") {
		flags.joiner = unescape(flags.joiner)
		flags.separator = strings.ReplaceAll(unescape(flags.separator), "\x00", "\n")
	}
	return flags
}

// cutDelimited cuts an argument such as :text: or {text} from the start of a text.
func cutDelimited(text string) (argument, rest string) {
	if text == "" {
		return "", ""
	}
	closing := text[:1]
	if i := strings.Index("([{<", closing); i >= 0 {
		closing = ")]}>"[i : i+1]
	}
	argument, rest, _ = strings.Cut(text[1:], closing)
	return argument, rest
}

func (a *analyzer) applyFlags(flags zshFlags, v zshValue, s *state) zshValue {
	if flags.letters == "" {
		return v
	}
	a.spend(wordCost * len(v.text()) * (1 + len(flags.joiner)))
	if flags.has("jF") {
		v = v.joined(flags.joiner)
	}
	if flags.has("sf0") {
		v = array(splitAt(v.text(), flags.separator, flags.has("@")))
	}
	v.words = transformAll(v.words, func(word string) string { return a.convert(flags, word, s) })
	if flags.has("z") {
		v = array(a.shellWords(v.text()))
	}
	if flags.has("Q") {
		v.words = transformAll(v.words, func(word string) string { return a.unquote(word, s) })
	}
	v.words = reorder(flags, v.words)
	if strings.Trim(flags.letters, followedFlags) != "" {
		v.words = unknownValue
	}
	return v
}

func splitAt(text, separator string, keepsEmpty bool) []string {
	words := strings.Split(text, separator)
	if keepsEmpty {
		return words
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// convert applies the flags that change one word.
func (a *analyzer) convert(flags zshFlags, word string, s *state) string {
	if flags.has("U") {
		word = strings.ToUpper(word)
	}
	if flags.has("L") {
		word = strings.ToLower(word)
	}
	if flags.has("%") && strings.Contains(word, "%") {
		// A script asks for its own name with these two.
		if a.inFile() && a.origin.name != "" && (word == "%x" || word == "%N") {
			return a.origin.name
		}
		return effect.Unknown
	}
	if flags.has("e") {
		word = a.expandText(word, s)
	}
	if flags.has("q") {
		word = effect.Quote(word)
	}
	return word
}

func reorder(flags zshFlags, words []string) []string {
	if flags.has("u") {
		seen := map[string]bool{}
		words = slices.DeleteFunc(words, func(word string) bool {
			isRepeated := seen[word]
			seen[word] = true
			return isRepeated
		})
	}
	if flags.has("oOi") && !flags.has("a") {
		slices.Sort(words)
	}
	if flags.has("O") {
		slices.Reverse(words)
	}
	return words
}

// parseWords reads a text as the arguments of one command. It returns nil if it is anything else.
func (a *analyzer) parseWords(text string) (*Script, []*syntax.Word) {
	a.spend(commandCost + parseCost*len(text))
	script := Zsh.parse(": " + text)
	if script.Err != nil || len(script.File.Stmts) != 1 || len(script.File.Stmts[0].Redirs) > 0 {
		return script, nil
	}
	call, isCall := script.File.Stmts[0].Cmd.(*syntax.CallExpr)
	if !isCall {
		return script, nil
	}
	return script, call.Args[1:]
}

// shellWords splits a text where the shell would, and leaves its quotes in.
func (a *analyzer) shellWords(text string) (written []string) {
	script, words := a.parseWords(text)
	if words == nil {
		return strings.Fields(text)
	}
	for _, word := range words {
		written = append(written, script.Text(word))
	}
	return written
}

// unquote removes one level of quotes from a text.
func (a *analyzer) unquote(text string, s *state) string {
	if !strings.ContainsAny(text, `'"\`) {
		return text
	}
	script, words := a.parseWords(text)
	if words == nil {
		return effect.Unknown
	}
	outer := a.context
	a.deepen()
	a.script = script
	a.call = nil
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = a.text(word, s)
	}
	a.context = outer
	return strings.Join(texts, " ")
}
