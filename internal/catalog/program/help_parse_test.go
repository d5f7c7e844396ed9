package program

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// arity is whether an option takes a value, in the notation of [Program.Options].
type arity string

const (
	noValue       arity = ""
	needsValue    arity = "="
	attachedValue arity = "=?"
	// eitherWay is that of "--color [WHEN]". The table cannot say it, so both readings are tried.
	eitherWay arity = "?"
)

// helpOption is an option as a program's help describes it.
type helpOption struct {
	spellings   []string
	arity       arity
	placeholder string
}

const (
	helpName = `--?(?:\[no-\])?[A-Za-z0-9?.#@][\w.-]*`
	// A placeholder after a blank is in brackets or in capitals, or is one word in lower case.
	helpValue = `\[=[^ ]*\]|\[[^ \]]+\]|=(?:<[^>]*>|'[^']*'|[^ ,])*(?:,[^ -][^ ]*)?| \[?<[^>]*>[^ ,]*(?: <[^>]*>)*` +
		`| \[[^\]]*\]| \{[^}]*\}| [(\[]?[A-Z][A-Z0-9_]*(?:[^ ,a-z][^ ,]*)?(?:$|[ ,\t])| [a-z("'][^ ,]*(?:$|  |\t|,)`
)

var (
	helpSpelling = regexp.MustCompile(`^(` + helpName + `)(` + helpValue + `)?`)
	// A line of usage has "[-abc]", "[-o file]" or "[-w|--workspace <name>]".
	usageGroup = regexp.MustCompile(`\[(-[\w|-]+)( [^\]]+)?[\]]`)
	styling    = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

// parseHelp returns the options that a help text lists. One that it describes in two ways is left out.
func parseHelp(text string) []helpOption {
	const maxIndent = 8 // Descriptions that go on in another line are further in.
	text = styling.ReplaceAllString(text, "")
	var options []helpOption
	for line := range strings.Lines(text) {
		rest := strings.TrimLeft(line, " ")
		if len(line)-len(rest) > maxIndent {
			continue
		}
		if option, ok := parseHelpLine(strings.TrimRight(rest, " \r\n")); ok {
			options = append(options, option)
		}
	}
	if len(options) == 0 {
		options = parseUsage(text)
	}
	return withoutConflicts(options)
}

func parseHelpLine(line string) (option helpOption, ok bool) {
	for {
		found := helpSpelling.FindStringSubmatch(line)
		if found == nil {
			return option, false
		}
		name := strings.TrimRight(strings.Replace(found[1], "[no-]", "", 1), ".")
		if name == "-" {
			name = found[1]
		}
		option.spellings = append(option.spellings, name)
		value := strings.TrimRight(found[2], " ,\t")
		if value != "" {
			option.placeholder = strings.Trim(value, " =:")
			option.arity = arityOf(value)
		}
		line = line[len(found[1])+len(value):]
		next := strings.TrimLeft(line, ", |")
		hasSeparator := strings.HasPrefix(line, ",") || strings.HasPrefix(line, " -") || strings.HasPrefix(line, " |")
		if !hasSeparator || !strings.HasPrefix(next, "-") {
			return option, endsHelpOption(line, value != "")
		}
		line = next
	}
}

// endsHelpOption tells an entry from a sentence that starts with an option.
func endsHelpOption(rest string, hasValue bool) bool {
	if rest == "" || rest[0] == '\t' || strings.HasPrefix(rest, "  ") {
		return true
	}
	startsSentence := len(rest) > 2 && rest[0] == ' ' && rest[1] >= 'A' && rest[1] <= 'Z'
	return startsSentence || (hasValue && rest[0] == ' ')
}

func arityOf(value string) arity {
	switch strings.Trim(value, " =:") {
	case "true", "false": // Go's switches show their defaults.
		return noValue
	}
	// In "[USER@]HOST" only a part is optional.
	endsInBracket := strings.HasSuffix(strings.TrimRight(value, "."), "]")
	isAttached := strings.HasPrefix(value, "[") || strings.Contains(value, `[="`)
	switch {
	case endsInBracket && isAttached:
		return attachedValue
	case endsInBracket && strings.HasPrefix(value, " ["):
		return eitherWay
	}
	return needsValue
}

func parseUsage(text string) (options []helpOption) {
	for _, group := range usageGroup.FindAllStringSubmatch(text, -1) {
		option := helpOption{spellings: strings.Split(group[1], "|"), placeholder: strings.TrimSpace(group[2])}
		switch {
		case strings.HasPrefix(option.placeholder, "|"):
			continue
		case option.placeholder != "" && strings.Count(group[1], "--") > 1:
			continue // Only the last takes the value.
		case option.placeholder != "":
			option.arity = needsValue
			options = append(options, option)
		case strings.Contains(group[1], "--"):
			options = append(options, usageSwitches(option.spellings)...)
		default:
			for _, letter := range group[1][1:] {
				options = append(options, helpOption{spellings: []string{"-" + string(letter)}})
			}
		}
	}
	return options
}

// usageSwitches reads "-S|--save|--no-save", in which each long name is another switch.
func usageSwitches(spellings []string) (options []helpOption) {
	var option helpOption
	for _, spelling := range spellings {
		option.spellings = append(option.spellings, spelling)
		if strings.HasPrefix(spelling, "--") {
			options = append(options, option)
			option = helpOption{}
		}
	}
	return options
}

func withoutConflicts(options []helpOption) (kept []helpOption) {
	for i, option := range options {
		overlaps := func(other helpOption) bool {
			isShared := func(spelling string) bool { return slices.Contains(option.spellings, spelling) }
			return slices.ContainsFunc(other.spellings, isShared)
		}
		conflicts := func(other helpOption) bool { return overlaps(other) && other.arity != option.arity }
		if !slices.ContainsFunc(options, conflicts) && !slices.ContainsFunc(options[:i], overlaps) {
			kept = append(kept, option)
		}
	}
	return kept
}

func TestParseHelp(t *testing.T) {
	for text, want := range map[string]string{
		"  -a, --all   every one":                 "-a|--all",
		"  -w, --width=COLS  how wide":            "-w|--width=",
		"      --color[=WHEN]  paint":             "--color=?",
		"  -c, --clear [<HOW>]":                   "-c|--clear?",
		"  -e, --env list   variables":            "-e|--env=",
		`      --wait string[="all"]   how long`:  "--wait=?",
		"    -A, --every=false:":                  "-A|--every",
		"    -n, --name='':":                      "-n|--name=",
		"  -p, --python <PYTHON>":                 "-p|--python=",
		"  -v, --verbose...  talk":                "-v|--verbose",
		"  -e ENV, --env ENV  where":              "-e|--env=",
		"    -f, --[no-]force   do it":            "-f|--force",
		" --no-login Refuse a login":              "--no-login",
		"--verbose, -v    talk":                   "--verbose|-v",
		"  --force is needed for that":            "",
		"  --a=X  one\n  --a  another\n  --b  be": "--b",
		"usage: x [-4A] [-B face] [-w|--ws <n>]":  "-4 -A -B= -w|--ws=",
	} {
		var got []string
		for _, option := range parseHelp(text) {
			got = append(got, strings.Join(option.spellings, "|")+string(option.arity))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
