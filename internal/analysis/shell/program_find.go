package shell

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/analysis/textfilter"
)

// findExpression is a node of find's expression: an operator, a test or an action.
type findExpression struct {
	name     string
	args     []string
	children []*findExpression
	regexp   *regexp.Regexp // of -regex
}

// findCommand is a whole find command.
type findCommand struct {
	roots              []string
	expression         *findExpression
	actions, regexps   []*findExpression
	minDepth, maxDepth int
	follow             bool
	// expressionWords counts the words after the roots.
	expressionWords int
}

func (a *analyzer) find(c *command) {
	f := parseFind(c.words[1:])
	for _, test := range f.regexps {
		test.regexp = a.findRegexp(test)
	}
	// Tests put in front hold for the whole expression only if it has no alternatives.
	var fix func([]effect.Exclusion) string
	if f.expression.name != "-o" {
		fix = a.fixer(f.expressionWords, findExclusion)
	}
	for _, action := range f.actions {
		for _, root := range f.roots {
			choose := func(entry filewalk.Entry) filewalk.Choice {
				visit := findVisit{Entry: entry, root: effect.Plain(root), machine: a.Machine, action: action}
				return f.choose(&visit)
			}
			selection := &filewalk.Selection{Follow: f.follow, Choose: choose}
			mark := a.list(listing{dir: c.dir, root: root, selection: selection, fix: fix})
			a.findAction(c, action, mark)
		}
	}
}

func findExclusion(left effect.Exclusion) []string {
	if left.IsDir {
		return []string{"-not", "-path", "*/" + left.Name + "/*"}
	}
	return []string{"-not", "-name", left.Name}
}

// findAction applies an action to the files that a mark represents.
func (a *analyzer) findAction(c *command, action *findExpression, mark string) {
	switch action.name {
	case "-delete":
		a.touch(c.dir, mark, effect.File{Access: effect.Removes})
	case "-print", "-print0":
		a.print(mark + "\n")
	case "-exec", "-ok":
		a.feed(action.args, []string{mark}, "{}", c.state)
	case "-execdir", "-okdir":
		inside := c.state
		inside.dir += "/" + effect.Unknown
		a.feed(action.args, []string{mark}, "{}", inside)
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		a.touch(c.dir, action.args[0], effect.File{Access: effect.Writes})
	default:
		a.print(effect.Unknown)
	}
}

// findRegexp compiles the argument of -regex, both in find's own syntax and in the extended one.
func (a *analyzer) findRegexp(e *findExpression) *regexp.Regexp {
	flags := ""
	if e.name == "-iregex" {
		flags = "i"
	}
	text := effect.Plain(e.args[0])
	return a.regexp("^(?" + flags + ":" + text + "|" + textfilter.FromBasic(text) + ")$")
}

type findParser struct {
	*findCommand
	words []string // what is left to parse
	depth int
}

// parseFind reads find's options, roots and expression.
func parseFind(words []string) *findCommand {
	f := &findCommand{maxDepth: math.MaxInt}
	p := findParser{findCommand: f, words: words}
	for p.sees("-H", "-L", "-P", "-E", "-X", "-d", "-s", "-x", "-O1", "-O2", "-O3", "--") {
		option := p.take()
		f.follow = f.follow || option == "-L"
	}
	for len(p.words) > 0 && !strings.HasPrefix(p.words[0], "-") && !p.sees("(", "!") {
		f.roots = append(f.roots, p.take())
	}
	if len(f.roots) == 0 {
		f.roots = []string{"."}
	}
	f.expressionWords = len(p.words)
	f.expression = p.alternatives()
	if len(f.actions) == 0 {
		implied := &findExpression{name: "-print"}
		f.actions = []*findExpression{implied}
		f.expression = &findExpression{name: "-a", children: []*findExpression{f.expression, implied}}
	}
	return f
}

// sees reports whether the next word is one of these.
func (p *findParser) sees(names ...string) bool {
	return len(p.words) > 0 && slices.Contains(names, p.words[0])
}

func (p *findParser) take() string {
	word := p.words[0]
	p.words = p.words[1:]
	return word
}

// alternatives reads "a -o b".
func (p *findParser) alternatives() *findExpression {
	children := []*findExpression{p.conjunction()}
	for p.sees("-o", "-or") {
		p.take()
		children = append(children, p.conjunction())
	}
	if len(children) == 1 {
		return children[0]
	}
	return &findExpression{name: "-o", children: children}
}

// conjunction reads "a -a b", in which the operator may be left out.
func (p *findParser) conjunction() *findExpression {
	all := &findExpression{name: "-a"}
	for len(p.words) > 0 {
		endsGroup := p.sees(")") && p.depth > 0
		if endsGroup || p.sees("-o", "-or") {
			break
		}
		if p.sees("-a", "-and", ",") {
			p.take()
		} else {
			all.children = append(all.children, p.primary())
		}
	}
	return all
}

// primary reads a negation, a group, a test or an action.
func (p *findParser) primary() *findExpression {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxNesting {
		panic(limit{effect.ErrTooDeep})
	}
	if len(p.words) == 0 {
		return &findExpression{name: "-true"}
	}
	name := p.take()
	switch name {
	case "!", "-not":
		return &findExpression{name: "!", children: []*findExpression{p.primary()}}
	case "(":
		inner := p.alternatives()
		if p.sees(")") {
			p.take()
		}
		return inner
	}
	return p.testOrAction(name)
}

func (p *findParser) testOrAction(name string) *findExpression {
	e := &findExpression{name: name, args: make([]string, findArity(name))}
	given := copy(e.args, p.words) // An argument that is missing stays empty.
	p.words = p.words[given:]
	switch name {
	case "-exec", "-execdir", "-ok", "-okdir":
		e.args = p.command()
		p.actions = append(p.actions, e)
	case "-delete", "-print", "-print0", "-printf", "-ls", "-fprint", "-fprint0", "-fprintf", "-fls":
		p.actions = append(p.actions, e)
	case "-regex", "-iregex":
		p.regexps = append(p.regexps, e)
	case "-mindepth":
		p.minDepth, _ = strconv.Atoi(e.args[0])
	case "-maxdepth":
		if depth, err := strconv.Atoi(e.args[0]); err == nil {
			p.maxDepth = depth
		}
	case "-follow":
		p.follow = true
	}
	return e
}

// command reads the words of -exec and its like, which end at ";" or at a "+" after "{}".
func (p *findParser) command() []string {
	words := p.words
	for i, word := range words {
		endsBatch := word == "+" && i > 0 && strings.Contains(words[i-1], "{}")
		if word == ";" || endsBatch {
			p.words = words[i+1:]
			return slices.Clip(words[:i])
		}
	}
	p.words = nil
	return slices.Clip(words)
}

// findArity returns how many arguments a test or an action takes.
func findArity(name string) int {
	switch name {
	case "-fprintf":
		return 2
	case "-amin", "-anewer", "-atime", "-cmin", "-cnewer", "-ctime", "-fls", "-fprint", "-fprint0", "-fstype",
		"-gid", "-group", "-ilname", "-iname", "-inum", "-ipath", "-iregex", "-iwholename", "-links", "-lname",
		"-maxdepth", "-mindepth", "-mmin", "-mtime", "-name", "-path", "-perm", "-printf", "-regex", "-regextype",
		"-samefile", "-size", "-type", "-uid", "-used", "-user", "-wholename", "-xtype":
		return 1
	}
	if strings.HasPrefix(name, "-newer") {
		return 1
	}
	return 0
}
