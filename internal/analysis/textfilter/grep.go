package textfilter

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// PrintsNoLines reports whether a search prints only names or counts.
func PrintsNoLines(run *effect.Run) bool {
	isSearch := run.Filter() == program.FilterGrep
	return isSearch && run.Has("-q", "-c", "-l", "--files-without-match", "--count-matches", "--files")
}

func grep(run *effect.Run, text string) string {
	if PrintsNoLines(run) {
		return ""
	}
	expression := searchOf(run)
	if expression == nil {
		return text
	}
	lines := linesOf(text)
	before, after := contextOf(run)
	inverts := run.Has("-v", "--invert-match")
	replacement, replaces := run.Value("--replace")
	var printed []string
	next := 0 // the first line that is not printed yet
	for i, line := range lines {
		isAny := strings.Contains(line, AnyLine)
		switch {
		case expression.MatchString(line) == inverts && !isAny:
			continue
		case run.Has("-o", "--only-matching"):
			printed = append(printed, matchesIn(expression, line, replacement)...)
		case replaces:
			printed = append(printed, expression.ReplaceAllString(line, replacement))
		default:
			end := min(len(lines), i+1+after)
			printed = append(printed, lines[max(next, i-before):end]...)
			next = end
		}
	}
	return textOf(printed)
}

func matchesIn(expression *regexp.Regexp, line, replacement string) (matches []string) {
	for _, match := range expression.FindAllStringSubmatchIndex(line, -1) {
		kept := expression.SubexpIndex("kept")
		switch {
		case replacement != "":
			matches = append(matches, string(expression.ExpandString(nil, replacement, line, match)))
		case kept > 0 && match[2*kept] >= 0:
			matches = append(matches, line[match[2*kept]:match[2*kept+1]])
		default:
			matches = append(matches, line[match[0]:match[1]])
		}
	}
	return matches
}

// searchOf returns one expression for all the patterns of a search, or nil.
func searchOf(run *effect.Run) *regexp.Regexp {
	name := run.Argv[0]
	isExtended := run.Has("-E", "-P", "--perl-regexp") || name == "egrep" || program.Lists("rg ag ack", run.Name)
	var patterns []string
	for argument := range run.Arguments() {
		if argument.Role != program.Pattern {
			continue
		}
		for pattern := range strings.SplitSeq(argument.Text, "\n") {
			switch {
			case run.Has("-F", "--fixed-strings") || name == "fgrep":
				pattern = regexp.QuoteMeta(pattern)
			case !isExtended:
				pattern = FromBasic(pattern)
			}
			patterns = append(patterns, "(?:"+withoutLookaround(pattern)+")")
		}
	}
	if patterns == nil || run.Has("--file") {
		return nil
	}
	pattern := strings.Join(patterns, "|")
	if run.Has("-w", "--word-regexp") {
		pattern = `\b(?:` + pattern + `)\b`
	}
	isSmart := (run.Name == "ag" || run.Has("-S", "--smart-case")) && pattern == strings.ToLower(pattern)
	return compile(pattern, true, isSmart || run.Has("-i", "--ignore-case"))
}

// withoutLookaround rewrites Perl's \K, and a look behind or ahead at the ends, as a group that is kept.
func withoutLookaround(pattern string) string {
	before, kept, hasStart := strings.Cut(pattern, `\K`)
	if behind, looksBehind := strings.CutPrefix(pattern, "(?<="); looksBehind {
		before, kept, hasStart = strings.Cut(behind, ")")
	}
	if !hasStart {
		before = ""
		kept = pattern
	}
	kept, ahead, hasEnd := strings.Cut(kept, "(?=")
	if !hasStart && !hasEnd {
		return pattern
	}
	return before + "(?P<kept>" + kept + ")" + strings.TrimSuffix(ahead, ")")
}

// contextOf returns how many lines are printed before and after a match.
func contextOf(run *effect.Run) (before, after int) {
	const most = 1 << 20
	both, _ := shortCount(run)
	count := func(option string) int {
		text, given := run.Value(option, "-C")
		number, err := strconv.Atoi(text)
		switch {
		case !given:
			number = both
		case err != nil:
			number = most
		}
		return min(max(number, 0), most)
	}
	return count("-B"), count("-A")
}

// Matches reports whether an extended regular expression may match a text.
func Matches(pattern, text string) bool {
	expression := compile(pattern, true, false)
	return expression == nil || expression.MatchString(text)
}
