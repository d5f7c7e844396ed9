package makefile

import "strings"

const blanks = " \t"

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func trimLeft(text string) string { return strings.TrimLeft(text, blanks) }

// cutWord returns the first word of a line, and what follows its blanks.
func cutWord(line string) (word, rest string) {
	end := strings.IndexAny(line, blanks)
	if end < 0 {
		return line, ""
	}
	return line[:end], trimLeft(line[end:])
}

// isEscaped reports whether an odd number of backslashes comes before an index.
func isEscaped(text string, index int) bool {
	return (index-len(strings.TrimRight(text[:index], `\`)))%2 == 1
}

// cutLine returns the first line of a text with its continuation lines, and the rest.
func cutLine(text string) (line, rest string) {
	for start := 0; ; {
		end := strings.IndexByte(text[start:], '\n')
		if end < 0 {
			return text, ""
		}
		end += start
		if !isEscaped(text, end) {
			return text[:end], text[end+1:]
		}
		start = end + 1
	}
}

// joinLines writes one space for each continuation and the blanks around it.
func joinLines(line string) string {
	if !strings.Contains(line, "\\\n") {
		return line
	}
	joined := make([]byte, 0, len(line))
	for {
		before, after, found := strings.Cut(line, "\\\n")
		if !found {
			return string(append(joined, line...))
		}
		joined = append(joined, before...)
		for len(joined) > 0 && strings.IndexByte(blanks, joined[len(joined)-1]) >= 0 {
			joined = joined[:len(joined)-1]
		}
		joined = append(joined, ' ')
		line = trimLeft(after)
	}
}

// closerOf returns the bracket that closes one, or 0 for any other character.
func closerOf(opener byte) byte {
	switch opener {
	case '(':
		return ')'
	case '{':
		return '}'
	}
	return 0
}

// referenceEnd returns the index after the reference whose $ is at an index.
func referenceEnd(text string, dollar int) int {
	if dollar+1 == len(text) {
		return len(text)
	}
	opener := text[dollar+1]
	closer := closerOf(opener)
	if closer == 0 {
		return dollar + 2
	}
	depth := 0
	for i := dollar + 1; i < len(text); i++ {
		switch text[i] {
		case opener:
			depth++
		case closer:
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(text)
}

// indexOutside returns the index of the first c that is neither in a reference nor escaped, or -1.
func indexOutside(text string, c byte) int {
	if strings.IndexByte(text, c) < 0 {
		return -1
	}
	for i := 0; i < len(text); i++ {
		if text[i] == '$' {
			i = referenceEnd(text, i) - 1
		} else if text[i] == c && !isEscaped(text, i) {
			return i
		}
	}
	return -1
}

// cutOutside is strings.Cut at [indexOutside].
func cutOutside(text string, c byte) (before, after string, found bool) {
	if i := indexOutside(text, c); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, "", false
}

func withoutComment(line string) string {
	line, _, _ = cutOutside(line, '#')
	return strings.ReplaceAll(line, `\#`, "#")
}

// splitArguments splits at the commas outside brackets of one kind. The last of most parts takes the rest.
func splitArguments(text string, opener byte, most int) []string {
	parts := make([]string, 0, 3)
	closer := closerOf(opener)
	depth := 0
	start := 0
	for i := 0; i < len(text) && len(parts)+1 != most; i++ {
		switch {
		case text[i] == opener:
			depth++
		case text[i] == closer:
			depth--
		case text[i] == ',' && depth <= 0:
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}

// pattern is a word in which one % may stand for any text.
type pattern struct {
	prefix, suffix string
	hasStem        bool
}

func parsePattern(word string) pattern {
	for i := range len(word) {
		if word[i] == '%' && !isEscaped(word, i) {
			return pattern{prefix: strings.ReplaceAll(word[:i], `\%`, "%"), suffix: word[i+1:], hasStem: true}
		}
	}
	return pattern{prefix: strings.ReplaceAll(word, `\%`, "%")}
}

func (p pattern) match(word string) (stem string, matches bool) {
	if !p.hasStem {
		return "", word == p.prefix
	}
	rest, hasPrefix := strings.CutPrefix(word, p.prefix)
	stem, hasSuffix := strings.CutSuffix(rest, p.suffix)
	return stem, hasPrefix && hasSuffix
}

func (p pattern) fill(stem string) string {
	if !p.hasStem {
		return p.prefix
	}
	return p.prefix + stem + p.suffix
}

func (p pattern) matchesAnything() bool { return p == pattern{hasStem: true} }

// cleanName returns the name of a file as make keeps it: without a leading "./", or escapes.
func cleanName(name string) string {
	for len(name) > 2 && strings.HasPrefix(name, "./") {
		name = strings.TrimLeft(name[2:], "/")
	}
	return strings.ReplaceAll(name, `\:`, ":")
}
