package loss

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/textfilter"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

const unknownPath = "removes a path that cannot be known beforehand"

// removesUnknown reports whether a command removes an operand of which nothing is known.
func removesUnknown(run *effect.Run) bool {
	for i := range run.Operands {
		operand := &run.Operands[i]
		removes := operand.Role == program.Remove || operand.Role == program.Purge
		if removes && operand.Text == effect.Unknown {
			return !run.Inferred && !run.Spares()
		}
	}
	return false
}

// removeUnknown takes the files that git lists for the command, if it does. Otherwise they may be any.
func (w *world) removeUnknown(index int) {
	if w.removeListed(index) || w.namesScratch(index) {
		return
	}
	lister := w.listerFor(index, listsFiles)
	if lister == nil {
		w.unknown = unknownPath
		return
	}
	w.doubt = true
	for _, g := range w.gitCommands(lister.index) {
		w.destroy(g.listedFiles(lister))
	}
}

// namesScratch reports whether a command's unknown words say that they are temporary, as
// "$TMP_DIR" and "$(go env GOCACHE)" do.
func (w *world) namesScratch(index int) bool {
	if index == noRun {
		return false
	}
	used := slices.DeleteFunc(slices.Clone(w.Inherited), func(name string) bool {
		return !strings.Contains(w.Runs[index].Part, name)
	})
	isLasting := func(name string) bool { return !isListed(scratchVariables, strings.ToLower(name)) }
	if len(used) > 0 || index == 0 {
		return len(used) > 0 && !slices.ContainsFunc(used, isLasting)
	}
	query := &w.Runs[index-1]
	isSubstituted := query.Offset > w.Runs[index].Offset
	namesCache := func(word string) bool { return strings.Contains(strings.ToLower(word), "cache") }
	return isSubstituted && slices.ContainsFunc(query.Argv[1:], namesCache)
}

// removePartlyKnown takes whatever the unknown pieces of a path could make of it.
func (w *world) removePartlyKnown(file *effect.File) {
	pattern := file.Pattern
	if pattern == "" {
		pattern = glob.Quote(file.Path)
	}
	rest := strings.TrimPrefix(pattern, "/")
	if file.Inferred || strings.HasPrefix(rest, effect.Scratch) {
		return
	}
	if effect.StartsUnknown(rest) {
		// With an empty variable, "$TMP"/* is everything.
		isScratch := path.Base(rest) != "*" && w.namesScratch(file.Command())
		if !isScratch && !namesOutput(rest) {
			w.unknown = unknownPath
		}
		return
	}
	w.doubt = true
	for _, root := range w.matches(effect.Fill(pattern, "*"), false) {
		w.removeAt(root, file)
	}
	w.doubt = false
}

// namesOutput reports whether a path is that of something generated, wherever it starts.
func namesOutput(name string) bool {
	last := path.Base(name)
	if isListed(generatedFiles, last) || isListed(outputFiles, last) {
		return true
	}
	return slices.ContainsFunc(strings.Split(name, "/"), func(folder string) bool {
		return isListed(generatedFolders, folder) || isListed(outputFolders, folder)
	})
}

// lister is a git command whose output gives a later command its unknown words.
type lister struct {
	index int
	*effect.Run
	filters []filter
}

// filter is a grep behind a lister.
type filter struct {
	expression *regexp.Regexp
	inverts    bool
}

func listsFiles(run *effect.Run) bool {
	listsStatus := run.Is("git status") && run.Pipeline != 0
	return run.Is("git ls-files") || listsStatus || (run.Is("git diff") && run.Has("--name-only"))
}

func listsBranches(run *effect.Run) bool {
	return run.Is("git for-each-ref") || (run.Is("git branch") && !run.Has("-d", "-f"))
}

