package shell

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
)

// This file expands $name and ${…} as zsh does: an array is all of its elements, counted from 1,
// and a value is neither split nor globbed unless the expansion asks for that.

var errUnreadWord = errors.New("a zsh pattern or modifier cannot be read")

// associativePrefix starts the names under which the state notes that a variable has keys.
const associativePrefix = "<keys>"

// zshValue is a value on its way through an expansion. A scalar has one word.
type zshValue struct {
	words   []string
	isArray bool
	isSet   bool
}

func scalar(text string) zshValue { return zshValue{words: []string{text}, isSet: true} }

func array(words []string) zshValue { return zshValue{words: words, isArray: true, isSet: true} }

func (v zshValue) joined(separator string) zshValue {
	return zshValue{words: []string{strings.Join(v.words, separator)}, isSet: v.isSet}
}

func (v zshValue) text() string { return strings.Join(v.words, " ") }

// zshPart expands a part of a word that zsh reads differently from Bash, and reports whether it is one.
func (a *analyzer) zshPart(part syntax.WordPart, f *splitter, s *state, quoted bool) bool {
	switch part.(type) {
	case *syntax.ParamExp, *syntax.CmdSubst:
		a.insertZsh(part, f, s, quoted)
		return true
	}
	group, isGroup := groupIn(part)
	if !isGroup || quoted {
		return false
	}
	f.add("(" + a.expandText(group, s) + ")")
	return true
}

// insertZsh adds what a parameter or a substitution expands to.
func (a *analyzer) insertZsh(part syntax.WordPart, f *splitter, s *state, quoted bool) {
	words := a.zshExpansion(part, s, quoted || f.joined).words
	if f.joined {
		words = []string{strings.Join(words, " ")}
	}
	p, isParameter := part.(*syntax.ParamExp)
	for i, word := range words {
		a.spend(wordCost + len(word))
		if i > 0 {
			f.end()
		}
		if quoted || f.joined {
			f.add(word)
			continue
		}
		if !effect.Known(word) {
			a.doubts.splits++
		}
		marked := effect.MarkWildcards(word)
		isAskedFor := isParameter && p.GlobSubst == syntax.OptOn
		if isAskedFor && !f.open {
			marked = effect.MarkWildcards(a.tilde(word, f, s))
		}
		if isAskedFor || (marked != word && a.hasZshOption(globsValues, s)) {
			word = marked
		}
		if word != "" {
			f.add(word)
		}
	}
}

// zshExpansion expands a parameter, a substitution, or one of those in double quotes.
func (a *analyzer) zshExpansion(part syntax.WordPart, s *state, quoted bool) zshValue {
	a.spend(wordCost)
	switch part := part.(type) {
	case *syntax.ParamExp:
		return a.zshParameter(part, s, quoted)
	case *syntax.CmdSubst:
		text := a.substitute(part.Stmts, *s)
		if quoted {
			return scalar(text)
		}
		return array(a.splitAtSeparators(text, s))
	case *syntax.DblQuoted:
		if len(part.Parts) == 1 {
			return a.zshExpansion(part.Parts[0], s, true)
		}
		return scalar(a.text(&syntax.Word{Parts: []syntax.WordPart{part}}, s))
	case nil:
		return zshValue{words: []string{""}, isSet: true}
	}
	return scalar(a.text(&syntax.Word{Parts: []syntax.WordPart{part}}, s))
}

// splitAtSeparators splits a text as IFS says. A separator at either end leaves an empty word
// there, which keeps the text around the expansion apart.
func (a *analyzer) splitAtSeparators(text string, s *state) (words []string) {
	separators := a.value(s, "IFS")
	for {
		a.spend(wordCost + len(separators))
		end := strings.IndexAny(text, separators)
		if end < 0 {
			return append(words, text)
		}
		if end > 0 || words == nil {
			words = append(words, text[:end])
		}
		text = text[end+1:]
	}
}

