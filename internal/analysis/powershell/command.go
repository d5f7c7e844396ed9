package powershell

import (
	"path"
	"slices"
	"strings"
)

// keywords start statements of the language, whose conditions and blocks have been read as commands already.
const keywords = `if elseif else switch for foreach while do until try catch finally trap function filter param
	begin process end exit break continue throw return`

func hasWord(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// IsKeyword reports whether a command is a statement such as if or foreach.
func (c *Command) IsKeyword() bool { return hasWord(keywords, c.name()) }

func (c *Command) name() string {
	name := strings.ToLower(strings.Join(c.Words[0].Values, ""))
	if _, unqualified, ok := strings.Cut(name, `\`); ok && strings.HasPrefix(name, "microsoft.powershell.") {
		return unqualified
	}
	return strings.Replace(name, "[system.", "[", 1)
}

// Argv returns the words as an external program gets them.
func (c *Command) Argv() []string {
	var argv []string
	for _, word := range c.Words {
		argv = append(argv, word.Values...)
	}
	return argv
}

// IsExternal reports whether the command may be a program. On Linux and macOS rm, cp, cat and
// a few more are programs, and on Windows they are aliases, so their parameters decide.
func (c *Command) IsExternal() bool {
	found := c.cmdlet()
	if found == nil {
		return true
	}
	isCmdletParameter := func(word Word) bool {
		name, isParameter := word.parameter()
		return isParameter && len(name) > 2 && found.parameter(name) != ""
	}
	return hasWord("cat cp ls mkdir mv rm rmdir tee", c.name()) && !slices.ContainsFunc(c.Words, isCmdletParameter)
}

func (c *Command) cmdlet() *cmdlet {
	name := c.name()
	for i := range cmdlets {
		if strings.Contains(cmdlets[i].names, name) && hasWord(cmdlets[i].names, name) {
			return &cmdlets[i]
		}
	}
	return nil
}

// Like returns the POSIX command that does to files what a cmdlet does, or nil if there is none.
// wildcards marks the wildcards of a path.
func (c *Command) Like(wildcards func(string) string) []string {
	found := c.cmdlet()
	if found == nil {
		return nil
	}
	if c.filtersListing() {
		return append(c.Before.Like(wildcards), c.findTest()...)
	}
	bound := found.bind(c)
	if isOn(bound["whatif"]) {
		return []string{"true"}
	}
	paths := strings.ToUpper(strings.Join(bound["path"], " "))
	if variable, isVariable := strings.CutPrefix(paths, "ENV:"); isVariable {
		return c.likeForVariable(strings.TrimLeft(variable, `\/`))
	}
	for _, name := range []string{"path", "destination", "destinationpath", "outfile", "infile", "childpath"} {
		bound[name] = slices.Clone(bound[name])
		for i, value := range bound[name] {
			bound[name][i] = wildcards(strings.ReplaceAll(value, `\`, "/"))
		}
	}
	found.complete(bound, c)
	like := found.like
	if like == replaces && isOn(bound["append"]) {
		like = keeps
	}
	var argv []string
	for word := range strings.FieldsSeq(like) {
		name, added, _ := strings.Cut(word[1:], "=")
		switch word[0] {
		case '$', '%':
			argv = append(argv, bound[name]...)
		case '?':
			if isOn(bound[name]) {
				argv = append(argv, added)
			}
		default:
			argv = append(argv, word)
		}
	}
	return append(argv, findTests(argv[0], bound)...)
}

// likeForVariable is [Command.Like] for a path on the drive of the environment. An empty name is all of it.
func (c *Command) likeForVariable(name string) []string {
	if !c.putsOutFiles() && !c.isOneOf("get-content gc cat type") {
		return []string{"true"}
	}
	return append([]string{"printenv"}, strings.Fields(name)...)
}

func isOn(values []string) bool { return len(values) > 0 && values[0] != "false" }

// complete fills in the parameters that come from a pipe, by default, or from one another.
func (c *cmdlet) complete(bound map[string][]string, command *Command) {
	program, _, _ := strings.Cut(c.like, " ")
	first, _, _ := strings.Cut(c.positional, " ")
	// A cmdlet that writes or searches takes text through a pipe, and not a path.
	writes := c.like == replaces || c.like == keeps
	if bound[first] == nil && !writes && program != "grep" {
		bound[first] = command.Input
	}
	if bound["path"] == nil && program == "grep" && command.Before.putsOutFiles() {
		bound["path"] = command.Input
	}
	isNamedFile := writes && bound["name"] != nil
	if len(bound["path"]) == 0 && (program == "find" || isNamedFile) {
		bound["path"] = []string{"."}
	}
	if bound["destination"] == nil {
		bound["destination"] = []string{"."}
	}
	if names := bound["newname"]; len(names) > 0 && len(bound["path"]) > 0 {
		bound["newname"] = []string{path.Join(path.Dir(bound["path"][0]), names[0])}
	}
	for _, name := range slices.Concat(bound["name"], bound["childpath"]) {
		for i := range bound["path"] {
			bound["path"][i] += "/" + name
		}
	}
	if program == "env" {
		bound["argumentlist"] = strings.Fields(strings.Join(bound["argumentlist"], " "))
	}
}
