package program

import (
	"cmp"
	"slices"
	"strings"
)

// Parse reads a command line, which has at least its program's name, by that program's
// grammar. What the table does not know is kept: an option as a flag, an operand as Unsure.
func Parse(argv []string) *Invocation { return parse(argv, nil) }

// ParseInFull is [Parse] for a reader that knows no option which is cut short.
func ParseInFull(argv []string) *Invocation {
	p := parser{Invocation: &Invocation{}, argv: argv, needsFullNames: true}
	return p.parse()
}

// parse takes the words at some indexes for the values of the unknown options before them.
func parse(argv []string, values []int) *Invocation {
	p := parser{Invocation: &Invocation{values: values}, argv: argv}
	return p.parse()
}

func (p *parser) parse() *Invocation {
	argv := p.argv
	p.Dashes = len(argv)
	p.next = 1
	p.enter(lookup(argv[0]))
	if p.entry.has(Bundled) && len(argv) > 1 && !strings.HasPrefix(argv[1], "-") {
		p.next++
		p.bundle(argv[1])
	}
	for p.next < len(argv) {
		p.word()
	}
	p.assignRoles()
	p.separateSecrecy()
	p.GuessedPath = p.GuessedPath || len(p.doubts)+len(p.values) > 0
	return p.Invocation
}

type parser struct {
	*Invocation
	argv []string
	next int // the index of the next word
	// chain holds the program, and then each subcommand of Path.
	chain [4]*Program

	needsFullNames   bool
	optionsEnded     bool
	subcommandsEnded bool
	// afterUnlisted is set after an option that the table lacks, which may take the next word.
	afterUnlisted bool
}

// current returns the index of the word that was read last.
func (p *parser) current() int { return p.next - 1 }

// enter descends to a program or a subcommand.
func (p *parser) enter(found named) {
	if found.program.Same != "" {
		p.restartAt(found.program.Same)
		return
	}
	if p.entry == nil {
		p.Name = found.canonical
		p.row = found.program
		p.Handler = found.program.Handler
		p.Language = found.program.Language
		p.facts = found.program.Facts
	} else {
		p.Path = append(p.Path, found.canonical)
	}
	p.entry = found.program
	p.chain[len(p.Path)] = found.program
	p.traits |= found.program.Traits
}

// restartAt goes on as another command, such as "docker push".
func (p *parser) restartAt(command string) {
	name, path, _ := strings.Cut(command, " ")
	p.entry = nil
	p.Path = nil
	p.enter(lookup(name))
	for word := range strings.FieldsSeq(path) {
		subcommand, _ := p.entry.subcommand(word)
		p.enter(subcommand)
	}
}

func (p *parser) word() {
	word := p.argv[p.next]
	p.next++
	maybeValue := p.afterUnlisted
	p.afterUnlisted = false
	switch {
	case slices.Contains(p.values, p.current()):
		p.Options[len(p.Options)-1].Argument = Argument{Text: word, Role: Unsure, Index: p.current()}
	case p.optionsEnded || word == "-" || word == "":
		p.operand(word, maybeValue)
	case word == "--":
		p.dashes()
	case p.entry.Operands == "text command" && len(p.Operands) == 1:
		// The options after an image or a time limit are those of the command.
		p.launch(p.current(), word)
	case p.isOneOption(word):
		name, value, attached := strings.Cut(word, "=")
		p.option(name, value, attached)
	case word[0] == '-':
		p.cluster(word)
	default:
		p.operand(word, maybeValue)
	}
}

// isOneOption reports whether a word is a single option, and no cluster of letters.
func (p *parser) isOneOption(word string) bool {
	isLong := word[0] == '-' && (word[1] == '-' || p.Trait(SingleDash))
	isPlus := word[0] == '+' && p.entry.has(PlusOptions)
	isKeyed := p.entry.has(Keyed) && strings.Contains(word, "=")
	return isLong || isPlus || isKeyed
}

// dashes reads the -- that ends the options.
func (p *parser) dashes() {
	// In "minikube kubectl -- get pods" it ends the options of the program before.
	justRestarted := p.Path == nil && p.PathEnd > 0 && p.PathEnd == p.current()-1
	if justRestarted && p.entry.Commands != nil {
		return
	}
	p.optionsEnded = true
	p.Dashes = p.current()
	if p.entry.has(AfterDashes) && p.next < len(p.argv) {
		p.launch(p.next, p.argv[p.next])
	}
}

