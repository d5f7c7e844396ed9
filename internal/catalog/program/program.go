// Package program is what guardrail knows about programs, as data: their options and
// aliases, which of their operands are files, and what they launch. One parser reads it.
//
// To teach guardrail a program, add an entry to one of the tables, and its cases.
package program

// Program describes a program, or one of its subcommands.
type Program struct {
	// Names lists the programs that share this grammar. A | joins the aliases of one.
	Names string
	// Options lists the options that take a value, have aliases or matter otherwise:
	//
	//	-r|-R|--recursive     one option in three spellings
	//	-o|--output=write     takes a value with that role; a bare = is text
	//	--color=?             takes a value only when it is attached
	//	--rawfile=text,read   takes two values
	//	-D>--delete,--force   stands for those
	//	workspace=            a word that comes before the operands as an option does
	//
	// The other options that a program's help lists are in table_recorded.go.
	Options string
	// Operands gives each operand's role. "..." repeats one. An option with the role
	// pattern, code, file or dest takes the place of that operand. When it is empty,
	// operands are Unsure, and may be subcommands that the table does not list.
	Operands string
	// Forms are other uses that an option selects. The first that applies holds.
	Forms    []Form
	Commands []Program
	// Same names the command that this one is another spelling of.
	Same   string
	Traits Trait
	// Handler names the code for what the other fields cannot say. Only a program has one, and it
	// holds for the subcommands too.
	Handler Handler
	// Tasks names the code that reads the tasks which the program runs. Only a program has it.
	Tasks TaskRunner
	// Language is that of the inline code which the program runs.
	Language Language
	// Unhooked lists what starts an agent without its hooks: an option, an option whose value
	// holds some text (--disable=hooks), or a variable that the line changes.
	Unhooked string
	// Harmless lists the uses that are read-only or dry runs. Only a program has it, for all its subcommands.
	Harmless *Harmless
	// SQL is set for a program that runs SQL.
	SQL *SQLClient
	// Facts says where the commands take effect. Only a program has them.
	Facts *Facts
	// Embedded lists the commands, files and addresses in variables and settings. Only a program has it.
	Embedded *Embedded
}

// Form is a use of a program that any one of some options selects. With none, it always holds.
type Form struct {
	When     string
	And      string // one of these is needed too
	Operands string
	Also     string // a subcommand, right below the program, that this use amounts to
}

// Trait is a departure from GNU getopt, or a fact about the whole program.
type Trait uint32

// The traits.
const (
	// How it reads its command line.

	InOrder             Trait = 1 << iota // options end at the first operand
	SingleDash                            // -name is one option, and the same as --name
	Abbreviates                           // a long option may be cut short; all of them are listed or recorded
	AbbreviatesCommands                   // so may a subcommand
	AttachesValues                        // an option has a value only after an =
	NegatesSwitches                       // --no-name never takes a value
	Persistent                            // its options may also follow its subcommands
	PlusOptions                           // +word is an option
	Bundled                               // the first word is short options, even without a dash
	Keyed                                 // options are written key=value
	Versioned                             // the name may carry a version: python3.12
	Assigns                               // NAME=value may come before the command that it launches
	AfterDashes                           // what follows -- is a command
	RemoteFiles                           // host:path and scheme://… are files elsewhere

	// How it runs other commands.

	Shell        // it runs shell text, from -c, a file or its standard input
	Wrapper      // it only times or limits the command that it launches
	Runner       // it finds a tool by name and runs it, as npx does
	ProjectTools // the tools that it runs come from the project's own dependencies
	RunsTools    // an operand that is no subcommand names a script of the project, or an installed program
	Elsewhere    // what it launches runs on another machine or in a container

	// What else it does.

	Superficial   // it neither shows nor changes the content of files
	Silent        // it prints nothing that a line could use
	OnlyPrints    // it changes nothing on the disk
	ClosesFolders // it can take away the right to enter a folder
	Downloads     // it prints what a host sends
	SetsUpShell   // it prints environment settings, meant for eval
	Reconfigures  // it changes an agent's hooks, plugins or policy, without naming a file
	Elevates      // it is set-uid, and gains another user's rights
)

// Language is a family of languages whose strings and comments look alike.
type Language uint8

// The languages.
const (
	NoLanguage Language = iota
	Python
	JavaScript
	Ruby // and Perl, PHP and the like: backticks run a command, and calls need no parentheses
	Awk
	Sed
)

// Role is what a program does with an argument. A table may add a [Secrecy] to it.
type Role string

// The roles.
const (
	Text    Role = "text"    // data
	Pattern Role = "pattern" // a search pattern or a filter
	Unsure  Role = "unsure"  // not known: presumed to be read, if it is a file or a URL
	Name    Role = "name"    // a path whose content is not touched
	Dir     Role = "dir"     // the folder to work in

	Read      Role = "read"
	Peek      Role = "peek" // read, if it is a path at all
	Tree      Role = "tree" // read, with all that is below it
	Write     Role = "write"
	Edit      Role = "edit"      // read and written
	Overwrite Role = "overwrite" // written, if it is a path at all
	Fill      Role = "fill"      // a folder that files of unknown names are written into
	Alter     Role = "alter"     // changed, with all that is below it
	Remove    Role = "remove"
	Purge     Role = "purge"    // removed, with all that is below it
	Move      Role = "move"     // read and removed, with all that is below it
	Link      Role = "link"     // the target of a symlink
	Dest      Role = "dest"     // where the other operands go: a file, or a folder to hold them
	Upload    Role = "upload"   // data, in which @file stands for a file's content
	Keyfile   Role = "keyfile"  // a file to read, after an optional key=
	Object    Role = "object"   // a git revision, REV:path, or a path
	Refspec   Role = "refspec"  // +src:dst
	Signal    Role = "signal"   // -s KILL, which is -KILL
	Key       Role = "key"      // a setting's name, in which case does not count
	Resource  Role = "resource" // a Kubernetes kind, or kind/name

	URL    Role = "url"    // with or without a scheme
	Remote Role = "remote" // a URL, user@host:path, or a local name
	Host   Role = "host"   // [user@]host
	Tunnel Role = "tunnel" // something that ends in host:port

	Command    Role = "command" // this word and the rest are a command
	Script     Role = "script"  // shell text
	Words      Role = "words"   // this word and the rest, joined, are shell text
	Code       Role = "code"    // a program in the interpreter's language
	ScriptFile Role = "file"    // a file of script or code
)

// RunsCode reports whether an argument in this role is code that the program runs, or a file of such code.
func (r Role) RunsCode() bool { return r == Code || r == Script || r == Words || r == ScriptFile }

func (p *Program) has(trait Trait) bool { return p.Traits&trait != 0 }

// IsPath reports whether an argument with this role is a file or a folder, if it is anything on the disk.
func (r Role) IsPath() bool {
	switch r {
	case Name, Dir, Read, Peek, Tree, Write, Edit, Overwrite, Fill, Alter, Remove, Purge, Move, Link, Dest, ScriptFile:
		return true
	}
	return false
}
