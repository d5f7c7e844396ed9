package justfile

import (
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// scanner reads the words and strings of a justfile.
type scanner struct {
	*recipe.Run
	rest  string
	place recipe.Place
	// brackets counts those that are open. Inside them a line end is only a blank.
	brackets int
	// failed is set once the present item has something that cannot be read.
	failed bool
}

func (s *scanner) advance(size int) string {
	taken := s.rest[:size]
	s.rest = s.rest[size:]
	s.place.Line += strings.Count(taken, "\n")
	return taken
}

// restOfLine takes the rest of the line, and returns it without its end.
func (s *scanner) restOfLine() string {
	line, _, hasEnd := strings.Cut(s.rest, "\n")
	s.advance(len(line))
	if hasEnd {
		s.advance(1)
	}
	return line
}

// skipBlanks skips what only separates words.
func (s *scanner) skipBlanks() {
	for s.rest != "" {
		switch {
		case isBlank(s.rest[0]) || (s.rest[0] == '\n' && s.brackets > 0):
			s.advance(1)
		case strings.HasPrefix(s.rest, "\\\n"):
			s.advance(2)
		case s.rest[0] == '#':
			comment, _, _ := strings.Cut(s.rest, "\n")
			s.advance(len(comment))
		default:
			return
		}
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func (s *scanner) sees(text string) bool {
	s.skipBlanks()
	return strings.HasPrefix(s.rest, text)
}

func (s *scanner) atLineEnd() bool { return s.sees("\n") || s.rest == "" }

// accept takes a sign if it is next.
func (s *scanner) accept(sign string) bool {
	found := s.sees(sign)
	if found {
		s.advance(len(sign))
	}
	return found
}

func (s *scanner) expect(sign string) {
	found := s.accept(sign)
	s.failed = s.failed || !found
}

// nameLength returns the length of the name at the start of a text.
func nameLength(text string) int {
	for i := range len(text) {
		c := text[i]
		isLetter := (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
		mayFollow := (c >= '0' && c <= '9') || c == '-'
		if !isLetter && c != '_' && (i == 0 || !mayFollow) {
			return i
		}
	}
	return len(text)
}

func (s *scanner) nextName() string {
	s.skipBlanks()
	return s.rest[:nameLength(s.rest)]
}

func (s *scanner) name() string {
	name := s.advance(len(s.nextName()))
	s.failed = s.failed || name == ""
	return name
}

// namePath reads a name such as db::reset.
func (s *scanner) namePath() []string {
	names := []string{s.name()}
	for s.accept("::") {
		names = append(names, s.name())
	}
	return names
}

// list reads items with commas between them, up to a closing bracket. The opening one has been read.
func (s *scanner) list(closer string, item func()) {
	s.brackets++
	for !s.failed && !s.sees(closer) {
		item()
		if !s.accept(",") {
			break
		}
	}
	s.expect(closer)
	s.brackets--
}

func (s *scanner) seesString() bool { return s.sees(`"`) || s.sees("'") }

// quoted reads a string or a command in backticks, and returns what it stands for.
func (s *scanner) quoted() string {
	quote := s.rest[:1]
	if strings.HasPrefix(s.rest, quote+quote+quote) {
		quote = s.rest[:3]
	}
	hasEscapes := quote[0] == '"'
	end := len(quote)
	for end < len(s.rest) && !strings.HasPrefix(s.rest[end:], quote) {
		if hasEscapes && s.rest[end] == '\\' {
			end++
		}
		end++
	}
	s.Spend(end)
	if end >= len(s.rest) {
		s.failed = true
		return ""
	}
	text := s.advance(end + len(quote))[len(quote):end]
	if len(quote) > 1 {
		text = unindent(text)
	}
	if hasEscapes {
		return unescape(text)
	}
	return text
}

// unindent takes away the indentation that all lines of a text have, and its first line if that is empty.
func unindent(text string) string {
	lines := strings.SplitAfter(text, "\n")
	common := ""
	isFirst := true
	for _, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if isFirst {
			common = indentOf(line)
			isFirst = false
		}
		same := 0
		for same < len(common) && line[same] == common[same] {
			same++
		}
		common = common[:same]
	}
	for i, line := range lines {
		switch {
		case strings.TrimSpace(line) != "":
			lines[i] = line[len(common):]
		case i == 0 || i == len(lines)-1:
			lines[i] = ""
		default:
			lines[i] = "\n"
		}
	}
	return strings.Join(lines, "")
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func unescape(text string) string {
	var result strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		result.WriteString(before)
		if !found || after == "" {
			return result.String()
		}
		text = after[1:]
		switch after[0] {
		case 'n':
			result.WriteByte('\n')
		case 'r':
			result.WriteByte('\r')
		case 't':
			result.WriteByte('\t')
		case 'u':
			var digits string
			digits, text, _ = strings.Cut(strings.TrimPrefix(text, "{"), "}")
			code, _ := strconv.ParseInt(digits, 16, 32)
			result.WriteRune(rune(code))
		case '"', '\\':
			result.WriteByte(after[0])
		}
	}
}