// zshParameter takes the steps of an expansion in the order that zsh has for them.
func (a *analyzer) zshParameter(p *syntax.ParamExp, s *state, quoted bool) zshValue {
	flags := a.readFlags(p.Flags, s)
	v := a.zshSubject(p, s, quoted)
	if flags.has("P") {
		v = a.zshVariable(v.text(), s)
	}
	staysApart := flags.has("@") || (p.Param != nil && p.Param.Value == "@")
	for _, index := range append([]syntax.ArithmExpr{p.Index}, p.Subscripts...) {
		if index != nil {
			subscript := a.subscriptText(index, s)
			staysApart = staysApart || subscript == "@"
			v = a.subscript(p, v, subscript, s)
		}
	}
	if p.Slice != nil {
		v = a.zshSlice(p, v, s)
	}
	if quoted && !staysApart && !p.Length {
		v = v.joined(flags.joiner)
	}
	v = a.zshOperator(p, v, flags, s)
	switch {
	case p.IsSet, p.Excl:
		return scalar(effect.Unknown)
	case p.Length:
		return scalar(zshLength(v))
	}
	v = a.applyFlags(flags, v, s)
	hasBlanks := !quoted && strings.ContainsAny(v.text(), a.value(s, "IFS"))
	splitsByOption := p.Split != syntax.OptOff && hasBlanks && a.hasZshOption(splitsWords, s)
	if p.Split == syntax.OptOn || splitsByOption {
		return array(a.splitAtSeparators(v.text(), s))
	}
	return v
}

// zshSubject returns the value that an expansion starts from.
func (a *analyzer) zshSubject(p *syntax.ParamExp, s *state, quoted bool) zshValue {
	if p.Param == nil {
		return a.zshExpansion(p.NestedParam, s, quoted)
	}
	if p.Exp == nil && a.lacks(p.Param.Value, s) && a.isOn(s, 'u') {
		a.doubts.lacksArgument = true
	}
	return a.zshVariable(p.Param.Value, s)
}

func (a *analyzer) zshVariable(name string, s *state) zshValue {
	if position, err := strconv.Atoi(name); err == nil && position > 0 {
		words, isSet := a.elements(name, nil, s)
		return zshValue{words: words, isSet: isSet}
	}
	switch {
	case name == "*" || name == "argv":
		name = positionals
	case name == "ZSH_VERSION" || name == "ZSH_NAME":
		return scalar(effect.Scratch) // It is not empty.
	case effect.HasMarks(name) || a.variable(s, associativePrefix+name).assigned:
		return zshValue{words: unknownValue}
	}
	words, isSet := a.lookup(s, name)
	a.spend(len(words) * wordCost)
	isArray := name == positionals || len(words) != 1 || a.variable(s, name).isArray
	return zshValue{words: words, isArray: isArray, isSet: isSet}
}

func (a *analyzer) subscriptText(index syntax.ArithmExpr, s *state) string {
	if word, isWord := index.(*syntax.Word); isWord {
		return a.text(word, s)
	}
	a.expression(index, s)
	return effect.Unknown
}

// subscript picks from an array's elements or a scalar's characters, as [2], [-1] and [2,4] do.
func (a *analyzer) subscript(p *syntax.ParamExp, v zshValue, subscript string, s *state) zshValue {
	if subscript == "@" || subscript == "*" {
		return v
	}
	if p.Param != nil && p.Param.Value == "commands" {
		return scalar(effect.Unknown + "/" + subscript)
	}
	if p.Param != nil && p.Param.Value == "mapfile" {
		a.touch(s.dir, subscript, effect.File{Access: effect.Reads, Redirected: true})
		return scalar(a.content(a.clean(s.dir, subscript)))
	}
	items := v.items()
	first, last, isRange := strings.Cut(subscript, ",")
	if !isRange {
		last = first
	}
	from, knowsFrom := a.position(first, len(items), s)
	to, knowsTo := a.position(last, len(items), s)
	// An unknown word may have been several.
	isCountable := !effect.HasMarks(v.text()) || (v.isArray && !isRange && knownBefore(items, first, from))
	if !knowsFrom || !knowsTo || !isCountable {
		return zshValue{words: unknownValue}
	}
	picked := between(items, from-1, to)
	if v.isArray && isRange {
		return array(picked)
	}
	return scalar(strings.Join(picked, ""))
}

