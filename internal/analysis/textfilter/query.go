package textfilter

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// AnyKey is the key of a line that stands for the members whose names are not known.
const AnyKey = "*"

// member is a line of a document, with its key and the keys around it.
type member struct {
	line string
	path []string
}

// QueryOf returns the filter of jq or yq. The first operand of yq may also be a subcommand or a file.
func QueryOf(run *effect.Run) string {
	for _, operand := range run.Operands {
		isFile := strings.HasSuffix(operand.Text, ".yaml") || strings.HasSuffix(operand.Text, ".yml")
		isSubcommand := program.Lists("e eval ea eval-all", operand.Text)
		if operand.Role == program.Pattern || (operand.Role == program.Peek && !isFile && !isSubcommand) {
			return operand.Text
		}
	}
	return "."
}

func query(run *effect.Run, text string) string { return Select(QueryOf(run), text) }

// Select returns the lines of a JSON or YAML document that a filter of jq, a JSONPath or a Go template
// may print. It goes by the names of the fields in each stage of the filter.
func Select(filter, text string) string {
	if !effect.Known(filter) {
		return text
	}
	const chain = `(?:\.[\w*@-]+(?:\\\.[\w-]+)*|\.\\\.[\w-]+|\.?\[[^\]]*\]|\."[^"]*"|\?)+`
	const summaries = `(?:keys|keys_unsorted|length|type|paths|leaf_paths|empty|has\(.*?\)|len)\b`
	// What only picks or measures prints nothing of a field.
	filter = regexp.MustCompile(chain+`\s*(?:\|\s*`+summaries+`|[!=]=)`).ReplaceAllString(filter, ".summary")
	hides := regexp.MustCompile(`^\s*(?:` + summaries + `|has\(|split\("="\)\s*\[0\]|sub\("=\.\*"|` +
		`map\(split\("="\)\s*\[0\]\)|map_values\((?:"|length)|with_entries\(\.value\s*=\s*"|\.key\s*$|map\(\.key\))`)
	chains := regexp.MustCompile(chain)
	members := membersOf(text)
	if printsOnlyKeys(filter) {
		return ""
	}
	for _, stage := range stagesOf(filter) {
		stage = strings.TrimSpace(stage)
		switch {
		case hides.MatchString(stage):
			return ""
		case strings.HasPrefix(stage, "del("):
			deleted := pathsIn(chains, stage)
			members = slices.DeleteFunc(members, func(m member) bool { return m.isUnder(deleted) })
		case strings.HasPrefix(stage, "select(") || strings.HasPrefix(stage, "map(select("):
			members = selected(stage, members)
		default:
			members = under(pathsIn(chains, stage), members)
		}
	}
	return textOfMembers(members)
}

// SelectNames is [Select] for the languages that write a field without a dot, such as JMESPath.
func SelectNames(filter, text string) string {
	filter = regexp.MustCompile(`\[\?[^\]]*\]|\w+\s*:|(?:keys|length)\([^)]*\)|\w+\(`).ReplaceAllString(filter, " ")
	paths := pathsIn(regexp.MustCompile(`\w(?:[\w.]|\[[\d*]*\])*`), filter)
	if paths == nil && !strings.Contains(filter, "@") {
		return ""
	}
	return textOfMembers(under(paths, membersOf(text)))
}

// printsOnlyKeys knows a Go template that goes over keys and values, and uses no value.
func printsOnlyKeys(filter string) bool {
	loop := regexp.MustCompile(`range\s+\$\w+\s*,\s*(\$\w+)`).FindStringSubmatch(filter)
	return loop != nil && strings.Count(filter, loop[1]) == 1
}

// stagesOf cuts a filter at the pipes outside brackets and strings.
func stagesOf(filter string) (stages []string) {
	depth := 0
	start := 0
	isQuoted := false
	for i, c := range filter {
		switch {
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted:
			continue
		case strings.ContainsRune("([{", c):
			depth++
		case strings.ContainsRune(")]}", c):
			depth--
		case c == '|' && depth == 0:
			stages = append(stages, filter[start:i])
			start = i + 1
		}
	}
	return append(stages, filter[start:])
}

// pathsIn returns the fields of each chain in a stage, and those that {a, b} names.
func pathsIn(chains *regexp.Regexp, stage string) (paths [][]string) {
	isSeparator := func(c rune) bool { return strings.ContainsRune(`.[]"'\?*`, c) }
	isIndex := func(name string) bool { return strings.Trim(name, "0123456789-:") == "" }
	for _, chain := range chains.FindAllString(stage, -1) {
		if path := slices.DeleteFunc(strings.FieldsFunc(chain, isSeparator), isIndex); len(path) > 0 {
			paths = append(paths, path)
		}
	}
	if inside, isObject := strings.CutPrefix(stage, "{"); isObject && !strings.HasPrefix(inside, "{") {
		for name := range strings.SplitSeq(strings.TrimSuffix(inside, "}"), ",") {
			if !strings.ContainsAny(name, ".:") {
				paths = append(paths, []string{strings.TrimSpace(name)})
			}
		}
	}
	return paths
}

func under(paths [][]string, members []member) []member {
	// After to_entries, .value is any member.
	takesAll := func(path []string) bool { return len(path) == 1 && path[0] == "value" }
	if paths == nil || slices.ContainsFunc(paths, takesAll) {
		return members
	}
	return slices.DeleteFunc(members, func(m member) bool { return !m.isUnder(paths) })
}

func (m member) isUnder(paths [][]string) bool {
	if strings.Contains(m.line, AnyLine) {
		return true
	}
	return slices.ContainsFunc(paths, func(path []string) bool {
		last := path[len(path)-1]
		isAny := len(m.path) > 1 && m.path[len(m.path)-1] == AnyKey && slices.Contains(path, m.path[len(m.path)-2])
		isPublic := program.Lists("crt cert namespace username user host port", last)
		isNamed := slices.Contains(m.path, last) && slices.Contains(m.path, path[max(0, len(path)-2)])
		return isNamed || (isAny && !isPublic)
	})
}

// selected keeps the lines with a text that select() looks for in a string. Any other test may hold.
func selected(stage string, members []member) []member {
	sought := regexp.MustCompile(`\((?:startswith|test|contains)\("\^?([\w|]+)`).FindStringSubmatch(stage)
	if sought == nil {
		return members
	}
	expression := regexp.MustCompile("(?i)" + sought[1])
	return slices.DeleteFunc(members, func(m member) bool { return !finds(expression, m.line) })
}

// membersOf reads the keys of a document by its indentation.
func membersOf(text string) (members []member) {
	if value := jsontext.Value(text); value.Indent() == nil {
		text = string(value)
	}
	var path []string
	var indents []int
	for _, line := range linesOf(text) {
		content := strings.TrimLeft(line, " \t-")
		indent := len(line) - len(content)
		for len(indents) > 0 && indents[len(indents)-1] >= indent {
			indents = indents[:len(indents)-1]
			path = path[:len(path)-1]
		}
		if end := strings.IndexAny(content, ":="); end > 0 {
			indents = append(indents, indent)
			path = append(path, strings.Trim(content[:end], `"'`))
		}
		members = append(members, member{line: line, path: slices.Clone(path)})
	}
	return members
}

func textOfMembers(members []member) string {
	var lines []string
	for _, m := range members {
		lines = append(lines, m.line)
	}
	return textOf(lines)
}
