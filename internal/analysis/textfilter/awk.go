package textfilter

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// awkProgram knows the programs that people write on one line: conditions on fields, and actions that
// assign to a field, substitute and print. Any other condition is taken to hold.
type awkProgram struct {
	separator *regexp.Regexp // nil for blanks
	rules     [][]string     // each has a condition and an action, after the whole match

	tests, steps, hidden, references *regexp.Regexp
}

func awk(run *effect.Run, text string) string {
	source, isKnown := code(run)
	if !isKnown {
		return text
	}
	p := newAwkProgram(run, source)
	var printed []string
	for i, line := range linesOf(text) {
		record := p.split(line)
		for _, rule := range p.rules {
			if p.holds(strings.TrimSpace(rule[1]), record, i+1) {
				printed = append(printed, p.act(rule[2], &record)...)
			}
		}
	}
	return textOf(printed)
}

func newAwkProgram(run *effect.Run, source string) *awkProgram {
	const (
		quoted  = `"(?:[^"\\]|\\.)*"`
		pattern = `/(?:[^/\\]|\\.)*/`
		// The groups are a negation, a subject, an operator and an operand.
		test = `^(!?)\s*(?:(\$\d+|NR)\s*(!?~|[=!]=|<=?|>=?)\s*)?(` + pattern + `|` + quoted + `|\d+)$`
		// Groups 1 and 2 are a field and its mask.
		assignment = `\$(\d+)\s*=\s*(` + quoted + `|substr\([^;}]*)`
		// Groups 3 to 6 are the g of gsub, a pattern, a replacement and a field.
		substitution = `(g?)sub\((` + pattern + `),\s*(` + quoted + `)(?:,\s*\$(\d+))?\)`
		// Group 7 is the arguments.
		printing = `\bprintf?\b((?:` + quoted + `|[^;}\n"])*)`
	)
	p := &awkProgram{
		tests: regexp.MustCompile(test),
		steps: regexp.MustCompile(assignment + "|" + substitution + "|" + printing),
		// What only measures, tests or shortens a field does not print it.
		hidden: regexp.MustCompile(quoted + `|length\([^)]*\)|substr\(\$\d+,\s*[01],\s*1?\d\)|` +
			`substr\(\$\d+,\s*length[^)]*\)[^)]*\)|\$\d+\s*(?:[=!]=|!?~|\?)`),
		references: regexp.MustCompile(`\$(\d+|\w+|\()|\b[a-z_]\w*\b[^(]`),
	}
	separator, _ := run.Value("-F")
	if set := regexp.MustCompile(`\bFS\s*=\s*(?:OFS\s*=\s*)?"(.*?)"`).FindStringSubmatch(source); set != nil {
		separator = set[1]
	}
	if len(separator) == 1 {
		separator = regexp.QuoteMeta(separator)
	}
	if strings.TrimSpace(separator) != "" {
		p.separator = compile(separator, true, false)
	}
	block := `\{(?:` + quoted + `|[^{}"]|\{[^{}]*\})*\}`
	p.rules = regexp.MustCompile(`((?:`+pattern+`|`+quoted+`|[^{};\n])*)(`+block+`)?`).FindAllStringSubmatch(source, -1)
	for _, rule := range p.rules {
		if strings.TrimSpace(rule[0]) == "" {
			rule[1] = "BEGIN"
		}
	}
	return p
}

// split returns a line, and then its fields.
func (p *awkProgram) split(line string) []string {
	if p.separator == nil {
		return append([]string{line}, strings.Fields(line)...)
	}
	return append([]string{line}, p.separator.Split(line, -1)...)
}

func field(record []string, number string) string {
	i, err := strconv.Atoi(number)
	switch {
	case number == "NF":
		return record[len(record)-1]
	case err != nil:
		return record[0]
	case i < len(record):
		return record[i]
	}
	return ""
}

func (p *awkProgram) holds(condition string, record []string, number int) bool {
	if condition == "BEGIN" {
		return false
	}
	for alternative := range strings.SplitSeq(condition, "||") {
		all := true
		for test := range strings.SplitSeq(alternative, "&&") {
			all = all && p.passes(strings.TrimSpace(test), record, number)
		}
		if all {
			return true
		}
	}
	return false
}

func (p *awkProgram) passes(test string, record []string, number int) bool {
	parts := p.tests.FindStringSubmatch(test)
	if parts == nil || strings.Contains(record[0], AnyLine) {
		return true
	}
	subject := field(record, strings.TrimPrefix(parts[2], "$"))
	operator := parts[3]
	operand := parts[4]
	isNegated := (parts[1] != "") != strings.HasPrefix(operator, "!")
	limit, err := strconv.Atoi(operand)
	switch {
	case err == nil && parts[2] == "NR":
		isAbove := number > limit && strings.Contains(operator, ">")
		isBelow := number < limit && strings.Contains(operator, "<")
		isEqual := number == limit && strings.Contains(operator, "=")
		return (isAbove || isBelow || isEqual) != isNegated
	case err == nil:
		return true
	case strings.HasSuffix(operator, "="):
		return (subject == unquoted(operand)) != isNegated
	}
	expression := compile(unquoted(operand), true, false)
	return expression == nil || expression.MatchString(subject) != isNegated
}

func unquoted(text string) string { return text[1 : len(text)-1] }

// act returns what an action prints. No action prints the line.
func (p *awkProgram) act(action string, record *[]string) (printed []string) {
	if action == "" {
		return (*record)[:1]
	}
	for _, step := range p.steps.FindAllStringSubmatch(action, -1) {
		switch {
		case step[1] != "":
			p.assign(record, step[1], "")
		case step[4] != "":
			c := sedCommand{pattern: compile(unquoted(step[4]), true, false), flags: step[3]}
			c.replacement = templateOf(unquoted(step[5]))
			if c.pattern != nil {
				p.assign(record, step[6], c.substitute(field(*record, step[6])))
			}
		default:
			printed = append(printed, p.printed(step[7], *record))
		}
	}
	return printed
}

func (p *awkProgram) assign(record *[]string, number, value string) {
	i, _ := strconv.Atoi(number)
	switch {
	case i == 0:
		*record = p.split(value)
	case i < len(*record):
		(*record)[i] = value
		(*record)[0] = strings.Join((*record)[1:], " ")
	}
}

// printed returns the fields that the arguments of print name. A variable may hold any of the line.
func (p *awkProgram) printed(arguments string, record []string) string {
	if strings.TrimSpace(arguments) == "" {
		return record[0]
	}
	var fields []string
	for _, reference := range p.references.FindAllStringSubmatch(p.hidden.ReplaceAllString(arguments, " ")+" ", -1) {
		fields = append(fields, field(record, reference[1]))
	}
	return strings.Join(fields, " ")
}
