package cmdmatch

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// A deny rule matches when in doubt. An exception, a waiver or an allow entry must not, so it
// has to pass the further tests in this file.

// Certain returns a rule that covers a command for certain, or nil.
func (x *Rules) Certain(m *machine.Machine, run *effect.Run) *rule.Rule {
	c := commandOf(run)
	for i, r := range x.All {
		p := x.pattern(i)
		if p.Invocation == nil && c.matchesAsText(r) {
			return r
		}
		if p.isCertain(m, c) {
			return r
		}
	}
	return nil
}

// CertainPipe reports whether a rule covers for certain the whole pipeline up to one of its commands.
func (x *Rules) CertainPipe(m *machine.Machine, runs []effect.Run, last int) bool {
	end := &runs[last]
	return end.Stage > 0 && slices.ContainsFunc(x.piped, func(r *rule.Rule) bool {
		stages := stagesOf(r)
		return len(stages) == end.Stage+1 && all(runs[:last+1], func(run effect.Run) bool {
			isStage := run.Pipeline == end.Pipeline && run.Parent == end.Parent
			return !isStage || stages[run.Stage].pattern.isCertain(m, commandOf(&run))
		})
	})
}

// matchesAsText tries a rule such as "* --version" on the words that are no option's value.
func (c command) matchesAsText(r *rule.Rule) bool {
	words := slices.Clone(c.argv)
	for _, option := range c.Options {
		if option.Role != "" {
			words[option.Index] = effect.Unknown
		}
	}
	for _, operand := range c.Operands {
		if operand.MaybeValue || operand.Index > c.Dashes {
			words[operand.Index] = effect.Unknown
		}
	}
	return len(c.Launch) == 0 && r.Command().Matches(effect.Join(words))
}

// isCertain reports whether the rule covers a command however its unknown options and its paths are read.
func (p *pattern) isCertain(m *machine.Machine, c command) bool {
	// What looks like the subcommand may be the value of an option before it.
	if !p.isAbout(c) || c.GuessedPath {
		return false
	}
	// A program in some other folder is not the one that a bare name means.
	if called := c.argv[0]; p.file == "" && strings.Contains(called, "/") && !isSystemFolder(path.Dir(called)) {
		return false
	}
	// A file may have the name of a branch.
	lacksDashes := p.dashes && c.ImpliesDashes
	if lacksDashes || !p.matchesOptions(c) || !p.hasOnlyWantedOptions(c) {
		return false
	}
	words, covered := p.withoutFurtherOperands(m, c)
	if !covered {
		return false
	}
	same := func(i, at int) bool { return p.isCertainly(m, i, words[:at+1], c) }
	if !p.aligns(len(words), same, func(int) bool { return false }) {
		return false
	}
	if p.launch == nil {
		return p.open || len(c.Launch) == 0
	}
	return len(c.Launch) > 0 && p.launch.isCertain(m, c.launched())
}

// hasOnlyWantedOptions reports whether the command has no option that the rule leaves no room for,
// and whether it does not take one of the rule's options back.
func (p *pattern) hasOnlyWantedOptions(c command) bool {
	return all(c.Options, func(given program.Option) bool {
		isNamed := false
		for _, wanted := range p.Options {
			if given.Is(wanted.Name()) {
				isNamed = true
				if c.hasValue(given, wanted) && effect.Known(given.Text) {
					return true
				}
			}
		}
		// In "--context dev --context prod" the last one holds.
		return !isNamed && p.hasRoomFor(given, c)
	})
}

// hasRoomFor reports whether a rule's wildcard can stand for an option that the rule does not name.
func (p *pattern) hasRoomFor(given program.Option, c command) bool {
	if (!p.open && len(p.optionGlobs) == 0) || len(p.Operands) == 0 {
		return p.open || len(p.optionGlobs) > 0
	}
	// In "python3 -c CODE x.py" the option is not one of x.py, and it changes what runs.
	if given.Role.RunsCode() || c.Trait(program.InOrder) {
		return false
	}
	last := p.Operands[len(p.Operands)-1]
	return !isPartialWildcard(last.Text) || given.Role != last.Role || last.Role != program.URL
}

func isPartialWildcard(word string) bool { return word != "*" && isWildcard(word) }

// isCertainly reports whether the last of some words of the command is for certain the rule's word i.
func (p *pattern) isCertainly(m *machine.Machine, i int, words []program.Argument, c command) bool {
	wanted := p.words[i]
	word := words[len(words)-1]
	isUnknown := func(each program.Argument) bool { return !effect.Known(each.Text) }
	if slices.ContainsFunc(words, isUnknown) || (word.MaybeValue && !wanted.MaybeValue) {
		return false
	}
	if word.Role.IsPath() {
		// In "aws * describe-*" the name is a subcommand, and not a file that is so called.
		followsStar := i > 0 && p.words[i-1].Text == "*"
		if followsStar && !wanted.Role.IsPath() && !strings.ContainsAny(wanted.Text, "./") {
			return false
		}
		return samePath(m, wanted.Text, word.Text, c.dir)
	}
	if word.Role == program.Refspec && !strings.Contains(wanted.Text, ":") {
		// "topic:main" starts like topic, but it is main that changes. "+topic" is a forced push.
		forcesOrDeletes := strings.HasPrefix(word.Text, "+") || strings.HasPrefix(word.Text, ":")
		return !forcesOrDeletes && glob.Escaped(wanted.Text, word.Meaning())
	}
	return sameWord(wanted, word, c.dir)
}

// samePath reports whether a word names a path that a pattern covers, wherever its symlinks and ".." lead.
func samePath(m *machine.Machine, pattern, word, dir string) bool {
	if !effect.Known(dir) {
		return false
	}
	// Only the folders before the last name or the first star are resolved: "build" does not
	// mean the folder that it may link to.
	pattern = absolute(dir, pattern)
	beforeStar, _, _ := strings.Cut(pattern, "*")
	above, _ := path.Split(beforeStar)
	name := strings.TrimPrefix(pattern, above)
	resolved := path.Join(glob.Quote(m.Resolve(above)), name)
	return glob.Escaped(resolved, m.Resolve(m.Join(dir, word)))
}

// withoutFurtherOperands returns the command's words, less those that repeat the rule's last word. A
// star inside that word, as in "rm /tmp/*", is no room for other files, so each of them must match it.
func (p *pattern) withoutFurtherOperands(m *machine.Machine, c command) (words []program.Argument, covered bool) {
	words = p.wordsOf(c)
	last := len(p.words) - 1
	if len(p.Operands) == 0 || !isPartialWildcard(p.words[last].Text) {
		return words, true
	}
	for at := len(words) - 1; at > last; at-- {
		word := words[at]
		isListed := word.Role != program.Unsure && word.Role != "" && !word.MaybeValue
		goesToScript := word.Index > c.Dashes && !c.Unordered()
		if !isListed || goesToScript || word.Role != words[at-1].Role {
			continue
		}
		if !p.isCertainly(m, last, words[:at+1], c) {
			return nil, false
		}
		words = slices.Delete(words, at, at+1)
	}
	return words, true
}
