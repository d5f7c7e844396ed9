package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// This file holds zsh's modifiers, such as the :h of $file:h.

// withModifiers returns the parts of a word with the modifiers of each $name moved into it. The
// parser leaves them in the text that follows.
func (a *analyzer) withModifiers(parts []syntax.WordPart) []syntax.WordPart {
	if !a.inZsh() {
		return parts
	}
	isCopy := false
	for i := 1; i < len(parts); i++ {
		variable, isVariable := parts[i-1].(*syntax.ParamExp)
		text, isText := parts[i].(*syntax.Lit)
		if !isVariable || !variable.Short || !isText || variable.Modifiers != nil {
			continue
		}
		modified := *variable
		rest := text.Value
		// The parser also leaves the subscript of $@[2,-1] there.
		if subscript, after, closes := strings.Cut(rest, "]"); closes && isArguments(variable) && rest[0] == '[' {
			modified.Index = &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: subscript[1:]}}}
			rest = after
		}
		modified.Modifiers, rest = cutModifiers(rest)
		if rest == text.Value {
			continue
		}
		if !isCopy {
			parts = slices.Clone(parts) // The tree is analysed again, and must not change.
			isCopy = true
		}
		parts[i-1] = &modified
		parts[i] = &syntax.Lit{Value: rest}
	}
	return parts
}

func isArguments(p *syntax.ParamExp) bool {
	return p.Param != nil && (p.Param.Value == "@" || p.Param.Value == "*")
}

// cutModifiers returns the modifiers that a text starts with, and the rest of it.
func cutModifiers(text string) (modifiers []*syntax.Lit, rest string) {
	for strings.HasPrefix(text, ":") {
		length := modifierLength(text[1:])
		if length == 0 {
			break
		}
		modifiers = append(modifiers, &syntax.Lit{Value: text[1 : 1+length]})
		text = text[1+length:]
	}
	return modifiers, text
}

func modifierLength(text string) int {
	if strings.IndexAny(text, "aAcehlPqQrtu") == 0 {
		return 1
	}
	if _, _, rest, isSubstitution := cutSubstitution(text); isSubstitution {
		return len(text) - len(rest)
	}
	return 0
}

// cutSubstitution reads s/old/new/ or gs/old/new/. Any character may take the place of the slash.
func cutSubstitution(text string) (old, replacement, rest string, ok bool) {
	text, ok = strings.CutPrefix(strings.TrimPrefix(text, "g"), "s")
	if !ok || text == "" {
		return "", "", "", false
	}
	delimiter := text[:1]
	old, rest, ok = strings.Cut(text[1:], delimiter)
	replacement, rest, _ = strings.Cut(rest, delimiter)
	return old, replacement, rest, ok
}

// modifyAll applies modifiers to each of some values.
func (a *analyzer) modifyAll(values []string, modifiers []*syntax.Lit, s *state) []string {
	for _, modifier := range modifiers {
		// After a modifier that ends in a colon, the parser runs past the closing brace.
		if strings.Contains(modifier.Value, "}") {
			a.noteError(errUnreadWord)
		}
		text := a.expandText(modifier.Value, s)
		values = transformAll(values, func(value string) string { return a.modify(value, text, s.dir) })
	}
	return values
}

func (a *analyzer) modify(value, modifier, dir string) string {
	a.spend(wordCost + len(value)*(1+len(modifier)))
	switch modifier {
	case "a":
		return a.clean(dir, value)
	case "A", "P":
		if name := a.clean(dir, value); !effect.HasMarks(name) {
			return a.Machine.Resolve(name)
		}
		return a.clean(dir, value)
	case "c", "Q":
		return value
	case "t":
		return value[strings.LastIndexByte(strings.TrimRight(value, "/"), '/')+1 : len(strings.TrimRight(value, "/"))]
	case "h":
		if effect.Known(path.Base(value)) {
			return head(value)
		}
	}
	if effect.HasMarks(value) {
		return effect.Unknown
	}
	return modifyText(value, modifier)
}

// head is path.Dir, but it leaves the path as it is written.
func head(name string) string {
	trimmed := strings.TrimRight(name, "/")
	folder := strings.TrimRight(trimmed[:strings.LastIndexByte(trimmed, '/')+1], "/")
	switch {
	case folder != "":
		return folder
	case strings.HasPrefix(name, "/"):
		return "/"
	}
	return "."
}

// modifyText applies a modifier that needs all of a value's text.
func modifyText(value, modifier string) string {
	switch modifier {
	case "r":
		return strings.TrimSuffix(value, path.Ext(value))
	case "e":
		return strings.TrimPrefix(path.Ext(value), ".")
	case "l":
		return strings.ToLower(value)
	case "u":
		return strings.ToUpper(value)
	case "q":
		return effect.Quote(value)
	}
	if old, replacement, _, ok := cutSubstitution(modifier); ok && old != "" && effect.Known(modifier) {
		replacement = strings.ReplaceAll(replacement, "&", old)
		if modifier[0] == 'g' {
			return strings.ReplaceAll(value, old, replacement)
		}
		return strings.Replace(value, old, replacement, 1)
	}
	return pathPart(value, modifier)
}

// pathPart knows h2 and t2, which keep that many names of a path.
func pathPart(value, modifier string) string {
	count, err := strconv.Atoi(strings.TrimLeft(modifier, "ht"))
	if err != nil || count < 1 {
		return effect.Unknown
	}
	names := strings.Split(value, "/")
	count = min(count, len(names))
	if modifier[0] == 'h' {
		return strings.Join(names[:count], "/")
	}
	return strings.Join(names[len(names)-count:], "/")
}
