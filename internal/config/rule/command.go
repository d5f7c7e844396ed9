package rule

import (
	"strings"

	"github.com/guardrail/guardrail/internal/base/glob"
)

// CommandKind is how a Bash specifier matches.
type CommandKind uint8

// The kinds of Bash specifier.
const (
	Exact    CommandKind = iota // the same text
	Prefix                      // "text:*": the text, alone or followed by a blank
	Wildcard                    // * spans anything, and \* is a star
)

// Command is a Bash specifier.
type Command struct {
	Kind CommandKind
	Text string // without the final :*; unless exact, with runs of blanks as one space
}

// Command reads the rule's specifier as a command pattern.
func (r *Rule) Command() Command { return ParseCommand(r.Spec) }

// ParseCommand reads a Bash specifier.
func ParseCommand(spec string) Command {
	if prefix, ok := strings.CutSuffix(spec, ":*"); ok {
		return Command{Kind: Prefix, Text: Collapse(prefix)}
	}
	if _, _, wild := glob.CutStar(spec); wild {
		return Command{Kind: Wildcard, Text: Collapse(strings.TrimSpace(spec))}
	}
	return Command{Kind: Exact, Text: spec}
}

// Matches reports whether the pattern covers the text of a command.
func (c Command) Matches(text string) bool { return c.matches(text, Collapse(text)) }

func (c Command) matches(text, collapsed string) bool {
	switch c.Kind {
	case Prefix:
		rest, ok := strings.CutPrefix(collapsed, c.Text)
		return ok && c.Text != "" && (rest == "" || rest[0] == ' ')
	case Wildcard:
		// When the only wildcard is a final " *", the text before it matches alone too.
		head, rest, _ := glob.CutStar(c.Text)
		if bare, ok := strings.CutSuffix(head, " "); ok && rest == "" && bare == collapsed {
			return true
		}
		return glob.Escaped(c.Text, collapsed)
	default:
		return text == c.Text
	}
}

// Head returns the whole words that every matching command starts with.
func (c Command) Head() string {
	if c.Kind != Wildcard {
		return Collapse(c.Text)
	}
	head, _, _ := glob.CutStar(c.Text)
	return head[:max(0, strings.LastIndexByte(head, ' '))]
}

// Collapse turns each run of spaces and tabs into one space.
func Collapse(text string) string {
	if !strings.Contains(text, "  ") && !strings.Contains(text, "\t") {
		return text
	}
	collapsed := make([]byte, 0, len(text))
	for i := range len(text) {
		c := text[i]
		if c != ' ' && c != '\t' {
			collapsed = append(collapsed, c)
		} else if i == 0 || collapsed[len(collapsed)-1] != ' ' {
			collapsed = append(collapsed, ' ')
		}
	}
	return string(collapsed)
}

// keyWords bounds the leading words by which command rules are indexed.
const keyWords = 4

// commandIndex finds Bash rules by their leading words.
type commandIndex struct {
	rules    []*Rule
	patterns []Command
	index    Index
	joins    bool // a pattern holds an operator
}

func newCommandIndex(rules []*Rule) *commandIndex {
	x := &commandIndex{rules: rules, patterns: make([]Command, len(rules))}
	for i, r := range rules {
		x.patterns[i] = r.Command()
		x.joins = x.joins || hasOperator(r.Spec)
	}
	x.index = NewIndex(len(rules), func(i int) string { return leadingWords(x.patterns[i].Head()) })
	return x
}

// leadingWords returns the words of a text that are its key in the index.
func leadingWords(text string) string {
	end := 0
	for range keyWords {
		end = wordEnd(text, end)
	}
	return text[:end]
}

func hasOperator(spec string) bool {
	return strings.Contains(spec, "|") || strings.Contains(spec, "&") || strings.Contains(spec, ";")
}

// match tries the rules whose key is no word of the text, then its first word, and so on.
func (x *commandIndex) match(text string) []*Rule {
	if len(x.rules) == 0 {
		return nil
	}
	var found []*Rule
	collapsed := Collapse(text)
	end := 0
	for range keyWords + 1 {
		for i := range x.index.Lookup(collapsed[:end]) {
			if x.patterns[i].matches(text, collapsed) {
				found = append(found, x.rules[i])
			}
		}
		if end == len(collapsed) {
			break
		}
		end = wordEnd(collapsed, end)
	}
	return found
}

// wordEnd returns the end of the word that follows the one ending at end.
func wordEnd(text string, end int) int {
	if end < len(text) {
		if i := strings.IndexByte(text[end+1:], ' '); i >= 0 {
			return end + 1 + i
		}
	}
	return len(text)
}
