package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
)

// This file expands the words of a command as zsh does: =name, (a|b), <1-9>, ^name and a~b.

// zshFields is [analyzer.fields] for one word.
func (a *analyzer) zshFields(word *syntax.Word, s *state) (fields []string) {
	if text, isPlain := plainText(word); isPlain && !strings.ContainsAny(text, "=(<^*") {
		a.spend(wordCost + len(text))
		return []string{effect.MarkWildcards(text)}
	}
	parts, qualifiers := cutQualifiers(word.Parts)
	for _, variant := range a.variants(parts, s) {
		for _, each := range a.braces(&syntax.Word{Parts: variant}) {
			var f splitter
			a.parts(each.Parts, &f, s, false)
			f.end()
			fields = append(fields, f.fields...)
		}
	}
	if slices.ContainsFunc(parts, mayExclude) && a.hasZshOption(extendedGlobs, s) {
		fields = a.withoutExcluded(fields, s.dir)
	}
	if qualifiers != "" {
		return a.qualify(fields, qualifiers, s)
	}
	return fields
}

// groupIn returns the text in a part such as (a|b). The parser makes a part of each outermost pair.
func groupIn(part syntax.WordPart) (string, bool) {
	lit, isText := part.(*syntax.Lit)
	if !isText || !strings.HasPrefix(lit.Value, "(") || !strings.HasSuffix(lit.Value, ")") {
		return "", false
	}
	return lit.Value[1 : len(lit.Value)-1], true
}

// isZshPattern reports whether a part of a word has a pattern that Bash lacks.
func isZshPattern(part syntax.WordPart) bool {
	lit, isText := part.(*syntax.Lit)
	return isText && strings.ContainsAny(lit.Value, "(<^~#")
}

// variants returns the words that the groups and each ${^array} make of a word.
func (a *analyzer) variants(parts []syntax.WordPart, s *state) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for i, part := range parts {
		choices := a.choices(part, i == 0, s)
		if len(choices) == 1 {
			for j := range words {
				a.spend(wordCost)
				words[j] = append(words[j], choices[0])
			}
			continue
		}
		var longer [][]syntax.WordPart
		for _, start := range words {
			for _, choice := range choices {
				a.spend(commandCost + wordCost*i)
				longer = append(longer, append(slices.Clone(start), choice))
			}
		}
		words = longer
	}
	return words
}

// choices returns the parts that may stand in the place of one.
func (a *analyzer) choices(part syntax.WordPart, isFirst bool, s *state) (choices []syntax.WordPart) {
	if p, isParameter := part.(*syntax.ParamExp); isParameter && p.RcExpand == syntax.OptOn {
		for _, word := range a.zshParameter(p, s, false).words {
			choices = append(choices, &syntax.SglQuoted{Value: word})
		}
		return choices
	}
	lit, isText := part.(*syntax.Lit)
	if !isText {
		return []syntax.WordPart{part}
	}
	texts := []string{lit.Value}
	if _, isGroup := groupIn(lit); isGroup {
		texts = a.groupTexts(strings.NewReplacer(`"`, "", "'", "").Replace(a.expandText(lit.Value, s)))
	}
	for _, text := range texts {
		if isFirst {
			text = withProgramPath(text)
		}
		choices = append(choices, &syntax.Lit{Value: commonGlob(text)})
	}
	return choices
}

// withProgramPath knows =git, which is the path of that program.
func withProgramPath(text string) string {
	name, hasSign := strings.CutPrefix(text, "=")
	if !hasSign || strings.HasPrefix(name, "=") || strings.HasPrefix(name, "~") {
		return text
	}
	if name == "" || strings.Contains(name, "/") {
		return text
	}
	return effect.Unknown + "/" + name
}

// commonGlob writes a range of numbers such as <1-9>, and ***/, as the nearest glob of any shell.
func commonGlob(text string) string {
	before, rest, opens := strings.Cut(text, "<")
	bounds, after, closes := strings.Cut(rest, ">")
	if opens && closes && strings.Trim(bounds, "0123456789") == "-" {
		return before + "[0-9]*" + commonGlob(after)
	}
	return strings.ReplaceAll(text, "***/", "**/")
}

// groupTexts returns the texts that the groups in a pattern stand for.
func (a *analyzer) groupTexts(pattern string) (texts []string) {
	a.spend(commandCost + len(pattern))
	before, rest, closes := strings.Cut(pattern, ")")
	start := strings.LastIndexByte(before, '(')
	if !closes || start < 0 {
		return []string{pattern}
	}
	group := before[start+1:]
	if strings.HasPrefix(group, "#") {
		group = "" // It holds flags, such as (#i).
	}
	for choice := range strings.SplitSeq(group, "|") {
		texts = append(texts, a.groupTexts(before[:start]+choice+rest)...)
	}
	return slices.Compact(texts)
}

// mayExclude reports whether a part has the ^ or the ~ of an extended glob.
func mayExclude(part syntax.WordPart) bool {
	lit, isText := part.(*syntax.Lit)
	if !isText {
		return false
	}
	negates := strings.HasPrefix(lit.Value, "^") || strings.Contains(lit.Value, "/^")
	return negates || strings.LastIndexByte(lit.Value, '~') > 0
}

// withoutExcluded expands the globs dir/^name and pattern~name.
func (a *analyzer) withoutExcluded(fields []string, dir string) (kept []string) {
	for _, field := range fields {
		patterns := strings.Split(field, "~")
		folder, name := path.Split(patterns[0])
		if negated, negates := strings.CutPrefix(name, "^"); negates {
			patterns[0] = folder + effect.MarkWildcards("*")
			patterns = append(patterns, folder+negated)
		}
		if !effect.IsGlob(patterns[0]) || !effect.Known(field) {
			kept = append(kept, field)
			continue
		}
		for _, match := range a.Expand(dir, patterns[0]) {
			a.spend(wordCost * len(patterns))
			// In what is left out, a wildcard matches a slash too.
			excludes := func(pattern string) bool { return glob.Name(flat(effect.Pattern(pattern)), flat(match)) }
			if !slices.ContainsFunc(patterns[1:], excludes) {
				kept = append(kept, match)
			}
		}
	}
	return kept
}

func flat(name string) string { return strings.ReplaceAll(name, "/", "\x00") }