// listerFor returns the nearest command of a kind before another, or nil.
func (w *world) listerFor(index int, lists func(*effect.Run) bool) *lister {
	const farthest = 12
	for i := index - 1; i >= max(0, index-farthest); i-- {
		if !lists(&w.Runs[i]) {
			continue
		}
		found := &lister{index: i, Run: &w.Runs[i]}
		for next := i + 1; next < index && found.Pipeline != 0; next++ {
			more, isFilter := filterOf(&w.Runs[next])
			if !isFilter || w.Runs[next].Pipeline != found.Pipeline {
				break
			}
			found.filters = append(found.filters, more)
		}
		return found
	}
	return nil
}

func filterOf(run *effect.Run) (filter, bool) {
	var patterns []string
	for argument := range run.Arguments() {
		if argument.Role == program.Pattern {
			patterns = append(patterns, argument.Text)
		}
	}
	if run.Name != "grep" || !run.HasOnly("-v", "-E", "-e", "-z") || slices.ContainsFunc(patterns, effect.HasMarks) {
		return filter{}, false
	}
	text := strings.Join(patterns, "|")
	if !run.Has("-E") && path.Base(run.Argv[0]) != "egrep" {
		text = textfilter.FromBasic(strings.Join(patterns, `\|`))
	}
	expression, err := regexp.Compile(text)
	return filter{expression: expression, inverts: run.Has("-v")}, err == nil
}

// passes reports whether the filters let through any of the lines that may stand for one thing.
func (l *lister) passes(lines ...string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		stops := func(f filter) bool { return f.expression.MatchString(line) == f.inverts }
		return !slices.ContainsFunc(l.filters, stops)
	})
}

// listedFiles returns the work in the files that the command, which is a lister, may print.
func (g *gitCommand) listedFiles(l *lister) (spots []spot) {
	specs := git.Pathspecs{}
	if l.Is("git ls-files") {
		specs = g.pathspecs(g.operandsOrHere())
	}
	listsOthers := l.Has("-o", "--others")
	if !listsOthers || l.Has("-m", "--modified", "-c", "--cached") {
		spots = g.trackedSpots(specs)
	}
	if listsOthers || l.Is("git status") {
		onlyIgnored := l.Has("-i", "--ignored")
		spots = append(spots, g.untrackedSpots(cleaning{
			specs:          specs,
			entersFolders:  true,
			takesIgnored:   onlyIgnored || (listsOthers && !l.Has("--exclude-standard")),
			sparesOrdinary: onlyIgnored && listsOthers,
		})...)
	}
	return slices.DeleteFunc(spots, func(s spot) bool {
		name := g.checkout.relative(s.path)
		status := "?? "
		if s.work.kind == changed {
			status = " M "
		}
		if l.Is("git status") {
			return !l.passes(status + name)
		}
		return !l.passes(name, strings.TrimPrefix(s.path, g.dir+"/"))
	})
}

// listedRefs returns the refs below a prefix that an unknown operand may name.
func (g *gitCommand) listedRefs(prefix string) (names []string) {
	l := g.listerFor(g.index, listsBranches)
	if l != nil && l.Has("--merged") {
		return nil // Another ref holds their commits.
	}
	for _, name := range g.refs.names(prefix) {
		if l == nil || g.isListed(l, strings.TrimPrefix(name, prefix)) {
			names = append(names, name)
		}
	}
	return names
}

func (g *gitCommand) isListed(l *lister, branch string) bool {
	matches := func(operand program.Argument) bool { return glob.Name(operand.Text, branch) }
	if l.Is("git branch") && l.Has("-l") && len(l.Operands) > 0 && !slices.ContainsFunc(l.Operands, matches) {
		return false
	}
	lines := []string{branch, "  " + branch, git.Heads + branch, "  origin/" + branch}
	if upstream := g.upstreamOf(branch); upstream != "" && g.refs.values[upstream] == "" {
		lines = append(lines, "  "+branch+" ["+strings.TrimPrefix(upstream, git.Remotes)+": gone]", branch+" [gone]")
	}
	return l.passes(lines...)
}
