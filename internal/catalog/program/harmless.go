package program

import "strings"

// Harmless lists the ways to call a program that change nothing. Package does reads it. A command
// line that fits none of them is not read-only, and is no dry run.
type Harmless struct {
	// ReadOnly are the uses that change nothing and print no credential.
	ReadOnly []Use
	// DryRuns are the uses that only rehearse a change, or print help.
	DryRuns []Use
	// Local are the read-only uses that --approve takes without a rule. They reach no server, start no
	// program, and open only what their arguments name, or for git the repository. Each has [Use.Only].
	Local []Use

	// Globals lists the options that may come before a subcommand. When it is empty, all in the
	// row may. An option that the row lacks never may: the subcommand could be its value.
	Globals string
	// Unless and Values hold for each read-only use, as those of a [Use] do. They are about the
	// program's own setup, so an operand that cannot be known is not suspected of being one of them.
	Unless, Values string
	// Variables lists globs for the variables that make the program run or write something.
	Variables string
	// Groups lists the words that ** represents in [Use.Commands]. None may be a command that takes operands.
	Groups string
	// AnyCase is set when the case of a command does not count.
	AnyCase bool
	// NoHelp is set when some version of the program takes --help for the name of a file to change.
	NoHelp bool
}

// Use is a set of command lines. Each field narrows it, so the zero value is all of them, apart
// from those with an argument whose [Role] is to be changed or run.
type Use struct {
	// For lists the programs of the row that have this use, if not all do.
	For string
	// Commands lists how the subcommands and operands may start, by their canonical names:
	//
	//	status               that subcommand, with any operands
	//	pr|issue/view|list   one of the first two, and then one of the last two
	//	*/describe-*         globs
	//	remote/.             nothing may follow
	//	*/**/list            any number of [Harmless.Groups] between the two
	Commands string
	// Except takes commands out again, in the same notation.
	Except string
	// Needs lists options of which one must be on for certain. In --dry-run=client|server it may have those values.
	Needs string
	// Only lists all the options that may be given. Those that take a value must be in the row too.
	// "--" alone allows none.
	Only string
	// Unless lists the options that must not be given, in full or cut short.
	Unless string
	// Values lists globs for the values that an option may have, in lower case: -X=get|head.
	Values string
	// InOrder is set when an option after an operand may be taken for another operand.
	InOrder bool
	// Check names the code that also has to find the command read-only.
	Check Check
	// AlsoReadOnly marks a dry run that runs no hook or script, and prints no credential.
	AlsoReadOnly bool
}

// Check names code in package does, for what the other fields of a [Use] cannot say.
type Check uint8

// The checks. Most uses need none.
const (
	NoCheck         Check = iota
	CheckAPI              // the method, the fields and the GraphQL of gh api
	CheckCode             // the sed or awk program only prints
	CheckFilter           // the jq filter does not read the environment
	CheckKubernetes       // no Secret is shown
	CheckLaunched         // what a search runs for each file is read-only
	CheckModule           // the module that python runs is pip, which is judged on its own
	CheckNames            // no operand names a setting or a variable that holds a credential
	CheckPrinted          // no variable that holds a credential is printed
	CheckSQL              // each statement is read-only
	CheckSubscripts       // no word makes the shell run the index of an array
	CheckURLs             // each address is a web page, and hands out no credential
	CheckWrapper          // it launches a command that can be seen, which is judged on its own
)

// SQLClient says how a database's client is given its SQL. Without any, it reads its standard input.
type SQLClient struct {
	Dialect Dialect
	// Text and File list the options whose value is SQL, or a file of it.
	Text, File string
	// Setup lists the options whose SQL runs first, and does not take the place of the standard input.
	Setup string
	// InOperands is set when the operands after the first are SQL.
	InOperands bool
}

// Dialect is a kind of SQL, with the commands of its client.
type Dialect uint8

// The dialects.
const (
	AnySQL Dialect = iota // the database is not known
	Psql
	MySQL
	SQLite
	DuckDB
	SQLServer
)

// Harmless returns what is known about the program's harmless uses, or nil.
func (inv *Invocation) Harmless() *Harmless { return inv.row.Harmless }

// SQLClient returns how the program is given SQL, or nil.
func (inv *Invocation) SQLClient() *SQLClient { return inv.row.SQL }

// In reports whether a list has one of the option's spellings.
func (o *Option) In(list string) bool { return o.EntryIn(list) != "" }

// EntryIn returns the entry of a list that starts with one of the option's spellings, or "".
func (o *Option) EntryIn(list string) string {
	for entry := range strings.FieldsSeq(list) {
		name, _, _ := strings.Cut(entry, "=")
		// A program with [SingleDash] takes --name for -name.
		if o.Is(name) || (len(name) > 2 && o.Is("-"+name)) {
			return entry
		}
	}
	return ""
}

// Lists reports whether a list in the table's notation has a word.
func Lists(list, word string) bool { return findWord(list, word) != "" }

// Changes reports whether an argument in this role is a path that is changed.
func (r Role) Changes() bool {
	switch r {
	case Write, Edit, Overwrite, Fill, Alter, Remove, Purge, Move, Dest:
		return true
	}
	return false
}