// cluster reads -abc. The first letter that takes a value takes the rest of the word.
func (p *parser) cluster(word string) {
	if len(word) == len("-a") || p.findOption(word).spec != "" {
		p.flag(word)
		return
	}
	const maxRepeats = 3 // -uuu is as far as any program counts
	var seen [256]uint8
	for i := 1; i < len(word); i++ {
		if seen[word[i]] == maxRepeats {
			continue
		}
		seen[word[i]]++
		name := "-" + word[i:i+1]
		found := p.findOption(name)
		if strings.Contains(found.spec, "=") && !p.takesValuesInTurn() {
			rest := word[i+1:]
			// In cut -d= the sign is the value.
			p.addOption(found, name, cmp.Or(strings.TrimPrefix(rest, "="), rest), rest != "")
			return
		}
		p.addOption(found, name, "", false)
	}
}

// takesValuesInTurn reports whether a cluster's values are the next words, as in "bash -oe pipefail".
func (p *parser) takesValuesInTurn() bool {
	return p.entry.has(Shell) && p.entry.has(PlusOptions) && p.next < len(p.argv) && !p.nextIsOption()
}

// nextIsOption reports whether the next word looks like an option, and not like "-" or a negative number.
func (p *parser) nextIsOption() bool {
	if p.next == len(p.argv) {
		return false
	}
	rest, hasDash := strings.CutPrefix(p.argv[p.next], "-")
	return hasDash && strings.Trim(rest, "0123456789") != ""
}

// bundle reads tar's "czf", whose values follow in order.
func (p *parser) bundle(letters string) {
	for i := range len(letters) {
		isFirst := strings.IndexByte(letters, letters[i]) == i
		if isFirst {
			p.flag("-" + letters[i:i+1])
		}
	}
}

// flag reads an option that has no value attached. It may still take the next word.
func (p *parser) flag(name string) { p.option(name, "", false) }

func (p *parser) option(name, value string, attached bool) {
	p.addOption(p.findOption(name), name, value, attached)
}

func (p *parser) addOption(found foundOption, name, value string, attached bool) {
	spec := found.spec
	if _, meant, isShorthand := strings.Cut(spec, ">"); isShorthand {
		for each := range strings.SplitSeq(meant, ",") {
			p.flag(each)
		}
		return
	}
	spellings, roles, takesValue := strings.Cut(spec, "=")
	roles, onlyAttached := strings.CutPrefix(roles, "?")
	option := Option{Spellings: cmp.Or(spellings, name), Depth: found.depth, Recorded: found.recorded}
	option.Index = p.current()
	takesNext := takesValue && !onlyAttached && !attached
	// Another version of the program may have a switch of this name, so the word stays an option.
	if found.recorded && takesNext && p.nextIsOption() {
		spec = ""
		takesValue = false
	}
	option.Unlisted = spec == ""
	p.afterUnlisted = option.Unlisted && !attached && p.mayTakeValue(name)
	if takesValue && (attached || !onlyAttached) {
		p.addValues(option, roles, value, attached)
		return
	}
	if attached {
		option.Text = value
		option.Role = Unsure
	}
	p.Options = append(p.Options, option)
}

// mayTakeValue reports whether an option that the table lacks could take the next word.
func (p *parser) mayTakeValue(name string) bool {
	isNumber := strings.Trim(name, "-0123456789") == "" // as in "nice -19"
	isNegation := p.Trait(NegatesSwitches) && strings.HasPrefix(name, "--no-")
	return name[0] == '-' && !isNumber && !isNegation && !p.Trait(AttachesValues)
}

// addValues records an option once for each value that it takes. Only the first can be attached.
func (p *parser) addValues(option Option, roles, value string, attached bool) {
	for role := range strings.SplitSeq(roles, ",") {
		if !attached {
			if p.next == len(p.argv) {
				p.Options = append(p.Options, option)
				return
			}
			value = p.argv[p.next]
			p.next++
		}
		attached = false
		index := p.current()
		option.Argument = Argument{Text: value, Role: cmp.Or(Role(role), Text), Index: index}
		switch option.Role {
		case Signal:
			spellings := cmp.Or(findWord(signals, "-"+value), "-"+value)
			p.Options = append(p.Options, Option{Spellings: spellings, Argument: Argument{Index: index}})
		case Command:
			p.launch(index, value)
			option.Argument = Argument{Index: index}
		}
		p.Options = append(p.Options, option)
	}
}

