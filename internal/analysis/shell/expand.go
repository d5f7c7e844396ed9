package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// splitter builds the fields that words expand to.
type splitter struct {
	fields []string
	field  []byte
	open   bool // a field has begun, though it may be empty
	// joined is set where the shell neither splits nor globs, as in an assignment.
	joined bool
}

func (f *splitter) add(text string) {
	f.field = append(f.field, text...)
	f.open = true
}

func (f *splitter) end() {
	if f.open {
		f.fields = append(f.fields, string(f.field))
	}
	f.field = f.field[:0]
	f.open = false
}

// addSource adds source text, without the backslashes that quote.
func (f *splitter) addSource(text string, quoted bool) {
	for text != "" {
		before, after, escaped := strings.Cut(text, `\`)
		if !quoted && !f.joined {
			before = effect.MarkWildcards(before)
		}
		f.add(before)
		if !escaped {
			return
		}
		if startsEscapable(after, quoted) {
			f.add(after[:1])
			after = after[1:]
		} else {
			f.add(`\`)
		}
		text = after
	}
}

// startsEscapable reports whether a backslash before some text quotes its first character.
func startsEscapable(text string, inDoubleQuotes bool) bool {
	if text == "" {
		return false
	}
	return !inDoubleQuotes || strings.IndexByte("$`\"\\", text[0]) >= 0
}

// fields expands the words of a command. Globs are marked, not expanded.
func (a *analyzer) fields(words []*syntax.Word, s *state) []string {
	f := splitter{fields: make([]string, 0, len(words))}
	for _, word := range words {
		if a.inZsh() {
			f.fields = append(f.fields, a.zshFields(word, s)...)
			continue
		}
		if text, ok := plainText(word); ok {
			a.spend(wordCost + len(text))
			f.fields = append(f.fields, effect.MarkWildcards(text))
			continue
		}
		for _, each := range a.braces(word) {
			a.parts(each.Parts, &f, s, false)
			f.end()
		}
	}
	a.Globbed = a.Globbed || slices.ContainsFunc(f.fields, effect.IsGlob)
	return f.fields
}

// plainText returns the text of a word that needs no expansion, as most words do not.
func plainText(word *syntax.Word) (string, bool) {
	lit, ok := word.Parts[0].(*syntax.Lit)
	if !ok || len(word.Parts) > 1 || strings.ContainsAny(lit.Value, `\~{`) {
		return "", false
	}
	return lit.Value, true
}

// text expands a word into one string, as the value of an assignment is.
func (a *analyzer) text(word *syntax.Word, s *state) string {
	if word == nil {
		return ""
	}
	f := splitter{joined: true}
	a.parts(word.Parts, &f, s, false)
	return string(f.field)
}

// maxBraces bounds the braces of a word, each of which may double it.
const maxBraces = 64

// braces returns the words that {a,b} and {1..3} make of a word.
func (a *analyzer) braces(word *syntax.Word) []*syntax.Word {
	count := 0
	size := len(word.Parts) * wordCost
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
			size += len(lit.Value)
		}
	}
	if count > maxBraces {
		panic(limit{effect.ErrTooComplex})
	}
	if count == 0 {
		return []*syntax.Word{word}
	}
	split := &syntax.Word{Parts: word.Parts} // The tree is shared with the other reading, and must not change.
	hasBraces := syntax.SplitBraces(split)
	if !hasBraces {
		return []*syntax.Word{word}
	}
	split.Parts = slices.Clone(split.Parts)
	for i, part := range split.Parts {
		if brace, ok := part.(*syntax.BraceExp); ok && longCount(brace) {
			split.Parts[i] = &syntax.Lit{Value: effect.Unknown}
		}
	}
	var words []*syntax.Word
	for each, err := range expand.BracesSeq(nil, split) {
		a.spend(size + count*commandCost)
		if err != nil {
			panic(limit{effect.ErrTooComplex})
		}
		words = append(words, each)
	}
	return words
}

// longCount reports whether braces such as {1..5000} count too far to follow. One number
// is as harmless as another.
func longCount(brace *syntax.BraceExp) bool {
	if !brace.Sequence {
		return false
	}
	from, _ := strconv.ParseFloat(brace.Elems[0].Lit(), 64)
	to, _ := strconv.ParseFloat(brace.Elems[1].Lit(), 64)
	return max(from-to, to-from) > maxMatches
}

