package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// qualifiers are what the brackets at the end of a zsh glob say, as in *(.N). Those that pick
// files by age, size, owner or order are left out, so a glob stands for at least the files that it matches.
type qualifiers struct {
	letters   string
	code      []string // runs for each file
	modifiers []*syntax.Lit
}

// cutQualifiers returns a word's parts without its qualifiers, and the text of those.
func cutQualifiers(parts []syntax.WordPart) ([]syntax.WordPart, string) {
	last := len(parts) - 1
	text, isGroup := groupIn(parts[last])
	if !isGroup || last == 0 {
		return parts, ""
	}
	text, isMarked := strings.CutPrefix(text, "#q")
	isPattern := strings.HasPrefix(text, "#") || (strings.Contains(text, "|") && !strings.ContainsAny(text, `'"`))
	if isPattern && !isMarked {
		return parts, ""
	}
	return parts[:last], text
}

func (a *analyzer) readQualifiers(text string, s *state) (q qualifiers) {
	for text != "" && text[0] != ':' {
		letter := text[:1]
		text = text[1:]
		q.letters += letter
		var argument string
		switch letter {
		case "e":
			argument, text = cutCode(text)
			q.code = append(q.code, a.unquote(argument, s))
		case "+":
			rest := strings.TrimLeftFunc(text, func(c rune) bool { return syntax.ValidName("_" + string(c)) })
			q.code = append(q.code, strings.TrimSuffix(text, rest))
			text = rest
		case "a", "c", "d", "l", "L", "m", "Y":
			text = strings.TrimLeft(strings.TrimLeft(text, "MwhmsdkKgGpP"), "+-0123456789")
		case "o", "O":
			if strings.IndexAny(text, "nLlamcdN") == 0 {
				text = text[1:]
			}
		case "[":
			argument, text = cutDelimited(letter + text)
			a.expandText(argument, s)
		case "$", "`":
			a.expandText(letter+text, s)
			return qualifiers{letters: "D", code: q.code} // The rest may say anything.
		case "f", "g", "u", "P":
			if strings.IndexAny(text, "0123456789=+-") != 0 {
				argument, text = cutDelimited(text)
				a.expandText(argument, s)
			}
		}
	}
	q.modifiers, _ = cutModifiers(text)
	return q
}

// cutCode is [cutDelimited] for code, whose quotes may hold the delimiter or be it.
func cutCode(text string) (code, rest string) {
	if strings.IndexAny(text, `'"`) == 0 {
		quoted, after := cutDelimited(text)
		code, _ = cutDelimited(quoted)
		return code, after
	}
	if len(text) < 2 || strings.IndexAny(text[1:], `'"`) != 0 {
		return cutDelimited(text)
	}
	quoted, after := cutDelimited(text[1:])
	code, rest = cutDelimited(text[:1] + after)
	return text[1:2] + quoted + text[1:2] + code, rest
}

// qualify returns the words that some globs become under their qualifiers.
func (a *analyzer) qualify(fields []string, text string, s *state) (words []string) {
	q := a.readQualifiers(text, s)
	for _, field := range fields {
		words = append(words, a.qualified(field, q, s.dir)...)
	}
	for _, code := range q.code {
		for _, word := range words {
			own := *s
			own.set("REPLY", word)
			a.nested(code, own)
		}
		// The code may put other words in the place of a file.
		if strings.Contains(strings.ToLower(code), "reply=") {
			words = append(words, effect.Unknown)
		}
	}
	return a.modifyAll(words, q.modifiers, s)
}

func (a *analyzer) qualified(field string, q qualifiers, dir string) []string {
	showsDots := strings.Contains(q.letters, "D")
	picksKind := strings.ContainsAny(q.letters, "./") && !strings.ContainsAny(q.letters, "^,")
	needsNames := showsDots || picksKind || q.modifiers != nil
	if !needsNames || !effect.IsGlob(field) {
		return []string{field}
	}
	// A walk through a whole tree is left until a rule needs it.
	if strings.Contains(effect.Plain(field), "**/") || !effect.Known(field+dir) {
		a.DotGlob = a.DotGlob || showsDots
		return []string{field}
	}
	dotGlob := a.DotGlob
	a.DotGlob = dotGlob || showsDots
	matches := a.Expand(dir, field)
	a.DotGlob = dotGlob
	a.spend(wordCost * len(matches))
	if matches[0] == effect.Plain(field) {
		return []string{field} // The line may yet make such files.
	}
	return slices.DeleteFunc(matches, func(name string) bool {
		return picksKind && a.Machine.IsDir(a.clean(dir, name)) != strings.Contains(q.letters, "/")
	})
}
