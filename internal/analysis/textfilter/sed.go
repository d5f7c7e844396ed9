package textfilter

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
)

// sedCommand is one of s, p, d, q and {.
type sedCommand struct {
	letter   byte
	from, to *address
	negated  bool
	inRange  bool
	// blockEnd is the place of the first command after a block.
	blockEnd int

	pattern     *regexp.Regexp
	replacement string
	flags       string
}

// address is a regular expression, or a line. Line 0 is the last.
type address struct {
	pattern *regexp.Regexp
	line    int
}

func sed(run *effect.Run, text string) string {
	script, isKnown := code(run)
	if !isKnown {
		return text
	}
	return runScript(sedParser{rest: script, extended: run.Has("-E")}, run.Has("-n"), text)
}

// perl knows the lines of Perl that sed could run: substitutions, and "print if /pattern/".
func perl(run *effect.Run, text string) string {
	script, isKnown := code(run)
	if pattern, isSearch := strings.CutPrefix(script, "print if "); isSearch {
		script = strings.TrimRight(pattern, "; ") + "p"
	}
	if !isKnown || !glob.Any("s* /*", script) {
		return text
	}
	script = regexp.MustCompile(`\$(\d)`).ReplaceAllString(script, `\$1`)
	return runScript(sedParser{rest: script, extended: true}, !run.Has("-p"), text)
}

func runScript(p sedParser, isQuiet bool, text string) string {
	commands := p.parse()
	if p.failed {
		return text
	}
	lines := linesOf(text)
	var printed []string
	for i, line := range lines {
		own, ending := runSed(commands, &line, i+1, i == len(lines)-1)
		printed = append(printed, own...)
		if ending != 'd' && !isQuiet {
			printed = append(printed, line)
		}
		if ending == 'q' {
			break
		}
	}
	return textOf(printed)
}

// runSed runs the commands on one line. It returns what they print, and the d or q that has ended them.
func runSed(commands []sedCommand, line *string, number int, isLast bool) (printed []string, ending byte) {
	for i := 0; i < len(commands); i++ {
		c := &commands[i]
		applies := c.selects(*line, number, isLast) != c.negated
		switch {
		case !applies:
			i = max(i, c.blockEnd-1)
		case c.letter == 'd' || c.letter == 'q':
			return printed, c.letter
		case c.letter == 'p':
			printed = append(printed, *line)
		case c.letter == 's' && finds(c.pattern, *line):
			*line = c.substitute(*line)
			if strings.Contains(c.flags, "p") {
				printed = append(printed, *line)
			}
		}
	}
	return printed, 0
}

func (c *sedCommand) selects(line string, number int, isLast bool) bool {
	matches := func(a *address) bool {
		if a.pattern != nil {
			return finds(a.pattern, line)
		}
		return a.line == number || (a.line == 0 && isLast)
	}
	switch {
	case c.from == nil:
		return true
	case c.inRange:
		c.inRange = !matches(c.to)
		return true
	case !matches(c.from):
		return false
	}
	c.inRange = c.to != nil && (c.to.line == 0 || c.to.line > number)
	return true
}

func (c *sedCommand) substitute(line string) string {
	const maxLine = 64 << 10
	if len(line)*(1+len(c.replacement)) > maxLine*16 {
		return line
	}
	if strings.Contains(c.flags, "g") {
		return c.pattern.ReplaceAllString(line, c.replacement)
	}
	match := c.pattern.FindStringSubmatchIndex(line)
	if match == nil {
		return line
	}
	return line[:match[0]] + string(c.pattern.ExpandString(nil, c.replacement, line, match)) + line[match[1]:]
}

type sedParser struct {
	rest     string
	extended bool
	failed   bool // it has met what it cannot follow
}

// take reads the run of some characters that comes next.
func (p *sedParser) take(characters string) string {
	rest := strings.TrimLeft(p.rest, characters)
	taken := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return taken
}

func (p *sedParser) parse() (commands []sedCommand) {
	const maxCommands = 64
	var blocks []int
	for p.take(" \t\n;"); p.rest != "" && !p.failed; p.take(" \t\n;") {
		c := sedCommand{from: p.address()}
		if p.take(",") != "" {
			c.to = p.address()
		}
		c.negated = strings.Contains(p.take(" !"), "!")
		if p.rest == "" || len(commands) == maxCommands {
			p.failed = true
			break
		}
		c.letter = p.rest[0]
		p.rest = p.rest[1:]
		switch {
		case c.letter == 's':
			p.substitution(&c)
		case c.letter == '{':
			blocks = append(blocks, len(commands))
		case c.letter == '}' && len(blocks) > 0:
			commands[blocks[len(blocks)-1]].blockEnd = len(commands)
			blocks = blocks[:len(blocks)-1]
		case !strings.ContainsRune("pdq", rune(c.letter)):
			p.failed = true
		}
		commands = append(commands, c)
	}
	return commands
}

func (p *sedParser) address() *address {
	if digits := p.take("0123456789$"); digits != "" {
		line, _ := strconv.Atoi(digits)
		return &address{line: line}
	}
	rest, isPattern := strings.CutPrefix(p.rest, "/")
	if !isPattern {
		return nil
	}
	p.rest = rest
	pattern := p.delimited('/')
	return &address{pattern: p.compile(pattern, p.take("I") != "")}
}

func (p *sedParser) compile(pattern string, anyCase bool) *regexp.Regexp {
	compiled := compile(pattern, p.extended, anyCase)
	p.failed = p.failed || compiled == nil || pattern == ""
	return compiled
}

// delimited reads up to a delimiter, and drops the backslash before one that is text.
func (p *sedParser) delimited(delimiter byte) string {
	var text strings.Builder
	for i := 0; i < len(p.rest); i++ {
		c := p.rest[i]
		if c == delimiter {
			p.rest = p.rest[i+1:]
			return text.String()
		}
		if c == '\\' && i+1 < len(p.rest) {
			i++
			if p.rest[i] != delimiter {
				text.WriteByte(c)
			}
		}
		text.WriteByte(p.rest[i])
	}
	p.failed = true
	return ""
}

func (p *sedParser) substitution(c *sedCommand) {
	if p.rest == "" {
		p.failed = true
		return
	}
	delimiter := p.rest[0]
	p.rest = p.rest[1:]
	pattern := p.delimited(delimiter)
	c.replacement = templateOf(p.delimited(delimiter))
	c.flags = p.take("gpiI")
	c.pattern = p.compile(pattern, strings.ContainsAny(c.flags, "iI"))
}

// templateOf writes a replacement of sed or awk as Go does.
func templateOf(replacement string) string {
	swaps := []string{"$", "$$", `\&`, "&", "&", "${0}", `\n`, "\n", `\\`, `\`}
	for _, digit := range "123456789" {
		swaps = append(swaps, `\`+string(digit), "${"+string(digit)+"}")
	}
	return strings.NewReplacer(swaps...).Replace(replacement)
}
