// Package textfilter works out what grep, sed, cut, jq and their like print of a text. It serves to see whether
// a credential gets through, so where it cannot follow a program it lets all of the text pass.
package textfilter

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// AnyLine is in a line that stands for text which is not known. Every search finds such a line.
const AnyLine = "Zq7Any"

// Apply returns what a command prints of some inputs.
func Apply(run *effect.Run, inputs []string) string {
	if run.Filter() == program.FilterDiff {
		return differences(inputs)
	}
	var output strings.Builder
	for _, input := range inputs {
		output.WriteString(apply(run, input))
	}
	return output.String()
}

func apply(run *effect.Run, text string) string {
	switch run.Filter() {
	case program.FilterAwk:
		return awk(run, text)
	case program.FilterCut:
		return cut(run, text)
	case program.FilterGrep:
		return grep(run, text)
	case program.FilterHead, program.FilterTail:
		return headOrTail(run, text)
	case program.FilterPerl:
		return perl(run, text)
	case program.FilterQuery:
		return query(run, text)
	case program.FilterSed:
		return sed(run, text)
	case program.FilterTr:
		return translate(run, text)
	}
	return text
}

func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func textOf(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// code returns the program of sed or awk, and reports whether the line shows all of it.
func code(run *effect.Run) (string, bool) {
	var pieces []string
	for argument := range run.Arguments() {
		if argument.Role == program.Code {
			pieces = append(pieces, argument.Text)
		}
	}
	text := strings.Join(pieces, "\n")
	return text, pieces != nil && effect.Known(text)
}

// compile returns nil for a regular expression that is not known, or that Go cannot read.
func compile(pattern string, extended, anyCase bool) *regexp.Regexp {
	const maxLength = 2000
	if !effect.Known(pattern) || len(pattern) > maxLength {
		return nil
	}
	if !extended {
		pattern = FromBasic(pattern)
	}
	pattern = strings.NewReplacer(`\<`, `\b`, `\>`, `\b`).Replace(pattern)
	if anyCase {
		pattern = "(?i)" + pattern
	}
	compiled, _ := regexp.Compile(pattern)
	return compiled
}

// FromBasic turns a basic regular expression into an extended one. They differ in which of
// ( and \( is special, and the same for a few other characters.
func FromBasic(text string) string {
	var swaps []string
	for _, c := range `(){}|+?` {
		bare := string(c)
		escaped := `\` + bare
		swaps = append(swaps, escaped, bare, bare, escaped)
	}
	swaps = append(swaps, `\\`, `\\`) // An escaped backslash escapes nothing.
	return strings.NewReplacer(swaps...).Replace(text)
}

func finds(expression *regexp.Regexp, line string) bool {
	return strings.Contains(line, AnyLine) || expression.MatchString(line)
}

// differences returns the lines that only one of two texts has.
func differences(inputs []string) string {
	if len(inputs) != 2 {
		return strings.Join(inputs, "")
	}
	var lines []string
	for i, input := range inputs {
		other := "\n" + inputs[1-i] + "\n"
		isShared := func(line string) bool { return strings.Contains(other, "\n"+line+"\n") }
		lines = append(lines, slices.DeleteFunc(linesOf(input), isShared)...)
	}
	return textOf(lines)
}

// shortCount returns the number in an option such as -20.
func shortCount(run *effect.Run) (int, bool) {
	for _, word := range run.Argv[1:] {
		if count, err := strconv.Atoi(word); err == nil && word[0] == '-' {
			return -count, true
		}
	}
	return 0, false
}

func headOrTail(run *effect.Run, text string) string {
	given, inBytes := run.Value("-c")
	if !inBytes {
		given, _ = run.Value("-n")
	}
	pieces := strings.SplitAfter(strings.TrimSuffix(text, "\n"), "\n")
	if inBytes {
		pieces = strings.Split(text, "")
	}
	count, err := strconv.Atoi(given)
	if given == "" {
		count = 10
		if short, found := shortCount(run); found {
			count = short
		}
	} else if err != nil {
		return text
	}
	isHead := run.Filter() == program.FilterHead
	switch {
	case isHead && count < 0:
		pieces = pieces[:max(0, len(pieces)+count)]
	case isHead:
		pieces = pieces[:min(len(pieces), count)]
	case strings.HasPrefix(given, "+"):
		pieces = pieces[min(len(pieces), max(0, count-1)):]
	default:
		pieces = pieces[max(0, len(pieces)-max(count, -count, 0)):]
	}
	return textOf(linesOf(strings.Join(pieces, "")))
}

func cut(run *effect.Run, text string) string {
	list, byFields := run.Value("-f")
	delimiter, hasDelimiter := run.Value("-d")
	if !byFields {
		list, _ = run.Value("-c", "-b")
	} else if !hasDelimiter {
		delimiter = "\t"
	}
	if !effect.Known(list+delimiter) || run.Has("--complement") {
		return text
	}
	var lines []string
	for _, line := range linesOf(text) {
		pieces := strings.Split(line, delimiter)
		if byFields && len(pieces) == 1 {
			if !run.Has("-s") {
				lines = append(lines, line)
			}
			continue
		}
		var kept []string
		for i, piece := range pieces {
			if inRanges(list, i+1) {
				kept = append(kept, piece)
			}
		}
		lines = append(lines, strings.Join(kept, delimiter))
	}
	return textOf(lines)
}

// inRanges reports whether a list such as 1,3-5,8- has a number.
func inRanges(list string, number int) bool {
	for each := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(each, "-")
		from, _ := strconv.Atoi(first)
		to, _ := strconv.Atoi(last)
		isInside := isRange && number > from && (last == "" || number <= to)
		if number == from || isInside {
			return true
		}
	}
	return false
}

// translate knows single characters, and a range that is masked or deleted.
func translate(run *effect.Run, text string) string {
	if len(run.Operands) == 0 {
		return text
	}
	unescape := strings.NewReplacer(`\n`, "\n", `\0`, "\x00", `\r`, "\r", `\t`, "\t").Replace
	from := unescape(run.Operands[0].Text)
	to := ""
	if len(run.Operands) > 1 {
		to = unescape(run.Operands[1].Text)
	}
	hasLetters := strings.Contains(from, "a-z") || strings.Contains(from, "alnum") || strings.Contains(from, "print")
	switch {
	case len(to) > 1 || (to == "" && !run.Has("-d")):
		return text
	case hasLetters != run.Has("-c"):
		return ""
	case run.Has("-c") || strings.Contains(from, "[:"):
		return text
	}
	for _, c := range from {
		text = strings.ReplaceAll(text, string(c), to)
	}
	return text
}

// Lines returns some lines of a text. first counts from 1, and a count of 0 is all the rest.
func Lines(text string, first, count int) string {
	lines := linesOf(text)
	lines = lines[min(len(lines), max(first, 1)-1):]
	if count > 0 {
		lines = lines[:min(len(lines), count)]
	}
	return textOf(lines)
}
