package inlinecode

import (
	"strings"

	"github.com/guardrail/guardrail/internal/catalog/program"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	stringToken
	commandToken // a string that the language runs, as in backticks
	regexpToken
	symbolToken
)

type token struct {
	kind  tokenKind
	value string
	// inserted is the code that a string interpolates, with a line for each piece.
	inserted string
}

// is reports whether the token is one of some symbols.
func (t token) is(symbols string) bool {
	return t.kind == symbolToken && strings.Contains(symbols, t.value)
}

// lexer cuts code into names, strings and single symbols, and drops comments.
type lexer struct {
	language program.Language
	rest     string
	unknown  string
	last     token    // the token that was read last
	peeked   bool     // next has not returned it yet
	inserted []string // the code in the string that is being read
}

func (l *lexer) peek() token {
	if !l.peeked {
		l.last = l.read()
		l.peeked = true
	}
	return l.last
}

func (l *lexer) next() token {
	t := l.peek()
	l.peeked = false
	return t
}

func (l *lexer) read() token {
	l.skipComments()
	switch {
	case l.rest == "":
		return token{kind: endToken}
	case l.atRegexp():
		l.quoted("/", false) // Quotes inside it open no string.
		return token{kind: regexpToken}
	}
	return l.word()
}

// skipComments skips blanks and comments, but no end of a line.
func (l *lexer) skipComments() {
	isJavaScript := l.language == program.JavaScript
	lineComment := "#"
	if isJavaScript {
		lineComment = "//"
	}
	for {
		l.rest = strings.TrimLeft(l.rest, " \t\r")
		switch {
		case isJavaScript && strings.HasPrefix(l.rest, "/*"):
			_, l.rest, _ = strings.Cut(l.rest[2:], "*/")
		case strings.HasPrefix(l.rest, lineComment):
			line, _, _ := strings.Cut(l.rest, "\n")
			l.rest = l.rest[len(line):]
		default:
			return
		}
	}
}

// atRegexp reports whether a slash comes next where it cannot be a division.
func (l *lexer) atRegexp() bool {
	if l.rest[0] != '/' || l.language == program.Python {
		return false
	}
	return l.last.kind == endToken || l.last.is("(,=!~&|{};\n") || l.last.value == "if"
}

func isNameCharacter(c rune) bool {
	isDigit := c >= '0' && c <= '9'
	isLower := c >= 'a' && c <= 'z'
	isUpper := c >= 'A' && c <= 'Z'
	isSign := c == '_' || c == '$'
	return isDigit || isLower || isUpper || isSign
}

func startsWithAny(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[0]) >= 0
}

// word reads a name, a string or a symbol.
func (l *lexer) word() token {
	after := strings.TrimLeftFunc(l.rest, isNameCharacter)
	word := l.rest[:len(l.rest)-len(after)]
	if t, ok := l.quoteLike(word, after); ok {
		return t
	}
	// Only in Python may a word come right before a string: f"…", rb'…'.
	isPrefix := l.language == program.Python && len(word) <= 2
	if startsWithAny(after, "'\"`") && (word == "" || isPrefix) {
		l.rest = after
		return l.literal(word)
	}
	if word != "" {
		l.rest = after
		return token{kind: nameToken, value: word}
	}
	l.rest = after[1:]
	return token{kind: symbolToken, value: after[:1]}
}

// quoteLike reads the operators that bring their own quotes: qx{…}, %x(…), s/…/…/ and $`…`.
func (l *lexer) quoteLike(word, after string) (token, bool) {
	if l.language == program.JavaScript && word == "$" && strings.HasPrefix(after, "`") {
		l.rest = after
		return token{kind: commandToken, value: l.quoted("`", true)}, true
	}
	if l.language != program.Ruby {
		return token{}, false
	}
	runsCommand := word == "qx" || strings.HasPrefix(l.rest, "%x")
	if runsCommand && startsWithAny(l.rest[2:], "({[/") {
		l.rest = l.rest[2:]
		return token{kind: commandToken, value: l.quoted(closerOf(l.rest[:1]), true)}, true
	}
	takesPattern := word == "m" || word == "s" || word == "tr"
	if takesPattern && startsWithAny(after, "/{#") {
		l.skipPattern(after, word != "m")
		return token{kind: regexpToken}, true
	}
	return token{}, false
}

func closerOf(opener string) string {
	switch opener {
	case "(":
		return ")"
	case "{":
		return "}"
	case "[":
		return "]"
	}
	return opener
}

// skipPattern skips the /pattern/ at the start of text, and the replacement that may follow.
func (l *lexer) skipPattern(text string, hasReplacement bool) {
	closer := closerOf(text[:1])
	l.rest = text
	l.quoted(closer, false)
	if hasReplacement && closer != "}" && l.rest != "" {
		// The replacement shares a delimiter with the pattern, so step back to it.
		l.rest = text[len(text)-len(l.rest)-1:]
		l.quoted(closer, false)
	}
}

// literal reads a string. Its prefix, which may be empty, has been read.
func (l *lexer) literal(prefix string) token {
	quote := l.rest[:1]
	if triple := strings.Repeat(quote, 3); l.language == program.Python && strings.HasPrefix(l.rest, triple) {
		quote = triple
	}
	isRuby := l.language == program.Ruby
	interpolates := quote == "`" || strings.ContainsAny(prefix, "fF") || (isRuby && quote == `"`)
	l.inserted = l.inserted[:0]
	t := token{kind: stringToken, value: l.quoted(quote, interpolates)}
	t.inserted = strings.Join(l.inserted, "\n")
	if isRuby && quote == "`" {
		t.kind = commandToken
	}
	return t
}

// quoted reads a string that ends at closer. Its opener has the same length.
func (l *lexer) quoted(closer string, interpolates bool) string {
	var value strings.Builder
	rest := l.rest[len(closer):]
	for rest != "" && !strings.HasPrefix(rest, closer) {
		switch {
		case strings.HasPrefix(rest, `\n`):
			value.WriteByte('\n')
			rest = rest[2:]
		case rest[0] == '\\' && len(rest) > 1:
			value.WriteByte(rest[1])
			rest = rest[2:]
		case interpolates && l.startsInterpolation(rest):
			var code string
			code, rest, _ = strings.Cut(rest, "}")
			l.inserted = append(l.inserted, code[strings.IndexByte(code, '{')+1:])
			isHome := strings.HasSuffix(code, "env.HOME") || strings.HasSuffix(code, "homedir()")
			if isHome && value.Len() == 0 {
				value.WriteString("~")
			} else {
				value.WriteString(l.unknown)
			}
		default:
			value.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	l.rest = strings.TrimPrefix(rest, closer)
	return value.String()
}

func (l *lexer) startsInterpolation(text string) bool {
	if l.language == program.Python && text[0] == '{' {
		return true
	}
	return strings.HasPrefix(text, "${") || strings.HasPrefix(text, "#{")
}
