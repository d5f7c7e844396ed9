package program

import (
	"sort"
	"strings"
)

// foundOption is what the tables say about one spelling of an option.
type foundOption struct {
	spec     string // empty if they lack it
	depth    int    // of the subcommand that has it
	recorded bool   // it is known only from the program's help
}

// findOption looks in the last subcommand first, and at each level in the row before the recording.
func (p *parser) findOption(name string) foundOption {
	hasTwoDashes := len(name) > 3 && name[1] == '-'
	if hasTwoDashes && p.Trait(SingleDash) && p.Known() {
		if found := p.findInFull(name[1:]); found.spec != "" {
			return found
		}
	}
	if found := p.findInFull(name); found.spec != "" {
		return found
	}
	if full := p.fullName(name); full != "" {
		return p.findInFull(full)
	}
	return foundOption{depth: len(p.Path)}
}

func (p *parser) findInFull(name string) foundOption {
	for depth := len(p.Path); depth >= 0; depth-- {
		if !p.inherits(depth) {
			continue
		}
		if spec := findWord(p.chain[depth].Options, name); spec != "" {
			return foundOption{spec: spec, depth: depth}
		}
		spec := findWord(p.recordedAt(depth), name)
		if _, meant, isAlias := strings.Cut(spec, ">"); isAlias {
			return p.findInFull(meant)
		}
		if spec != "" {
			return foundOption{spec: spec, depth: depth, recorded: true}
		}
	}
	return foundOption{}
}

// inherits reports whether the options at some depth may follow the last subcommand.
func (p *parser) inherits(depth int) bool {
	return depth == len(p.Path) || p.chain[depth].has(Persistent)
}

// fullName returns the one long option that starts with a name, or "". The rows come first, since a
// recorded option may be too new to make the name ambiguous for the program that is installed.
func (p *parser) fullName(name string) string {
	isLong := len(name) > 2 && name[1] == '-'
	if !isLong || !p.entry.has(Abbreviates) || p.needsFullNames {
		return ""
	}
	var listed, recorded []string
	for depth := range len(p.Path) + 1 {
		if p.inherits(depth) {
			listed = appendFullNames(listed, p.chain[depth].Options, name)
			recorded = appendFullNames(recorded, p.recordedAt(depth), name)
		}
	}
	if listed == nil {
		listed = recorded
	}
	if len(listed) != 1 {
		return ""
	}
	return listed[0]
}

func appendFullNames(names []string, list, prefix string) []string {
	for entry := range strings.FieldsSeq(list) {
		if spelling := spellingThatStarts(entry, prefix); spelling != "" {
			names = append(names, spelling)
		}
	}
	return names
}

// spellingThatStarts returns the first spelling in an entry of a list that has a prefix, or "".
func spellingThatStarts(entry, prefix string) string {
	if end := strings.IndexAny(entry, "=>"); end >= 0 {
		entry = entry[:end]
	}
	for spelling := range strings.SplitSeq(entry, "|") {
		if strings.HasPrefix(spelling, prefix) {
			return spelling
		}
	}
	return ""
}

// helpRecord holds the options that a command's help lists and its row lacks, in the notation of
// [Program.Options]. They say which words are values, and nothing of what an option does.
type helpRecord struct{ command, options string }

// recordedAt returns the recorded options of the program, or of its subcommand at some depth.
func (p *parser) recordedAt(depth int) string {
	if !p.Known() {
		return ""
	}
	var room [64]byte
	command := append(room[:0], p.Name...)
	for _, name := range p.Path[:depth] {
		command = append(command, ' ')
		command = append(command, name...)
	}
	i := sort.Search(len(recordings), func(i int) bool { return recordings[i].command >= string(command) })
	if i == len(recordings) || recordings[i].command != string(command) {
		return ""
	}
	return recordings[i].options
}
