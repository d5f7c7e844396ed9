package makefile

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// textFunction runs a function that changes text, and keeps the unknown pieces in it.
func (m *maker) textFunction(name string, arguments []string) string {
	first := arguments[0]
	switch name {
	case "subst":
		return m.subst(first, arguments[1], arguments[2])
	case "patsubst":
		return m.patsubst(first, arguments[1], arguments[2])
	case "strip":
		return m.mapWords(first, func(word string) string { return word })
	case "filter", "filter-out":
		return m.filter(first, arguments[1], name == "filter")
	case "sort":
		words := m.words(first)
		slices.Sort(words)
		return strings.Join(slices.Compact(words), " ")
	case "dir":
		return m.mapWords(first, dirOf)
	case "notdir":
		return m.mapWords(first, func(word string) string { return word[strings.LastIndexByte(word, '/')+1:] })
	case "suffix":
		return m.mapWords(first, path.Ext)
	case "basename":
		return m.mapWords(first, func(word string) string { return strings.TrimSuffix(word, path.Ext(word)) })
	case "addprefix":
		return m.mapWords(arguments[1], func(word string) string { return first + word })
	case "addsuffix":
		return m.mapWords(arguments[1], func(word string) string { return word + first })
	case "join":
		return joinPairs(m.words(first), m.words(arguments[1]))
	case "firstword", "lastword":
		return endWord(m.words(first), name == "firstword")
	}
	if slices.ContainsFunc(arguments, effect.HasMarks) {
		return effect.Unknown
	}
	return m.exactFunction(name, arguments)
}

// exactFunction runs a function that needs all of its arguments to be known.
func (m *maker) exactFunction(name string, arguments []string) string {
	switch name {
	case "findstring":
		if strings.Contains(arguments[1], arguments[0]) {
			return arguments[0]
		}
		return ""
	case "words":
		return strconv.Itoa(len(m.words(arguments[0])))
	case "word":
		return wordRange(arguments[0], arguments[0], m.words(arguments[1]))
	case "wordlist":
		return wordRange(arguments[0], arguments[1], m.words(arguments[2]))
	}
	return effect.Unknown
}

func (m *maker) words(text string) []string {
	words := strings.Fields(text)
	m.Spend(recipe.ItemCost * len(words))
	return words
}

// mapWords changes each word of a text. Those that become empty are left out.
func (m *maker) mapWords(text string, change func(word string) string) string {
	var result strings.Builder
	for word := range strings.FieldsSeq(text) {
		word = change(word)
		if !m.Spend(recipe.ItemCost + len(word)) {
			break
		}
		if result.Len() > 0 && word != "" {
			result.WriteByte(' ')
		}
		result.WriteString(word)
	}
	return result.String()
}

func (m *maker) subst(from, to, text string) string {
	if from == "" {
		return text + to
	}
	if !m.Spend(strings.Count(text, from) * len(to)) {
		return ""
	}
	return strings.ReplaceAll(text, from, to)
}

func (m *maker) patsubst(from, to, text string) string {
	old := parsePattern(from)
	replacement := parsePattern(to)
	return m.mapWords(text, func(word string) string {
		stem, matches := old.match(word)
		switch {
		case !matches:
			return word
		case !old.hasStem:
			return to
		}
		return replacement.fill(stem)
	})
}

func (m *maker) filter(wanted, text string, keep bool) string {
	var patterns []pattern
	var names []string
	for _, word := range m.words(wanted) {
		if p := parsePattern(word); p.hasStem {
			patterns = append(patterns, p)
		} else {
			names = append(names, p.prefix)
		}
	}
	slices.Sort(names)
	isKnown := effect.Known(wanted)
	return m.mapWords(text, func(word string) string {
		m.Spend(len(patterns))
		_, matches := slices.BinarySearch(names, word)
		for i := 0; !matches && i < len(patterns); i++ {
			_, matches = patterns[i].match(word)
		}
		switch {
		case matches == keep:
			return word
		case keep && (!isKnown || !effect.Known(word)):
			return effect.Unknown
		}
		return ""
	})
}

// dirOf returns the folder of a name, with its slash.
func dirOf(name string) string {
	dir, file := path.Split(name)
	switch {
	case dir != "":
		return dir
	case !effect.Known(file):
		return effect.Unknown + "/"
	}
	return "./"
}

func joinPairs(left, right []string) string {
	for i, word := range right {
		if i < len(left) {
			left[i] += word
		} else {
			left = append(left, word)
		}
	}
	return strings.Join(left, " ")
}

func endWord(words []string, first bool) string {
	switch {
	case len(words) == 0:
		return ""
	case first:
		return words[0]
	}
	return words[len(words)-1]
}

// wordRange returns the words from one number to another, counted from 1.
func wordRange(from, to string, words []string) string {
	first, _ := strconv.Atoi(strings.TrimSpace(from))
	last, _ := strconv.Atoi(strings.TrimSpace(to))
	last = min(last, len(words))
	if first < 1 || first > last {
		return ""
	}
	return strings.Join(words[first-1:last], " ")
}