// parts expands the parts of one word into f.
func (a *analyzer) parts(parts []syntax.WordPart, f *splitter, s *state, quoted bool) {
	for i, part := range a.withModifiers(parts) {
		a.spend(wordCost)
		if a.inZsh() && a.zshPart(part, f, s, quoted) {
			continue
		}
		switch part := part.(type) {
		case *syntax.Lit:
			a.spend(len(part.Value))
			text := part.Value
			if i == 0 && !quoted {
				text = a.tilde(text, f, s)
			}
			f.addSource(text, quoted)
		case *syntax.SglQuoted:
			a.spend(len(part.Value))
			if part.Dollar {
				text, _, _ := strings.Cut(unescape(part.Value), "\x00")
				f.add(text)
			} else {
				f.add(part.Value)
			}
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				f.add("")
			}
			a.parts(part.Parts, f, s, true)
		case *syntax.ParamExp:
			values := a.parameter(part, s)
			if f.joined {
				values = []string{strings.Join(values, " ")}
			}
			for j, value := range values {
				if j > 0 {
					f.end()
				}
				a.insert(value, f, s, quoted)
			}
		case *syntax.CmdSubst:
			a.insert(a.substitute(part.Stmts, *s), f, s, quoted)
		case *syntax.ProcSubst:
			f.add(a.processFile(part, *s))
		case *syntax.ArithmExp:
			f.add(a.sum(part, s))
		case *syntax.ExtGlob:
			f.add(effect.MarkWildcards("*"))
		}
	}
}

// insert adds the result of an expansion, which is split and globbed unless it is quoted.
func (a *analyzer) insert(value string, f *splitter, s *state, quoted bool) {
	a.spend(len(value))
	if quoted || f.joined {
		f.add(value)
		return
	}
	if !effect.Known(value) {
		a.doubts.splits++
	}
	separators := a.value(s, "IFS")
	for value != "" {
		end := strings.IndexAny(value, separators)
		if end < 0 {
			f.add(effect.MarkWildcards(value))
			return
		}
		a.spend(wordCost + len(separators))
		if end > 0 {
			f.add(effect.MarkWildcards(value[:end]))
		}
		f.end()
		value = value[end+1:]
	}
}

// tilde expands a ~ at the start of a word or after name=, and returns the rest of the text.
func (a *analyzer) tilde(text string, f *splitter, s *state) string {
	if name, value, ok := strings.Cut(text, "=~"); ok && syntax.ValidName(name) {
		f.add(name + "=")
		text = "~" + value
	}
	if !strings.HasPrefix(text, "~") {
		return text
	}
	user, _, _ := strings.Cut(text[1:], "/")
	home := a.value(s, "HOME")
	// To zsh, a variable that holds an absolute path is a name for that folder.
	if folder, _ := s.variables.Variable(user); a.inZsh() && path.IsAbs(folder) {
		f.add(folder)
		return text[1+len(user):]
	}
	switch user {
	case "", path.Base(home):
		f.add(home)
	case "+":
		f.add(s.dir)
	case "-":
		f.add(a.value(s, "OLDPWD"))
	case "root":
		f.add("/root")
	default:
		f.add(path.Join(path.Dir(home), user))
	}
	return text[1+len(user):]
}

// unescape reads the backslash escapes of $'…', echo -e and printf.
func unescape(text string) string {
	unescaped, _, err := expand.Format(&expand.Config{}, text, nil)
	if err != nil {
		return effect.Unknown
	}
	return unescaped
}

// substitute returns what $(…) expands to.
func (a *analyzer) substitute(list []*syntax.Stmt, s state) string {
	branches := a.branches
	before := len(a.Runs)
	text := strings.TrimRight(a.capture(list, s), "\n")
	if a.Substitute != nil && len(a.Runs) > before {
		return a.Substitute(list, &a.Runs[len(a.Runs)-1], text)
	}
	// An observer asks what may be printed.
	if a.branches == branches || a.Observer != nil {
		return text
	}
	// Only some of what was gathered gets printed. $(which a || which b) is either program.
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, effect.Unknown+"/") {
		a.Guessed = true
		return first
	}
	return effect.Unknown
}

// capture runs statements in a subshell, and returns what they print.
func (a *analyzer) capture(list []*syntax.Stmt, s state) string {
	if a.skimming {
		return effect.Unknown
	}
	outer := a.context
	a.out = &output{}
	a.tested = true // A substitution does not inherit set -e.
	taken := a.taken
	outside := a.doubts
	a.statements(list, only(s))
	a.doubts.splits = outside.splits
	a.doubts.tests = outside.tests
	a.taken = taken
	text := a.out.String()
	a.follower.captured = a.out.wholeFiles()
	a.context = outer
	return text
}

// processFile runs <(…) or >(…), and returns the file that represents it.
func (a *analyzer) processFile(process *syntax.ProcSubst, s state) string {
	in := a.in
	source := a.inSource
	if process.Op == syntax.CmdOut {
		a.in = effect.Unknown
		a.inSource = effect.InputSource{}
	}
	text := a.capture(process.Stmts, s)
	a.in = in
	a.inSource = source
	name := effect.PipeFile(len(a.written))
	a.write(name, text)
	if len(a.follower.captured) == 1 {
		a.noteStored(name, a.storedAt(a.follower.captured[0]))
	}
	return name
}
