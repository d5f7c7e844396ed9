package shell

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// ripgrepWalk skips hidden and ignored files, unless an option or a pattern asks for them.
func (a *analyzer) ripgrepWalk(c *command) walk {
	options := a.withRipgrepConfig(c)
	searches := !c.Has("--files", "--type-list", "-V", "-h")
	w := walk{here: searches && a.in == "" && lacksPath(c)}
	w.selection = searchSelection(options, filewalk.RipgrepFiles)
	w.selection.Dir = c.dir
	if !options.Has("--no-ignore-files") {
		for _, name := range options.Values("--ignore-file") {
			w.selection.IgnoreFiles = append(w.selection.IgnoreFiles, a.clean(c.dir, name))
		}
	}
	w.choose = a.ripgrepFiltersOf(options, c.dir).choose
	w.fix = a.fixer(wordsFromDashes(c), func(left effect.Exclusion) []string {
		return []string{"-g", "!" + left.Name}
	})
	return w
}

// withRipgrepConfig reads the command with the options of its configuration file, one to a line, in front.
func (a *analyzer) withRipgrepConfig(c *command) *program.Invocation {
	const variable = "RIPGREP_CONFIG_PATH"
	file := c.variables.Setting(variable).Values(a.Machine, variable)[0]
	if file == "" || c.Has("--no-config") {
		return c.Invocation
	}
	argv := []string{c.Name}
	for line := range strings.Lines(a.textOf(c, file)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			argv = append(argv, line)
		}
	}
	a.spend(wordCost * len(argv))
	return program.Parse(append(argv, a.argv(c.words)[1:]...))
}

// searchSelection reads the switches that rg and fd share. Of a switch and its opposite, the last holds.
func searchSelection(inv *program.Invocation, own filewalk.Ignoring) filewalk.Selection {
	unrestricted := len(inv.Values("-u"))
	if own == filewalk.FdFiles {
		unrestricted *= 2 // One is enough for fd.
	}
	last := func(on, off string, otherwise bool) bool {
		for _, option := range slices.Backward(inv.Options) {
			if option.Is(on) || option.Is(off) {
				return option.Is(on)
			}
		}
		return otherwise
	}
	selection := filewalk.Selection{
		SkipHidden: !last("--hidden", "--no-hidden", unrestricted > 1),
		Follow:     last("--follow", "--no-follow", false),
	}
	if last("--no-ignore", "--ignore", unrestricted > 0) {
		return selection
	}
	selection.Ignoring = filewalk.IgnoreAsGit | own
	for _, part := range [...]struct {
		name  string
		files filewalk.Ignoring
	}{
		{"ignore-dot", filewalk.DotFiles | own},
		{"ignore-exclude", filewalk.ExcludeFile},
		{"ignore-global", filewalk.GlobalFile},
		{"ignore-parent", filewalk.ParentFiles},
		{"ignore-vcs", filewalk.GitFiles | filewalk.ExcludeFile | filewalk.GlobalFile},
		{"require-git", filewalk.OnlyInRepository},
	} {
		if last("--no-"+part.name, "--"+part.name, false) {
			selection.Ignoring &^= part.files
		}
	}
	return selection
}

// ripgrepFilters are the options with which rg picks files.
type ripgrepFilters struct {
	dir          string // globs are relative to the folder that rg runs in
	globs        []ripgrepGlob
	hasInclusion bool // some glob includes, so a file that none matches is left out
	types        []ripgrepType
	hasType      bool // and so does some type
	maxDepth     int
}

type ripgrepGlob struct {
	pathFilter
	ignoresCase bool
}

type ripgrepType struct {
	globs    []string
	excludes bool
}

func (a *analyzer) ripgrepFiltersOf(inv *program.Invocation, dir string) *ripgrepFilters {
	f := &ripgrepFilters{dir: dir, maxDepth: math.MaxInt}
	a.addGlobs(f, inv.Values("-g"), inv.Has("--glob-case-insensitive"))
	a.addGlobs(f, inv.Values("--iglob"), true)
	for _, option := range inv.Options {
		if option.Is("-t") || option.Is("-T") {
			f.types = append(f.types, ripgrepType{globs: a.globsOfType(inv, option.Text), excludes: option.Is("-T")})
			f.hasType = f.hasType || option.Is("-t")
		}
	}
	text, _ := inv.Value("-d")
	if depth, err := strconv.Atoi(text); err == nil {
		f.maxDepth = depth
	}
	return f
}

func (a *analyzer) addGlobs(f *ripgrepFilters, texts []string, ignoresCase bool) {
	for _, text := range texts {
		text, excludes := strings.CutPrefix(text, "!")
		if ignoresCase {
			text = strings.ToLower(text)
		}
		for _, each := range a.alternatives(text) {
			filter := pathFilter{pattern: glob.ParsePath(each), excludes: excludes}
			f.globs = append(f.globs, ripgrepGlob{pathFilter: filter, ignoresCase: ignoresCase})
			f.hasInclusion = f.hasInclusion || !excludes
		}
	}
}

// globsOfType includes what --type-add has given a type: a glob, or other types.
func (a *analyzer) globsOfType(inv *program.Invocation, kind string) []string {
	a.spend(len(ripgrepTypes))
	globs := typeGlobs(kind)
	for _, added := range inv.Values("--type-add") {
		name, pattern, _ := strings.Cut(added, ":")
		others, includes := strings.CutPrefix(pattern, "include:")
		switch {
		case name != kind && kind != "all":
			continue
		case includes:
			for other := range strings.SplitSeq(others, ",") {
				a.spend(len(ripgrepTypes))
				globs = append(globs, typeGlobs(other)...)
			}
		default:
			globs = append(globs, a.alternatives(pattern)...)
		}
	}
	return globs
}

func (f *ripgrepFilters) choose(_ string, entry filewalk.Entry) filewalk.Choice {
	if entry.Depth > f.maxDepth {
		return filewalk.Skip
	}
	name, inside := machine.Below(f.dir, entry.Path)
	if !inside {
		name = entry.Path[1:]
	}
	// The last glob that matches decides, and after the globs the last type.
	for _, filter := range slices.Backward(f.globs) {
		if !filter.matches(name, entry.IsDir) {
			continue
		}
		if filter.excludes {
			return filewalk.Skip
		}
		return take(entry) | filewalk.Unignored
	}
	if entry.IsDir || f.hasInclusion {
		return takeUnless(!entry.IsDir, entry)
	}
	for _, kind := range slices.Backward(f.types) {
		if !matchesAny(kind.globs, entry.Name) {
			continue
		}
		if kind.excludes {
			return filewalk.Skip
		}
		return filewalk.Take | filewalk.Unhidden
	}
	return takeUnless(f.hasType, entry)
}

func (g ripgrepGlob) matches(name string, isDir bool) bool {
	if g.ignoresCase {
		name = strings.ToLower(name)
	}
	return g.pattern.Matches(name, isDir)
}

// alternatives expands the braces of a glob.
func (a *analyzer) alternatives(pattern string) (patterns []string) {
	for _, word := range a.braces(&syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: pattern}}}) {
		patterns = append(patterns, word.Lit())
	}
	return patterns
}
