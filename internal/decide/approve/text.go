package approve

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file rules out the text on which the parser, Bash in its versions, and zsh disagree.

// maxLine bounds what is approved, which also bounds the depth of the walk.
const maxLine = 64 << 10

// plainText reports whether a line has no control characters, and breaks its lines only
// between words. Elsewhere a backslash can join two harmless pieces into $( or into the end
// of a here-document, and in a comment it joins nothing.
func plainText(source string) bool {
	if len(source) > maxLine || strings.ContainsFunc(source, isControl) {
		return false
	}
	for line := range strings.Lines(source) {
		before, isContinued := strings.CutSuffix(line, "\\\n")
		breaksBetweenWords := strings.HasSuffix(before, " ") && !strings.Contains(before, "#")
		if isContinued && !breaksBetweenWords {
			return false
		}
	}
	return !strings.Contains(source, "<<") || !strings.Contains(source, "\\\n")
}

// isControl reports whether a character is a control character other than a newline or a tab.
func isControl(c rune) bool {
	const del = 0x7f
	return (c < ' ' && c != '\n' && c != '\t') || c == del
}

// plainBraces reports whether a word's braces leave its other expansions as they are. They
// are expanded first, so $a{b,c} is $ab and $ac, and {Z..a} counts through a backquote.
func plainBraces(word *syntax.Word) bool {
	var braces, risky bool
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			braces = braces || strings.Contains(part.Value, "{")
			risky = risky || strings.ContainsAny(part.Value, "$~") || countsLetters(part.Value)
		case *syntax.ParamExp:
			risky = risky || part.Short
		}
	}
	return !braces || !risky
}

// endsVariables reports whether each $name among some parts ends with its name. To zsh, $f:h is
// the folder of f, and $f[1] its first letter.
func endsVariables(parts []syntax.WordPart) bool {
	const modifiers = "aAcefFghlpPqQrsStuwWx&"
	for i := 1; i < len(parts); i++ {
		variable, isVariable := parts[i-1].(*syntax.ParamExp)
		text, isText := parts[i].(*syntax.Lit)
		if !isVariable || !variable.Short || !isText {
			continue
		}
		afterColon, hasColon := strings.CutPrefix(text.Value, ":")
		modifies := hasColon && strings.IndexAny(afterColon, modifiers) == 0
		if modifies || strings.HasPrefix(text.Value, "[") {
			return false
		}
	}
	return true
}

// countsLetters reports whether text starts a range such as {a..z} from something other than a digit.
func countsLetters(text string) bool {
	for i := 2; i+1 < len(text); i++ {
		startsRange := text[i-2] == '{' && text[i:i+2] == ".."
		fromDigit := text[i-1] >= '0' && text[i-1] <= '9'
		if startsRange && !fromDigit {
			return true
		}
	}
	return false
}

// endsPlainly reports whether a here-document inside a substitution ends where it seems to.
// Bash also ends it at "EOF)", and Bash 3 ends the substitution at any stray parenthesis.
// text is the body and the closing line.
func endsPlainly(text, delimiter string) bool {
	delimiter = strings.Trim(delimiter, `'"\`)
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimLeft(line, "\t"), delimiter) && strings.Contains(line, ")") {
			return false
		}
		if !closesOnlyPlainly(line) {
			return false
		}
	}
	return !strings.ContainsAny(delimiter, `'"\`)
}

// closesOnlyPlainly reports whether each ) in a line has its own ( before it, with no quote or
// comment sign between them and no backslash nearby.
func closesOnlyPlainly(line string) bool {
	for {
		before, after, closes := strings.Cut(line, ")")
		if !closes {
			return true
		}
		at := strings.LastIndexAny(before, "('\"`#")
		if at < 0 || before[at] != '(' || strings.Contains(before, `\`) {
			return false
		}
		line = after
	}
}

// dependsOnShell reports whether text may be ~user or :~, whose place the analysis only
// guesses, or one of the things that zsh expands and bash does not: =name and **/.
func dependsOnShell(text string) bool {
	if len(text) < 2 {
		return false
	}
	namesUser := text[0] == '~' && text[1] != '/'
	namesCommand := text[0] == '=' && text[1] >= 'A'
	return namesUser || namesCommand || strings.Contains(text, ":~") || strings.Contains(text, "**/")
}
