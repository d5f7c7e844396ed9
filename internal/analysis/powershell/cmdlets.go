package powershell

import (
	"path"
	"slices"
	"strings"
)

// cmdlet is a built-in command, described by the POSIX command that does the same to files.
type cmdlet struct {
	// names are in lower case: the cmdlet's own, and then its aliases.
	names string
	// positional are the parameters that need no name, in order. The first may come through a pipe.
	positional string
	// named are the other parameters that take a value. Any others are switches.
	named string
	// like is the POSIX command. In it $name represents a parameter's values, which are paths,
	// and %name for values that are text. ?name=word is a word that a switch adds.
	like string
}

const (
	filters = " filter include exclude "
	common  = " erroraction errorvariable warningaction warningvariable informationaction outvariable ea ev encoding "
)

// The commands for writing a file: one that replaces its content, and one that keeps it.
const (
	replaces = "truncate -s0 -- $path"
	keeps    = "touch -- $path"
)

// opensNoFile are cmdlets whose arguments are text. Any other unknown one is presumed to read them.
const opensNoFile = `test-path split-path get-acl get-itemproperty get-itempropertyvalue gp get-help read-host
	write-error write-warning write-verbose write-information write-debug write-progress
	where-object where ? select-object select group-object measure-object compare-object foreach-object %
	format-table ft format-list fl out-string convertto-json convertfrom-json`

var cmdlets = []cmdlet{
	{
		names:      "get-content gc cat type import-csv ipcsv import-clixml format-hex fhx get-filehash",
		positional: "path",
		named:      "totalcount head first tail last readcount delimiter algorithm" + filters,
		like:       "cat -- $path",
	},
	{names: "select-string sls", positional: "pattern path", named: "context" + filters, like: "grep -e x -- $path"},
	{names: "set-content sc clear-content clc set-item si", positional: "path value", named: filters, like: replaces},
	{names: "add-content ac", positional: "path value", named: filters, like: keeps},
	{
		names:      "out-file tee-object tee export-csv epcsv export-clixml",
		positional: "path",
		named:      "inputobject width variable",
		like:       replaces,
	},
	{
		names:      "new-item ni mkdir md",
		positional: "path",
		named:      "name itemtype type value target",
		like:       keeps,
	},
	{
		names:      "remove-item ri rm rmdir del erase rd",
		positional: "path",
		named:      filters,
		like:       "rm ?recurse=-r -- $path",
	},
	{
		names:      "copy-item cpi cp copy",
		positional: "path destination",
		named:      filters,
		like:       "cp ?recurse=-r -- $path $destination",
	},
	{names: "move-item mi mv move", positional: "path destination", named: filters, like: "mv -- $path $destination"},
	{names: "rename-item rni ren", positional: "path newname", like: "mv -T -- $path $newname"},
	{
		names:      "compress-archive",
		positional: "path destinationpath",
		named:      "compressionlevel",
		like:       "zip -r $destinationpath $path",
	},
	{names: "expand-archive", positional: "path destinationpath", like: "unzip $path -d $destinationpath"},
	{names: "get-childitem gci ls dir", positional: "path filter", named: "depth include exclude", like: "find $path"},
	{names: "set-location sl cd chdir", positional: "path", like: "cd $path"},
	{names: "push-location pushd", positional: "path", like: "pushd $path"},
	{names: "pop-location popd", like: "popd"},
	{names: "get-location gl pwd", like: "pwd"},
	{
		names:      "invoke-webrequest iwr invoke-restmethod irm",
		positional: "uri",
		named:      "outfile infile method body headers contenttype timeoutsec",
		like:       "curl ?outfile=-o $outfile ?infile=-T $infile -- %uri",
	},
	{
		names:      "start-process saps start",
		positional: "path argumentlist",
		named:      "workingdirectory verb windowstyle",
		like:       "env %path %argumentlist",
	},
	{names: "invoke-expression iex", positional: "command", like: "pwsh -c %command"},
	{
		names:      "write-output echo write write-host",
		positional: "inputobject",
		named:      "foregroundcolor",
		like:       "echo %inputobject",
	},
	{names: "get-item gi resolve-path rvpa convert-path cvpa", positional: "path", named: filters, like: "echo $path"},
	{names: "join-path", positional: "path childpath", like: "echo $path"},
	{names: "get-command gcm", positional: "name", named: "commandtype", like: "echo %name"},
	{names: "sort-object", named: "property", like: "cat"},
	{
		names:      "test-netconnection tnc test-connection resolve-dnsname",
		positional: "computername",
		named:      "port count",
		like:       "nc %computername 1",
	},
	{names: opensNoFile, like: "seq"},

	{
		names: `[io.file]::readalltext [io.file]::readalllines [io.file]::readallbytes [io.file]::readlines
			[io.file]::openread [io.file]::opentext [io.streamreader]::new`,
		positional: "path value",
		like:       "cat -- $path",
	},
	{
		names:      "[io.file]::writealltext [io.file]::writealllines [io.file]::writeallbytes [io.file]::create",
		positional: "path value",
		like:       replaces,
	},
	{
		names:      "[io.file]::appendalltext [io.file]::openwrite [io.streamwriter]::new",
		positional: "path value",
		like:       keeps,
	},
	{names: "[io.file]::delete [io.directory]::delete", positional: "path value", like: "rm -r -- $path"},
	{names: "[io.file]::copy", positional: "path destination value", like: "cp -- $path $destination"},
	{
		names:      "[io.file]::move [io.directory]::move",
		positional: "path destination value",
		like:       "mv -- $path $destination",
	},
}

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