func (p *parser) operand(word string, maybeValue bool) {
	if !p.subcommandsEnded {
		if subcommand, ok := p.findSubcommand(word); ok {
			if maybeValue {
				p.doubt()
			}
			p.GuessedPath = p.GuessedPath || maybeValue || len(p.Operands) > 0
			p.Operands = nil // Any operands were options' values after all.
			p.PathEnd = p.current()
			p.enter(subcommand)
			return
		}
		if !strings.HasPrefix(word, "-") && findWord(p.entry.Options, word) != "" {
			p.flag(word)
			return
		}
	}
	if p.entry.has(Assigns) && (word == "-" || strings.IndexByte(word, '=') > 0) {
		p.Assignments = append(p.Assignments, word)
		return
	}
	role := p.nextRole()
	if maybeValue && p.decidesWhatRuns(role) {
		p.doubt()
	}
	if role == Command {
		p.launch(p.current(), word)
		return
	}
	p.Operands = append(p.Operands, Argument{Text: word, Index: p.current(), MaybeValue: maybeValue})
	if role == Words || p.entry.has(InOrder) {
		p.optionsEnded = true
	}
	if !maybeValue {
		p.subcommandsEnded = true
	}
}

// findSubcommand also finds one that is cut short. That is a guess, since a newer version may have more.
func (p *parser) findSubcommand(word string) (named, bool) {
	if subcommand, ok := p.entry.subcommand(word); ok || !p.entry.has(AbbreviatesCommands) {
		return subcommand, ok
	}
	subcommand, ok := p.entry.abbreviatedSubcommand(word)
	p.GuessedPath = p.GuessedPath || ok
	return subcommand, ok
}

// launch takes the rest of the line for a command. Its name may be only a part of its first word.
func (p *parser) launch(index int, name string) {
	p.Launch = p.argv[index:]
	if p.Launch[0] != name {
		p.Launch = append([]string{name}, p.Launch[1:]...)
	}
	p.next = len(p.argv)
}

// nextRole returns the next operand's role where it could be the start of a command.
func (p *parser) nextRole() Role {
	const maxBeforeCommand = 2
	if !endsInCommand(p.entry.Operands) || len(p.Operands) > maxBeforeCommand {
		return ""
	}
	p.settleRoles()
	return roleAt(p.roles, len(p.Operands), -1)
}

func endsInCommand(roles string) bool {
	return strings.HasSuffix(roles, string(Command)) || strings.HasSuffix(roles, string(Words))
}

// settleRoles works out the operands' roles under the options seen so far.
func (p *parser) settleRoles() {
	p.roles = p.entry.Operands
	if i := slices.IndexFunc(p.entry.Forms, p.selects); i >= 0 {
		form := p.entry.Forms[i]
		p.roles = cmp.Or(form.Operands, p.roles)
		p.Also = form.Also
	}
	for i := range p.Options {
		switch p.Options[i].Role {
		case Pattern:
			p.roles = strings.TrimPrefix(p.roles, "pattern ")
		case Code, ScriptFile:
			p.roles = strings.TrimPrefix(p.roles, "code ")
			p.roles = strings.TrimPrefix(p.roles, "file ")
		case Dest:
			p.roles = strings.TrimSuffix(p.roles, " dest")
		}
	}
}

// selects reports whether the options of the last subcommand select a form.
func (p *parser) selects(form Form) bool {
	return form.When == "" || (p.givesOneOf(form.When) && (form.And == "" || p.givesOneOf(form.And)))
}

func (p *parser) givesOneOf(list string) bool {
	for i := range p.Options {
		if p.Options[i].Depth != len(p.Path) {
			continue
		}
		for spelling := range strings.SplitSeq(p.Options[i].Spellings, "|") {
			if findWord(list, spelling) != "" {
				return true
			}
		}
	}
	return false
}

func (p *parser) assignRoles() {
	p.settleRoles()
	values := p.surplusValues()
	place := 0
	for i := range p.Operands {
		operand := &p.Operands[i]
		if slices.Contains(values, i) {
			operand.Role = Unsure
			continue
		}
		operand.Role = roleAt(p.roles, place, len(p.Operands))
		place++
		if operand.Role == Refspec {
			p.addImpliedOption(operand.Text)
		}
	}
}

// addImpliedOption reads the refspec +main as --force, and :main as --delete.
func (p *parser) addImpliedOption(refspec string) {
	switch {
	case strings.HasPrefix(refspec, "+"):
		p.flag("--force")
	case len(refspec) > 1 && refspec[0] == ':':
		p.flag("--delete")
	}
}

// roleAt returns the role of operand i of n. While n is not known yet, it is -1.
func roleAt(roles string, i, n int) Role {
	if roles == "" {
		return Unsure
	}
	for at := 0; roles != ""; at++ {
		var role string
		role, roles, _ = strings.Cut(roles, " ")
		role, repeats := strings.CutSuffix(role, "...")
		isLastOfSeveral := i == n-1 && i > at
		if repeats && roles != "" && isLastOfSeveral {
			return Role(roles) // as the dest of "read... dest"
		}
		if repeats || at == i || role == string(Words) {
			return Role(role)
		}
	}
	return Text
}
