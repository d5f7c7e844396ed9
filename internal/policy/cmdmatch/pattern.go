package cmdmatch

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// pattern is a rule as its program would read it. Its texts are wildcards, in which \* is a star.
type pattern struct {
	// Invocation is nil for a rule that is not one command, which only its text can match.
	*program.Invocation
	file        string             // the program's path, when the rule means that very file
	words       []program.Argument // the subcommands, then the operands
	optionGlobs []string           // such as --force*
	launch      *pattern
	dashes      bool // the rule has "--", which git reads as "these are paths"
	open        bool // anything may follow
	namesScript bool // of package.json
}

func compile(command rule.Command, origin *rule.Origin) *pattern {
	text := command.Text
	if command.Kind == rule.Prefix {
		text = strings.ReplaceAll(text, "*", `\*`)
	}
	words, isSimple := splitWords(WithoutRunner(text))
	if !isSimple || len(words) == 0 {
		return &pattern{}
	}
	endsInWildcard := strings.HasSuffix(text, "*") && !strings.HasSuffix(text, `\*`)
	open := command.Kind == rule.Prefix || (command.Kind == rule.Wildcard && endsInWildcard)
	for len(words) > 1 && words[len(words)-1] == "*" {
		words = words[:len(words)-1]
	}
	for i, word := range words {
		words[i] = expandHome(word, origin.Home)
	}
	return compileWords(words, open, origin.Base)
}

// WithoutRunner reads a rule such as "npx prisma migrate reset" as one about that action,
// however the tool is started. A rule that names no action is about the runner itself.
func WithoutRunner(text string) string {
	rest, found := program.CutLauncher(text, program.Runner)
	tool, action, _ := strings.Cut(rest, " ")
	namesAction := action != "" && isName(action[:1])
	if found && isName(tool) && namesAction {
		return rest
	}
	return text
}

func expandHome(word, home string) string {
	for _, spelling := range [...]string{"~", "$HOME", "${HOME}"} {
		rest, found := strings.CutPrefix(word, spelling)
		isWholeName := rest == "" || rest[0] == '/' || rest[0] == '*'
		if found && isWholeName && home != "" {
			return home + rest
		}
	}
	return word
}

func compileWords(words []string, open bool, base string) *pattern {
	name := words[0]
	if strings.ContainsAny(name, "*=") {
		return &pattern{}
	}
	argv, optionGlobs := separateOptionGlobs(words)
	p := &pattern{Invocation: program.Parse(argv), open: open}
	p.namesScript = namesScript(p.Invocation, argv)
	if strings.Contains(name, "/") && !isSystemFolder(path.Dir(name)) {
		p.file = absolute(base, name)
	}
	for _, subcommand := range p.Path {
		p.words = append(p.words, program.Argument{Text: subcommand})
	}
	for _, operand := range p.Operands {
		if p.mayFollowOtherWords(operand) {
			p.words = append(p.words, program.Argument{Text: "*"})
		}
		p.words = append(p.words, operand)
	}
	if len(p.Launch) > 0 {
		p.launch = compileWords(slices.Concat(p.Launch, optionGlobs), open, base)
	} else {
		p.optionGlobs = optionGlobs
		p.dashes = slices.Contains(words, "--")
	}
	return p
}

// separateOptionGlobs takes out the options whose names have a wildcard, which no grammar can read.
func separateOptionGlobs(words []string) (argv, globs []string) {
	for _, word := range words {
		if strings.HasPrefix(word, "*--") {
			word = word[1:] // An option may be anywhere, even without the star.
		}
		name, _, _ := strings.Cut(word, "=")
		isOptionGlob := strings.HasPrefix(name, "-") && strings.Contains(name, "*")
		letters := strings.TrimSuffix(word, "*")
		switch {
		case !isOptionGlob:
			argv = append(argv, word)
		case isCluster(letters, words[0]):
			argv = append(argv, letters) // -rf* has at least -r and -f.
		default:
			globs = append(globs, word)
		}
	}
	return argv, globs
}

// isCluster reports whether a program reads an option as several letters.
func isCluster(option, programName string) bool {
	isShort := len(option) > 1 && option[1] != '-' && !strings.Contains(option, "*")
	return isShort && !program.Parse([]string{programName}).Trait(program.SingleDash)
}

// mayFollowOtherWords reports whether words that the rule lacks may come before an operand.
func (p *pattern) mayFollowOtherWords(operand program.Argument) bool {
	// In "git push *main" the star spans the remote.
	spansRemote := operand.Role == program.Remote && len(operand.Text) > 1 && operand.Text[0] == '*'
	movesWithOption := operand.MaybeValue && !p.Open()
	return spansRemote || movesWithOption
}

// isBare reports whether the rule is only a program and its subcommands. Written without
// a wildcard, such a rule is about the command with no options of its own: `env`, `git stash`.
func (p *pattern) isBare() bool { return len(p.Options)+len(p.Operands)+len(p.optionGlobs) == 0 }

// hasSubcommandAt reports whether one of the rule's words is a subcommand, or looks like one
// that the table lacks.
func (p *pattern) hasSubcommandAt(i int) bool {
	if i < len(p.Path) {
		return true
	}
	word := p.words[i]
	return p.Open() && !word.MaybeValue && isName(strings.TrimSuffix(word.Text, "*"))
}

// isSystemFolder reports whether a program there is the one that its bare name finds.
func isSystemFolder(dir string) bool {
	if dir == "/bin" || dir == "/sbin" {
		return true
	}
	isInstalled := strings.HasPrefix(dir, "/usr/") || strings.HasPrefix(dir, "/opt/homebrew/")
	return isInstalled && strings.HasSuffix(dir, "bin")
}

func absolute(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

func isWildcard(text string) bool {
	_, _, wild := glob.CutStar(text)
	return wild
}

// isName reports whether a word looks like a subcommand: no option, path or wildcard.
func isName(word string) bool {
	for i := range len(word) {
		c := word[i]
		isLetter := c >= 'a' && c <= 'z'
		isSign := c == '_' || (c == '-' && i > 0)
		if !isLetter && !isDigit(c) && !isSign {
			return false
		}
	}
	return word != ""
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
