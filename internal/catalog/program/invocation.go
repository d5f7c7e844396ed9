package program

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Invocation is a command line as its program reads it.
type Invocation struct {
	Name    string   // the program's canonical name
	Path    []string // its subcommands, by their canonical names
	PathEnd int      // the index of the word that holds the last of them
	Dashes  int      // the index of the -- that ends the options, or else the number of words
	Also    string   // another of the program's subcommands that the call amounts to

	Handler  Handler
	Language Language
	// GuessedPath is set when a subcommand is cut short, or when it or the launched command may be the
	// value of an option that the table lacks.
	GuessedPath bool
	// ImpliesDashes is set by an analysis that finds the operands to be paths, as a -- would have said.
	ImpliesDashes bool

	Options  []Option
	Operands []Argument
	// Assignments are the NAME=value words for the command that it launches.
	Assignments []string
	// Launch is the command that the program runs. It is the tail of the command line,
	// though its first word may be cut from an option.
	Launch []string

	row    *Program // the program's, while entry may be a subcommand's
	entry  *Program
	facts  *Facts
	traits Trait
	roles  string
	values []int // the words that this reading takes for values of unknown options
	doubts []int // the further words that another reading would
}

// Argument is an operand, or an option's value.
type Argument struct {
	Text  string
	Role  Role
	Index int // of the word that holds it
	// MaybeValue marks an operand that may be the value of an option that the table lacks.
	MaybeValue bool
	// Secrecy is empty unless the argument holds a credential.
	Secrecy Secrecy
}

// Option is one option as given. Its Role is empty when it has no value.
type Option struct {
	Spellings string // all of them, joined by |
	Depth     int    // how many subcommands down it belongs
	Unlisted  bool   // the table lacks it, so it may take the next word
	Recorded  bool   // only the program's help lists it, so what it does is not known
	Argument
}

// Is reports whether name is one of the option's spellings.
func (o *Option) Is(name string) bool { return findWord(o.Spellings, name) != "" }

// Name returns the first of the option's spellings.
func (o *Option) Name() string {
	name, _, _ := strings.Cut(o.Spellings, "|")
	return name
}

// Known reports whether the table has the program.
func (inv *Invocation) Known() bool { return inv.entry != &unknown }

// Open reports whether the operands could be subcommands that the table does not list.
func (inv *Invocation) Open() bool { return inv.roles == "" }

// Unordered reports whether the operands are all of one kind, as the files of rm are.
func (inv *Invocation) Unordered() bool {
	role, repeats := strings.CutSuffix(inv.roles, "...")
	isOnlyRole := repeats && !strings.Contains(role, " ")
	return isOnlyRole && Role(role) != Text && Role(role) != Unsure
}

// Trait reports whether the program, or a subcommand on the way, has a trait.
func (inv *Invocation) Trait(trait Trait) bool { return inv.traits&trait != 0 }

// Is reports whether this is the given program and subcommands, such as "git grep".
func (inv *Invocation) Is(command string) bool {
	name, rest, _ := strings.Cut(command, " ")
	return name == inv.Name && rest == strings.Join(inv.Path, " ")
}

// Has reports whether any of the options was given.
func (inv *Invocation) Has(names ...string) bool {
	_, ok := inv.Value(names...)
	return ok
}

// HasOnly reports whether each option that was given is one of these.
func (inv *Invocation) HasOnly(names ...string) bool {
	for i := range inv.Options {
		if !slices.ContainsFunc(names, inv.Options[i].Is) {
			return false
		}
	}
	return true
}

// IsOperand reports whether an argument is an operand, and no option's value.
func (inv *Invocation) IsOperand(argument Argument) bool {
	for i := range inv.Options {
		if inv.Options[i].Index == argument.Index {
			return false
		}
	}
	return true
}

// Enabled reports whether a switch is on. Go's programs take --name=false for off, and the last one holds.
func (inv *Invocation) Enabled(name string) bool {
	value, given := inv.Value(name)
	if value == "" {
		return given
	}
	on, err := strconv.ParseBool(value)
	return on || err != nil
}

// Takes reports whether operands would have a role, whether or not any is given.
func (inv *Invocation) Takes(role Role) bool { return strings.Contains(inv.roles, string(role)) }

// Unhooked yields what would start this agent without its hooks. Its subcommands start no session.
func (inv *Invocation) Unhooked() iter.Seq[string] { return strings.FieldsSeq(inv.entry.Unhooked) }

// Value returns the last value given to any of the options.
func (inv *Invocation) Value(names ...string) (string, bool) {
	for i := len(inv.Options) - 1; i >= 0; i-- {
		if slices.ContainsFunc(names, inv.Options[i].Is) {
			return inv.Options[i].Text, true
		}
	}
	return "", false
}

// Values returns every value given to an option.
func (inv *Invocation) Values(name string) []string {
	var values []string
	for i := range inv.Options {
		if inv.Options[i].Is(name) {
			values = append(values, inv.Options[i].Text)
		}
	}
	return values
}

// Arguments yields the options' values and then the operands.
func (inv *Invocation) Arguments() iter.Seq[Argument] {
	return func(yield func(Argument) bool) {
		for i := range inv.Options {
			if inv.Options[i].Role != "" && !yield(inv.Options[i].Argument) {
				return
			}
		}
		for _, operand := range inv.Operands {
			if !yield(operand) {
				return
			}
		}
	}
}

// Find returns the first argument that has a role.
func (inv *Invocation) Find(role Role) (Argument, bool) {
	for argument := range inv.Arguments() {
		if argument.Role == role {
			return argument, true
		}
	}
	return Argument{}, false
}
