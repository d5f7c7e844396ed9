package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/analysis/textfilter"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

func grepIsRecursive(c *command) bool {
	action, _ := c.Value("-d")
	return c.Has("-r", "-R") || action == "recurse"
}

func (a *analyzer) grepWalk(c *command) walk {
	if !grepIsRecursive(c) {
		return walk{}
	}
	w := walk{recursive: true, here: lacksPath(c), choose: grepChoice(c)}
	w.selection.Follow = c.Has("-R")
	isFunction := a.GrepSkipsIgnored && !a.launched && c.words[0] == "grep"
	// Claude Code's function hands the options that its own search lacks to the real grep.
	if isFunction && !c.Has("-z", "-Z", "--null", "--null-data", "--no-ignore-files") {
		w.selection.Ignoring = filewalk.IgnoreBelow
	}
	w.fix = a.fixer(wordsFromDashes(c), func(left effect.Exclusion) []string {
		if left.IsDir {
			return []string{"--exclude-dir=" + left.Name}
		}
		return []string{"--exclude=" + left.Name}
	})
	return w
}

func grepChoice(c *command) func(string, filewalk.Entry) filewalk.Choice {
	folders := c.Values("--exclude-dir")
	var filters []program.Option
	for _, option := range c.Options {
		if option.Is("--include") || option.Is("--exclude") {
			filters = append(filters, option)
		}
	}
	return func(_ string, entry filewalk.Entry) filewalk.Choice {
		if entry.IsDir {
			return takeUnless(matchesAny(folders, entry.Name), entry)
		}
		// The last filter that matches decides. If none does, the first one's opposite holds.
		for _, filter := range slices.Backward(filters) {
			if glob.Name(filter.Text, entry.Name) {
				return takeUnless(filter.Is("--exclude"), entry)
			}
		}
		return takeUnless(len(filters) > 0 && filters[0].Is("--include"), entry)
	}
}

func (a *analyzer) ackWalk(c *command) walk {
	w := a.excluding(c, "--ignore", 0)
	w.here = a.in == "" && lacksPath(c)
	return w
}

// agWalk is like ack's, but skips hidden and ignored files.
func (a *analyzer) agWalk(c *command) walk {
	w := a.ackWalk(c)
	w.selection.SkipHidden = !c.Has("-u", "--hidden")
	if !c.Has("-u", "-U") {
		w.selection.Ignoring = filewalk.IgnoreAsGit
	}
	return w
}

func (a *analyzer) grepOutput(c *command) string {
	if listed := a.listingOnInput(); listed != nil && lacksPath(c) && !c.Has("-r", "-R") {
		return a.filterListing(c, *listed)
	}
	if grepIsRecursive(c) {
		return a.searchOutput(c)
	}
	return effect.Unknown
}

// filterListing returns the names of a listing that a plain grep lets through, or else Unknown.
func (a *analyzer) filterListing(c *command, listed listing) string {
	sought, given := c.Find(program.Pattern)
	if !given || effect.HasMarks(sought.Text) || !c.HasOnly("-v", "-i", "-E") {
		return effect.Unknown
	}
	text := sought.Text
	if !c.Has("-E") && c.words[0] != "egrep" {
		text = textfilter.FromBasic(text)
	}
	if c.Has("-i") {
		text = "(?i)" + text
	}
	expression := a.regexp(text)
	if expression == nil {
		return effect.Unknown
	}
	inverts := c.Has("-v")
	passes := func(name string) bool { return expression.MatchString(name) != inverts }
	wider := listed.selection
	selection := *wider
	selection.Choose = func(entry filewalk.Entry) filewalk.Choice {
		// Some programs print a leading ./ and some do not.
		name := strings.TrimSuffix(effect.Plain(listed.root), "/") + "/" + entry.Rel
		if passes(name) && passes(path.Clean(name)) {
			return wider.Choice(entry)
		}
		return wider.Choice(entry) &^ filewalk.Take
	}
	listed.selection = &selection
	return a.list(listed) + "\n"
}

// searchOutput returns the output of a search that prints only names, or else Unknown.
func (a *analyzer) searchOutput(c *command) string {
	if !c.Has("-l", "--files") {
		return effect.Unknown
	}
	return a.listWalk(c)
}

// listWalk returns the names of the files that a search goes through, or with -l finds something in.
func (a *analyzer) listWalk(c *command) string {
	walk := a.walkOf(c)
	var roots []string
	for _, operand := range c.Operands {
		if operand.Role != program.Pattern && walk.takes(operand) {
			roots = append(roots, c.word(operand))
		}
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var text strings.Builder
	for _, root := range roots {
		selection := *walk.reading(root).Below
		if c.Has("-l") {
			selection.Choose = a.containing(c, selection)
		}
		text.WriteString(a.list(listing{dir: c.dir, root: root, selection: &selection, fix: walk.fix}) + "\n")
	}
	return text.String()
}

// containing narrows a selection to the files in which a search finds something, so that
// "grep -rl old . | xargs sed -i" is not held against files that it leaves alone.
func (a *analyzer) containing(c *command, wider filewalk.Selection) func(filewalk.Entry) filewalk.Choice {
	const maxSize = 4 << 20
	pieces := requiredPieces(c)
	return func(entry filewalk.Entry) filewalk.Choice {
		choice := wider.Choice(entry)
		if !choice.Has(filewalk.Take) {
			return choice
		}
		data, err := a.Walker.ReadFile(entry.Path, maxSize)
		if err == nil && pieces != nil && !containsAll(strings.ToLower(string(data)), pieces) {
			return filewalk.Skip
		}
		return choice | filewalk.Perhaps
	}
}

// requiredPieces returns texts, in lower case, that a file holds if a search finds something in
// it. It reads only the syntax that every kind of regular expression shares, and else gives nil.
func requiredPieces(c *command) []string {
	const maxPieces = 16 // The first few tell enough.
	sought, _ := c.Find(program.Pattern)
	hasOnePattern := len(c.Values("-e")) < 2 && !c.Has("-v", "-f")
	isSimple := !effect.HasMarks(sought.Text) && !strings.ContainsAny(sought.Text, `\[(){}|+?*^$`+"\n")
	if !hasOnePattern || !isSimple {
		return nil
	}
	pieces := strings.Split(strings.ToLower(sought.Text), ".")
	return pieces[:min(len(pieces), maxPieces)]
}

func containsAll(text string, pieces []string) bool {
	return !slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains(text, piece) })
}
