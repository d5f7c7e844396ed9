package template

import (
	"strconv"
	"strings"
)

type kind uint8

const (
	ignored kind = iota
	plain
	output
	assignment
	condition
	loop
	otherwise // else, with or without a condition
	end
	verbatim // Jinja's raw
)

// tag is a piece of a template.
type tag struct {
	kind kind
	// text is that of a plain piece, or else the name that the tag sets.
	text   string
	tokens []string
}

const blanks = " \t\r\n"

func (lang language) split(text string) (tags []tag) {
	for {
		before, opener, after := lang.cutOpener(text)
		inside, rest, isClosed := cutTag(opener, after)
		if opener == "" || !isClosed {
			return append(tags, tag{kind: plain, text: text})
		}
		if strings.HasPrefix(inside, "-") {
			before = strings.TrimRight(before, blanks)
			inside = inside[1:]
		}
		if strings.HasSuffix(inside, "-") {
			rest = strings.TrimLeft(rest, blanks)
			inside = inside[:len(inside)-1]
		}
		next := lang.classify(opener, tokenize(inside))
		if next.kind == verbatim {
			length := max(0, strings.LastIndex(rest[:max(0, strings.Index(rest, "endraw"))], "{%"))
			next = tag{kind: plain, text: rest[:length]}
			rest = rest[length:]
		}
		tags = append(tags, tag{kind: plain, text: before}, next)
		text = rest
	}
}

func (lang language) cutOpener(text string) (before, opener, after string) {
	for i := range len(text) {
		for _, opener := range lang.openers {
			if strings.HasPrefix(text[i:], opener) {
				return text[:i], opener, text[i+len(opener):]
			}
		}
	}
	return text, "", ""
}

// cutTag cuts a text at the end of the tag that it starts in. A string may hold the closing signs.
func cutTag(opener, text string) (inside, rest string, isClosed bool) {
	closer := "}}"
	switch {
	case opener == "{#":
		return strings.Cut(text, "#}")
	case strings.HasPrefix(strings.TrimLeft(text, "- "), "/*"):
		return strings.Cut(text, closer)
	case opener == "{%":
		closer = "%}"
	}
	for i := 0; i < len(text); i += max(1, stringLength(text[i:])) {
		if strings.HasPrefix(text[i:], closer) {
			return text[:i], text[i+len(closer):], true
		}
	}
	return "", "", false
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// stringLength returns the length of the quoted string that a text starts with, or 0.
func stringLength(text string) int {
	if !isQuote(text[0]) {
		return 0
	}
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return i + 1
		}
		if text[i] == '\\' && text[0] == '"' {
			i++
		}
	}
	return len(text)
}

func unquote(token string) string {
	if text, err := strconv.Unquote(token); err == nil {
		return text
	}
	return strings.TrimSuffix(token[1:], token[:1])
}

// tokenize splits an expression into strings, names with their dots, and signs.
func tokenize(text string) (tokens []string) {
	for {
		text = strings.TrimLeft(text, blanks)
		if text == "" {
			return tokens
		}
		length := max(1, stringLength(text), len(text)-len(strings.TrimLeftFunc(text, isInName)))
		if strings.IndexByte("=!:<>", text[0]) >= 0 && strings.HasPrefix(text[1:], "=") {
			length = 2
		}
		tokens = append(tokens, text[:length])
		text = text[length:]
	}
}

func isInName(c rune) bool {
	isLetter := (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
	isDigit := c >= '0' && c <= '9'
	return isLetter || isDigit || strings.ContainsRune("_.$", c)
}

// branchesOf splits the block that some tags start with at each else, and returns the tags after its end.
func branchesOf(tags []tag) (branches [][]tag, rest []tag) {
	depth := 0
	start := 0
	for i, each := range tags {
		switch each.kind {
		case condition, loop:
			depth++
		case otherwise:
			if depth == 1 {
				branches = append(branches, tags[start:i])
				start = i
			}
		case end:
			depth--
			if depth == 0 {
				return append(branches, tags[start:i]), tags[i+1:]
			}
		}
	}
	return append(branches, tags[start:]), nil
}

// cursor reads the tokens of an expression.
type cursor struct {
	*renderer
	tokens []string
	depth  int
}

func (c *cursor) peek() string {
	if len(c.tokens) == 0 {
		return ""
	}
	return c.tokens[0]
}

func (c *cursor) next() string {
	token := c.peek()
	c.tokens = c.tokens[min(1, len(c.tokens)):]
	return token
}

func (c *cursor) accept(token string) bool {
	if c.peek() != token {
		return false
	}
	c.next()
	return true
}