// knownBefore reports whether a subscript counts from the start, and passes no word that may be several.
func knownBefore(items []string, subscript string, position int) bool {
	isInside := position >= 1 && position <= len(items)
	return isInside && !strings.HasPrefix(subscript, "-") && !slices.ContainsFunc(items[:position-1], effect.HasMarks)
}

// items returns what a subscript counts.
func (v zshValue) items() []string {
	if v.isArray {
		return v.words
	}
	return strings.Split(v.text(), "")
}

// between is items[from:to] for bounds that may lie outside.
func between(items []string, from, to int) []string {
	to = min(max(to, 0), len(items))
	return items[min(max(from, 0), to):to]
}

// position reads a number or a variable's name as a position from 1. A negative one counts from the end.
func (a *analyzer) position(text string, length int, s *state) (int, bool) {
	text = strings.TrimSpace(text)
	if syntax.ValidName(text) {
		text = a.value(s, text)
	}
	position, err := strconv.Atoi(text)
	if position < 0 {
		position += length + 1
	}
	return position, err == nil
}

// zshSlice knows ${name:from:length}, which counts from 0 as in Bash.
func (a *analyzer) zshSlice(p *syntax.ParamExp, v zshValue, s *state) zshValue {
	named := withName(p)
	rest := a.slice(named, v.words, s)
	items := v.items()
	from, hasFrom := numberIn(p.Slice.Offset, 0)
	length, hasLength := numberIn(p.Slice.Length, len(items))
	if isArguments(p) {
		from--
	}
	if !hasFrom || !hasLength || from < 0 || effect.HasMarks(v.text()) {
		return array(rest)
	}
	picked := between(items, from, from+length)
	if v.isArray {
		return array(picked)
	}
	return scalar(strings.Join(picked, ""))
}

// withName returns an expansion that has a name, as every one has in Bash.
func withName(p *syntax.ParamExp) *syntax.ParamExp {
	if p.Param != nil {
		return p
	}
	named := *p
	named.Param = &syntax.Lit{}
	return &named
}

// zshOperator applies the modifiers or the operator that follow the name.
func (a *analyzer) zshOperator(p *syntax.ParamExp, v zshValue, flags zshFlags, s *state) zshValue {
	switch {
	case p.Modifiers != nil:
		v.words = a.modifyAll(v.words, p.Modifiers, s)
	case p.Repl != nil:
		v.words = a.replace(p.Repl, v.words, s)
	case p.Exp != nil && p.Exp.Op == syntax.MatchEmpty:
		v.words = a.withoutMatches(v.words, a.text(p.Exp.Word, s), flags.has("M"))
	case p.Exp != nil:
		v.words = a.operate(withName(p), v.words, v.isSet, s)
	}
	return v
}

// withoutMatches knows ${name:#pattern}. With keeps, it is the matches that stay.
func (a *analyzer) withoutMatches(words []string, pattern string, keeps bool) []string {
	if effect.HasMarks(pattern) || strings.ContainsAny(pattern, "(<^~#") {
		return words
	}
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		a.spend(len(word) * len(pattern))
		return !effect.HasMarks(word) && glob.Name(pattern, word) != keeps
	})
}

func zshLength(v zshValue) string {
	switch {
	case effect.HasMarks(v.text()):
		return effect.Unknown
	case v.isArray:
		return strconv.Itoa(len(v.words))
	}
	return strconv.Itoa(utf8.RuneCountInString(v.text()))
}

// expandText expands some text as if it stood in double quotes. The parser takes patterns and
// modifiers for plain text, although zsh runs the substitutions in them.
func (a *analyzer) expandText(text string, s *state) string {
	if !strings.ContainsAny(text, "$`") {
		return text
	}
	const end = "\n" + effect.Scratch + "\n"
	a.spend(commandCost + parseCost*len(text))
	outer := a.context
	defer func() { a.context = outer }()
	a.deepen()
	a.call = nil
	a.script = Zsh.parse("<<" + end[1:] + text + end)
	if a.script.Err != nil || len(a.script.File.Stmts) != 1 {
		a.noteError(errUnreadWord)
		return effect.Unknown
	}
	return strings.TrimSuffix(a.hereDocument(a.script.File.Stmts[0].Redirs[0], s), "\n")
}
