package git

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
)

const maxTextSize = 1 << 20

// Ignores are the ignore patterns that apply in one folder, outermost first.
type Ignores []ignore

type ignore struct {
	dir     string
	pattern glob.Path
	negated bool
}

// With adds the patterns of an ignore file, which are relative to dir. The receiver is unchanged.
func (list Ignores) With(files machine.FS, dir, file string) Ignores {
	data, _ := files.ReadFile(file, maxTextSize) // An unreadable file ignores nothing.
	list = slices.Clip(list)
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if line != "" && line[0] != '#' {
			pattern, negated := strings.CutPrefix(line, "!")
			list = append(list, ignore{dir: dir, pattern: glob.ParsePath(pattern), negated: negated})
		}
	}
	return list
}

// Match reports whether the last pattern that names this very path ignores it.
// The caller has already skipped the ignored folders above it.
func (list Ignores) Match(name string, isDir bool) bool {
	ignored, _ := list.Decide(name, isDir)
	return ignored
}

// Decide is [Ignores.Match], and also reports whether any pattern names the path.
func (list Ignores) Decide(name string, isDir bool) (ignored, named bool) {
	for _, each := range slices.Backward(list) {
		if rest, ok := machine.Below(each.dir, name); ok && each.pattern.Matches(rest, isDir) {
			return !each.negated, true
		}
	}
	return false, false
}