// parameter returns the name in a word such as -Path or -Path:x.
func (w Word) parameter() (string, bool) {
	if !w.Bare || len(w.Values) == 0 {
		return "", false
	}
	name := strings.TrimLeft(w.Values[0], "-–—")
	isParameter := name != w.Values[0] && name != ""
	name, _, _ = strings.Cut(name, ":")
	return strings.ToLower(name), isParameter
}

// parameter returns the parameter that a name is short for, or "".
func (c *cmdlet) parameter(short string) string {
	names := c.positional + " " + c.named + " literalpath filepath recurse force whatif append" + common
	for name := range strings.FieldsSeq(names) {
		if strings.HasPrefix(name, short) {
			if name == "literalpath" || name == "filepath" {
				return "path"
			}
			return name
		}
	}
	if short == "lp" || short == "pspath" {
		return "path"
	}
	return ""
}

// bind gives each argument to its parameter. A switch has the value "true".
func (c *cmdlet) bind(command *Command) map[string][]string {
	bound := map[string][]string{}
	var unnamed [][]string
	isMethod := strings.HasPrefix(c.names, "[")
	for words := command.Words[1:]; len(words) > 0; words = words[1:] {
		short, isParameter := words[0].parameter()
		name := c.parameter(short)
		switch {
		case !isParameter && isMethod: // Its arguments are one list.
			unnamed = slices.AppendSeq(unnamed, slices.Chunk(words[0].Values, 1))
		case !isParameter:
			unnamed = append(unnamed, words[0].Values)
		case strings.Contains(words[0].Values[0], ":") && !strings.HasSuffix(words[0].Values[0], ":"):
			_, attached, _ := strings.Cut(words[0].Values[0], ":")
			bound[name] = slices.Concat(bound[name], []string{attached}, words[0].Values[1:])
		case hasWord(c.positional+" "+c.named+common, name) && len(words) > 1:
			words = words[1:]
			bound[name] = words[0].Values
		default:
			bound[name] = []string{"true"}
		}
	}
	for name := range strings.FieldsSeq(c.positional) {
		if bound[name] == nil && len(unnamed) > 0 {
			bound[name] = unnamed[0]
			unnamed = unnamed[1:]
		}
	}
	if c.positional == "inputobject" { // It takes all that are left.
		bound[c.positional] = slices.Concat(bound[c.positional], slices.Concat(unnamed...))
	}
	return bound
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
